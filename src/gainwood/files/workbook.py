"""Excel workbooks."""

import functools
import zipfile
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.body import drop_non_data
from gainwood.files.cells import Declaration, FileCells, as_text
from gainwood.files.numbers import AMBIGUOUS, DIGITS_THAT_ALWAYS_FIT, HEAD_CELLS, shown_mark
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import listing, quote
from gainwood.files.source import InputFile
from gainwood.files.workbook_size import check_size
from gainwood.table.schema import DecimalMark

if TYPE_CHECKING:
    from fastexcel import ExcelReader

# A workbook counts days from one of these; a time of day is a moment on that day.
_DAY_ZERO, _MAC_DAY_ZERO = "1899-12-31 ", "1904-01-01 "
_MOMENT = r"^[0-9]{4}-..-.. ..:"
_MIDNIGHT = r"^([0-9]{4}-..-..) 00:00:00$"

# Gives the chosen sheet's cells as one type, and loads each choice once.
_Load = Callable[..., pl.DataFrame]


def read_workbook(source: InputFile, options: ReadOptions) -> FileCells:
    """Read one sheet as text, so that it is typed exactly as the same table in a CSV file."""
    import fastexcel

    notes: list[str] = []
    content = bytes(source.data)
    try:
        if content.startswith(b"PK"):
            check_size(content, source.name)
        book = fastexcel.read_excel(content)
        sheet = _chosen_sheet(book, source.name, options.sheet, notes)
        load = functools.cache(functools.partial(_load, book, sheet))
        grid = _with_durations(_grid(load, options.decimal), load)
        declarations = [_declared(column, load) for column in grid]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{source.name} cannot be read as a workbook ({str(error).splitlines()[0]}). "
            "Save it again as xlsx with no password, or as CSV."
        ) from error
    if grid.is_empty():
        raise InputError(
            f"{source.name}: the sheet {quote(sheet)} is empty. Pick one with --sheet."
        )

    lines = pl.int_range(1, grid.height + 1, eager=True)
    is_read = ~lines.is_in(options.skip_lines)
    head = _head(grid, is_read, layout.HEAD_ROWS + (options.header_line or 0))
    header = layout.find_header(head, source.name, options, notes)

    is_body = is_read & (lines > header.line)
    body = pl.DataFrame([_shorten_moments(column) for column in grid.filter(is_body)])
    lines = lines.filter(is_body)
    table = FileCells(body, source.name, lambda row: f"line {lines[row]}", notes)
    layout.name_columns(table, header.names, options, declarations)
    drop_non_data(table, keep_empty_rows=False)
    return table


def _head(grid: pl.DataFrame, is_read: pl.Series, n_rows: int) -> list[layout.NumberedRow]:
    is_filled = is_read & grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    first = is_filled.arg_true().head(n_rows)
    head = [(row + 1, [(cell or "").strip() for cell in grid.row(row)]) for row in first]
    return [(line, fields) for line, fields in head if any(fields)]


def _chosen_sheet(book: "ExcelReader", source: str, wanted: str | None, notes: list[str]) -> str:
    names = book.sheet_names
    if not names:
        raise InputError(f"{source} has no sheets. Save it again as xlsx, or as CSV.")
    if wanted is not None:
        matches = [name for name in names if name.casefold() == wanted.casefold()]
        if not matches and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            matches = [names[int(wanted) - 1]]
        if not matches:
            raise InputError(
                f"{source} has no sheet {quote(wanted)}. Give --sheet one of {listing(names, 20)}."
            )
        return matches[0]
    if len(names) == 1:
        return names[0]
    chosen = next((name for name in names if _holds_table(book, name)), names[0])
    others = listing(name for name in names if name != chosen)
    notes.append(f"Read the sheet {quote(chosen)}; --sheet picks another ({others}).")
    return chosen


def _holds_table(book: "ExcelReader", name: str) -> bool:
    """Pass over hidden sheets and cover pages, which have under two rows or columns."""
    sheet = book.load_sheet(name, header_row=None, n_rows=2, dtypes="string")
    return sheet.visible == "visible" and sheet.width > 1 and sheet.total_height > 1


def _load(book: "ExcelReader", sheet: str, first_row: int = 0, **choices: Any) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=first_row, **choices))


def _grid(load: _Load, decimal: DecimalMark | None) -> pl.DataFrame:
    """Give all cells as text; numbers in full, and with the decimal mark that will be expected."""

    def mended(written: pl.Series, exact: pl.Series) -> pl.Series:
        # fastexcel rounds to nine decimals, and writes 6e24 out so that it looks like a code.
        rounded = written.cast(pl.Float64, strict=False)
        needs_mending = rounded != exact
        is_suspect = rounded.abs() >= (0 if decimal == "comma" else 10.0**DIGITS_THAT_ALWAYS_FIT)
        if is_suspect.any():
            needs_mending = needs_mending | (is_suspect & _is_stored_number(written, load))
        spelled = exact.cast(pl.String).str.strip_suffix(".0")
        if decimal == "comma":
            spelled = spelled.str.replace(".", ",", literal=True)
        return spelled.zip_with(needs_mending.fill_null(False), written)

    return pl.DataFrame(map(mended, load(dtypes="string"), load(dtypes="float")))


def _is_stored_number(column: pl.Series, load: _Load) -> pl.Series:
    """Text such as '007' has a float too. Only a real number has a boolean."""
    return load(dtypes="boolean")[column.name].is_not_null()


def _declared(column: pl.Series, load: _Load) -> Declaration:
    """Tell a column whose 1.234 is text. One that shows its decimal mark is spared the test."""
    is_ambiguous = column.str.contains(AMBIGUOUS)
    if not is_ambiguous.any() or shown_mark(column.head(HEAD_CELLS)):
        return Declaration()
    is_stored = (is_ambiguous & _is_stored_number(column, load)).any()
    return Declaration(may_group_by_points=not is_stored)


def _with_durations(grid: pl.DataFrame, load: _Load) -> pl.DataFrame:
    """Write out the cells formatted as [h]:mm, which as text are dates counted from day zero."""
    are_dated = (x.str.contains(_MOMENT) & ~x.str.starts_with(_DAY_ZERO) for x in grid)
    first_rows = {is_dated.name: is_dated.arg_true().first() for is_dated in are_dated}
    # One cell's type is asked for, as fastexcel has none for mixed cells, and logs empty ones.
    for row in set(first_rows.values()) - {None}:
        firsts = load(row, n_rows=1, use_columns=lambda x, at=row: first_rows.get(x.name) == at)
        for name in firsts.select(pl.col(pl.Duration)).columns:
            grid = grid.with_columns(as_text(load(dtypes="duration")[name]).fill_null(grid[name]))
    return grid


def _shorten_moments(column: pl.Series) -> pl.Series:
    """Undo fastexcel's habit of writing dates and times alike as full timestamps."""
    column = column.str.strip_prefix(_DAY_ZERO)
    if column.str.starts_with(_MAC_DAY_ZERO).sum() == column.str.contains(_MOMENT).sum():
        column = column.str.strip_prefix(_MAC_DAY_ZERO)
    if column.str.contains(_MIDNIGHT).sum() == column.str.contains(_MOMENT).sum():
        column = column.str.replace(_MIDNIGHT, "$1")
    return column
