"""What the training rows, or other rows, show at each node of a tree."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gainwood.quality.evaluation import GivenRows
from gainwood.quality.predictions import sums_by
from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Encoded
from gainwood.tree.membership import rows_through
from gainwood.tree.predict import apply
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
    worth, share_worth
        How many independent observations one unit of weight stands for, in a rate and in a share
        of the rows. A group's rows count as one in a rate only as far as their outcomes are alike.
    """

    weight: Floats
    rate: Floats
    variance: Floats
    overall: Floats
    worth: float
    share_worth: float

    @classmethod
    def of_training(cls, tree: Tree, worth: float | None) -> Self:
        """Read them from the tree's own counts."""
        worth = worth or 1 / tree.schema.observation_weight
        nodes, ones = tree.nodes, np.ones(len(tree.nodes))
        weight = nodes.weight * nodes.is_leaf
        if tree.is_regression:
            return cls(weight, nodes.mean, nodes.deviation**2, ones * nodes.mean[0], worth, worth)
        labels = rated_labels(tree)
        rate = _ratio(nodes.counts[np.arange(len(nodes)), labels], nodes.weight)
        return cls(weight, rate, 0 * ones, nodes.counts[0, labels] / nodes.weight[0], worth, worth)

    @classmethod
    def of_rows(cls, tree: Tree, given: GivenRows, n_threads: int) -> Self:
        """Send rows down the tree, and count them."""
        outcomes, n_nodes = given.outcomes, len(tree.nodes)
        rows, ends, fractions = _row_ends(tree, given.table, n_threads)
        weights, actual = outcomes.weights[rows] * fractions, outcomes.actual[rows]
        weight = sums_by(ends, weights, n_nodes)
        if tree.is_regression:
            overall = np.full(n_nodes, outcomes.shares @ outcomes.actual)
        else:
            labels = rated_labels(tree)
            actual = actual == labels[ends]
            overall = sums_by(outcomes.actual, outcomes.shares, outcomes.n_labels)[labels]
        rate = _ratio(sums_by(ends, weights * actual, n_nodes), weight)
        residuals = actual - rate[ends]
        variance = _ratio(sums_by(ends, weights * residuals**2, n_nodes), weight)
        worth = share_worth = outcomes.n_observations() / outcomes.total
        if outcomes.units is not None and residuals.any():
            cells = np.unique(outcomes.units[rows] * n_nodes + ends, return_inverse=True)[1]
            errors = weights / outcomes.total * residuals / np.abs(residuals).max()
            design_effect = np.square(sums_by(cells, errors)).sum() / (errors @ errors)
            as_rows = replace(outcomes, units=None).n_observations() / outcomes.total
            worth = max(as_rows / max(float(design_effect), 1), share_worth)
        return cls(weight, rate, variance, overall, worth, share_worth)

    @cached_property
    def share(self) -> Floats:
        """Each node's part of all the weight."""
        return self.weight / self.weight.sum()

    @property
    def n_units(self) -> float:
        """How many independent rows the shares rest on."""
        return float(self.weight.sum() * self.share_worth)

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


def _row_ends(tree: Tree, table: Encoded, n_threads: int) -> tuple[Ints, Ints, Floats]:
    """Give rows, the nodes where they end, and the fraction of the row that ends there."""
    if tree.missing_shares is None:
        return np.arange(table.n_rows), apply(tree, table, n_threads), np.ones(table.n_rows)
    parts = []
    for node, rows, fractions in rows_through(tree.nodes, table, tree.missing_shares):
        fractions = np.ones(len(rows)) if fractions is None else fractions
        if tree.nodes.n_children[node]:
            # A missing value goes down every branch, so only a category with no branch ends here.
            cells = table.columns[tree.nodes.column[node]]
            listed = tree.nodes.listed_category[tree.nodes.listed(node)]
            if cells is None or not len(listed):
                continue
            stops = ~np.isin(cells._replace(values=cells.values[rows]).keys(), [*listed, MISSING])
            rows, fractions = rows[stops], fractions[stops]
        parts.append((rows, np.full(len(rows), node), fractions))
    rows, ends, fractions = map(np.concatenate, zip(*parts, strict=True))
    return rows, ends, fractions


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)
