"""CSV, TSV and aligned text: the header, and the rows below it."""

from dataclasses import replace
from itertools import islice

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout, numbers
from gainwood.files.body import drop_non_data, drop_rows
from gainwood.files.cells import FileCells, empty_as_null
from gainwood.files.csv_parser import StandardCsv, occurrences
from gainwood.files.decoding import as_utf8
from gainwood.files.dialect import find_separator, standard_csv
from gainwood.files.layout import Header, NumberedRow
from gainwood.files.options import ReadOptions
from gainwood.files.orange import with_orange_header
from gainwood.files.phrases import counted, quote
from gainwood.files.source import InputFile
from gainwood.files.text import fold, folded_names


def read_delimited(file: InputFile, options: ReadOptions, *, as_written: bool) -> FileCells:
    """Read a delimited file. Unless `as_written`, clean decimals may come back as numbers."""
    notes: list[str] = []
    csv, separator, header = opened(file, options, notes)
    floats = set() if as_written else _decimal_columns(csv, header, options)
    frame, rows = csv.parse_below(header.last_line, len(header.names), floats)

    def locate(row: int) -> str:
        line_breaks_in_cells = occurrences(frame.head(row), "\n")
        return f"line {header.last_line + 1 + row + line_breaks_in_cells}"

    table = FileCells(empty_as_null(frame), file.name, locate, notes, separator=separator)
    if rows:
        widths = (counts.head(frame.height) for counts in csv.widths(rows))
        drop_rows(table, _unwanted_rows(table, header, options, *widths).arg_true())
    if header.declarations:  # Orange's missing values
        table.frame = table.frame.select(pl.all().replace(["?", "~"], None))
    layout.name_columns(table, header.names, options, header.declarations)
    drop_non_data(table, keep_empty_rows=as_written)
    return table


def opened(
    file: InputFile, options: ReadOptions, notes: list[str]
) -> tuple[StandardCsv, str, Header]:
    """Decode a file, and find its separator, as written, and its header by its first lines."""
    file = as_utf8(file, options.encoding, notes)
    csv = standard_csv(file, separator := find_separator(file, options), options)
    rows = dict(islice(csv.filled_rows(), layout.HEAD_ROWS + (options.header_line or 0)))
    widths = csv.widths(b"".join(rows.values()))[0].head(len(rows))
    layout.check_width(widest := max(widths, default=1), file.name)
    parsed = csv.parse_rows(rows.values(), widest).rows()
    head = [
        (line, [(cell or "").strip() for cell in cells[:width]])
        for line, cells, width in zip(rows, parsed, widths, strict=True)
    ]
    table = [record for record in head if record[0] >= (options.header_line or 0)]
    if options.header_line != 0 and _has_row_names(table, rows, separator):
        table[0][1].insert(0, "")
    header = layout.find_header(head, file.name, options, notes)
    header = with_orange_header(header, head, file.name)
    breaks_in_names = rows.get(header.last_line, b"").rstrip().count(b"\n")
    return csv, separator, replace(header, last_line=header.last_line + breaks_in_names)


def _has_row_names(table: list[NumberedRow], rows: dict[int, bytes], separator: str) -> bool:
    """Tell a first column that the header leaves out, as R and pandas do with their row names."""
    if len(table) < 2:
        return False
    (_, names), *body = table
    labels = [cells[0] for _, cells in body]
    first = int(labels[0][:18]) if labels[0].isdecimal() else 0
    is_counter = labels == [str(first + at) for at in range(len(labels))]
    return (
        len(names) > 1
        and all(len(cells) == len(names) + 1 for _, cells in body)
        and any(cells[-1] for _, cells in body)
        and layout.has_figures(body[0][1])
        and len(set(labels)) == len(labels)
        # Or else the extra cell may come from a decimal comma.
        and (separator != "," or is_counter or rows[body[0][0]].startswith(b'"'))
    )


def _decimal_columns(csv: StandardCsv, header: Header, options: ReadOptions) -> set[int]:
    """Choose the columns that polars can convert as it parses, which is much faster."""
    if options.decimal == "comma" or options.missing or header.declarations:
        return set()
    rows = (row for line, row in csv.filled_rows() if line > header.last_line)
    head = empty_as_null(csv.parse_rows(islice(rows, numbers.HEAD_CELLS), len(header.names)))
    no_cell_has_commas = csv.separator == "," and csv.file.data.find(b'"') < 0
    is_plain = head.select(numbers.is_plain_decimals(pl.all(), presume_point=no_cell_has_commas))
    kept_as_text = folded_names(options.categorical)
    chosen = enumerate(zip(header.names, is_plain.row(0), strict=True))
    return {at for at, (name, plain) in chosen if plain and fold(name) not in kept_as_text}


def _unwanted_rows(
    table: FileCells, header: Header, options: ReadOptions, n_cells: pl.Series, n_filled: pl.Series
) -> pl.Series:
    """Mark empty lines, and refuse or mark the rows of too few or too many cells."""
    width, ragged = len(header.names), options.ragged
    n_named = max((at for at, name in enumerate(header.names, 1) if name), default=0)
    is_empty = (n_filled == 0) & (n_cells < max(width, 2))
    is_long, is_short = n_filled > width, (n_cells < n_named) & ~is_empty
    is_ragged = is_long | is_short
    if ragged != "skip" and len(refused := (is_long if ragged else is_ragged).arg_true()):
        row = refused[0]
        remedy = (
            "give --ragged pad to read the absent cells as missing, or --ragged skip"
            if is_short[row]
            else "quote cells with the separator in them, or give --separator or --ragged skip"
        )
        raise InputError(
            f"{table.source}, {table.locate(row)} has {counted(n_cells[row], 'cell')} (from "
            f"{quote(table.frame[row, 0] or '')}) but the header has {width}. Mend the line, "
            f"{remedy} to leave such rows out."
        )
    if len(rows := is_ragged.arg_true()):
        action = "Left out" if ragged == "skip" else "Padded"
        table.notes += [f"{action} {counted(len(rows), 'ragged row')} ({table.locate(rows[0])})."]
    if width == 1:  # An empty line is a missing value, unless only such lines follow.
        lines = pl.int_range(len(is_empty), eager=True) + header.last_line + 1
        is_empty = is_empty.cum_min(reverse=True) | lines.is_in(options.skip_lines)
    return is_empty | is_ragged if ragged == "skip" else is_empty
