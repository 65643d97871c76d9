"""The Gini index, 1 - Σ p² (Breiman et al., 1984).

A cut gains Σ excess² · total / (left · right), where a class's *excess* is its weight on the left
less what its share of the node would put there.
"""

from typing import Any

from numpy.typing import ArrayLike

from gainwood.criteria.base import NO_GAIN, Context, Criterion, Cut, Scan, least_product, shares_of
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, unsigned


def gini_index(counts: ArrayLike) -> Any:
    """The Gini index of the weights along the last axis; 0 for one class or none."""
    shares = shares_of(counts)
    return (shares * (1 - shares)).sum(axis=-1)


def _squared_distance(shares: Floats, answer: Floats) -> Floats:
    return ((shares - answer) ** 2).sum(axis=-1)


@inline_kernel
def _weighted_gini(table: Ints, bucket: int, context: Context) -> float:
    weight, pairs = 0.0, 0.0
    for at in range(context.width):
        count = float(table[unsigned(bucket * context.width + at)])
        weight, pairs = weight + count, pairs + weight * count
    return 2 * pairs / max(weight, 1.0)


@inline_kernel
def _scan(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    if len(scan.classes) == 2:
        return _scan_two_classes(table, context, scan, bounds)
    return _scan_classes(table, context, scan, bounds)


@inline_kernel
def _gain_of_two(left_a: int, left_b: int, rate: float, total: int) -> float:
    left = left_a + left_b
    excess = left_b - left * rate
    return 2 * excess * excess * total / max(float(left) * (total - left), total / 2, 1.0)


@kernel
def _scan_two_classes(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    """Gain is convex in the counts, so its most is at a corner: each class wholly on one side."""
    a, b, width = scan.classes[0], scan.classes[1], context.width
    left_a, left_b, total = scan.left[a], scan.left[b], scan.span[a] + scan.span[b]
    rate, to_excess = scan.span[b] / max(total, 1), 0.5 / max(total, 1)
    bar = max(0.0, scan.need - scan.bonus) * to_excess
    best, best_bucket, best_left = NO_GAIN, -1, 0
    for bucket in range(scan.n_buckets):
        was_a, was_b = left_a, left_b
        left_a += table[unsigned(bucket * width + a)]
        left_b += table[unsigned(bucket * width + b)]
        before, after = was_a + was_b, left_a + left_b
        excess = max(left_b - (was_a + left_b) * rate, (left_a + was_b) * rate - was_b)
        if excess * excess < bar * least_product(before, after, total, scan.min_side):
            continue
        if after == before or after < scan.min_side or total - before < scan.min_side:
            continue
        gain = scan.bonus + _gain_of_two(left_a, left_b, rate, total)
        corner = max(
            max(_gain_of_two(left_a, was_b, rate, total), _gain_of_two(was_a, left_b, rate, total)),
            _gain_of_two(was_a, was_b, rate, total),
        )
        bounds[bucket] = max(bounds[bucket], max(gain, scan.bonus + corner))
        if gain > best + scan.tolerance and total - after >= scan.min_side:
            best, best_bucket, best_left = gain, bucket, after
            bar = max(bar, (best - 2 * scan.tolerance - scan.bonus) * to_excess)
    return best, best_bucket, best_left


@kernel
def _scan_classes(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    """The corners are too many to try, so each class takes its better end by itself.

    That is allowed once Σ excess² is replaced by a plane above it, and left · right by its chord.
    """
    left, span, shares = scan.left, scan.span, scan.terms
    total, after = 0, 0
    for label in scan.classes:
        total, after = total + span[label], after + left[label]
    squares, mean_excess, purity = 0.0, 0.0, 0.0
    for label in scan.classes:
        share = shares[label] = span[label] / max(total, 1)
        excess = left[label] - after * share
        squares, mean_excess = squares + excess * excess, mean_excess + excess * share
        purity += share * share
    best, best_bucket, best_left = NO_GAIN, -1, 0
    ratio = squares / max(float(after) * (total - after), total / 2, 1.0)
    need = scan.need - scan.bonus
    for bucket in range(scan.n_buckets):
        counts, weight = table[bucket * context.width :], 0
        for label in scan.classes:
            weight += counts[unsigned(label)]
        if weight == 0:
            continue
        before, after, old_squares, old_ratio = after, after + weight, squares, ratio
        level = 2 * mean_excess + old_ratio * (total - before - after)
        rise, expected, squares = 0.0, 0.0, 0.0
        for label in scan.classes:
            at = unsigned(label)
            count, share, was = float(counts[at]), shares[at], float(left[at])
            left[at] += counts[at]
            cross = purity - 2 * share
            slope = 2 * (was - before * share) + count + max(count * cross, weight * cross)
            rise += count * max(0.0, slope - level)
            excess = was + count - after * share
            expected, squares = expected + count * share, squares + excess * excess
        mean_excess += expected - weight * purity
        ratio = squares / max(float(after) * (total - after), total / 2)
        if after < scan.min_side or total - before < scan.min_side:
            continue
        product = max(least_product(before, after, total, scan.min_side), 1.0)
        if (old_ratio * product + rise) * total < need * product:
            continue
        # Near an end that is loose; no cut beats making each of the bucket's rows a branch.
        own = weight * (1 + purity) - 2 * expected
        apart = old_squares / max(before, 1) + own + squares / max(total - after, 1)
        bound = min((old_ratio + rise / product) * total, apart)
        bounds[bucket] = max(bounds[bucket], scan.bonus + bound)
        gain = scan.bonus + ratio * total
        if gain > best + scan.tolerance and total - after >= scan.min_side:
            best, best_bucket, best_left = gain, bucket, after
            need = max(need, best - 2 * scan.tolerance - scan.bonus)
    return best, best_bucket, best_left


CRITERION = Criterion("gini", _weighted_gini, _scan, _squared_distance, of_counts=gini_index)
