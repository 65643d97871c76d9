"""A table's cells as the file holds them: where reading bytes ends and typing begins."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal
from uuid import UUID

import polars as pl

from gainwood.files import numbers
from gainwood.table.values import as_category

_UUID_BYTES = 16


def unnamed(column: pl.Series) -> pl.Series:
    """Drop a column's name: polars' methods take names such as '*' or '^a$' for patterns."""
    return column.alias("")


def as_text(column: pl.Series) -> pl.Series:
    """Write out a column of any type; dates and times as a model's categories spell them."""
    dtype = column.dtype
    spell: Callable[[Any], Any]
    if dtype == pl.Binary:
        spell = _spelling_of_bytes(unnamed(column).drop_nulls())
    elif dtype.is_temporal():
        spell = as_category
    elif dtype.is_nested() or dtype == pl.Object:
        spell = str
    else:
        return unnamed(column).cast(pl.String).alias(column.name)
    cells = [None if cell is None else spell(cell) for cell in column.to_list()]
    return pl.Series(column.name, cells, dtype=pl.String)


def _spelling_of_bytes(cells: pl.Series) -> Callable[[bytes], str]:
    """Old writers of Parquet store text as bytes, and polars gives a UUID as its bytes."""
    with suppress(pl.exceptions.PolarsError):
        if not cells.cast(pl.String).str.contains("\0", literal=True).any():
            return bytes.decode
    is_uuid = (cells.bin.size() == _UUID_BYTES).all()
    return (lambda cell: str(UUID(bytes=cell))) if is_uuid else bytes.hex


def empty_as_null(frame: pl.DataFrame) -> pl.DataFrame:
    """Make each empty text cell missing, quoted or not."""
    return frame.with_columns(pl.when(pl.col(pl.String) != "").then(pl.col(pl.String)))


@dataclass(frozen=True)
class Declaration:
    """What a file says of a column. One of the kind "text" may hold dates, but not numbers."""

    kind: Literal["category", "number", "text"] | None = None
    role: Literal["target", "weight", "ignore"] | None = None
    date_pattern: str | None = None
    """In the notation of `strftime`."""
    value_labels: Mapping[str, str] | None = None
    may_group_by_points: bool = False
    """Whether 1.234 is text there, and so could be 1234, in a format that also stores numbers."""


@dataclass
class FileCells:
    """Named columns that have not been typed yet."""

    frame: pl.DataFrame
    """Text, with null for an empty cell. A format that has types of its own keeps them."""
    source: str
    """The file's name, for messages."""
    locate: Callable[[int], str] = lambda row: f"row {row + 1}"
    """Gives the place in the file ("line 7") of a row of `frame`."""
    notes: list[str] = field(default_factory=list)
    """What the reader did that the user should know."""
    typed: bool = False
    """Whether the file stores each column's type, so that text is never numbers or dates."""
    separator: str | None = None
    """That of a delimited file, which hints at its decimal mark."""
    declarations: dict[str, Declaration] = field(default_factory=dict)

    def column(self, name: str) -> pl.Series:
        """Give a column to work on."""
        return unnamed(self.frame.get_column(name))

    def declaration(self, name: str) -> Declaration:
        """Give what the file says of a column, which may be nothing."""
        return self.declarations.get(name) or Declaration()

    def with_role(self, role: str) -> list[str]:
        """Name the columns that the file gives a role."""
        return [name for name, declared in self.declarations.items() if declared.role == role]

    def labelled(self, name: str) -> "FileCells":
        """Give one column, with its value labels in place of its codes."""
        codes = as_text(self.column(name)).str.strip_suffix(".0")
        labels = codes.replace(self.declaration(name).value_labels or {})
        return replace(self, frame=labels.to_frame(name))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the columns of numbers show."""
        marks: set[str | None] = {"point" for dtype in self.frame.dtypes if dtype.is_float()}
        for column in (unnamed(column) for column in self.frame if column.dtype == pl.String):
            head = column.head(numbers.HEAD_CELLS)
            if 2 * numbers.split_numbers(head)["digits"].count() > head.count():
                marks.add(numbers.shown_mark(head) or numbers.shown_mark(column))
        return set(filter(None, marks))
