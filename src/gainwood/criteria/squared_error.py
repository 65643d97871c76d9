"""Squared error, whose impurity is the target's variance (Breiman et al., 1984).

A cut saves excess² · total / (left · right), where the *excess* is the left side's sum of targets
less what the node's mean would give it.
"""

import math

from gainwood.criteria.base import NO_GAIN, Context, Criterion, Cut, Scan, least_product
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, unsigned


def _squared_distance(mean: Floats, answer: Floats) -> Floats:
    return ((mean - answer) ** 2)[..., 0]


@inline_kernel
def _weighted_variance(table: Ints, bucket: int, context: Context) -> float:
    """Less the squared error about the node's mean, which every split has alike."""
    excess = table[3 * bucket + 1] - table[3 * bucket] * context.mean
    return -excess * excess / max(table[3 * bucket], 1)


@inline_kernel
def scatter_of(weight: int, part: int, squares: int, context: Context) -> float:
    """A bucket's weight times its squared error, rounded up.

    Inside the bucket, the running sum of targets strays from a straight line by at most half the
    root of this (Cauchy-Schwarz).
    """
    return max(0.0, squares * context.sum_scale * (1 + 1e-14) * weight - float(part) * part)


@inline_kernel
def saved_apart(
    old_excess: float, excess: float, scatter: float, before: int, weight: int, rest: int
) -> float:
    """What making each of a bucket's rows a branch would save. No cut inside it saves more."""
    own = (excess - old_excess) * (excess - old_excess) + scatter
    return old_excess * old_excess / max(before, 1) + own / weight + excess * excess / max(rest, 1)


@kernel
def _scan(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    after, left_sum, total = scan.left[0], scan.left[1], scan.span[0]
    mean, need = scan.span[1] / max(total, 1), max(0.0, scan.need - scan.bonus)
    best, best_bucket, best_left = NO_GAIN, -1, 0
    excess = left_sum - after * mean
    for bucket in range(scan.n_buckets):
        weight, part = table[unsigned(3 * bucket)], table[unsigned(3 * bucket + 1)]
        before, old_excess = after, excess
        after += weight
        left_sum += part
        excess = left_sum - after * mean
        if weight == 0 or after < scan.min_side or total - before < scan.min_side:
            continue
        scatter = scatter_of(weight, part, table[unsigned(3 * bucket + 2)], context)
        reach = max(abs(old_excess), abs(excess)) + 0.5 * math.sqrt(scatter)
        product = least_product(before, after, total, scan.min_side)
        if reach * reach * total < need * product:
            continue
        apart = saved_apart(old_excess, excess, scatter, before, weight, total - after)
        bound = min(reach * reach * total / max(product, 1.0), apart)
        bounds[bucket] = max(bounds[bucket], scan.bonus + bound)
        if total - after >= scan.min_side:
            gain = scan.bonus + excess * excess * total / (float(after) * (total - after))
            if gain > best + scan.tolerance:
                best, best_bucket, best_left = gain, bucket, after
    return best, best_bucket, best_left


CRITERION = Criterion("squared_error", _weighted_variance, _scan, _squared_distance)
