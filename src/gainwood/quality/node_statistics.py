"""What the training rows, or other rows, show at each node of a tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gainwood.quality.evaluation import GivenRows
from gainwood.quality.predictions import sums_by
from gainwood.quality.routing import row_ends
from gainwood.runtime.memory import Floats, Ints
from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class NodeStatistics:
    """Sums over the rows that end at each node.

    Attributes
    ----------
    weight
    rate
        The share of them that have the node's label, or their mean. 0 where there are none.
    variance
        That of the target, in regression.
    overall
        For each node, the same rate or mean in the whole table.
    worth
        How many independent observations one unit of weight stands for.
    """

    weight: Floats
    rate: Floats
    variance: Floats
    overall: Floats
    worth: float

    @classmethod
    def of_training(cls, tree: Tree) -> Self:
        """Read them from the tree's own counts."""
        nodes = tree.nodes
        weight = nodes.weight * nodes.is_leaf
        if tree.is_regression:
            return cls(weight, nodes.mean, nodes.spread**2, np.full(len(nodes), nodes.mean[0]), 1.0)
        labels = rated_labels(tree)
        rate = _ratio(nodes.counts[np.arange(len(nodes)), labels], nodes.weight)
        return cls(weight, rate, np.zeros(len(nodes)), nodes.counts[0, labels] / weight.sum(), 1.0)

    @classmethod
    def of_rows(cls, tree: Tree, given: GivenRows, n_threads: int) -> Self:
        """Send rows down the tree, and count them."""
        outcomes, n_nodes = given.outcomes, len(tree.nodes)
        rows, ends, fractions = row_ends(tree, given.table, n_threads)
        weights, actual = outcomes.weights[rows] * fractions, outcomes.actual[rows]
        weight = sums_by(ends, weights, n_nodes)
        if tree.is_regression:
            overall = np.full(n_nodes, outcomes.shares @ outcomes.actual)
        else:
            labels = rated_labels(tree)
            actual = actual == labels[ends]
            overall = sums_by(outcomes.actual, outcomes.shares, outcomes.n_labels)[labels]
        rate = _ratio(sums_by(ends, weights * actual, n_nodes), weight)
        variance = _ratio(sums_by(ends, weights * (actual - rate[ends]) ** 2, n_nodes), weight)
        return cls(weight, rate, variance, overall, outcomes.n_observations() / outcomes.total)

    @cached_property
    def share(self) -> Floats:
        """Each node's part of all the weight."""
        return self.weight / self.weight.sum()

    @cached_property
    def observations(self) -> Floats:
        """How many independent rows each node's are worth."""
        return self.weight * self.worth

    @cached_property
    def steadied_variance(self) -> Floats:
        """Each node's variance with one more row of the typical one, since one row shows none."""
        rows = self.observations
        return (rows * self.variance + self.share @ self.variance) / np.maximum(rows, 1)


def rated_labels(tree: Tree) -> Ints:
    """Give the class whose rate describes each node: the positive one, or else its answer."""
    return tree.decision if tree.positive is None else np.full(len(tree.nodes), tree.positive)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)
