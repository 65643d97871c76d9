"""Finding the table in a grid of cells: its header and its columns' names."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from gainwood import limits
from gainwood.errors import InputError
from gainwood.files.body import is_blank
from gainwood.files.cells import Declaration, FileCells
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import counted, listing, quote
from gainwood.files.source import empty_file
from gainwood.files.text import MISSING_MARKERS, tidy

# The header is looked for among this many rows.
HEAD_ROWS = 60
_FIGURE = re.compile(r"[-+$€£(]?\d[\d.,:/ -]*(?:[eE][-+]?\d+)?[%)]?")

# A row's line number and its fields, stripped.
NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class Header:
    """The names as written ('' where there is none) and their line; 0 if the file has none."""

    line: int
    last_line: int
    names: list[str]
    declarations: Sequence[Declaration] = ()


def find_header(
    records: Sequence[NumberedRow], source: str, options: ReadOptions, notes: list[str]
) -> Header:
    """Pick the header among a file's first non-empty rows, and say what stands above it."""
    if not records:
        raise empty_file(source)
    if options.header_line == 0:
        return Header(0, 0, [f"column_{i + 1}" for i in range(len(records[0][1]))])
    line = options.header_line or _header_line(records, source)
    if (names := dict(records).get(line)) is None:
        raise InputError(f"{source} has no names on line {line} (--header-line).")
    titles = [row for at, row in records if at < line and not row[0].lower().startswith("sep=")]
    if titles:
        notes.append(
            f"Took line {line} as the header, below {counted(len(titles), 'title line')} "
            f"({quote(next(filter(None, titles[0])))}); --header-line changes that."
        )
    return Header(line, line, names)


def _header_line(records: Sequence[NumberedRow], source: str) -> int:
    lines, rows = zip(*records[_details_above(records) :], strict=True)
    at = _header_position(rows)
    line, names = lines[at], rows[at]
    if _is_data(names, rows[at + 1 :]):
        raise InputError(
            f"{source}, line {line}: {listing(names, 3)} look like data, not column names. Give "
            f"--header-line 0 if the file has no header, or --header-line {line} if this is it."
        )
    return line


def check_width(columns: int, source: str) -> None:
    """Refuse a table of too many columns."""
    if columns > limits.MAX_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns; the limit is {limits.MAX_COLUMNS:,}. Check that "
            "it has one row per example, or keep fewer columns."
        )


def _details_above(records: Sequence[NumberedRow]) -> int:
    """Count opening rows such as 'Date:, 2031-05-04' that an empty line parts from the table."""
    for position, ((line, fields), (next_line, _)) in enumerate(itertools.pairwise(records), 1):
        if not fields[0].endswith(":"):
            break
        if next_line > line + 1:
            return position
    return 0


def _header_position(rows: Sequence[list[str]]) -> int:
    """Find the first row that names every column, unless a header that does not stands above."""
    # Columns count as the table's own if the lower rows use them, which titles are not among.
    lower = rows[len(rows) // 2 :]
    usual_length = Counter(len(row) for row in lower).most_common(1)[0][0]
    used = {i for row in lower for i, cell in enumerate(row[:usual_length]) if cell}
    # Exports often leave their first column, an index, without a name.
    needs_name = used - {0} or used

    def names_all(row: list[str]) -> bool:
        return all(i < len(row) and row[i] for i in needs_name)

    def is_sparse(row: list[str]) -> bool:
        return 2 * sum(map(bool, row)) <= len(used) or row[0].startswith("# ")

    full = next((i for i, row in enumerate(rows) if names_all(row)), 0)
    if all(is_sparse(row) for row in rows[:full]) and not has_figures(rows[full]):
        return full
    is_words = not any(cell.lower() in MISSING_MARKERS for cell in rows[full])
    if is_words and not has_figures(rows[full]) and any(map(has_figures, rows[full + 1 :])):
        return full
    return next((i for i, row in enumerate(rows[: full + 1]) if not is_sparse(row)), full)


def has_figures(row: list[str]) -> bool:
    """Tell a row with a number, date or time in it."""
    return any(_FIGURE.fullmatch(cell) for cell in row)


def _is_data(names: list[str], rows: Sequence[list[str]]) -> bool:
    """Tell a first row that is like those below it in every column."""
    rows = [row for row in rows if len(row) == len(names) and row != names]
    if not rows or names == [str(i) for i in range(len(names))]:  # pandas' default names
        return False
    if all(re.fullmatch(r"(19|20)\d\d", name) for name in names):  # a column for each year
        return False
    return all(
        name in column or (_FIGURE.fullmatch(name) and any(map(_FIGURE.fullmatch, column)))
        for name, column in zip(names, zip(*rows, strict=True), strict=True)
    )


def name_columns(
    table: FileCells,
    written: Sequence[str],
    options: ReadOptions,
    declarations: Sequence[Declaration] = (),
) -> None:
    """Give the columns their names; drop those with neither a name nor a value."""
    taken: dict[str, pl.Series] = {}
    tidied = tidy(pl.Series(written, dtype=pl.String)).fill_null("").to_list()
    reserved = set(tidied)
    for position, (column, name) in enumerate(zip(table.frame, tidied, strict=True), 1):
        if not name and is_blank(column).all():
            continue
        if name in taken and not options.rename_duplicates:
            raise InputError(
                f"{table.source}: columns {tidied.index(name) + 1} and {position} are both named "
                f"{quote(name)}. Rename one, or give --rename-duplicates."
            )
        if not name or name in taken:
            fresh = f"{name or 'column'}_{position}"
            if position == 1 and any(tidied):
                # pandas and R write their row numbers so; the name marks them as an identifier.
                fresh = "index"
            while fresh in reserved:
                fresh += "_"
            table.notes.append(f"Column {position} has no name of its own; called it {fresh!r}.")
            name = fresh
        taken[name] = column
        if declarations:
            table.declarations[name] = declarations[position - 1]
    table.frame = pl.DataFrame([column.alias(name) for name, column in taken.items()])
