"""C4.5's pessimistic count of errors, and what it makes of a node (Quinlan, 1993, chapter 4)."""

import math
from statistics import NormalDist
from typing import NamedTuple

from gainwood.engine.plan import C45_SLACK
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Ints

KEEP, CUT_OFF, RAISE = range(3)
_SIMPLER_TREE_BONUS = 0.1
"""The smaller of two trees wins unless it is expected to make this many more errors."""


class Pessimism(NamedTuple):
    """How far above the training errors to look."""

    confidence: float
    deviations: float
    """The normal quantile that leaves `confidence` above it."""
    unit: float
    """The fixed-point weight that counts as one row."""

    @classmethod
    def of(cls, confidence: float, unit: float) -> "Pessimism":
        return cls(float(confidence), -NormalDist().inv_cdf(confidence), float(unit))


@kernel
def expected_errors(counts: Ints, pessimism: Pessimism) -> float:
    """The upper confidence limit on the errors of a leaf with these fixed-point weights."""
    total = largest = 0
    for weight in counts:
        total, largest = total + weight, max(largest, weight)
    rows, errors = total / pessimism.unit, (total - largest) / pessimism.unit
    if rows < C45_SLACK:
        return 0.0
    limit = _normal_limit(rows, max(errors, 1.0), pessimism.deviations)
    if errors >= 1:
        return limit
    # The normal curve is poor below one error: go straight from the exact limit for none.
    flawless = rows * (1 - math.exp(math.log(pessimism.confidence) / rows))
    return flawless + errors * (limit - flawless)


@inline_kernel
def _normal_limit(rows: float, errors: float, z: float) -> float:
    """Wilson's upper limit, with a continuity correction of half an error."""
    if errors + 0.5 >= rows:
        return max(rows, errors)
    high = errors + 0.5
    margin = z * math.sqrt(high * (1 - high / rows) + z * z / 4)
    return (high + z * z / 2 + margin) / (1 + z * z / rows)


@inline_kernel
def verdict(as_leaf: float, as_it_is: float, as_largest_branch: float) -> int:
    """Choose a node's form from the errors expected of each."""
    margin = _SIMPLER_TREE_BONUS + C45_SLACK
    if as_leaf < min(as_it_is, as_largest_branch) + margin:
        return CUT_OFF
    return RAISE if as_largest_branch < as_it_is + margin else KEEP


@inline_kernel
def outweighs(weight: int, key: int, most: int, its_key: int, unit: float) -> bool:
    """Whether a branch is larger than the largest so far. Among equals J48 takes the last."""
    return weight > most if abs(weight - most) >= C45_SLACK * unit else key > its_key
