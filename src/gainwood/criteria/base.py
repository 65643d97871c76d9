"""What a split criterion supplies, and the pieces that criteria share.

Kernels read *buckets*: `width` fixed-point sums, which are one weight for each class or, in
regression, the weight, the weighted target and its square. A *table* is buckets end to end. A
split's *gain* is the node's weighted impurity less that of its branches.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gainwood.runtime.jit import by_reference, inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, unsigned

TIE_BITS = 1e-10
"""Gains this close are equal."""
NO_GAIN = -math.inf


class Context(NamedTuple):
    """How to read the buckets of one node."""

    regression: bool
    width: int
    mean: float
    """Regression: the node's sum of targets for each unit of weight."""
    sum_scale: float
    """Regression: the factor by which both sums of targets were multiplied."""
    xlogx: Floats
    """x·ln(x) for small whole numbers."""


@by_reference
class Scan(NamedTuple):
    """One walk over a column's buckets, in order of value. A scan may overwrite the arrays."""

    n_buckets: int
    left: Ints
    """The bucket of the rows that go left whatever the cut."""
    span: Ints
    """The bucket of all the rows on both sides."""
    classes: Ints
    """The classes that the node holds."""
    terms: Floats
    """Scratch space, a number for each class."""
    bonus: float
    """What the split gains apart from the cut, by giving missing values a branch."""
    min_side: float
    need: float
    """A cut that gains less is of no interest."""
    tolerance: float


Cut = tuple[float, int, int]
"""The gain, the bucket before the cut (-1 if there is no cut), and the weight on its left."""
ImpurityKernel = Callable[[Ints, int, Context], float]
ScanKernel = Callable[[Ints, Context, Scan, Floats], Cut]


@dataclass(frozen=True)
class Criterion:
    """A measure of impurity: two kernels for growing trees, and NumPy forms for reading them."""

    name: str
    weighted_impurity: ImpurityKernel
    """Of one bucket of a table. Terms that are the same for every split may be left out. Infinity
    forbids the bucket as a branch."""
    scan: ScanKernel
    """Gives the best cut between two buckets, and raises `bounds[bucket]` to a proven limit on the
    gain of a cut inside the bucket. `plain_scan` makes one."""
    divergence: Callable[[Floats, Floats], Floats]
    """The loss added by answering the second where the first is right. Along the last axis, each
    holds class shares, or one mean. A gain is the branches' mean divergence from their node."""
    of_counts: Callable[[ArrayLike], Any] | None = None
    """The impurity of class weights along the last axis. None for a regression criterion."""
    unit: float = 1.0
    """The impurity that users see, for each unit of the kernels'."""
    variance_power: int = 0
    """Regression: the variance is taken to grow as this power of the mean (Tweedie's family)."""
    is_strictly_concave: bool = True
    """If not, most splits gain exactly nothing, and growth stops rather than pick one of them."""

    @property
    def is_regression(self) -> bool:
        return self.of_counts is None

    def impurity(self, counts: ArrayLike) -> Any:
        """The impurity of class weights along the last axis."""
        assert self.of_counts is not None
        return self.of_counts(counts)

    def remainder(self, table: ArrayLike) -> float:
        """The impurity that is left in a branch-by-class table: its branches' weighted mean."""
        counts = np.asarray(table, dtype=np.float64)
        weights = counts.sum(axis=1)
        return float(weights @ self.impurity(counts) / weights.sum())

    def impurity_of_rows(self, target: NDArray[Any], weights: Floats | None = None) -> float:
        """The impurity of rows with these class positions, or these numbers."""
        if not self.is_regression:
            return float(self.impurity(np.bincount(target.astype(np.intp), weights)))
        mean = np.array([np.average(target, weights=weights)])
        return float(np.average(self.divergence(target[:, None], mean), weights=weights))


def shares_of(counts: ArrayLike) -> Floats:
    """Weights as parts of their sum along the last axis; all 0 where there is none."""
    weights = np.asarray(counts, dtype=np.float64)
    total = weights.sum(axis=-1, keepdims=True)
    return weights / np.where(total > 0, total, 1)


@inline_kernel
def weight_of(table: Ints, bucket: int, context: Context) -> int:
    first, weight = bucket * context.width, 0
    for at in range(1 if context.regression else context.width):
        weight += table[unsigned(first + at)]
    return weight


@inline_kernel
def least_product(before: float, after: float, total: float, min_side: float) -> float:
    """The least left × right weight of an allowed cut whose left weight is in [before, after]."""
    low, high = max(float(before), min_side), min(float(after), total - min_side)
    return min(low * (total - low), high * (total - high))


def plain_scan(
    weighted_impurity: ImpurityKernel,
    most_gain: Callable[[Ints, Ints, Ints, Context, float], float],
) -> ScanKernel:
    """The scan of a criterion that has none tuned to it.

    `most_gain(left, inside, right, context, need)` bounds the gain of every way to share the bucket
    `inside` between the other two. It may be loose where it is under `need`. If it is always
    infinite, every bin's raw values are searched.
    """

    @kernel
    def scan_buckets(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
        left, right, width = scan.left, scan.span, context.width
        base = scan.bonus + weighted_impurity(right, 0, context)
        after, total = weight_of(left, 0, context), weight_of(right, 0, context)
        for at in range(width):
            right[at] -= left[at]
        best, best_bucket, best_left, need = NO_GAIN, -1, 0, scan.need
        for bucket in range(scan.n_buckets):
            inside = table[bucket * width :]
            before, after = after, after + weight_of(inside, 0, context)
            if after == before:
                continue
            for at in range(width):
                right[at] -= inside[at]
            bound = scan.bonus + most_gain(left, inside, right, context, need - scan.bonus)
            for at in range(width):
                left[at] += inside[at]
            if bound < need or after < scan.min_side or total - before < scan.min_side:
                continue
            bounds[bucket] = max(bounds[bucket], bound)
            gain = base - weighted_impurity(left, 0, context) - weighted_impurity(right, 0, context)
            if gain > best + scan.tolerance and total - after >= scan.min_side:
                best, best_bucket, best_left = gain, bucket, after
                need = max(need, best - 2 * scan.tolerance)
        return best, best_bucket, best_left

    return scan_buckets
