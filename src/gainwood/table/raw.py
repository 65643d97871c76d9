"""A column as arrays, free of the library that held it and not yet tied to a schema."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.runtime.memory import LARGEST_KEY, MISSING
from gainwood.table import values as cell
from gainwood.table.distinct import FEW, count_distinct, factorize, number_cells, number_values
from gainwood.table.schema import Column, Kind

_NUMBER_TYPES = {int, float, type(None), np.float64, np.float32, np.int64, np.int32}
# These first rows usually settle a question, and spare a pass over the rest.
_ROWS_TO_GLANCE_AT = 64


class Raw(NamedTuple):
    """`values` are laid out as in `runtime.memory.Cells`.

    A category's are codes into `labels`, which are plain values in no order: some may be unused,
    repeated, or None if missing. Every column of whole numbers has the kind "integer".
    """

    kind: Kind
    values: NDArray[Any]
    labels: Sequence[Any] = ()
    utc: bool = False
    distinct: NDArray[Any] | None = None
    """Each of `values` that occurs, where that is already known."""

    def take(self, rows: NDArray[Any] | slice) -> "Raw":
        return self._replace(values=self.values[rows], distinct=None)

    def is_missing(self) -> NDArray[np.bool_]:
        """Which cells are missing."""
        if self.kind == "category":
            return np.array([label is None for label in self.labels] + [True]).take(self.values)
        mask: NDArray[np.bool_] = (
            np.isnan(self.values) if self.kind == "number" else self.values == MISSING
        )
        return mask

    def is_empty(self) -> bool:
        """Whether every cell is missing."""
        return bool(
            self.take(slice(_ROWS_TO_GLANCE_AT)).is_missing().all() and self.is_missing().all()
        )

    def used_codes(self) -> list[int]:
        """A category's codes that occur, without the -1 of missing cells."""
        if self.distinct is not None:
            return self.distinct.tolist()
        is_used = np.zeros(len(self.labels) + 1, dtype=bool)
        start, size = 0, 4096  # In growing blocks: most columns show all their codes early.
        while start < len(self.values) and not is_used[:-1].all():
            is_used[self.values[start : start + size].astype(np.intp)] = True
            start, size = start + size, size * 4
        return np.flatnonzero(is_used[:-1]).tolist()

    def as_codes(self) -> "Raw":
        """The same cells with each distinct value as a category."""
        if self.kind == "category":
            return self
        if self.kind == "integer" and len(self.values):
            low, high = int(self.values.min()), int(self.values.max())
            if low != MISSING and high - low <= FEW:
                codes = (self.values - low if low else self.values).astype(np.int8)
                return Raw("category", codes, range(low, high + 1))
        codes, firsts = factorize(self.values)
        return from_used_codes(codes, self.take(firsts).tolist())

    def tolist(self) -> list[Any]:
        """The cells as plain values, with None if missing."""
        cells = self.values.tolist()
        if self.kind == "category":
            return [None if code < 0 else self.labels[code] for code in cells]
        if self.kind == "number":
            return [None if number != number else number + 0.0 for number in cells]
        value_of = Column("", self.kind, utc=self.utc).value_of
        return [None if integer == MISSING else value_of(integer) for integer in cells]


def from_used_codes(codes: NDArray[Any], labels: Sequence[Any]) -> Raw:
    """The category column whose codes point to plain `labels`, and to every one of them."""
    return Raw("category", codes, labels, distinct=np.arange(len(labels)))


def from_array(
    array: NDArray[Any], name: str, exact: bool = False, missing: NDArray[np.bool_] | None = None
) -> Raw:
    """Read a 1-D array. `exact` says that the values will serve as categories."""
    if isinstance(array, np.ma.MaskedArray):
        array, missing = array.data, np.ma.getmaskarray(array)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if missing is not None and not missing.any():
        missing = None
    sort = array.dtype.kind
    if sort == "f":
        if array.itemsize not in (4, 8):
            array = array.astype(np.float64)
        return Raw("number", _with_missing(array, missing, np.nan))
    if sort == "b":
        codes = (array.view(np.uint8) != 0).view(np.int8)  # A true byte need not be 1.
        return Raw("category", _with_missing(codes, missing, -1), (False, True))
    if sort in "iu" and _fits_int64(array):
        return Raw("integer", _with_missing(array.astype(np.int64, copy=False), missing, MISSING))
    if sort in "Mm":
        kind, integers = cell.in_own_unit(array)
        return Raw(kind, _with_missing(integers.view(np.int64), missing, MISSING))
    if missing is not None:
        array = np.where(missing, np.array(None), array.astype(object))
    # Repeated text is mostly the same object, or the same bytes: look at each only once.
    if array.dtype.kind in "OU" and array.itemsize and (numbering := number_cells(array)):
        distinct = from_values(array[numbering.firsts].tolist(), name, exact)
        if distinct.kind == "category":
            return from_used_codes(numbering.codes, distinct.tolist())
        return distinct.take(numbering.codes)
    starts_with_text = sort == "O" and len(array) and type(array[0]) is str
    cells: Any = array if starts_with_text else array.tolist()  # A list touches each object twice.
    return from_values(cells, name, exact)


def from_values(values: Sequence[Any], name: str, exact: bool = False) -> Raw:
    """Read Python objects."""
    if len(values) and type(values[0]) is str:
        # Text equals only text, so its few distinct values show every type.
        with suppress(TypeError):
            codes, labels = number_values(values)
            if set(map(type, labels)) <= {str, type(None)}:
                return from_used_codes(codes, labels)
    types = set(map(type, values))
    if types <= _NUMBER_TYPES and not exact:
        return _from_numbers(values, types, name)
    if types & {bool, np.bool_} and not types <= {bool, np.bool_, str, type(None)}:
        # True equals 1, so which of them stood for both would depend on the order of the rows.
        values = [cell.plain(value, name) for value in values]
        if {int, float} & set(map(type, values)):
            values = [int(value) if type(value) is bool else value for value in values]
    try:
        codes, labels = number_values(values)
    except TypeError:  # A cell cannot be hashed; `plain` says which, or gives its text.
        return from_values([cell.plain(value, name) for value in values], name, exact)
    raw = from_codes(codes, labels, name)._replace(distinct=np.arange(len(labels)))
    return raw if exact else _as_ordered(raw, name)


def from_codes(codes: NDArray[Any], labels: Sequence[Any], name: str) -> Raw:
    """Read codes, with -1 where missing, and the values that they stand for."""
    if not set(map(type, labels)) <= {str, type(None)}:
        labels = [cell.plain(label, name) for label in labels]
    if codes.dtype.kind != "i" or codes.itemsize > 4:
        codes = codes.astype(np.int32)
    return Raw("category", codes, labels)


def _as_ordered(raw: Raw, name: str) -> Raw:
    """A category column whose labels are all numbers, or all dates, as such; else unchanged."""
    present = [label for label in raw.labels if label is not None]
    if str in set(map(type, present)):
        return raw
    kinds = set(map(cell.kind_of, present))
    if kinds <= {"number", "integer"}:
        labels = [*raw.labels, None]
        return _from_numbers(labels, set(map(type, labels)), name).take(raw.values)
    if kinds == {"date", "datetime"}:
        kinds = {"datetime"}
    if len(kinds) > 1 or kinds == {"category"}:
        return raw
    zones = set(map(cell.has_zone, present))
    if len(zones) > 1:
        raise InputError(f"Column {name!r} has times with and without a zone. Give all a zone.")
    column = Column(name, kinds.pop(), utc=zones.pop())
    integers = [MISSING if x is None else cell.comparable(x, column) for x in (*raw.labels, None)]
    if min(integers) < MISSING or max(integers) > LARGEST_KEY:
        raise InputError(
            f"Column {name!r} holds a duration of over 290,000 years. Replace it with None."
        )
    return Raw(column.kind, np.array(integers, dtype=np.int64)[raw.values], utc=column.utc)


def _from_numbers(values: Sequence[Any], types: set[type], name: str) -> Raw:
    try:
        floats = np.array(values, dtype=np.float64)
    except OverflowError:
        raise InputError(f"Column {name!r} holds a number beyond 1e308. Scale it down.") from None
    if not types & {int, np.int64, np.int32}:
        return Raw("number", floats)
    missing = np.isnan(floats)
    if not (np.abs(floats) >= cell.LARGEST_WHOLE_FLOAT).any():
        if types & {float, np.float64, np.float32}:
            return Raw("number", floats)
        whole = np.where(missing, 0, floats).astype(np.int64)
        return Raw("integer", _with_missing(whole, missing, MISSING))
    exact: list[Any] = [cell.plain(value, name) for value in values]
    present = {value for value in exact if value is not None}
    if all(abs(value) <= LARGEST_KEY and value % 1 == 0 for value in present):
        return Raw("integer", np.array([MISSING if x is None else int(x) for x in exact]))
    if count_distinct(floats[~missing]) < len(present):
        raise InputError(
            f"Column {name!r} holds numbers too long to tell apart in 64 bits. "
            "If they are codes, name the column in `categorical`; otherwise scale them down."
        )
    return Raw("number", floats)


def _fits_int64(array: NDArray[Any]) -> bool:
    if array.itemsize < 8 or not array.size:
        return True
    return bool(array.max() <= LARGEST_KEY if array.dtype.kind == "u" else array.min() > MISSING)


def _with_missing(
    array: NDArray[Any], missing: NDArray[np.bool_] | None, filler: float
) -> NDArray[Any]:
    return array if missing is None else np.where(missing, array.dtype.type(filler), array)
