"""Sentences that say why a tree's size or answers are not what its counts suggest."""

from collections.abc import Iterator

from gainwood.tree.tree import Outcome, Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.languages import localised
from gainwood.words.nodes import leads_with_rate, show_event, show_positive
from gainwood.words.values import show_count, show_estimate, show_share, show_value

_MOST_LISTED = 6
# Half of a printed rate's last digit.
_VISIBLE_DIFFERENCE = 0.0005


def cost_notes(tree: Tree, lang: str) -> Iterator[str]:
    """The costs and class weights that the answers follow, if there are any."""
    costs, weights = tree.settings.costs, tree.settings.class_weight
    if costs:
        mistakes = [
            say(
                lang,
                "tree.note.cost",
                actual=show_value(actual),
                predicted=show_value(predicted),
                cost=show_count(cost, lang),
            )
            for actual, predicted, cost in costs
        ]
        yield say(lang, "tree.note.costs", costs=_first_few(mistakes, lang))
        if (cutoff := _cutoff(tree)) is not None:
            share = show_share(cutoff, lang)
            yield say(lang, "tree.note.cutoff", label=show_positive(tree), share=share)
    if weights == "balanced":
        yield say(lang, "tree.note.balanced")
    elif isinstance(weights, tuple) and weights:
        each = [f"{show_value(label)} × {show_count(weight, lang)}" for label, weight in weights]
        yield say(lang, "tree.note.class_weights", weights=_first_few(each, lang))


def constraint_notes(tree: Tree, lang: str) -> Iterator[str]:
    """The monotonic constraints that the answers keep, if there are any."""
    if tree.settings.monotonic and len(tree.schema.classes) != 1:
        ways = [
            say(lang, f"tree.note.{'up' if direction > 0 else 'down'}", column=show_value(column))
            for column, direction in tree.settings.monotonic
        ]
        subject = show_value(tree.schema.target) if tree.is_regression else show_event(tree)
        key = "monotonic_number" if tree.is_regression else "monotonic"
        yield say(lang, f"tree.note.{key}", subject=subject, ways=_first_few(ways, lang))


def probability_notes(tree: Tree, lang: str) -> Iterator[str]:
    """How far the predictions are from the real rates or means, if visibly."""
    if tree.is_regression and tree.settings.algorithm == "auto":
        leaves = tree.nodes.is_leaf
        most = float(abs(tree.value[leaves, 0] - tree.nodes.mean[leaves]).max())
        if most > _VISIBLE_DIFFERENCE * tree.nodes.deviation[0]:
            yield say(lang, "tree.note.shrunk", amount=localised(show_estimate(most), lang))
    if not leads_with_rate(tree):
        return
    nodes = tree.nodes
    rates = nodes.frequencies[:, tree.positive]
    difference = float(abs(tree.value[:, tree.positive] - rates).max())
    if difference >= _VISIBLE_DIFFERENCE:
        key = "smoothed" if tree.settings.class_weight is None else "reweighted"
        yield say(lang, f"tree.note.{key}", points=localised(f"{100 * difference:.1f}", lang))


def evidence_notes(tree: Tree, lang: str) -> Iterator[str]:
    """Why a default tree has no test, and what it took repeated rows for."""
    settings, nodes = tree.settings, tree.nodes
    is_free = settings.max_leaves != 1 and settings.max_depth != 0 and not settings.monotonic
    is_lone = len(nodes) == 1 and nodes.outcome[0] == Outcome.PRUNED
    if settings.algorithm == "auto" and is_lone and is_free:
        aims_at_label = settings.objective == "accuracy" and not tree.is_regression
        yield say(lang, "tree.note.one_label" if aims_at_label else "tree.note.one_leaf")
    if tree.schema.copies is not None:
        yield say(lang, f"tree.note.copies_{tree.schema.copies}")


def _cutoff(tree: Tree) -> float | None:
    """The probability above which the positive class costs least (Elkan, 2001), if one exists."""
    if tree.positive is None or tree.settings.class_weight is not None:
        return None
    positive, negative = tree.schema.classes[tree.positive], tree.schema.classes[1 - tree.positive]
    cost = {(actual, predicted): amount for actual, predicted, amount in tree.settings.costs}
    false_alarm = cost.get((negative, positive), 1) - cost.get((negative, negative), 0)
    miss = cost.get((positive, negative), 1) - cost.get((positive, positive), 0)
    return false_alarm / (false_alarm + miss) if false_alarm > 0 and miss > 0 else None


def _first_few(parts: list[str], lang: str) -> str:
    if len(parts) > _MOST_LISTED + 1:
        more = say(lang, "conditions.more", count=len(parts) - _MOST_LISTED)
        parts = [*parts[:_MOST_LISTED], more]
    return with_commas(parts, lang)
