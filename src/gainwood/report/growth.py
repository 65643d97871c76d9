"""A tree as a series of ever larger trees, and how well each of them does."""

import heapq
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gainwood.learn.costs import cost_matrix
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Training
from gainwood.tree.importance import risk_reductions
from gainwood.tree.predict import predict_classes, predict_values
from gainwood.tree.reshape import with_leaves_at
from gainwood.tree.tree import Nodes, Tree

Measure = Literal["accuracy", "cost", "rmse"]

_MOST_SIZES = 24
_SCORE_DIGITS = 12  # further ones are the noise of summing


@dataclass(frozen=True)
class Curve:
    """A tree's `measure_of` against the number of leaves."""

    leaves: Ints
    scores: Floats


def growth_order(tree: Tree) -> Ints:
    """The inner nodes, taking next the reachable split with the most gain times rows."""
    nodes = tree.nodes
    merit = risk_reductions(nodes, tree.criterion).tolist()
    order, waiting = [], [(0.0, 0)]
    while waiting:
        _, node = heapq.heappop(waiting)
        if children := nodes.children(node):
            order.append(node)
            for child in children:
                heapq.heappush(waiting, (-merit[child], child))
    return np.array(order, dtype=np.int64)


def measure_of(tree: Tree) -> Measure:
    """The score that a node's counts can give."""
    return "rmse" if tree.is_regression else "cost" if tree.settings.has_costs else "accuracy"


def node_losses(tree: Tree) -> Floats:
    """What each node, as a leaf, adds to the mean squared error, cost or error on training rows.

    It is only close where C4.5 divided rows: the counts score each part of a row by itself.
    """
    nodes = tree.nodes
    if tree.is_regression:
        totals = nodes.weight * (nodes.deviation**2 + (tree.value[:, 0] - nodes.mean) ** 2)
    else:
        totals = (nodes.counts * _costs(tree).T[tree.decision]).sum(axis=1)
    losses: Floats = totals / nodes.weight[0]
    return losses


def training_curve(tree: Tree) -> Curve:
    """The score on the training rows before the first split and after each, from the counts."""
    nodes, order, losses = tree.nodes, growth_order(tree), node_losses(tree)
    change = np.bincount(nodes.parent[1:], losses[1:], len(nodes)) - losses
    return Curve(_leaves(nodes, order), _scores(tree, np.cumsum([losses[0], *change[order]])))


def measured_curve(trials: list[tuple[Tree, Training]]) -> Curve:
    """The score of trees on the rows beside them, as they are cut back to each size."""
    orders = [growth_order(tree) for tree, _ in trials]
    steps = [_leaves(tree.nodes, order) for (tree, _), order in zip(trials, orders, strict=True)]
    sizes = np.unique(np.concatenate(steps))
    sizes = sizes[thinned(len(sizes), _MOST_SIZES)]
    sums, total = np.zeros(len(sizes)), 0.0
    for (tree, rows), order, leaves in zip(trials, orders, steps, strict=True):
        weights = np.ones(len(rows.target)) if rows.weights is None else rows.weights
        total += weights.sum()
        for at, splits in enumerate(np.searchsorted(leaves, sizes, side="right") - 1):
            sums[at] += weights @ _row_losses(cut_back(tree, order[:splits]), rows)
    return Curve(sizes, _scores(trials[0][0], sums / total))


def cut_back(tree: Tree, splits: Ints) -> Tree:
    """The tree with only these inner nodes, which must include their own ancestors."""
    return with_leaves_at(tree, ~np.isin(np.arange(len(tree.nodes)), splits))


def thinned(length: int, most: int) -> Ints:
    """Up to `most` positions from the first to the last, evenly spread on a logarithmic scale."""
    if length <= most:
        return np.arange(length)
    return np.unique(np.geomspace(1, length, most).round().astype(np.int64)) - 1


def _leaves(nodes: Nodes, order: Ints) -> Ints:
    return np.cumsum([1, *(nodes.n_children[order] - 1)])


def _costs(tree: Tree) -> Floats:
    costs = cost_matrix(tree.settings, tree.schema.classes, tree.nodes.counts[0])
    return 1 - np.eye(len(tree.schema.classes)) if costs is None else costs


def _row_losses(tree: Tree, rows: Training) -> Floats:
    if tree.is_regression:
        return np.square(predict_values(tree, rows.table)[:, 0] - rows.target)
    return _costs(tree)[rows.target.astype(np.int64), predict_classes(tree, rows.table)]


def _scores(tree: Tree, mean_losses: Floats) -> Floats:
    if tree.is_regression:
        return np.sqrt(mean_losses.clip(0))
    return (mean_losses if tree.settings.has_costs else 1 - mean_losses).round(_SCORE_DIGITS)
