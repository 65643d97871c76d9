"""Reading a column as the one that a schema describes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import LARGEST_KEY, MISSING, UNSEEN, Cells
from gainwood.table import values as cell
from gainwood.table.raw import Raw
from gainwood.table.schema import Column


def conform(raw: Raw, column: Column) -> Cells:
    """Cells whose keys compare with the cuts and categories of a model's column."""
    if column.kind == "category":
        return _conform_categories(raw.as_codes(), column)
    if raw.kind == column.kind and raw.utc == column.utc:
        return Cells(raw.values)
    if raw.kind == "category" or raw.is_empty():
        raw = raw.as_codes()
        filler = np.nan if column.kind == "number" else MISSING
        by_code = np.full(len(raw.labels) + 1, filler)
        for code in raw.used_codes():
            if raw.labels[code] is not None:
                by_code[code] = cell.comparable(raw.labels[code], column)
        return Cells(by_code[raw.values])
    cell.check_kind(column, raw.kind, raw.utc)
    return Cells(_convert(raw, column))


def _convert(raw: Raw, column: Column) -> NDArray[Any]:
    """Integers as numbers, dates as times, or the reverse, as `values.comparable` does for one."""
    values, is_number = raw.values, column.kind == "number"
    if is_number:
        values = values.astype(np.float64)
    elif column.kind == "integer":
        rounded = np.ceil(values, dtype=np.float64)
        values = np.where(np.abs(rounded) < 2.0**63, rounded, 0).astype(np.int64)
        values[rounded >= 2.0**63] = LARGEST_KEY
        values[rounded <= -(2.0**63)] = MISSING + 1
    elif column.kind == "date":
        values = values // cell.MICROSECONDS_A_DAY
    else:
        most_days = LARGEST_KEY // cell.MICROSECONDS_A_DAY
        values = values.clip(-most_days, most_days) * cell.MICROSECONDS_A_DAY
    values[raw.is_missing()] = np.nan if is_number else MISSING
    return values


def _conform_categories(raw: Raw, column: Column) -> Cells:
    positions, labels = column.positions(), raw.labels
    if set(map(type, labels)) not in ({str}, {int}):
        labels = [None if label is None else cell.as_category(label) for label in labels]
    keys = [MISSING if label is None else positions.get(label, UNSEEN) for label in labels]
    if UNSEEN in keys and any(x is not None and cell.is_mistyped(x, column) for x in labels):
        for code in raw.used_codes():
            if keys[code] == UNSEEN:
                cell.check_unseen(labels[code], column)
    return Cells(raw.values, np.array([MISSING, *keys], dtype=np.int64))
