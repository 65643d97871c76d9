"""How a table was read, column by column, for a person to check and correct."""

from dataclasses import dataclass, field

import polars as pl

from gainwood.files.cells import FileCells, unnamed
from gainwood.files.numbers import nan_as_null
from gainwood.files.reading import TableFile
from gainwood.words.values import printable, show_value

USES = ("categorical", "numeric", "ignore")
"""The reading options that name columns. The page offers them beside each column."""
_GLANCED_ROWS, _SHOWN_VALUES, _MOST_NOTES = 200, 4, 100
_KINDS = {
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "datetime",
    pl.Time: "time",
    pl.Duration: "duration",
}


@dataclass(frozen=True)
class ColumnPreview:
    """`kind` is empty, and `values` are as written, if the column has not been typed."""

    name: str
    use: str
    """One of `USES`, or "as_read"."""
    kind: str
    missing: int
    values: list[str]


@dataclass(frozen=True)
class Preview:
    """A table that could not be read has a `problem`, and as many columns as were found."""

    problem: str = ""
    n_rows: int = 0
    columns: list[ColumnPreview] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def preview(
    cells: FileCells, table: TableFile | None, uses: dict[str, str], problem: str
) -> Preview:
    """Describe each column of `cells`, by its typed form where `table` has one."""
    typed = {} if table is None else {each.name: each for each in table.frame.get_columns()}
    columns = []
    for written in cells.frame.get_columns():
        name = written.name
        values, kind = nan_as_null(unnamed(typed.get(name, written))), ""
        if table is not None and name in typed:
            kind = "number" if values.dtype.is_numeric() else "category"
            kind = _KINDS.get(type(values.dtype), kind)
            kind = "category" if name in table.categorical else kind
        first = dict.fromkeys(map(show_value, values.head(_GLANCED_ROWS).drop_nulls()))
        columns.append(
            ColumnPreview(
                name,
                uses.get(name, "as_read"),
                kind,
                values.null_count(),
                list(first)[:_SHOWN_VALUES],
            )
        )
    return Preview(problem, cells.frame.height, columns, shown_notes(table.notes if table else []))


def shown_notes(notes: list[str]) -> list[str]:
    """The reader's notes, or the first of them where a wide table gives one for each column."""
    return list(map(printable, notes[:_MOST_NOTES]))
