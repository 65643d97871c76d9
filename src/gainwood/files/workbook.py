"""Excel workbooks."""

import functools
import zipfile
import zlib
from typing import TYPE_CHECKING, Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.body import drop_non_data
from gainwood.files.cells import FileCells, as_text
from gainwood.files.numbers import DIGITS_THAT_ALWAYS_FIT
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


def read_workbook(source: InputFile, options: ReadOptions, *, as_written: bool) -> FileCells:
    """Read one sheet as text, so that it is typed exactly as the same table in a CSV file."""
    import fastexcel

    notes: list[str] = []
    content = bytes(source.data)
    try:
        if content.startswith(b"PK"):
            check_size(content, source.name)
        book = fastexcel.read_excel(content)
        sheet = _chosen_sheet(book, source.name, options.sheet, notes)
        grid = _with_durations(_grid(book, sheet, options.decimal), book, sheet)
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
    header = layout.find_header(head, source.name, options)
    layout.note_titles(head, header, notes)

    is_body = is_read & (lines > header.line)
    body = pl.DataFrame([_shorten_moments(column) for column in grid.filter(is_body)])
    lines = lines.filter(is_body)
    table = FileCells(body, source.name, lambda row: f"line {lines[row]}", notes)
    layout.name_columns(table, header.names, options)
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
    chosen = _first_table(book)
    if len(names) > 1:
        others = listing(name for name in names if name != chosen)
        notes.append(f"Read the sheet {quote(chosen)}; --sheet picks another ({others}).")
    return chosen


def _first_table(book: "ExcelReader") -> str:
    """Pass over hidden sheets and cover pages, which have under two rows or columns."""
    if len(book.sheet_names) > 1:
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, n_rows=2, dtypes="string")
            if sheet.visible == "visible" and sheet.width > 1 and sheet.total_height > 1:
                return name
    return book.sheet_names[0]


def _load(book: "ExcelReader", sheet: str, first_row: int = 0, **choices: Any) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=first_row, **choices))


def _grid(book: "ExcelReader", sheet: str, decimal: DecimalMark | None) -> pl.DataFrame:
    """Give all cells as text; numbers in full, and with the decimal mark that will be expected."""
    text, numbers = _load(book, sheet, dtypes="string"), _load(book, sheet, dtypes="float")
    # Text such as '007' has a float too. Only a real number has a boolean.
    booleans = functools.cache(lambda: _load(book, sheet, dtypes="boolean"))

    def mended(written: pl.Series, exact: pl.Series) -> pl.Series:
        # fastexcel rounds to nine decimals, and writes 6e24 out so that it looks like a code.
        rounded = written.cast(pl.Float64, strict=False)
        needs_mending = rounded != exact
        is_suspect = rounded.abs() >= (0 if decimal == "comma" else 10.0**DIGITS_THAT_ALWAYS_FIT)
        if is_suspect.any():
            needs_mending = needs_mending | (is_suspect & booleans()[written.name].is_not_null())
        spelled = exact.cast(pl.String).str.strip_suffix(".0")
        if decimal == "comma":
            spelled = spelled.str.replace(".", ",", literal=True)
        return spelled.zip_with(needs_mending.fill_null(False), written)

    return pl.DataFrame(map(mended, text, numbers))


def _with_durations(grid: pl.DataFrame, book: "ExcelReader", sheet: str) -> pl.DataFrame:
    """Write out the cells formatted as [h]:mm, which as text are dates counted from day zero."""
    names = []
    # One cell's type is asked for, as fastexcel has none for a column of mixed cells.
    one_row = functools.cache(lambda row: _load(book, sheet, row, n_rows=1))
    for column in grid:
        rows = (column.str.contains(_MOMENT) & ~column.str.starts_with(_DAY_ZERO)).arg_true()
        if len(rows) and one_row(rows[0])[column.name].dtype == pl.Duration:
            names.append(column.name)
    if not names:
        return grid
    durations = _load(book, sheet, dtypes="duration")
    return grid.with_columns(as_text(durations[name]).fill_null(grid[name]) for name in names)


def _shorten_moments(column: pl.Series) -> pl.Series:
    """Undo fastexcel's habit of writing dates and times alike as full timestamps."""
    column = column.str.strip_prefix(_DAY_ZERO)
    if column.str.starts_with(_MAC_DAY_ZERO).sum() == column.str.contains(_MOMENT).sum():
        column = column.str.strip_prefix(_MAC_DAY_ZERO)
    if column.str.contains(_MIDNIGHT).sum() == column.str.contains(_MOMENT).sum():
        column = column.str.replace(_MIDNIGHT, "$1")
    return column
