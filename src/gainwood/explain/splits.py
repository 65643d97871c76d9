"""One way to divide a node's rows, and its figures. Information is in bits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gainwood.criteria.entropy import entropy_bits
from gainwood.runtime.memory import Floats
from gainwood.table.schema import Column
from gainwood.tree.conditions import Condition


class Branches(NamedTuple):
    """What the branches of a split hold.

    Attributes
    ----------
    counts : (branches, classes) array
        Regression has one column, with `means` beside it.
    missing_counts : array or None
        The rows with a missing value that are divided among the branches, and so are counted in
        none; None if there are none.
    known_impurity : float
        That of all the other rows together.
    """

    counts: Floats
    means: Floats | None
    missing_counts: Floats | None
    impurities: Floats
    known_impurity: float


@dataclass(frozen=True, eq=False)
class WorkedSplit:
    """A split. Its branches are found on demand, since most rivals are known by their gain alone.

    Attributes
    ----------
    gain : float
        The fall in impurity, before the correction.
    correction : float
        What the learner takes off the gain for the `n_splits` that the column offers.
    engine_ratio : float or None
        The gain ratio by which C4.5 chose among the columns.
    """

    column: Column
    gain: float
    make_branches: Callable[[], Branches]
    make_conditions: Callable[[], list[Condition]]
    correction: float = 0.0
    n_splits: float = 1
    engine_ratio: float | None = None
    counts_toward_average: bool = True

    @cached_property
    def branches(self) -> Branches:
        return self.make_branches()

    @cached_property
    def conditions(self) -> list[Condition]:
        """What each branch asks."""
        return self.make_conditions()

    @property
    def counts(self) -> Floats:
        return self.branches.counts

    @property
    def missing_counts(self) -> Floats | None:
        return self.branches.missing_counts

    @cached_property
    def sizes(self) -> Floats:
        sizes: Floats = self.counts.sum(axis=1)
        return sizes

    @property
    def impurities(self) -> Floats:
        return self.branches.impurities

    @cached_property
    def remainder(self) -> float:
        """The branches' impurity, weighted by their sizes."""
        return float(self.sizes @ self.impurities / self.sizes.sum())

    @property
    def sizes_with_missing(self) -> Floats:
        """The branches' sizes, and then that of the rows which are in none."""
        if self.missing_counts is None:
            return self.sizes
        return np.append(self.sizes, self.missing_counts.sum())

    @cached_property
    def split_information(self) -> float:
        return float(entropy_bits(self.sizes_with_missing))

    @property
    def gain_ratio(self) -> float:
        if self.engine_ratio is not None:
            return self.engine_ratio
        return self.gain / self.split_information if self.split_information else 0.0

    @property
    def known_impurity(self) -> float:
        return self.branches.known_impurity

    @property
    def corrected_gain(self) -> float:
        return self.gain - self.correction

    @property
    def merit(self) -> float:
        """What the learner compares splits by."""
        return self.corrected_gain if self.engine_ratio is None else self.engine_ratio

    @property
    def is_outweighed(self) -> bool:
        """Whether the correction takes the whole gain, which puts a threshold out in C4.5."""
        return self.correction > 0 and self.gain <= self.correction


def most_telling(splits: list[WorkedSplit], *named: WorkedSplit | None) -> list[WorkedSplit]:
    """The named splits, that of the largest gain, and then the others by their merit."""
    best_gain = max(splits, key=lambda split: split.gain, default=None)
    by_merit = sorted(splits, key=lambda split: -split.merit)
    return [split for split in dict.fromkeys([*named, best_gain, *by_merit]) if split is not None]
