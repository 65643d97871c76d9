"""Following a student down their own tree, where they split on another column than the key."""

from collections.abc import Sequence

from gainwood.explain.marking.answers import Answer, loosely
from gainwood.explain.marking.key import AnswerKey, path_name
from gainwood.explain.marking.questions import Question
from gainwood.explain.splits import WorkedSplit
from gainwood.learn.finishing import finish
from gainwood.learn.operations import NodeOperations
from gainwood.words.catalogue import say
from gainwood.words.languages import LANGUAGES
from gainwood.words.values import show_value


def follow(key: AnswerKey, answers: Sequence[Answer]) -> AnswerKey:
    """The key of the tree that the answers are about.

    That is the other side of a tie, or a wrong column: the choice is marked once, and the work
    below it on its own terms.
    """
    filled = [answer for answer in answers if answer.answer]
    paths = [loosely(answer.node) for answer in filled]
    has_numbers = any(path.isdigit() and path.strip("0") for path in paths)
    node = 0
    while node < len(key.tree.nodes):
        found = [key.node_of(answer.node) for answer in filled]
        lost = [path for path, at in zip(paths, found, strict=True) if at is None]
        if not lost and not has_numbers:
            break
        names = tuple(loosely(path_name(key.paths[node].values(), lang)) for lang in LANGUAGES)
        is_visited = node == 0 or node in found or any(path.startswith(names) for path in lost)
        if is_visited and key.tree.nodes.n_children[node]:
            own = _by_paths(key, node, paths)
            if own is None and has_numbers:
                own = _by_name(
                    key, node, [x for x, at in zip(filled, found, strict=True) if at == node]
                )
            if own is not None and own is not key.working(node).taken:
                key = _with_split(key, node, key.tree.schema.names.index(own.column.name))
        node += 1
    return key


def _with_split(key: AnswerKey, node: int, column: int) -> AnswerKey:
    """The key of the tree that splits a node on this column, and is grown again below."""
    settings, training = key.tree.settings, key.training
    operations = NodeOperations(training, settings)
    nodes = operations.split(key.tree.nodes, node, column)
    for child in nodes.children(node):
        nodes = operations.grow(nodes, child)
    return key.changed_at(node, finish(training.schema, settings, nodes))


def _by_paths(key: AnswerKey, node: int, paths: list[str]) -> WorkedSplit | None:
    """The split below whose branches the most lines lie, if any do."""
    working, above = key.working(node), key.paths[node]

    def lines_below(split: WorkedSplit) -> int:
        at, children, deeper = key.tree.schema.names.index(split.column.name), set(), set()
        for condition in split.conditions:
            merged = above | {at: above[at].and_below(condition) if at in above else condition}
            for lang in LANGUAGES:
                name = path_name(merged.values(), lang)
                children.add(loosely(name))
                deeper.add(loosely(name + say(lang, "explain.sign.and")))
        return sum(path in children or path.startswith(tuple(deeper)) for path in paths)

    best = max(filter(None, [working.taken, *working.splits]), key=lines_below)
    return best if lines_below(best) else None


def _by_name(key: AnswerKey, node: int, answers: list[Answer]) -> WorkedSplit | None:
    """The split on the column that is given as the best."""
    working = key.working(node)
    splits = {
        loosely(show_value(split.column.name)): split
        for split in filter(None, [*working.splits, working.taken])
    }
    for answer in answers:
        question = key.find(answer)
        if isinstance(question, Question) and question.quantity == "best_column":
            return splits.get(loosely(answer.answer))
    return None
