"""What a node answers and what it holds, in words."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

import numpy as np

from gainwood.runtime.memory import Floats
from gainwood.settings import Label
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.values import (
    ROUNDING_ERROR,
    show_count,
    show_estimate,
    show_rate,
    show_share,
    show_value,
)

_MOST_CLASSES = 6
_WHOLE_ROW_ERROR = 1e-9
# Numbers nearer than this, for their size, can look alike at four significant digits.
_NEAR = 1e-3


def is_textbook(tree: Tree) -> bool:
    """Whether a tree is a textbook learner's, whose readers look for counts and impurities."""
    return tree.settings.algorithm != "auto"


def leads_with_rate(tree: Tree) -> bool:
    """Whether a node is best known by the positive class's rate, rather than by its answer."""
    return tree.positive is not None and not is_textbook(tree)


def positive_rate(tree: Tree, node: int) -> float:
    """The positive class's share of a node's training rows."""
    return float(tree.nodes.frequencies[node, tree.positive])


def share_of_rows(tree: Tree, node: int) -> float:
    """A node's share of all training rows."""
    return float(tree.nodes.weight[node] / tree.nodes.weight[0])


def listed_classes(counts: Floats, most: int | None) -> tuple[list[int], float]:
    """The positions of the `most` commonest classes, in the schema's order, and the rest's rows."""
    order = (-counts).argsort(kind="stable")[: np.count_nonzero(counts)].tolist()
    # "other classes" would be no shorter than the one class that it stands for.
    if most is None or len(order) <= most + 1:
        return sorted(order), 0.0
    return sorted(order[:most]), float(counts[order[most:]].sum())


def has_divided_rows(tree: Tree) -> bool:
    """Whether a C4.5 tree's counts hold parts of rows, as missing values make them."""
    counts = tree.nodes.counts
    return tree.divides_rows and bool((abs(counts - counts.round()) > _WHOLE_ROW_ERROR).any())


def has_smoothed_means(tree: Tree) -> bool:
    """Whether a regression tree predicts other numbers than the means of its nodes' rows."""
    nodes, has_rows = tree.nodes, tree.nodes.weight > 0
    return tree.is_regression and not np.allclose(
        tree.value[has_rows, 0], nodes.mean[has_rows], ROUNDING_ERROR, 0
    )


def looks_like_number(label: str) -> bool:
    """Whether a label would run together with a figure beside it, as in "3 1, 2 0"."""
    return label[0] in "0123456789-"


def show_positive(tree: Tree) -> str:
    """The positive class's label."""
    assert tree.positive is not None
    return show_value(tree.schema.classes[tree.positive])


def show_event(tree: Tree) -> str:
    """What the rates count, such as ``churn = yes``."""
    return f"{show_value(tree.schema.target)} = {show_positive(tree)}"


def show_answer(tree: Tree, node: int, lang: str = "en") -> str:
    """The label or the number that a row which ends at `node` is given."""
    if tree.is_regression:
        return show_estimate(float(tree.value[node, 0]), _resolution(tree, node), lang)
    return show_value(tree.answer(node))


def show_column(tree: Tree, node: int) -> str:
    """The name of the column that an inner node tests."""
    return show_value(tree.schema.columns[tree.nodes.column[node]].name)


def show_deviation(tree: Tree, node: int, lang: str = "en") -> str:
    """The standard deviation of a regression node's rows."""
    return show_estimate(float(tree.nodes.deviation[node]), lang=lang)


def show_node_rows(tree: Tree, node: int, lang: str = "en") -> str:
    """How many training rows a node holds: ``28 rows``, or ``28.5 weighted rows``."""
    key = "common.weighted_rows" if tree.schema.weighted else "common.rows"
    return say(lang, key, count=float(tree.nodes.weight[node]))


def show_share_of_rows(tree: Tree, node: int, lang: str = "en") -> str:
    """Such as ``12% of rows``."""
    key = "tree.share_of_weighted_rows" if tree.schema.weighted else "tree.share_of_rows"
    return say(lang, key, share=show_share(share_of_rows(tree, node), lang))


def show_class_rows(tree: Tree, node: int, class_at: int | None, lang: str = "en") -> str:
    """How many of a node's rows have one class: ``21 of 28 rows``."""
    key = "tree.of_weighted_rows" if tree.schema.weighted else "tree.of_rows"
    part = show_count(float(tree.nodes.counts[node, class_at]), lang)
    return say(lang, key, part=part, count=float(tree.nodes.weight[node]))


def show_named_rate(tree: Tree, node: int, lang: str = "en") -> str:
    """The positive class's rate with its label: ``25.0% yes``."""
    label, rate = show_positive(tree), show_rate(positive_rate(tree, node), lang)
    key = "tree.rate_of_number" if looks_like_number(label) else "tree.rate_of_label"
    return say(lang, key, rate=rate, label=label)


def show_leaf_rows(tree: Tree, node: int, lang: str = "en") -> str:
    """A leaf's rows and, unless all have its answer, how mixed they are.

    With two classes every leaf counts the positive one; with more, each counts its own answer.
    """
    nodes = tree.nodes
    rows = show_node_rows(tree, node, lang)
    if tree.is_regression or nodes.counts[node, tree.decision[node]] == nodes.weight[node]:
        return rows
    if tree.positive is None:
        return show_class_rows(tree, node, int(tree.decision[node]), lang)
    return with_commas([rows, show_named_rate(tree, node, lang)], lang)


def show_contents(tree: Tree, node: int, lang: str = "en") -> str:
    """A node's training rows for a sentence: ``14 rows: 5 no, 9 yes``."""
    nodes, rows = tree.nodes, show_node_rows(tree, node, lang)
    if tree.is_regression:
        mean = show_estimate(float(nodes.mean[node]), _resolution(tree, node), lang)
        return say(
            lang, "tree.amounts", rows=rows, mean=mean, deviation=show_deviation(tree, node, lang)
        )
    counts = nodes.counts[node]
    listed, rest = listed_classes(counts, _MOST_CLASSES)
    labels = [show_value(tree.schema.classes[at]) for at in listed]
    key = "tree.count_of_number" if any(map(looks_like_number, labels)) else "tree.count_of_label"
    parts = [
        say(lang, key, count=float(counts[at]), label=label)
        for at, label in zip(listed, labels, strict=True)
    ]
    if rest:
        parts.append(say(lang, "tree.count_of_others", count=rest))
    return say(lang, "tree.classes", rows=rows, classes=with_commas(parts, lang))


def show_classes(
    counts: Floats,
    classes: Sequence[Label],
    most: int | None,
    lang: str,
    show: Callable[[float], str] | None = None,
) -> list[str]:
    """Each class's count, in a form that needs no grammar and suits any language: ``yes: 9``."""
    show = show or (lambda count: show_count(count, lang))
    listed, rest = listed_classes(counts, most)
    parts = [f"{show_value(classes[at])}: {show(counts[at])}" for at in listed]
    return [*parts, say(lang, "conditions.more_classes", count=show(rest))] if rest else parts


def _resolution(tree: Tree, node: int) -> float:
    """The least difference that a regression node's printed number must show.

    That is its standard deviation or, if less, a leaf's distance from another that predicts nearly
    the same.
    """
    number, others = float(tree.value[node, 0]), tree.leaf_predictions
    noise = abs(number) * ROUNDING_ERROR
    below, above = bisect_left(others, number - noise), bisect_right(others, number + noise)
    neighbours = others[max(below - 1, 0) : below] + others[above : above + 1]
    distances = [] if tree.nodes.n_children[node] else [abs(other - number) for other in neighbours]
    near = [distance for distance in distances if distance < _NEAR * abs(number)]
    deviation = float(tree.nodes.deviation[node])
    return min([deviation if deviation > noise else math.inf, *near])
