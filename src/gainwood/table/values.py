"""Single cells: what a Python value is, and how it compares in a column of the schema."""

import datetime as dt
import math
import numbers
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.runtime.memory import LARGEST_KEY, MISSING
from gainwood.table.schema import EPOCH, Category, Column, Kind

Plain = Category | dt.date | dt.datetime | dt.time | dt.timedelta

MICROSECONDS_A_DAY = 86_400_000_000
# Up to these, every whole number is a float64, or a float32.
LARGEST_WHOLE_FLOAT, _LARGEST_WHOLE_FLOAT32 = 2**53, 2**24
# Times in a coarser unit are held to this range, past which NumPy's cast would wrap them round.
_MICROSECONDS_RANGE = (-(2**62), 2**62)
_MICROSECOND = dt.timedelta(microseconds=1)
_MISSING_TYPES = {"NAType", "NaTType", "MaskedConstant"}
_KIND_WORDS = {
    "number": "numbers",
    "integer": "numbers",
    "date": "dates",
    "datetime": "dates and times",
    "time": "times of day",
    "duration": "durations",
}


class CellTypeError(InputError, TypeError):
    """A cell that is no single value, such as a list. scikit-learn expects a TypeError here."""


def plain(value: Any, name: str) -> Plain | None:
    """A cell of any library as a built-in value, or None if missing."""
    kind = type(value)
    if value is None or kind is str or kind is int or kind is bool:
        return value
    if isinstance(value, float | np.floating):
        return None if value != value else float(value)
    if isinstance(value, Decimal):
        number = None if value.is_nan() else float(value)
        # Databases hand over their long integers as decimals, which floats would merge.
        is_long = number is not None and LARGEST_WHOLE_FLOAT <= abs(number) < math.inf
        return int(value) if is_long and value == int(value) else number
    if kind.__name__ in _MISSING_TYPES:
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return plain(in_own_unit(value)[1].item(), name)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, numbers.Complex):
        raise InputError(f"Complex data not supported: column {name!r} holds {value}.")
    if isinstance(value, Collection) or str(value) == object.__repr__(value):
        raise CellTypeError(
            f"Column {name!r} holds a {kind.__name__}. Each cell of the argument must be a string, "
            "a number, a boolean, a date or a time: convert the column or leave it out."
        )
    return str(value)  # Intervals, periods, UUIDs and enumerations are names.


def in_own_unit(times: Any) -> tuple[Kind, Any]:
    """The kind of NumPy's dates, times or durations, and the same in days or microseconds."""
    sort, unit = times.dtype.kind, np.datetime_data(times.dtype)[0]
    if sort == "M" and unit in ("Y", "M", "W", "D"):
        return "date", times.astype("M8[D]", copy=False)
    if unit in ("W", "D", "h", "m", "s", "ms"):
        times = times.clip(*np.array(_MICROSECONDS_RANGE, f"{sort}8[us]").astype(times.dtype))
    return "datetime" if sort == "M" else "duration", times.astype(f"{sort}8[us]", copy=False)


def exact_float_type(size: int) -> type[np.floating] | None:
    """The narrowest floats, if any, that hold every whole number up to this size."""
    if size > LARGEST_WHOLE_FLOAT:
        return None
    return np.float32 if size <= _LARGEST_WHOLE_FLOAT32 else np.float64


def kind_of(value: Plain) -> Kind:
    """The kind of column that a value suggests."""
    if isinstance(value, str | bool):
        return "category"
    if isinstance(value, int | float):
        return "integer" if isinstance(value, int) else "number"
    if isinstance(value, dt.date):
        return "datetime" if isinstance(value, dt.datetime) else "date"
    return "time" if isinstance(value, dt.time) else "duration"


def has_zone(value: Plain) -> bool:
    """Whether a value is a date and time with a time zone."""
    return isinstance(value, dt.datetime) and value.utcoffset() is not None


def microseconds(value: Any) -> int:
    """A date, time or duration as microseconds since 1970, midnight or its own start."""
    if isinstance(value, dt.timedelta):
        return value // _MICROSECOND
    if isinstance(value, dt.time):
        value = dt.datetime.combine(EPOCH, value, tzinfo=None)
    elif not isinstance(value, dt.datetime):
        value = dt.datetime.combine(value, dt.time())
    epoch = EPOCH.replace(tzinfo=dt.UTC) if has_zone(value) else EPOCH
    return int((value - epoch) // _MICROSECOND)


def as_category(value: Plain) -> Category:
    """A value as a category. 2.0 is 2, since NaN turns a column of integers into floats."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, str | int):
        return value
    if isinstance(value, dt.timedelta):
        return str(microseconds(value) * _MICROSECOND)
    if isinstance(value, dt.datetime):
        kind: Kind = "datetime" if has_zone(value) or value.time() != dt.time() else "date"
        since_epoch = microseconds(value) // (MICROSECONDS_A_DAY if kind == "date" else 1)
        return str(Column("", kind, utc=has_zone(value)).value_of(since_epoch))
    return str(value)


def category_order(category: Category) -> tuple[bool, Any]:
    """The sort key of categories and classes: booleans and numbers, then text."""
    return isinstance(category, str), category


def is_mistyped(category: Category, column: Column) -> bool:
    """Whether it is a number and all the column's categories are text, or the reverse."""
    known, is_text = column.categories, isinstance(category, str)
    return bool(known) and isinstance(known[0], str) == isinstance(known[-1], str) != is_text


def check_unseen(category: Category, column: Column) -> None:
    """Refuse a new category that shows the column to have been read as the wrong type."""
    if is_mistyped(category, column):
        raise InputError(
            f"Column {column.name!r} holds {category!r}, but the model was fitted on values such "
            f"as {column.categories[0]!r}. Give the column the type that it had then."
        )


def comparable(value: Plain, column: Column) -> float:
    """A value of an ordered column in the form that `Column` says it is compared in."""
    if column.kind in ("number", "integer"):
        if not isinstance(value, int | float):
            raise _wrong_kind(column, repr(value))
        if column.kind == "number":
            return as_float(value)
        # Against a whole threshold, a fraction goes the way of the next whole number.
        return math.ceil(min(max(value, MISSING + 1), LARGEST_KEY))
    found = repr(value)
    if isinstance(value, str):
        value = _from_iso_text(value, column)
    check_kind(column, kind_of(value), has_zone(value), found)
    return microseconds(value) // (MICROSECONDS_A_DAY if column.kind == "date" else 1)


def _from_iso_text(text: str, column: Column) -> Plain:
    """A date or time from ISO 8601 text, which is all that JSON has for them."""
    try:
        return (dt.time if column.kind == "time" else dt.datetime).fromisoformat(text)
    except ValueError:
        raise _wrong_kind(column, repr(text)) from None


def as_float(number: float) -> float:
    """A number as a float; an integer too long for one becomes infinite."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def check_kind(column: Column, kind: Kind, utc: bool, found: str | None = None) -> None:
    """Refuse values that cannot be compared with those that an ordered column was fitted on."""
    if {kind, column.kind} not in ({kind}, {"date", "datetime"}, {"number", "integer"}):
        raise _wrong_kind(column, found or _KIND_WORDS[kind])
    if utc != column.utc:
        now, then = ("has a", "none") if utc else ("has no", "one")
        raise InputError(
            f"Column {column.name!r} {now} time zone, but had {then} when the model was fitted. "
            f"{'Remove' if utc else 'Set'} its time zone."
        )


def _wrong_kind(column: Column, found: str) -> InputError:
    return InputError(
        f"Column {column.name!r} holds {found}, but the model was fitted on "
        f"{_KIND_WORDS[column.kind]} there. Convert the column, with None if missing."
    )
