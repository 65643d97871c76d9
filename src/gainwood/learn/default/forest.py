"""A random forest (Breiman, 2001) whose trees stop at the node size that suits the noise."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.dataset import Dataset
from gainwood.engine.grower import grow
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.engine.state import ORDERED
from gainwood.learn.default.sample import Sample
from gainwood.learn.finishing import raw_values
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_map
from gainwood.table.encoded import Encoded
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes

_MANY_CATEGORIES = 8
"""So many have so many groupings that, uncorrected, their best one wins by chance."""
_SAMPLED_SHARE = 0.7
_WIDE_SHARE = 0.6
_STOPPING_SIZES = np.array([0, 4, 16, 64])
_MOST_REGRESSION_LEAVES = 4000


@dataclass
class Forest:
    """Trees are added in batches, each on its own part of the sample's observations."""

    dataset: Dataset
    sample: Sample
    targets: Floats
    """Each row's target: a 1 for its class, or its number."""
    seed: int
    out_of_bag: Floats = field(init=False)
    """The answer for each row from the trees that did not see it."""

    def __post_init__(self) -> None:
        self._trees: list[Nodes] = []
        self._votes = np.zeros((len(self.targets), len(_STOPPING_SIZES), self.targets.shape[1]))
        self._n_votes, self._stop = np.zeros(len(self.targets)), 0

    def __len__(self) -> int:
        return len(self._trees)

    def grow_to(self, n_trees: int, n_threads: int) -> None:
        """Grow more trees, and choose the stopping size again on the rows that they left out."""
        for nodes, shares in thread_map(self._grow, range(len(self), n_trees), n_threads):
            rows, training = np.flatnonzero(shares), self.dataset.training
            ends = route(nodes, training.schema, training.table)[rows]
            votes = self._values(nodes).take(_stopping_nodes(nodes)[ends], axis=0)
            self._votes[rows] += votes * shares[rows, None, None]
            self._n_votes += shares
            self._trees.append(nodes)
        votes = self._votes / np.maximum(self._n_votes, 1e-300)[:, None, None]
        votes[self._n_votes == 0] = np.average(self.targets, 0, self.sample.weights)
        losses = self.sample.weights @ ((votes - self.targets[:, None]) ** 2).sum(axis=2)
        self._stop = int(losses.argmin())
        self.out_of_bag = votes[:, self._stop]

    @property
    def is_scored(self) -> Floats:
        """1 for each row that some tree left out, and otherwise 0."""
        return np.sign(self._n_votes)

    def predict(self, table: Encoded) -> Floats:
        """The mean of the trees' answers for each row."""
        total = np.zeros((table.n_rows, self.targets.shape[1]))
        for nodes in self._trees:
            values = self._values(nodes)[_stopping_nodes(nodes)[:, self._stop]]
            total += values.take(route(nodes, self.dataset.training.schema, table), axis=0)
        return total / len(self)

    def _values(self, nodes: Nodes) -> Floats:
        return raw_values(nodes, not self.dataset.training.schema.classes)

    def _grow(self, number: int) -> tuple[Nodes, Floats]:
        """A tree, and the share of each row's observations that it did not see."""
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
            correction=MANY_SPLITS_CORRECTION * has_many_categories(dataset).any(),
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
        return grow(dataset, plan, entries), 1 - shares


def has_many_categories(dataset: Dataset, many: int = _MANY_CATEGORIES) -> NDArray[np.bool_]:
    """For each binned column, whether a tree could memorise rows by grouping its categories."""
    described = dataset.binned.columns[:-1]
    return (described["kind"] != ORDERED) & (described["n_distinct"] >= many)


def _stopping_nodes(nodes: Nodes) -> Ints:
    """(nodes, sizes): the first node on the way to each node that is no larger than each size."""
    stops = np.arange(len(nodes))[:, None].repeat(len(_STOPPING_SIZES), axis=1)
    stops_above = nodes.weight[nodes.parent, None] <= _STOPPING_SIZES
    for level in nodes.levels[1:]:
        np.copyto(stops[level], stops[nodes.parent[level]], where=stops_above[level])
    return stops
