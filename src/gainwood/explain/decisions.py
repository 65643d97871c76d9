"""Why a node took its split, or stayed a leaf, in sentences."""

from collections.abc import Iterator

import numpy as np

from gainwood.engine.plan import Plan
from gainwood.explain.document import Block, Derivation, Table
from gainwood.explain.notation import Notation
from gainwood.explain.splits import WorkedSplit
from gainwood.explain.working import Working
from gainwood.tree.tree import CLASS_TIE, EDITS, Outcome, Tree
from gainwood.words.languages import localised
from gainwood.words.nodes import show_answer
from gainwood.words.values import show_value


def why_split(tree: Tree, working: Working, notation: Notation) -> Iterator[str]:
    """The reasons for an inner node's split."""
    taken = working.taken
    assert taken is not None
    figures = _figures(taken, notation)
    outcome = Outcome(tree.nodes.outcome[working.node])
    if outcome in (Outcome.BY_HAND, Outcome.RECOUNTED):
        yield notation.say(f"choice.{outcome.name.lower()}", **figures)
        yield from _beside_best(working, taken, notation)
    elif outcome == Outcome.RAISED:
        yield notation.say("choice.raised", removed=_removed_column(tree, working.node), **figures)
    elif taken is working.winner:
        yield from _why_winner(tree, working, taken, notation)
    elif tree.settings.algorithm == "c45":
        yield notation.say("choice.moved", **figures)
    else:
        yield notation.say("choice.searched", **figures)
        if working.winner is not None:
            is_same_column = working.winner.column.name == taken.column.name
            key = "choice.searched_rival" if is_same_column else "choice.searched_column"
            yield notation.say(key, **_figures(working.winner, notation))
            yield from _passed_over(tree, working, working.winner, notation)
        if working.weighed_winner is not None:
            key = "choice.weighed" if working.is_weighed_winner else "choice.weighed_other"
            yield notation.say(key, **_figures(working.weighed_winner, notation))
        elif tree.settings.algorithm == "auto" and tree.settings.search == "auto":
            yield notation.say("choice.searched_why")
            yield from _deciding_figure(tree, working.node, notation)
    if taken.column.identifier:
        yield notation.say("choice.identifier", **figures)


def search_table(tree: Tree, working: Working, notation: Notation) -> Iterator[Block]:
    """The default search's own figures, where it passed over the best gain on the real rows."""
    rivals, column = tree.nodes.rivals[working.node], tree.nodes.column[working.node]
    if not rivals or working.taken is None or working.taken is working.winner:
        return
    rows = [
        (
            show_value(tree.schema.columns[rival.column].name),
            notation.amount(rival.gain),
            "-" if rival.saving is None else _percent(rival.saving, notation),
        )
        for rival in rivals
    ]
    width = 2 + (rivals[0].saving is not None)
    header = notation.name("column"), notation.say("search.gain"), notation.say("search.saving")
    chosen = [rival.column for rival in rivals].index(column)
    yield Derivation(notation.say("search.title"), ())
    yield Table(
        header[:width], tuple(row[:width] for row in rows), (False, True, True)[:width], chosen
    )


def _deciding_figure(tree: Tree, node: int, notation: Notation) -> Iterator[str]:
    rivals = {rival.column: rival for rival in tree.nodes.rivals[node] or ()}
    if not rivals:
        return
    own = rivals.pop(int(tree.nodes.column[node]))
    if own.saving is None:
        yield notation.say("search.by_gain", gain=notation.amount(own.gain))
        return
    second = max(rivals.values(), key=lambda each: -np.inf if each.saving is None else each.saving)
    yield notation.say(
        "search.by_saving",
        saving=_percent(own.saving, notation),
        column=show_value(tree.schema.columns[second.column].name),
        other=_percent(second.saving, notation),
    )


def _percent(share: float, notation: Notation) -> str:
    return localised(f"{100 * share:.3f}", notation.lang) + "%"


def why_leaf(tree: Tree, working: Working, notation: Notation) -> Iterator[str]:
    """A leaf's answer, why growth stopped there or what pruning removed, and any tie of classes."""
    settings, node, leaf_rows = tree.settings, working.node, Plan.of(tree.settings).leaf_rows
    answer = f"{show_value(tree.schema.target)} = {show_answer(tree, node, notation.lang)}"
    yield notation.say("stop.leaf", answer=answer)
    if not working.counts.any():
        yield notation.say("stop.no_rows")
        return
    key, least = _stop_key(tree, working), notation.exact(leaf_rows)
    if key == "min_gain":
        least = notation.given_amount(settings.min_gain or 0)
    yield notation.say(
        f"stop.{key}",
        depth=settings.max_depth,
        least=least,
        column=_removed_column(tree, node),
        leaves=int(tree.nodes.removed_leaves[node]),
        confidence=notation.exact(settings.confidence),
        most=settings.max_leaves,
        alpha=notation.given_amount(settings.ccp_alpha),
    )
    if tree.is_regression:
        return
    shares = working.counts / working.counts.sum()
    commonest = np.flatnonzero(shares >= shares.max() - CLASS_TIE)
    if tree.decision[node] not in commonest:
        yield notation.say("stop.costs")
    elif len(commonest) > 1 and not settings.has_costs:
        is_level = np.ptp(tree.value[node, commonest]) <= CLASS_TIE
        names = [tree.schema.classes[at] for at in commonest]
        key = "stop.class_tie" if is_level else "stop.class_tie_smoothed"
        yield notation.say(key, classes=notation.names(names))


def _stop_key(tree: Tree, working: Working) -> str:
    settings, outcome = tree.settings, Outcome(tree.nodes.outcome[working.node])
    if outcome in EDITS or outcome == Outcome.POOLED:
        return outcome.name.lower() if working.impurity else _purity_key(tree)
    lost_a_subtree = tree.nodes.removed_leaves[working.node] > 0
    if outcome == Outcome.PRUNED and lost_a_subtree:
        if settings.algorithm == "c45":
            return "pruned_c45"
        if settings.algorithm == "cart":
            return "pruned_cart"
        return "pruned_to_size" if settings.max_leaves == tree.nodes.n_leaves else "pruned"
    if outcome == Outcome.COLLAPSED and lost_a_subtree:
        return "collapsed"
    if not working.impurity:
        return _purity_key(tree)
    if (tree.nodes.outcome[tree.nodes.path(working.node)] == Outcome.RAISED).any():
        return "raised_above"
    if outcome == Outcome.MAX_DEPTH:
        return "max_depth"
    if outcome == Outcome.TOO_FEW_ROWS and working.counts.sum() < 2 * Plan.of(settings).leaf_rows:
        return "too_few_rows"
    if not working.splits:
        return "no_split"
    if max(split.gain for split in working.splits) <= working.tie:
        return "no_gain"
    if settings.min_gain is not None:
        return "min_gain"
    if max(split.corrected_gain for split in working.splits) <= working.tie:
        return "no_corrected_gain"
    return "no_gain" if settings.algorithm != "auto" else "not_worth"


def _purity_key(tree: Tree) -> str:
    return "constant" if tree.is_regression else "pure"


def _beside_best(working: Working, taken: WorkedSplit, notation: Notation) -> Iterator[str]:
    """How a split that the learner did not choose on these rows compares with its best."""
    best = working.winner or max(working.splits, key=lambda split: split.merit, default=None)
    if best is None:
        return
    if best is taken:
        yield notation.say("choice.also_best")
    elif working.are_tied(taken, best):
        yield notation.say("choice.ties_best", **_figures(best, notation))
    else:
        yield notation.say("choice.best", **_figures(best, notation))


def _why_winner(
    tree: Tree, working: Working, winner: WorkedSplit, notation: Notation
) -> Iterator[str]:
    figures = _figures(winner, notation)
    is_c45 = tree.settings.algorithm == "c45"
    if max(split.gain for split in working.splits) <= working.tie:
        yield notation.say("choice.zero_gain", **figures)
    elif len(working.splits) == 1:
        yield notation.say("choice.only", **figures)
    elif is_c45:
        yield notation.say("choice.ratio", **figures)
    else:
        is_corrected = any(split.correction for split in working.splits)
        yield notation.say("choice.corrected" if is_corrected else "choice.gain", **figures)
    later = working.splits[working.splits.index(winner) + 1 :]
    if tied := [split for split in later if working.are_tied(split, winner)]:
        names = notation.names([split.column.name for split in tied])
        yield notation.say("choice.tie", columns=names)
    yield from _passed_over(tree, working, winner, notation)


def _passed_over(
    tree: Tree, working: Working, winner: WorkedSplit, notation: Notation
) -> Iterator[str]:
    """Why the column with the largest gain, or ratio, is not the winner."""
    tie, is_c45 = working.tie, tree.settings.algorithm == "c45"
    by_gain = max(working.splits, key=lambda split: split.gain)
    by_merit = max(working.splits, key=lambda split: split.merit)
    if is_c45 and by_merit.gain_ratio > winner.gain_ratio + tie:
        yield notation.say("choice.below_average", **_figures(by_merit, notation))
    if by_gain.gain > winner.gain + tie and by_gain.merit < winner.merit:
        key = "choice.ratio_over_gain" if is_c45 else "choice.luck"
        yield notation.say(key, **_figures(by_gain, notation))


def _figures(split: WorkedSplit, notation: Notation) -> dict[str, str]:
    return {
        "column": show_value(split.column.name),
        "gain": notation.amount(split.gain),
        "corrected": notation.amount(split.corrected_gain),
        "ratio": notation.figure(split.engine_ratio or 0.0),
        "count": localised(f"{split.n_splits:.6g}", notation.lang),
    }


def _removed_column(tree: Tree, node: int) -> str:
    column = tree.nodes.removed_column[node]
    return "" if column < 0 else show_value(tree.schema.columns[column].name)
