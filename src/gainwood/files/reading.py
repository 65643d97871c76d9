"""A file to a typed table: pick the format's reader, then type the columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from gainwood.files.arff import read_arff
from gainwood.files.cells import FileCells, as_text
from gainwood.files.columns import infer_column
from gainwood.files.delimited import read_delimited
from gainwood.files.jsonlines import read_json_lines
from gainwood.files.matching import match_column, match_names, named_columns, note_unseen
from gainwood.files.options import DELIMITED, FileFormat, RaggedRows, ReadOptions
from gainwood.files.parquet import read_parquet, read_parquet_dataset
from gainwood.files.phrases import listing
from gainwood.files.source import Readable, format_of, open_source, url_of
from gainwood.files.statistical import read_statistical
from gainwood.files.text_column import TypedColumn
from gainwood.files.workbook import read_workbook
from gainwood.runtime.threads import thread_count, thread_map
from gainwood.table.schema import CellFormat, Column, DateOrder, DecimalMark

_READERS = {"xlsx": read_workbook, "jsonl": read_json_lines, "arff": read_arff}
# Below this, starting the threads takes longer than typing the columns.
_THREADED_FROM_ROWS = 20_000


@dataclass(frozen=True)
class TableFile:
    """A file that has been read."""

    frame: pl.DataFrame
    """The typed columns."""
    cells: FileCells
    """The cells behind them, row for row, and the place of each row in the file."""
    categorical: tuple[str, ...]
    """Columns of `frame` that are categories whatever their type, by option or by declaration."""
    notes: list[str]
    """What the reader did that the user should know, a sentence each."""
    cell_formats: dict[str, CellFormat]
    """How the columns of numbers and dates were written."""


def read_cells(file: Readable, options: ReadOptions, *, as_written: bool = True) -> FileCells:
    """Read a file's cells without typing them.

    Without `as_written`, a large CSV file's clean decimals come back as numbers, which is faster.
    """
    if url_of(file) or (isinstance(file, str | Path) and Path(file).is_dir()):
        return read_parquet_dataset(url_of(file) or str(file), options, as_written=as_written)
    opened = open_source(file)
    kind = options.format or format_of(opened)
    if kind in DELIMITED:
        return read_delimited(opened, options, as_written=as_written)
    if kind == "parquet":
        return read_parquet(opened, options, as_written=as_written)
    return _READERS.get(kind, read_statistical)(opened, options)


def type_cells(
    cells: FileCells, options: ReadOptions, known: Mapping[str, CellFormat] | None = None
) -> TableFile:
    """Give each column the type that its cells agree on. `known` comes from an earlier chunk."""
    asked = named_columns(options.categorical, cells, "--categorical")
    numeric = named_columns(options.numeric, cells, "--numeric")
    declared = {name for name, column in cells.declarations.items() if column.kind == "category"}
    categorical = {*asked, *declared.difference(numeric)}
    notes, unused = list(cells.notes), sorted({*cells.with_role("ignore")} - {*asked, *numeric})
    if unused:
        notes.append(f"Left out {listing(unused)}, which the header marks as meta or ignore.")
    ignored = {*named_columns(options.ignore, cells, "--ignore"), *unused}
    names = [name for name in cells.frame.columns if name not in ignored]
    names.sort(key=cells.with_role("target").__contains__)  # The last is the default target.
    options = replace(
        options, categorical=tuple(x for x in names if x in categorical), numeric=tuple(numeric)
    )
    infer = partial(infer_column, cells, options=options, known=known or {})
    return _typed(cells, infer, names, options.categorical, notes)


def match_cells(cells: FileCells, options: ReadOptions, columns: Sequence[Column]) -> TableFile:
    """Read just a model's columns, under its names and as its kinds; the rest stay untyped."""
    notes, known = list(cells.notes), {column.name: column for column in columns}
    found = match_names(list(known), cells, notes, purpose="the model needs")

    def match(name: str) -> TypedColumn:
        typed = match_column(cells, found[name], options, known[name])
        typed.notes += note_unseen(typed.values, known[name])
        return typed

    if not known:  # In polars 1.35, a frame without columns would have no rows either.
        return TableFile(cells.frame, cells, (), notes, {})
    return _typed(cells, match, list(known), (), notes)


def _typed(
    cells: FileCells,
    type_column: Callable[[str], TypedColumn],
    names: list[str],
    categorical: tuple[str, ...],
    notes: list[str],
) -> TableFile:
    n_threads = thread_count(None) if cells.frame.height >= _THREADED_FROM_ROWS else 1
    typed = dict(zip(names, thread_map(type_column, names, n_threads), strict=True))
    columns = [column.values.alias(name) for name, column in typed.items()]
    notes += [note for column in typed.values() for note in column.notes]
    formats = {name: column.cell_format for name, column in typed.items() if column.cell_format}
    if {written.decimal for written in formats.values()} - {None} == {"comma"}:
        for name in (name for name in formats if typed[name].values.dtype.is_integer()):
            formats[name] = CellFormat("comma", formats[name].unit)  # for a later 25.000
    return TableFile(pl.DataFrame(columns), cells, categorical, notes, formats)


def read_file(file: Readable, options: ReadOptions) -> TableFile:
    """Read a file, and type its columns by their own cells."""
    return type_cells(read_cells(file, options, as_written=False), options)


def read_table(
    path: Readable,
    *,
    ignore: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    numeric: str | Iterable[str] = (),
    missing: str | Iterable[object] = (),
    sheet: str | int | None = None,
    format: FileFormat | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
    first_year: int | None = None,
    header_line: int | None = None,
    skip_lines: Iterable[int] = (),
    ragged: RaggedRows | None = None,
    rename_duplicates: bool = False,
) -> pl.DataFrame:
    """Read a table as the command line does.

    CSV and TSV (also gzipped), aligned text, xlsx, Parquet, JSON, ARFF, SPSS, Stata and SAS are
    read. Every cell has a say in its column's type, and codes such as ``00123`` keep their zeros.

    Parameters
    ----------
    path
        A file's path, ``"-"`` for standard input, an open binary file, or Parquet's folder or URL.
    ignore
        Columns to leave out.
    categorical
        Columns to keep as categories, whatever they look like.
    numeric
        Columns to read as numbers, though they look like codes or the file calls them text.
    missing
        Further spellings of a missing value, such as ``"unknown"`` or ``-999``.
    sheet
        A workbook's sheet, by name or counting from 1. The default is the first with a table.
    format
        The file's format, where its name and first bytes mislead.
    encoding
        A text file's encoding. The default is to detect it.
    separator
        The character between a CSV file's cells. The default is to detect it.
    decimal
        ``"point"`` or ``"comma"``: settles whether 1,234 is above a thousand or below two.
    dates
        ``"day-first"``, ``"month-first"`` or ``"year-first"``: settles 01/02/03.
    first_year
        The earliest year that two digits can stand for. The default suits each column's years.
    header_line
        The line of the column names, counting from 1; 0 if there are none.
    skip_lines
        Lines to leave out, counting from 1, such as a row of units.
    ragged
        ``"pad"`` fills rows that have too few cells with nulls; ``"skip"`` leaves out rows with
        too few or too many.
    rename_duplicates
        Add its position to a column name that is taken already.

    Returns
    -------
    polars.DataFrame
        Text, boolean, integer, float, date, datetime, time and duration columns, with null for
        a missing value.

    Raises
    ------
    gainwood.errors.InputError
        If the file cannot be read, or can be read in two ways. The message names the place and
        the option that settles it; ``--header-line`` there is `header_line` here, and so on.
    """
    given: dict[str, Any] = dict(locals())
    given |= {name: _texts(given[name]) for name in ("ignore", "categorical", "numeric", "missing")}
    given |= {"sheet": None if sheet is None else str(sheet), "skip_lines": tuple(skip_lines)}
    table = read_file(given.pop("path"), ReadOptions(**given))
    # A frame has no other way to say that a column of 1, 2, 3 holds categories.
    numbered = [name for name in table.categorical if table.frame[name].dtype != pl.Boolean]
    return table.frame.with_columns(as_text(table.frame[name]) for name in numbered)


def _texts(values: object) -> tuple[str, ...]:
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(map(str, values)) if is_several else (str(values),)  # type: ignore[call-overload]
