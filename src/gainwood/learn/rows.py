"""What a learner asks of its training rows, and the answers of a table in memory.

`gainwood.cluster` answers the same for a table in partitions, so each learner is written once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

import numpy as np

from gainwood.engine.dataset import Dataset, prepare
from gainwood.engine.fixed_point import Scales
from gainwood.engine.grower import Progress, grow
from gainwood.engine.plan import Plan
from gainwood.runtime.memory import Floats
from gainwood.table.encoded import Merge, Training
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes

if TYPE_CHECKING:
    from gainwood.learn.c45.pruning import Pruner

T = TypeVar("T")


class BinnedRows(Protocol):
    """Rows made ready for one learner."""

    @property
    def scales(self) -> Scales: ...

    def grow(self, plan: Plan, progress: Progress | None) -> Nodes:
        """Grow a greedy tree on all the rows."""

    def prune(self, nodes: Nodes, pruner: "Pruner") -> Nodes:
        """Prune, as C4.5 does, a tree that has more than a root and was grown on these rows."""


class Rows(Protocol):
    """Training rows in one part or many. Functions of a part must be fit to pickle."""

    @property
    def schema(self) -> Schema: ...

    @property
    def n_threads(self) -> int: ...

    def combine(self, function: Callable[[Training], T], merge: Merge) -> T:
        """Apply a function to each part, and merge the results."""

    def reweighed(self, weigh: Callable[[Training], Floats]) -> Self:
        """The same rows, with the weights that `weigh` gives each part."""

    def binned(self, plan: Plan) -> BinnedRows:
        """Bin the columns that a plan may test."""


def class_totals(rows: Rows, scales: Scales) -> Floats:
    """Each class's weight, in rows. It is summed in fixed point, so that no order breaks a tie."""
    return rows.combine(partial(_fixed_class_totals, scales), sum) / scales.unit


def _fixed_class_totals(scales: Scales, part: Training) -> Floats:
    return np.bincount(part.target, scales.fixed_weights(part), scales.n_classes).astype(np.float64)


@dataclass(frozen=True)
class RowsInMemory:
    """One part, which threads share."""

    training: Training
    n_threads: int = 1

    @property
    def schema(self) -> Schema:
        return self.training.schema

    def combine(self, function: Callable[[Training], T], merge: Merge) -> T:
        return self.training.combine(function, merge)

    def reweighed(self, weigh: Callable[[Training], Floats]) -> Self:
        return replace(self, training=replace(self.training, weights=weigh(self.training)))

    def binned(self, plan: Plan) -> BinnedRows:
        return _BinnedInMemory(prepare(self.training, plan, self.n_threads), self.n_threads)


@dataclass(frozen=True)
class _BinnedInMemory:
    dataset: Dataset
    n_threads: int

    @property
    def scales(self) -> Scales:
        return self.dataset.scales

    def grow(self, plan: Plan, progress: Progress | None) -> Nodes:
        return grow(self.dataset, plan, None, self.n_threads, progress)

    def prune(self, nodes: Nodes, pruner: "Pruner") -> Nodes:
        return pruner.prune_dataset(nodes, self.dataset)
