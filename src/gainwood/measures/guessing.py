"""Telling counts from labels, and measurements from categories, where a caller has not said."""

import math
from collections.abc import Mapping, ValuesView
from numbers import Real
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.table.raw import Raw
from gainwood.table.series import is_a

# A longer list of whole numbers is taken for labels.
_MOST_COUNTS = 12
# Probabilities are often typed to two decimals, as in 0.33, 0.33, 0.33.
_SLACK_IN_SUM = 0.0201
# Numbers are categories up to the first many distinct values, and up to the second if they repeat.
_FEW_VALUES, _MOST_VALUES = 5, 20


def are_counts(values: Any, function: str) -> bool:
    """Whether `values` are plainly counts or probabilities. Raises if they may be labels too."""
    if isinstance(values, Mapping | ValuesView):
        return True
    if is_a(values, "pandas", "Series") and values.name in ("count", "proportion"):
        return not is_a(values.index, "pandas", "RangeIndex")  # as value_counts() gives them
    numbers = _amounts_in(values)
    if len(numbers) < 2:
        return False
    if any(number % 1 for number in numbers):
        if abs(sum(numbers) - 1) <= _SLACK_IN_SUM:
            return True
        may_be_counts = True
    else:
        may_be_counts = _exceed_class_numbers(numbers, is_typed=not isinstance(values, np.ndarray))
    n_distinct = len(set(numbers))
    repeats_as_labels_do = 1 < n_distinct <= len(numbers) / 2
    if may_be_counts and len(numbers) <= _MOST_COUNTS and not repeats_as_labels_do:
        shown = f"[{', '.join(f'{number:g}' for number in numbers)}]"
        raise InputError(
            f"{shown} could be counts or labels. Write {function}(counts={shown}) if they say how "
            f"often each class occurs, or {function}(labels={shown}) if each is one row's class."
        )
    return False


def _amounts_in(values: Any) -> list[float]:
    """The values of a plain list or array, if each is a number that could be a count."""
    if isinstance(values, np.ndarray):
        is_long_and_whole = values.dtype.kind != "f" and values.size > _MOST_COUNTS
        if values.ndim != 1 or values.dtype.kind not in "fiu" or is_long_and_whole:
            return []
        values = values.tolist()
    if not isinstance(values, list | tuple):
        return []
    are_amounts = all(
        isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < math.inf
        for value in values
    )
    return list(values) if are_amounts else []


def _exceed_class_numbers(numbers: list[float], *, is_typed: bool) -> bool:
    """Whether whole numbers are too large to be the classes 0, 1, ... or 1, 2, ... of their rows.

    An array such as [2, 2] is usually a few rows' labels; typed as a list, it is usually counts.
    """
    n_rows = len(numbers)
    if is_typed and (n_rows == 2 or len(set(numbers)) == 1):
        return max(numbers) >= 2
    return max(numbers) > n_rows


def are_measurements(column: Raw, n_distinct: int) -> bool:
    """Whether a column of numbers has too many values for a branch each."""
    if column.kind not in ("number", "integer"):
        return False
    has_fractions = column.kind == "number" and bool(np.any(np.modf(column.values)[0] > 0))
    seldom_repeat = 2 * n_distinct > len(column.values)
    return n_distinct > _MOST_VALUES or (
        seldom_repeat and n_distinct > (2 if has_fractions else _FEW_VALUES)
    )
