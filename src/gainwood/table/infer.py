"""Deciding what a training column is."""

import datetime as dt
import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.runtime.memory import MISSING, Cells
from gainwood.table import values as cell
from gainwood.table.identifiers import are_mostly_distinct, is_identifier_name
from gainwood.table.raw import Raw
from gainwood.table.schema import Category, Column

_FIRST_MOMENT = cell.microseconds(dt.datetime.min)
_LAST_MOMENT = cell.microseconds(dt.datetime.max)
# A third value among these first rows spares a pass over the rest.
_ROWS_TO_GLANCE_AT = 256


def infer_column(raw: Raw, name: str) -> tuple[Column, Cells]:
    """A column's schema and cells."""
    if raw.kind == "category":
        categories, cells = sorted_categories(raw, name)
        if categories:
            identifier = are_mostly_distinct(len(categories), len(raw.values))
            return Column(name, "category", categories, identifier=identifier), cells
    elif raw.kind in ("number", "integer"):
        identifier = is_identifier_name(name) and _numbers_rows(raw)
        values = raw.values if raw.kind == "number" else _narrowest_floats(raw.values)
        if values.dtype.kind == "i":
            return Column(name, "integer", identifier=identifier), Cells(values)
        pair = two_values(values if raw.distinct is None else raw.distinct)
        return Column(name, "number", two_values=pair, identifier=identifier), Cells(values)
    elif not raw.is_empty():
        check_calendar(raw, name)
        return Column(name, raw.kind, utc=raw.utc), Cells(raw.values)
    # An empty column has no type of its own, whatever its container says.
    return Column(name, "number"), Cells(np.full(len(raw.values), np.nan, dtype=np.float32))


def sorted_categories(
    raw: Raw, name: str, *, as_they_are: bool = False
) -> tuple[tuple[Category, ...], Cells]:
    """The categories that occur, and cells whose keys are positions among them.

    With `as_they_are`, 2.0 stays a float, as a class must.
    """
    codes = [code for code in raw.used_codes() if raw.labels[code] is not None]
    used = [raw.labels[code] for code in codes]
    if set(map(type, used)) <= {str}:
        categories = sorted(set(used))
    else:
        used = [x if as_they_are and type(x) is float else cell.as_category(x) for x in used]
        categories = sorted(set(used), key=cell.category_order)
        _check_categories(categories, name)
    positions = {category: at for at, category in enumerate(categories)}
    recode = np.full(len(raw.labels) + 1, MISSING)
    recode[1:][codes] = [positions[category] for category in used]
    return tuple(categories), Cells(raw.values, recode)


def check_calendar(raw: Raw, name: str) -> None:
    """Refuse dates that Python cannot show."""
    if raw.kind in ("date", "datetime"):
        unit = cell.MICROSECONDS_A_DAY if raw.kind == "date" else 1
        too_early = (raw.values < _FIRST_MOMENT // unit) & (raw.values != MISSING)
        if too_early.any() or raw.values.max(initial=0) > _LAST_MOMENT // unit:
            raise InputError(
                f"Column {name!r} has dates outside the years 1 to 9999. Replace those with None."
            )


def _check_categories(categories: Collection[Category], name: str) -> None:
    texts = {category for category in categories if isinstance(category, str)}
    for category in categories:
        if not isinstance(category, str) and str(category) in texts:
            raise InputError(
                f"Column {name!r} holds both {category!r} and the text {str(category)!r}, which "
                "would look the same in every output. Convert the column to one type."
            )
        if isinstance(category, float) and math.isinf(category):
            raise InputError(
                f"Column {name!r} holds infinity, which cannot be a category or a class. "
                "Replace it with text or None."
            )


def _narrowest_floats(integers: NDArray[Any]) -> NDArray[Any]:
    """Integers as floats that hold them exactly, or unchanged if there are none such."""
    low, high = integers.min(), integers.max()
    missing = integers == MISSING if low == MISSING else None
    if missing is not None:
        low, high = integers.min(where=~missing, initial=0), max(high, 0)
    dtype = cell.exact_float_type(max(-low, high))
    if dtype is None:
        return integers
    floats = integers.astype(dtype)
    if missing is not None:
        floats[missing] = np.nan
    return floats


def two_values(values: NDArray[Any]) -> tuple[float, float] | None:
    """The lower and the higher of a column's floats, if it has just two and they are finite."""
    first, second, third = (values[:3].tolist() * 3)[:3]
    if all(abs(step) > 0 for step in (first - second, second - third, third - first)):
        return None
    for part in (values[:_ROWS_TO_GLANCE_AT], values):
        low, high = float(np.fmin.reduce(part)), float(np.fmax.reduce(part))
        if ((part > low) & (part < high)).any():
            return None
    return (low + 0.0, high + 0.0) if -math.inf < low < high < math.inf else None


def _numbers_rows(raw: Raw) -> bool:
    """Whether the cells are whole numbers, all different."""
    values = raw.values
    if raw.is_missing().any() or (raw.kind == "number" and (values != np.floor(values)).any()):
        return False
    ordered = np.sort(values)
    are_distinct = bool((ordered[1:] != ordered[:-1]).all())
    return are_distinct and are_mostly_distinct(len(values), len(values))
