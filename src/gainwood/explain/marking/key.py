"""A tree's questions with their right answers, to be found by what a sheet calls them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from gainwood.explain.arithmetic import work_out
from gainwood.explain.marking.answers import Answer, loosely
from gainwood.explain.marking.questions import Examiner, Question, Remark
from gainwood.explain.notation import Notation
from gainwood.explain.working import Working
from gainwood.table.encoded import Training
from gainwood.tree.conditions import Condition
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import messages, say, with_commas
from gainwood.words.conditions import describe, describe_all
from gainwood.words.languages import LANGUAGES
from gainwood.words.paths import Paths

_MOST_CHOICES = 12


class AnswerKey:
    """Nodes are worked out when they are first asked about. Names may be in any language."""

    def __init__(self, tree: Tree, training: Training, notation: Notation) -> None:
        self.tree, self.training, self.notation = tree, training, notation
        self.paths = Paths(tree)
        self._worked: dict[int, tuple[Working, list[Question]]] = {}

    def changed_at(self, node: int, tree: Tree) -> "AnswerKey":
        """The key of a tree that has another split here. The best column stays the same."""
        changed = AnswerKey(tree, self.training, self.notation)
        changed._worked = {at: each for at, each in self._worked.items() if at <= node}
        return changed

    def name(self, node: int) -> str:
        """What a worksheet calls a node."""
        return path_name(self.paths[node].values(), self.notation.lang)

    def working(self, node: int) -> Working:
        self.work_out([node])
        return self._worked[node][0]

    def work_out(self, nodes: Iterable[int]) -> None:
        """Work out several nodes in one pass over the table."""
        if new := set(nodes) - self._worked.keys():
            for working in work_out(self.tree, self.training, new):
                examiner = Examiner(self.tree, working, self.notation, self.name(working.node))
                self._worked[working.node] = working, list(examiner.questions())

    def worksheet(self, nodes: Sequence[int]) -> list[Question]:
        """What a worksheet asks of these nodes. A leaf is asked about only if it stands alone."""
        inner = [node for node in nodes if self.tree.nodes.n_children[node] or len(nodes) == 1]
        self.work_out(inner)
        return [each for node in sorted(inner) for each in self._worked[node][1] if each.is_asked]

    def node_of(self, text: str) -> int | None:
        """The node of this number or path."""
        text = text.removeprefix("'")
        if text.isascii() and text.isdigit() and len(text) < 10:
            return int(text) if int(text) < len(self.tree.nodes) else None
        if not text or loosely(text) in (path_name((), lang) for lang in LANGUAGES):
            return 0
        return self._nodes_by_name.get(text, self._nodes_by_name.get(loosely(text)))

    def find(self, answer: Answer) -> Question | Remark:
        """The question that a line answers, or why it names none."""
        lang, node = self.notation.lang, self.node_of(answer.node)
        if node is None:
            last = len(self.tree.nodes) - 1
            return Remark.of(
                lang, "no_node", text=answer.node, last=last, path=self.name(min(last, 1))
            )
        self.work_out([node])
        found = self._worked[node][1]
        quantity = _quantities().get(loosely(answer.quantity.replace("_", "")), "")
        if quantity == found[0].quantity and answer.column and not answer.branch:
            quantity = "remainder"  # Books call that the impurity after the split.
        column = "" if quantity == "best_column" else answer.column
        for field, text in (("quantity", quantity), ("column", column), ("branch", answer.branch)):
            if not (named := _named(found, field, text)):
                return self._no_such(found, field, getattr(answer, field))
            found = named
        return found[0]

    @cached_property
    def _nodes_by_name(self) -> dict[str, int]:
        exact = {
            path_name(self.paths[node].values(), lang): node
            for lang in LANGUAGES
            for node in range(len(self.tree.nodes))
        }
        return {loosely(name): node for name, node in exact.items()} | exact

    def _no_such(self, questions: list[Question], field: str, text: str) -> Remark:
        lang = self.notation.lang
        written = (each.name if field == "quantity" else getattr(each, field) for each in questions)
        choices = list(dict.fromkeys(written))
        nothing = say(lang, "marking.nothing")
        shown = [choice or nothing for choice in choices[:_MOST_CHOICES]]
        return Remark.of(
            lang,
            "no_such",
            field=say(lang, f"marking.field.{field}"),
            text=text or nothing,
            choices=with_commas(shown + ["…"] * (len(choices) > _MOST_CHOICES), lang),
        )


def path_name(conditions: Collection[Condition], lang: str) -> str:
    """A node's name, as `explain` heads it."""
    path = say(lang, "explain.sign.and").join(describe_all(conditions, lang=lang))
    return path or say(lang, "marking.root")


@cache
def _quantities() -> dict[str, str]:
    """From each name of a quantity, in any language, to its key."""
    found = {}
    for lang in LANGUAGES:
        for wording in messages(lang, "explain")["criterion"].values():
            found[loosely(wording["remainder"])] = "remainder"
        for quantity, names in messages(lang, "marking")["quantity"].items():
            found |= dict.fromkeys(map(loosely, names.split(", ")), quantity)
    return found


def _named(questions: list[Question], field: str, text: str) -> list[Question]:
    """Those whose `field` is `text`, or is the only one that is loosely so."""
    for exact in (text, text.removeprefix("'")):
        if found := [question for question in questions if getattr(question, field) == exact]:
            return found
    found = [each for each in questions if loosely(text) in map(loosely, _spellings(each, field))]
    return found if len({getattr(question, field) for question in found}) == 1 else []


def _spellings(question: Question, field: str) -> list[str]:
    if field != "branch" or question.condition is None:
        return [getattr(question, field)]
    return [
        describe(question.condition, with_name=with_name, lang=lang)
        for lang in LANGUAGES
        for with_name in (False, True)
    ]
