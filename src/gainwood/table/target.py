"""Reading what is to be predicted, and the rows' weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.limits import MAX_CLASSES
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Label
from gainwood.table.conform import conform
from gainwood.table.containers import open_table
from gainwood.table.infer import check_calendar, sorted_categories
from gainwood.table.raw import Raw
from gainwood.table.schema import Column, Schema
from gainwood.table.series import read_series

# Squares of the target are summed, and must stay finite.
_LARGEST_TARGET = 1e150


def read_target(y: Any, n_rows: int, *, exact: bool) -> tuple[str, Raw]:
    """The target's name and cells. A table of one column will do."""
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    name = getattr(y, "name", None)
    is_nested = isinstance(y, list) and y and isinstance(y[0], list)
    if is_nested or len(getattr(y, "shape", ())) == 2:
        table = open_table(y)
        if table.n_columns != 1:
            raise InputError(
                f"y has {table.n_columns} columns, but a tree predicts one. Fit a tree for each."
            )
        name, y = table.names and table.names[0], table.series(0)
    name = name if isinstance(name, str) and name else "y"
    raw = read_series(y, name, exact)
    check_length(raw.values, "y", n_rows)
    return name, raw


def encode_classes(
    raw: Raw, name: str, kept: Ints | None = None
) -> tuple[tuple[Label, ...], NDArray[np.int32]]:
    """The sorted labels of all rows, and the position among them of each row that is kept."""
    check_calendar(raw, name)
    raw = raw.as_codes()
    n_classes = len({raw.labels[code] for code in raw.used_codes()} - {None})
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"The target {name!r} has {n_classes:,} different values; the limit is "
            f"{MAX_CLASSES:,} classes. For continuous numbers use regression (TreeRegressor)."
        )
    classes, cells = sorted_categories(raw, name, as_they_are=True)
    assert cells.recode is not None
    by_code = [max(key, -1) for key in cells.recode[1:].tolist()]
    if by_code == list(range(len(by_code))):
        positions = raw.values.astype(np.int32)
    else:
        positions = np.array([*by_code, -1], dtype=np.int32).take(raw.values)
    if kept is not None:
        positions = positions[kept]
    if positions.min(initial=0) < 0:
        refuse_unlabelled(name, positions < 0)
    return classes, positions


def encode_numbers(raw: Raw, name: str) -> Floats:
    """The target of a regression."""
    numbers = _as_numbers(raw, f"The target {name!r} of a regression")
    if not np.abs(numbers).max() <= _LARGEST_TARGET:
        refuse_unlabelled(name, np.isnan(numbers))
        raise InputError(
            f"The target {name!r} holds infinity or a number beyond {_LARGEST_TARGET:g}. "
            "Drop those rows, or scale the target down."
        )
    return numbers


def read_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    """Finite weights, none negative and not all zero; None if every row counts once."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(n_rows, sample_weight)
    raw = read_series(sample_weight, "sample_weight")
    check_length(raw.values, "sample_weight", n_rows)
    weights = _as_numbers(raw, "sample_weight")
    low, high = weights.min(), weights.max()
    if not 0 <= low <= high <= _LARGEST_TARGET:
        row = int(np.argmin((weights >= 0) & (weights <= _LARGEST_TARGET)))
        raise InputError(
            f"The weight of row {row} is {weights[row]}. Weights must be finite numbers, "
            "0 or more, with none missing."
        )
    if high == 0:
        raise InputError("All sample weights are zero. Give at least one row a positive weight.")
    return None if low == high == 1 else weights


def _as_numbers(raw: Raw, subject: str) -> Floats:
    try:
        values = conform(raw, Column("", "number")).values
    except InputError:
        raise InputError(f"{subject} must hold numbers only. Convert it to numbers.") from None
    # A copy unless it is writable and contiguous: the one layout that kernels are compiled for.
    return np.require(values, np.float64, ["C", "W", "A"])


def check_length(values: NDArray[Any], subject: str, n_rows: int) -> None:
    """Refuse a column that does not have one value for each row."""
    if len(values) != n_rows:
        raise InputError(
            f"There are {n_rows:,} rows, but {subject} has {len(values):,} values. "
            "Give one for each row."
        )


def refuse_unlabelled(name: str, missing: NDArray[np.bool_]) -> None:
    """Refuse a target with missing values."""
    if missing.any():
        raise InputError(
            f"The target {name!r} is missing (None or NaN) in {int(missing.sum()):,} of "
            f"{len(missing):,} rows. Drop those rows, or fill them in."
        )


def refuse_continuous(schema: Schema) -> None:
    """Take classes with fractions for a sign that the target is a quantity."""
    for label in schema.classes:
        if isinstance(label, float) and not label.is_integer():
            raise InputError(
                f"Unknown label type: continuous. The target {schema.target!r} holds {label}. "
                "Use TreeRegressor to predict a number, or give the labels as text."
            )
