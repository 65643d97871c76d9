"""The teacher: a random forest whose trees stop at the node size that suits the table's noise."""

from dataclasses import dataclass

import numpy as np

from gainwood.engine.dataset import Dataset
from gainwood.engine.grower import grow
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.learn.finishing import raw_values
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_map
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes

_SAMPLED_SHARE = 0.7
_WIDE_SHARE = 0.6
_STOPPING_SIZES = np.array([0, 4, 8, 16, 32, 64])
_MOST_REGRESSION_LEAVES = 8000
_CATEGORIES_THAT_FIT_NOISE = 8


@dataclass(frozen=True)
class Forest:
    """Trees, each with its nodes' answers: class probabilities, or one column of means."""

    schema: Schema
    trees: list[Nodes]
    values: list[Floats]
    out_of_bag: Floats
    """The answer for each training row from the trees that did not see it."""

    def predict(self, table: Encoded, n_threads: int) -> Floats:
        """The mean of the trees' answers for each row."""
        total = np.zeros((table.n_rows, self.out_of_bag.shape[1]))
        for nodes, value in zip(self.trees, self.values, strict=True):
            total += value.take(route(nodes, self.schema, table, n_threads), axis=0)
        return total / len(self.trees)


def invites_memorising(dataset: Dataset) -> bool:
    """Whether a column has so many groupings that, uncorrected, its best one wins by chance."""
    columns = dataset.training.schema.columns
    return any(len(columns[at].categories) >= _CATEGORIES_THAT_FIT_NOISE for at in dataset.columns)


def grow_forest(dataset: Dataset, n_trees: int, rng: np.random.Generator, n_threads: int) -> Forest:
    """Grow the trees on samples of the rows, and choose their stopping size on the other rows."""
    training, n_columns = dataset.training, len(dataset.columns)
    schema, n_rows = training.schema, training.table.n_rows
    # Few columns a node make the trees differ; many find the rare column that matters.
    widths = [max(2, round(width)) for width in (n_columns**0.5, n_columns * _WIDE_SHARE)]
    # Numbers are never all equal, so a regression tree would otherwise end in a leaf for each row.
    leaf_rows = 1 if schema.classes else max(1, n_rows / _MOST_REGRESSION_LEAVES)
    correction = MANY_SPLITS_CORRECTION if invites_memorising(dataset) else 0
    seeds = rng.integers(2**31, size=n_trees).tolist()

    def grow_one(number: int) -> tuple[Nodes, Ints, Ints]:
        order = np.random.default_rng(seeds[number]).permutation(n_rows)
        sampled, others = np.split(order, [round(_SAMPLED_SHARE * n_rows)])
        plan = Plan(
            leaf_rows=leaf_rows,
            correction=correction,
            columns_per_node=widths[number % 2],
            seed=seeds[number],
        )
        nodes = grow(dataset, plan, dataset.entries(np.sort(sampled)))
        return nodes, others, route(nodes, schema, training.table)[others]

    grown = thread_map(grow_one, range(n_trees), n_threads)
    trees = [nodes for nodes, _, _ in grown]
    values = [raw_values(nodes, not schema.classes) for nodes in trees]
    stops = [_stopping_nodes(nodes) for nodes in trees]
    votes = np.zeros((n_rows, len(_STOPPING_SIZES), values[0].shape[1]))
    n_votes = np.zeros(n_rows)
    for (_, others, ends), value, stop in zip(grown, values, stops, strict=True):
        votes[others] += value.take(stop[ends], axis=0)
        n_votes[others] += 1
    votes[n_votes == 0] = values[0][0]
    votes /= np.maximum(n_votes, 1)[:, None, None]
    misses = votes.copy()
    if schema.classes:
        misses[np.arange(n_rows), :, training.target.astype(np.int32)] -= 1
    else:
        misses -= training.target[:, None, None]
    best = np.average((misses**2).sum(axis=2), axis=0, weights=training.weights).argmin()
    values = [value[stop[:, best]] for value, stop in zip(values, stops, strict=True)]
    return Forest(schema, trees, values, votes[:, best])


def _stopping_nodes(nodes: Nodes) -> Ints:
    """(nodes, sizes): the first node on the way to each node that is no larger than each size."""
    stops = np.arange(len(nodes))[:, None].repeat(len(_STOPPING_SIZES), axis=1)
    stops_above = nodes.weight[nodes.parent, None] <= _STOPPING_SIZES
    for level in nodes.levels[1:]:
        np.copyto(stops[level], stops[nodes.parent[level]], where=stops_above[level])
    return stops
