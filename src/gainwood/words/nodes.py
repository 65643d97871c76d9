"""What a node answers and what it holds, in words."""

from collections.abc import Callable, Sequence

import numpy as np

from gainwood.runtime.memory import Floats
from gainwood.settings import Label
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.values import show_count, show_estimate, show_rows, show_value

_MOST_CLASSES = 6
_WHOLE_ROW_ERROR = 1e-9


def commonest_first(counts: Floats) -> list[int]:
    """The positions of the counts that are not zero."""
    return (-counts).argsort(kind="stable")[: np.count_nonzero(counts)].tolist()


def has_divided_rows(tree: Tree) -> bool:
    """Whether a C4.5 tree's counts hold parts of rows, as they do if its table had gaps."""
    counts = tree.nodes.counts
    return tree.blends_gaps and bool((abs(counts - counts.round()) > _WHOLE_ROW_ERROR).any())


def show_answer(tree: Tree, node: int) -> str:
    """The label or the number that a row which ends at `node` is given."""
    if tree.is_regression:
        return show_estimate(float(tree.value[node, 0]), float(tree.nodes.spread[node]))
    return show_value(tree.answer(node))


def show_title(tree: Tree, node: int) -> str:
    """The column that a node tests, or a leaf's answer."""
    if tree.nodes.n_children[node]:
        return show_value(tree.schema.columns[tree.nodes.column[node]].name)
    return show_answer(tree, node)


def show_leaf_rows(tree: Tree, node: int) -> str:
    """A leaf's rows and, unless it is all, how many have its answer: ``21 of 28 rows``."""
    weight = float(tree.nodes.weight[node])
    right = show_count(float(tree.nodes.counts[node, tree.decision[node]]))
    return show_rows(weight) if right == show_count(weight) else f"{right} of {show_rows(weight)}"


def show_contents(tree: Tree, node: int) -> str:
    """A node's training rows for a sentence: ``14 rows: 9 yes, 5 no``."""
    nodes = tree.nodes
    rows = show_rows(float(nodes.weight[node]))
    if tree.is_regression:
        spread = float(nodes.spread[node])
        mean = show_estimate(float(nodes.mean[node]), spread)
        return f"{rows}: mean {mean}, standard deviation {show_estimate(spread)}"
    counts = nodes.counts[node]
    order = commonest_first(counts)
    # "3 1, 2 0" is unreadable, so labels that start with a digit get a sign before them.
    labels = [show_value(tree.schema.classes[at]) for at in order[:_MOST_CLASSES]]
    between = " × " if any(label[0] in "0123456789-" for label in labels) else " "
    parts = [
        show_count(counts[at]) + between + label for at, label in zip(order, labels, strict=False)
    ]
    if len(order) > _MOST_CLASSES:
        parts.append(f"{show_count(counts[order[_MOST_CLASSES:]].sum())} others")
    return f"{rows}: {', '.join(parts)}"


def show_classes(
    counts: Floats,
    classes: Sequence[Label],
    most: int | None,
    lang: str,
    show: Callable[[float], str] = show_count,
) -> list[str]:
    """Each class's count, in a form that needs no grammar and suits any language: ``yes: 9``."""
    order = commonest_first(counts)
    if most is None or len(order) <= most + 1:
        most = len(order)
    parts = [f"{show_value(classes[at])}: {show(counts[at])}" for at in order[:most]]
    if most < len(order):
        parts.append(say(lang, "conditions.more_classes", count=show(counts[order[most:]].sum())))
    return parts
