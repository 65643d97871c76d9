"""Poisson deviance, for counts and rates. Users see half of it, as in scikit-learn.

A branch whose targets are all 0 is forbidden: it would answer that the event cannot happen.
"""

import math

import numpy as np

from gainwood.criteria.base import Context, Criterion, least_product, plain_scan
from gainwood.criteria.squared_error import saved_apart, scatter_of
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints


def _half_deviance(mean: Floats, answer: Floats) -> Floats:
    ratios = np.divide(mean, answer, out=np.ones_like(mean), where=(mean > 0) & (answer > 0))
    return (mean * np.log(ratios) - (mean - answer))[..., 0].clip(0)


@kernel
def _deviance(found: float, expected: float) -> float:
    if expected <= 0:
        return math.inf if found > 0 else 0.0
    if found <= 1e-15 * expected:
        return 2 * expected
    return 2 * (found * math.log1p((found - expected) / expected) - (found - expected))


@inline_kernel
def _weighted_deviance(table: Ints, bucket: int, context: Context) -> float:
    """Less the deviance about the node's mean, which every split has alike."""
    found, expected = float(table[3 * bucket + 1]), table[3 * bucket] * context.mean
    return math.inf if found == 0 and expected > 0 else -_deviance(found, expected)


@inline_kernel
def _most_gain(left: Ints, inside: Ints, right: Ints, context: Context, need: float) -> float:
    before, weight, part = left[0], inside[0], inside[1]
    total, whole = before + weight + right[0], left[1] + part + right[1]
    mean, scatter = max(whole, 1) / total, scatter_of(weight, part, inside[2], context)
    old_excess = left[1] - before * mean
    excess, stray = old_excess + part - weight * mean, 0.5 * math.sqrt(scatter)
    # The deviance is at most twice Pearson's chi-square, which needs no logarithm.
    reach = max(abs(old_excess), abs(excess)) + stray
    saved = reach * reach * total / max(least_product(before, before + weight, total, 0.0), 1.0)
    bound = (
        2 * min(saved, saved_apart(old_excess, excess, scatter, before, weight, right[0])) / mean
    )
    if bound < need:
        return bound
    # Gain is convex in the weight and the sum that go left, and those lie within a hexagon.
    lead, most = min(1.0, stray / max(part, 1)), 0.0
    corners = (0.0, 0.0), (0.0, lead), (1 - lead, 1.0), (1.0, 1.0), (1.0, 1 - lead), (lead, 0.0)
    for weight_share, sum_share in corners:
        moved_weight, moved_sum = weight * weight_share, part * sum_share
        gain = _deviance(left[1] + moved_sum, (before + moved_weight) * mean)
        gain += _deviance(
            right[1] + (part - moved_sum), (right[0] + (weight - moved_weight)) * mean
        )
        most = max(most, gain)
    return min(bound, most)


CRITERION = Criterion(
    "poisson",
    _weighted_deviance,
    plain_scan(_weighted_deviance, _most_gain),
    _half_deviance,
    unit=0.5,
    variance_power=1,
)
