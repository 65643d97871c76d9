"""Pruning on a validation table, in both ways, with the score before and after each step."""

from collections.abc import Iterator

from gainwood.explain.detail import Detail
from gainwood.explain.document import Block, Paragraph, Section, Table
from gainwood.explain.notation import Notation
from gainwood.explain.picture import picture_of
from gainwood.learn.reduced_error import HeldOutRows, Pruned, prune_afterwards, prune_while_growing
from gainwood.tree.tree import Tree
from gainwood.words.nodes import show_column
from gainwood.words.values import show_rate


def validation_sections(
    tree: Tree, validation: HeldOutRows, notation: Notation, detail: Detail
) -> Iterator[Section]:
    """While growing, and afterwards."""
    total = float(validation.weights.sum())
    for way, prune in (("growing", prune_while_growing), ("afterwards", prune_afterwards)):
        blocks = _blocks(tree, prune(tree, validation), total, way, notation, detail.pruning_steps)
        yield Section(notation.say(f"validation.{way}.title"), tuple(blocks))


def _blocks(
    tree: Tree, pruned: Pruned, total: float, way: str, notation: Notation, most: int | None
) -> Iterator[Block]:
    def score(loss: float) -> str:
        if tree.is_regression:
            return notation.figure(loss / total)
        right = notation.count(round(total - loss, 9))
        share = show_rate(1 - loss / total, notation.lang)
        return f"{right}/{notation.count(total)} = {share}"

    measure = notation.say(f"validation.{'squared_error' if tree.is_regression else 'accuracy'}")
    rule = notation.say(f"validation.{way}.rule", score=score(pruned.first_loss))
    yield Paragraph(notation.sentences([measure, rule]))
    trials = pruned.trials
    telling = sorted(
        range(len(trials)), key=lambda at: (not trials[at].is_accepted, trials[at].node)
    )
    rows = [
        (
            str(trial.node),
            show_column(tree, trial.node),
            score(trial.loss_before),
            score(trial.loss_after),
            notation.say(f"validation.{way}.{'accepted' if trial.is_accepted else 'refused'}"),
        )
        for trial in (trials[at] for at in sorted(telling[:most]))
    ]
    if rows:
        header = map(notation.name, ("node", "column", "before", "after", "decision"))
        yield Table(tuple(header), tuple(rows), (True, False, True, True, False))
    if len(rows) < len(trials):
        yield Paragraph(notation.say("pruning.more", count=len(trials) - len(rows)))
    left = pruned.tree
    result = notation.say(
        "validation.result", score=score(pruned.last_loss), leaves=left.nodes.n_leaves
    )
    yield Paragraph(result, is_decision=True)
    yield picture_of(left, len(left.nodes.levels), notation.lang, is_numbered=False)
