"""Leaving out the rows below a header that are not data."""

import math
import re
from collections.abc import Callable

import polars as pl

from gainwood.files.cells import FileCells, unnamed
from gainwood.files.numbers import read_numbers, usual_unit
from gainwood.files.phrases import counted

_TOTAL = re.compile(
    r"(grand )?(totals?|sum|summe|gesamt|totale|итого|всего|合计|总计|合計):?", re.IGNORECASE
)
# A sheet sums its exact values, and saves both them and the sum rounded.
_ROUNDING_OF_TOTALS = 1e-3


def is_blank(column: pl.Series) -> pl.Series:
    """Mark the cells that are empty or only spaces."""
    column = unnamed(column)
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars() == "").fill_null(True)


def drop_non_data(table: FileCells, *, keep_empty_rows: bool) -> None:
    """Drop empty rows, repeats of the header, an opening row of dashes and a closing row of totals.

    With `keep_empty_rows`, an empty row above the last filled one is an example of which
    nothing is known, and stays. It always does in a table of one column.
    """
    if table.frame.is_empty():
        return
    empty = _rows_where(table.frame, is_blank)
    if len(empty) and (keep_empty_rows or table.frame.width == 1):
        is_last = empty == pl.int_range(-len(empty), 0, eager=True) + table.frame.height
        empty = empty.filter(is_last) if table.frame.width > 1 else empty.clear()
    drop_rows(table, empty)
    if table.frame.width > 1:
        repeats = _rows_where(table.frame, _is_own_name)
        # Where the names also occur apart, they are values, and such a row is data.
        if len(repeats) and all(_is_own_name(x).sum() == len(repeats) for x in table.frame):
            drop_rows(table, repeats, f"{counted(len(repeats), 'repeat')} of the header")
    if table.frame.height > 1 and table.frame.width > 1 and _are_dashes(table.frame.row(0)):
        drop_rows(table, pl.Series([0]), "the row of dashes below the header")
    if _ends_with_totals(table.frame):
        drop_rows(table, pl.Series([table.frame.height - 1]), "the row of totals")


def _are_dashes(row: tuple[object, ...]) -> bool:
    """Tell a rule, or a row of units that has none to give."""
    return any(row) and all(str(cell).strip(" -–—") == "" for cell in row if cell is not None)


def _is_own_name(column: pl.Series) -> pl.Series:
    return unnamed(column).cast(pl.String) == column.name


def _rows_where(frame: pl.DataFrame, test: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Find the rows where every cell passes; nearly all drop out at the first column."""
    first, *others = sorted(frame.get_columns(), key=lambda column: column.dtype != pl.String)
    rows = test(first).arg_true()
    for column in others:
        if rows.is_empty():
            break
        rows = rows.filter(test(unnamed(column).gather(rows).alias(column.name)))
    return rows


def drop_rows(table: FileCells, rows: pl.Series, reported_as: str = "") -> None:
    """Leave out some rows; the others keep their places in the file."""
    if rows.is_empty():
        return
    if reported_as:
        table.notes.append(f"Left out {reported_as} ({table.locate(rows[0])}).")
    keep = pl.repeat(True, table.frame.height, eager=True).scatter(rows, False)
    kept, locate = keep.arg_true(), table.locate
    table.frame = table.frame.filter(keep)
    table.locate = lambda row: locate(kept[row])


def _ends_with_totals(frame: pl.DataFrame) -> bool:
    """Tell a last row that is called a total and does hold the sum of some column."""
    if frame.height < 3:
        return False
    last = frame.row(-1)
    if not any(isinstance(cell, str) and _TOTAL.fullmatch(cell.strip()) for cell in last):
        return False
    for column in frame.get_columns():
        cells = unnamed(column).cast(pl.String)
        for mark in ("point", "comma"):
            numbers = read_numbers(cells, mark, usual_unit(cells.tail(3))).cast(pl.Float64)
            if numbers[-1] and math.isclose(
                numbers[:-1].sum(), numbers[-1], rel_tol=_ROUNDING_OF_TOTALS
            ):
                return True
    return False
