"""A random forest (Breiman, 2001) whose trees stop at the node size that suits the noise."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.dataset import Dataset
from gainwood.engine.grower import grow
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.engine.state import ORDERED
from gainwood.learn.default.sample import Sample
from gainwood.learn.finishing import raw_values
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_map, weighted_sum
from gainwood.table.encoded import Encoded
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes

_MANY_CATEGORIES = 8
"""So many have so many groupings that, uncorrected, their best one wins by chance."""
_SAMPLED_SHARE = 0.7
_WIDE_SHARE = 0.6
_TREES_AT_ONCE = 8
_STOPPING_SIZES = (0, 4, 16, 64)
_MOST_REGRESSION_LEAVES = 4000


@dataclass
class Forest:
    """Trees are added in batches, each on its own part of the sample's observations."""

    dataset: Dataset
    sample: Sample
    targets: Floats
    """Each row's target: a 1 for its class, or its number."""
    seed: int
    n_threads: int
    out_of_bag: Floats = field(init=False)
    """The answer for each row from the trees that did not see it."""

    def __post_init__(self) -> None:
        self._trees: list[Nodes] = []
        self._correction = MANY_SPLITS_CORRECTION * has_many_categories(self.dataset).any()
        self._votes = np.zeros((len(self.targets), len(_STOPPING_SIZES), self.targets.shape[1]))
        self._n_votes, self._stop = np.zeros(len(self.targets)), 0

    def __len__(self) -> int:
        return len(self._trees)

    def grow_to(self, n_trees: int, split_rows: float = 0) -> None:
        """Grow more trees, and choose the stopping size again on the rows that they left out.

        They leave nodes of up to `split_rows` unsplit.
        """
        grow_one = partial(self._grow, split_rows)
        for nodes, shares, ends in thread_map(grow_one, range(len(self), n_trees), self.n_threads):
            rows = np.flatnonzero(shares)
            stops = np.stack([_stopping_nodes(nodes, size) for size in _STOPPING_SIZES], axis=1)
            votes = self._values(nodes).take(stops.take(ends, axis=0), axis=0)
            self._votes[rows] += votes * shares[rows, None, None]
            self._n_votes += shares
            self._trees.append(nodes)
        votes = self._votes / np.maximum(self._n_votes, 1e-300)[:, None, None]
        votes[self._n_votes == 0] = self.sample.mean(self.targets)
        losses = weighted_sum(
            ((votes - self.targets[:, None]) ** 2).sum(axis=2), self.sample.weights
        )
        self._stop = int(losses.argmin())
        self.out_of_bag = votes[:, self._stop]

    @property
    def is_scored(self) -> Floats:
        """1 for each row that some tree left out, and otherwise 0."""
        return np.sign(self._n_votes)

    def predict(self, table: Encoded) -> Floats:
        """The mean of the trees' answers for each row."""
        total = np.zeros((table.n_rows, self.targets.shape[1]))
        find_ends = partial(route, schema=self.dataset.training.schema, table=table)
        for first in range(0, len(self), _TREES_AT_ONCE):
            trees = self._trees[first : first + _TREES_AT_ONCE]
            for nodes, ends in zip(
                trees, thread_map(find_ends, trees, self.n_threads), strict=True
            ):
                values = self._values(nodes)[_stopping_nodes(nodes, _STOPPING_SIZES[self._stop])]
                total += values.take(ends, axis=0)
        return total / len(self)

    def _values(self, nodes: Nodes) -> Floats:
        return raw_values(nodes, not self.dataset.training.schema.classes)

    def _grow(self, split_rows: float, number: int) -> tuple[Nodes, Floats, Ints]:
        """A tree, the share of each row's observations that it did not see, and where the rows
        with such a share end."""
        dataset, observations = self.dataset, self.sample.observations
        rng, schema = np.random.default_rng([self.seed, number]), dataset.training.schema
        if (groups := self.sample.groups) is None:
            counts = observations.clip(max=2**53).astype(np.int64)
            shares: Floats = rng.binomial(counts, _SAMPLED_SHARE) / counts
        else:
            shares = (rng.random(len(groups)) < _SAMPLED_SHARE)[groups].astype(np.float64)
        shares[0] = shares[0] if shares.any() else 1
        rows, n_columns = np.flatnonzero(shares), len(dataset.columns)
        # Few columns a node make the trees differ; many find the rare column that matters.
        width = n_columns * _WIDE_SHARE if number % 2 else n_columns**0.5
        plan = Plan(
            leaf_rows=0,
            split_rows=split_rows,
            correction=self._correction,
            columns_per_node=max(2, round(width)),
            seed=int(rng.integers(2**31)),
        )
        if not schema.classes:  # Numbers are never all equal, so each row would get a leaf.
            plan = replace(plan, leaf_rows=max(1, len(rows) / _MOST_REGRESSION_LEAVES))
        weights = (self.sample.weights * shares)[rows]
        target = dataset.training.target[rows] if schema.classes else self.targets[rows, 0]
        dataset, entries = dataset.relabelled(
            plan, rows, target, None if (weights == 1).all() else weights
        )
        nodes = grow(dataset, plan, entries)
        return nodes, 1 - shares, route(nodes, schema, dataset.training.table)[shares < 1]


def has_many_categories(dataset: Dataset, many: int = _MANY_CATEGORIES) -> NDArray[np.bool_]:
    """For each binned column, whether a tree could memorise rows by grouping its categories."""
    described = dataset.binned.columns[:-1]
    return (described["kind"] != ORDERED) & (described["n_distinct"] >= many)


def _stopping_nodes(nodes: Nodes, size: int) -> Ints:
    """The first node on the way to each node that is no larger than `size`, or else that node."""
    stops = np.where(nodes.weight[nodes.parent] <= size, nodes.parent, np.arange(len(nodes)))
    stops[0] = 0
    while ((further := stops[stops]) != stops).any():  # Each round goes up twice as many steps.
        stops = further
    return stops
