"""Putting the real rows back into a tree that was grown on other rows or other weights."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gainwood.engine.fixed_point import scales_of, target_scales, whole_weight
from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Training
from gainwood.tree.predict import route
from gainwood.tree.reshape import select
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test


def copies_of(training: Training) -> Floats:
    """How many rows each row stands for. A fractional weight makes a row count, not repeat."""
    if training.weights is None or math.isinf(whole_weight(training)):
        return np.ones(training.table.n_rows)
    return training.weights


def sums_at(ends: Ints, n_nodes: int, amounts: Floats) -> Floats:
    """(nodes, k): the sum of `amounts`, (rows, k), over the rows that end at each node."""
    return np.stack([np.bincount(ends, column, n_nodes) for column in amounts.T], axis=1)


def sums_through(nodes: Nodes, ended: Floats) -> Floats:
    """Turn sums over the rows that end at each node into sums over those that reach it."""
    sums = ended.copy()
    for level in nodes.levels[:0:-1]:
        sums[nodes.parent[level][::2]] += sums[level][::2] + sums[level][1::2]
    return sums


def class_counts(nodes: Nodes, ends: Ints, training: Training, weights: Floats) -> Floats:
    """(nodes, classes): the weight of the rows that reach each node."""
    n_classes = len(training.schema.classes)
    ended = np.bincount(ends * n_classes + training.target, weights, len(nodes) * n_classes)
    return sums_through(nodes, ended.reshape(-1, n_classes).astype(np.float64))


@dataclass(frozen=True)
class RealRows:
    """The training rows in an order that depends only on their contents.

    A row of weight 3 is listed three times, so that weights and repeats give the same draws.
    """

    training: Training
    keys: Ints
    """(columns, rows): each cell's key; 0 throughout a column that is left out."""
    weights: Floats
    """In observations, so their mean is 1; all are 1 if the user's weights are whole numbers."""
    observation: float
    """The user's rows in one observation."""

    @classmethod
    def of(cls, training: Training, columns: list[int]) -> "RealRows":
        """Order the rows by these columns, and keep no others."""
        scales, kept = scales_of(training), set(columns)
        ticks = scales.fixed_weights(training)
        cells = [cells if at in kept else None for at, cells in enumerate(training.table.columns)]
        keys = np.stack([np.zeros(len(ticks), np.int64) if c is None else c.keys() for c in cells])
        copies = copies_of(training).astype(np.int64)
        weights = ticks / scales.unit / scales.observation / copies
        order = np.lexsort([weights, training.target, *keys[columns]])
        rows = np.repeat(order, copies[order])
        table = replace(training.table, columns=tuple(cells)).take(rows)
        given = None if (weights == 1).all() else weights[rows]
        listed = Training(training.schema, table, training.target[rows], given)
        return cls(listed, keys[:, rows], weights[rows], scales.observation)

    def __len__(self) -> int:
        return len(self.weights)

    def adopt(self, nodes: Nodes) -> Nodes:
        """The tree with these rows' counts, and without the branches that none of them takes."""
        training = self.training
        ends = route(nodes, training.schema, training.table)
        if training.schema.classes:
            nodes = replace(nodes, counts=class_counts(nodes, ends, training, self.weights))
        else:
            nodes = self._with_means(nodes, ends)
        nodes = replace(nodes, counts=nodes.counts * self.observation)
        # Why growth stopped on other rows says nothing of these.
        is_pure = (
            (nodes.counts > 0).sum(axis=1) == 1 if training.schema.classes else nodes.spread == 0
        )
        stands = np.isin(nodes.outcome, [Outcome.SPLIT, Outcome.MAX_DEPTH])
        outcome = np.where(stands, nodes.outcome, np.where(is_pure, Outcome.PURE, Outcome.PRUNED))
        return _without_empty_nodes(self._with_seen_values(replace(nodes, outcome=outcome), ends))

    def _with_means(self, nodes: Nodes, ends: Ints) -> Nodes:
        training = self.training
        centre, scale = target_scales(training.target.min(), training.target.max())
        scaled = (training.target - centre) / scale
        amounts = self.weights[:, None] * scaled[:, None] ** np.arange(3)
        sums = sums_through(nodes, sums_at(ends, len(nodes), amounts))
        mean, square = (sums[:, 1:] / np.where(sums[:, :1] > 0, sums[:, :1], 1)).T
        variance = square - mean**2
        spread = np.sqrt(np.where(variance > 1e-13 * square, variance, 0)) * scale
        mean = centre + mean * scale
        # A leaf of one value gives that very value, not one that rounding has moved.
        least, most = np.full(len(nodes), np.inf), np.full(len(nodes), -np.inf)
        np.minimum.at(least, ends, training.target)
        np.maximum.at(most, ends, training.target)
        mean = np.where(least == most, least, mean)
        return replace(nodes, counts=sums[:, :1], mean=mean, spread=spread)

    def _with_seen_values(self, nodes: Nodes, ends: Ints) -> Nodes:
        """Keep a branch for a category, or for gaps, only where a row brings one."""
        has_gaps = np.zeros(len(nodes), bool)
        is_seen = np.zeros(len(nodes.listed_category), bool)
        owner = np.repeat(np.arange(len(nodes)), nodes.n_listed)
        span = nodes.listed_category.max(initial=0) + 1
        listed = owner * span + nodes.listed_category
        rows, at = np.arange(len(ends)), ends
        while at.any():
            rows, at = rows[at > 0], nodes.parent[at[at > 0]]
            keys = self.keys[nodes.column[at], rows]
            has_gaps[at[keys == MISSING]] = True
            is_category = (nodes.n_listed[at] > 0) & (keys != MISSING)
            is_seen[listed.searchsorted(at[is_category] * span + keys[is_category])] = True
        return replace(
            nodes,
            missing_branch=np.where(has_gaps, nodes.missing_branch, NO_BRANCH),
            n_listed=np.bincount(owner[is_seen], minlength=len(nodes)),
            listed_category=nodes.listed_category[is_seen],
            listed_branch=nodes.listed_branch[is_seen],
        )


def _without_empty_nodes(nodes: Nodes) -> Nodes:
    """Replace each test that sends every row one way by the node that they go to."""
    # The first branch of a category test is the one with the first category still listed.
    swaps = np.zeros(len(nodes), np.int64)
    lists = (nodes.test == Test.CATEGORIES) & (nodes.n_listed > 0)
    swaps[lists] = nodes.listed_branch[nodes.first_listed[lists]]
    children = nodes.first_child[:, None] + (swaps[:, None] ^ np.arange(2))
    stand_in = np.arange(len(nodes))
    for level in nodes.levels[:0:-1]:
        empty = level.start + np.flatnonzero(nodes.weight[level] == 0)
        parent = nodes.parent[empty]
        stand_in[parent] = stand_in[2 * nodes.first_child[parent] + 1 - empty]
    levels = [stand_in[:1]]
    while len(inner := levels[-1][~nodes.is_leaf[levels[-1]]]):
        levels.append(stand_in[children[inner].ravel()])
    gaps = nodes.missing_branch
    swapped = replace(
        nodes,
        missing_branch=np.where(gaps == NO_BRANCH, gaps, gaps ^ swaps),
        listed_branch=nodes.listed_branch ^ np.repeat(swaps, nodes.n_listed),
    )
    return select(swapped, np.concatenate(levels))
