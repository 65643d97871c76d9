"""Classification error: the share of the rows that are outside the commonest class."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gainwood.criteria.base import Context, Criterion, plain_scan, shares_of
from gainwood.runtime.jit import inline_kernel
from gainwood.runtime.memory import Floats, Ints, unsigned


def error_rate(counts: ArrayLike) -> Any:
    """The error of the weights along the last axis; 0 for one class or none."""
    shares = shares_of(counts)
    return shares.sum(axis=-1) - shares.max(axis=-1, initial=0)


def _added_errors(shares: Floats, answer: Floats) -> Floats:
    said = np.broadcast_to(answer, shares.shape).argmax(axis=-1, keepdims=True)
    return shares.max(axis=-1) - np.take_along_axis(shares, said, axis=-1)[..., 0]


@inline_kernel
def _errors(table: Ints, bucket: int, context: Context) -> float:
    weight = largest = 0
    for at in range(context.width):
        count = table[unsigned(bucket * context.width + at)]
        weight, largest = weight + count, max(largest, count)
    return float(weight - largest)


@inline_kernel
def _most_gain(left: Ints, inside: Ints, right: Ints, context: Context, need: float) -> float:
    """A cut gains only if its sides answer two classes; at best each gets all of its own."""
    on_left = on_right = most_correct = correct_unsplit = 0
    for at in range(context.width):
        if_left, if_right = left[at] + inside[at], right[at] + inside[at]
        most_correct = max(most_correct, max(if_left + on_right, if_right + on_left))
        on_left, on_right = max(on_left, if_left), max(on_right, if_right)
        correct_unsplit = max(correct_unsplit, if_left + right[at])
    return float(max(0, most_correct - correct_unsplit))


CRITERION = Criterion(
    "error",
    _errors,
    plain_scan(_errors, _most_gain),
    _added_errors,
    of_counts=error_rate,
    is_strictly_concave=False,
)
