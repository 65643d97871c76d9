"""Entropy, whose decrease is the information gain (Quinlan, 1986). Kernels count in nats."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gainwood.criteria.base import NO_GAIN, Context, Criterion, Cut, Scan, least_product, shares_of
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, unsigned

LN2 = math.log(2)


def entropy_bits(counts: ArrayLike) -> Any:
    """The entropy of the weights along the last axis; 0, never -0.0, for one class or none."""
    shares = shares_of(counts)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def _relative_entropy(shares: Floats, answer: Floats) -> Floats:
    ratios = np.divide(shares, answer, out=np.ones_like(shares), where=(shares > 0) & (answer > 0))
    return (shares * np.log2(ratios)).sum(axis=-1).clip(0)


@inline_kernel
def x_log_x(x: int, xlogx: Floats) -> float:
    return xlogx[unsigned(x)] if x < len(xlogx) else x * math.log(x)


@inline_kernel
def _weighted_entropy(table: Ints, bucket: int, context: Context) -> float:
    first, weight, terms = bucket * context.width, 0, 0.0
    for at in range(context.width):
        weight += table[unsigned(first + at)]
        terms += x_log_x(table[unsigned(first + at)], context.xlogx)
    return x_log_x(weight, context.xlogx) - terms


@inline_kernel
def _both_sides(left: int, total: int, xlogx: Floats) -> float:
    return x_log_x(left, xlogx) + x_log_x(total - left, xlogx)


@inline_kernel
def _scan(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    if len(scan.classes) == 2:
        return _scan_two_classes(table, context, scan, bounds)
    return _scan_classes(table, context, scan, bounds)


@kernel
def _scan_two_classes(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    """Gain is convex in the counts, so its most is at a corner: each class wholly on one side."""
    a, b, width, xlogx = scan.classes[0], scan.classes[1], context.width, context.xlogx
    left_a, left_b, all_a, all_b = scan.left[a], scan.left[b], scan.span[a], scan.span[b]
    total = all_a + all_b
    base = scan.bonus + x_log_x(total, xlogx) - x_log_x(all_a, xlogx) - x_log_x(all_b, xlogx)
    rate = all_b / max(total, 1)
    variance = rate * (1 - rate) / max(total, 1)
    bar = max(0.0, scan.need - scan.bonus) * variance
    best, best_bucket, best_left = NO_GAIN, -1, 0
    for bucket in range(scan.n_buckets):
        was_a, was_b = left_a, left_b
        left_a += table[unsigned(bucket * width + a)]
        left_b += table[unsigned(bucket * width + b)]
        before, after = was_a + was_b, left_a + left_b
        # Pearson's chi-square is never below the gain, and needs no logarithm.
        excess = max(left_b - (was_a + left_b) * rate, (left_a + was_b) * rate - was_b)
        if excess * excess < bar * least_product(before, after, total, scan.min_side):
            continue
        if after == before or after < scan.min_side or total - before < scan.min_side:
            continue
        old_a, new_a = _both_sides(was_a, all_a, xlogx), _both_sides(left_a, all_a, xlogx)
        old_b, new_b = _both_sides(was_b, all_b, xlogx), _both_sides(left_b, all_b, xlogx)
        gain = base + new_a + new_b - _both_sides(after, total, xlogx)
        corner = max(
            max(
                new_a + old_b - _both_sides(left_a + was_b, total, xlogx),
                old_a + new_b - _both_sides(was_a + left_b, total, xlogx),
            ),
            old_a + old_b - _both_sides(before, total, xlogx),
        )
        bounds[bucket] = max(bounds[bucket], max(gain, base + corner))
        if gain > best + scan.tolerance and total - after >= scan.min_side:
            best, best_bucket, best_left = gain, bucket, after
            bar = max(bar, (best - 2 * scan.tolerance - scan.bonus) * variance)
    return best, best_bucket, best_left


@kernel
def _scan_classes(table: Ints, context: Context, scan: Scan, bounds: Floats) -> Cut:
    """The corners are too many to try, so the bound takes each class's better end by itself.

    That is allowed once the term of the two sides' weights is replaced by its chord, less the
    most that the curve sags below the chord.
    """
    left, span, classes, terms = scan.left, scan.span, scan.classes, scan.terms
    width, xlogx = context.width, context.xlogx
    total, after, base, class_terms = 0, 0, scan.bonus, 0.0
    for label in classes:
        total += span[label]
        after += left[label]
        base -= x_log_x(span[label], xlogx)
        terms[label] = _both_sides(left[label], span[label], xlogx)
        class_terms += terms[label]
    base += x_log_x(total, xlogx)
    sides = _both_sides(after, total, xlogx)
    best, best_bucket, best_left = NO_GAIN, -1, 0
    for bucket in range(scan.n_buckets):
        counts = table[bucket * width :]
        weight = 0
        for label in classes:
            weight += counts[unsigned(label)]
        if weight == 0:
            continue
        before, after = after, after + weight
        bound = base + class_terms - sides
        old_sides, sides = sides, _both_sides(after, total, xlogx)
        slope = (sides - old_sides) / weight
        class_terms = 0.0
        for label in classes:
            at = unsigned(label)
            left[at] += counts[at]
            term = _both_sides(left[at], span[at], xlogx)
            bound += max(0.0, term - terms[at] - slope * counts[at])
            terms[at] = term
            class_terms += term
        if after < scan.min_side or total - before < scan.min_side:
            continue
        bounds[bucket] = max(
            bounds[bucket], bound + _sag(weight, before) + _sag(weight, total - after)
        )
        gain = base + class_terms - sides
        if gain > best + scan.tolerance and total - after >= scan.min_side:
            best, best_bucket, best_left = gain, bucket, after
    return best, best_bucket, best_left


@inline_kernel
def _sag(length: int, start: int) -> float:
    """The most that x·ln(x) lies below its chord over [start, start + length]."""
    return length * min(1 / math.e, length / (8.0 * start + 1e-9))


CRITERION = Criterion(
    "entropy", _weighted_entropy, _scan, _relative_entropy, of_counts=entropy_bits, unit=1 / LN2
)
