"""One column of text, and its reading as numbers, dates or times."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from gainwood.errors import InputError
from gainwood.files import dates, numbers
from gainwood.files.cells import FileCells, as_text
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import missing_note, quote
from gainwood.files.text import MISSING_MARKERS, expand, tidy
from gainwood.table.schema import CellFormat, DecimalMark


@dataclass
class TypedColumn:
    """A value for each row, what to tell the user, and how the cells were written.

    `ambiguity` is the error to raise if the values are used, as the cells can be read in two ways.
    """

    values: pl.Series
    notes: list[str] = field(default_factory=list)
    cell_format: CellFormat | None = None
    ambiguity: str | None = None


class TextColumn:
    """A column's cells. `known` is how the model's file, or the first chunk, wrote them."""

    def __init__(
        self, table: FileCells, name: str, options: ReadOptions, known: CellFormat | None = None
    ) -> None:
        self.table, self.name, self.options = table, name, options
        self.known, self.declared = known or CellFormat(), table.declaration(name)
        self.written = as_text(table.column(name))
        self.cells = self._without_missing(self.written)

    def _without_missing(self, cells: pl.Series) -> pl.Series:
        missing = self.options.missing
        return cells.set(cells.is_in(missing).fill_null(False), None) if missing else cells

    @cached_property
    def distinct(self) -> pl.Series:
        """Each cell once, which keeps careful parsing cheap on most real columns."""
        return self.cells.drop_nulls().unique(maintain_order=True)

    @cached_property
    def tidied(self) -> pl.Series:
        """The distinct cells without their padding; null where that leaves a missing value."""
        return self._without_missing(tidy(self.distinct))

    def by_row(self, values: pl.Series) -> pl.Series:
        """Give each row the value of its distinct cell."""
        return expand(self.cells, self.distinct, values)

    def read(self, parse: Callable[[pl.Series], pl.Series]) -> TypedColumn:
        """Apply a parser to the distinct cells."""
        return TypedColumn(self.by_row(parse(self.tidied)))

    def needs_value(self, tidied: pl.Series) -> pl.Series:
        """Mark the cells that a column of numbers or dates must be able to read: not NA."""
        markers = () if self.declared.kind == "category" else MISSING_MARKERS
        return ~tidied.str.to_lowercase().is_in(markers).fill_null(True)

    def _unread(self, values: pl.Series) -> pl.Series:
        if values.count() == self.written.count():
            return self.written.clear()
        return self.written.filter(values.is_null()).drop_nulls()

    def unreadable(self, values: pl.Series) -> pl.Series:
        """Give the distinct cells that have no value, although they do not stand for none."""
        cells = self._unread(values).unique(maintain_order=True)
        if cells.is_empty():
            return cells
        return cells.filter(self.needs_value(self._without_missing(tidy(cells))))

    def rows_with(self, cells: pl.Series) -> int:
        """Count the rows that hold one of these cells."""
        return int(self.written.is_in(cells.implode()).sum())

    def where(self, cell: str) -> str:
        """Name the file, line and column where a cell first stands, and the cell."""
        place = self.table.locate((self.written == cell).arg_true()[0])
        return f"{self.table.source}, {place}, column {quote(self.name)}: {quote(cell)}"

    def require(self, typed: TypedColumn, expected: str) -> TypedColumn:
        """Finish a reading that must cover every cell."""
        for cell in self.unreadable(typed.values).head(1):
            raise InputError(
                f"{self.where(cell)} is not {expected}. Mend it, or give --missing "
                f"{quote(cell.strip())} to read it as a missing value."
            )
        return self.finish(typed)

    def finish(self, typed: TypedColumn) -> TypedColumn:
        """Accept a reading, and say which filled cells it takes for missing."""
        if typed.ambiguity:
            raise InputError(typed.ambiguity)
        if typed.values.dtype.is_numeric() and self.options.missing:
            is_missing = numbers.is_among(typed.values, pl.Series(self.options.missing))
            typed.values = typed.values.set(is_missing, None)
        typed.values = numbers.whole_as_integers(typed.values)
        if len(unread := self._unread(typed.values)):
            words = unread.unique(maintain_order=True)
            if len(words := words.filter(tidy(words).is_not_null())):
                typed.notes.append(missing_note(self.name, words, self.rows_with(words)))
        return typed

    def as_numbers(self, unit: str) -> TypedColumn:
        """Read the cells as numbers in a unit, under the decimal mark that fits most of them."""
        cells, known, given = self.cells, self.known.decimal, self.options.decimal
        mark = given or numbers.shown_mark(cells.head(numbers.HEAD_CELLS))
        integers = cells.cast(pl.Int64, strict=False) if not (mark or unit) else cells.clear()
        is_plain = len(integers) and integers.count() == cells.count()  # So no cell has a mark.
        typed = TypedColumn(
            integers if is_plain else numbers.read_numbers(cells, mark or "point", unit)
        )
        if not (given or is_plain) and (mark is None or len(self.unreadable(typed.values))):
            tried, mark = mark or "point", numbers.shown_mark(self._with_marks) or mark
            if (mark := mark or self._mark_of_table(typed)) and mark != tried:
                typed.values = numbers.read_numbers(cells, mark, unit)
        if known and mark and mark != known and not given and self.table.separator:
            typed.ambiguity = self._ambiguous_number and self._two_readings(self._ambiguous_number)
            typed.notes.append(self._note(f"the decimal mark is a {mark}, no longer a {known}"))
        if unit:
            read = "percentages as fractions" if unit == "%" else f"numbers in {quote(unit)}"
            typed.notes.append(self._note(f"read {read}"))
        if cells.head(numbers.HEAD_CELLS).str.contains(r"\d([kKMB]|bn)\b").any():
            typed.notes.append(self._note("read K as thousands, M as millions and B as billions"))
        # A workbook shows a number as 39% or $5 and stores it bare, so that tells nothing.
        if self.table.separator or unit or mark == "comma":
            typed.cell_format = CellFormat(mark, unit)
        return typed

    @cached_property
    def _with_marks(self) -> pl.Series:
        return self.cells.filter(self.cells.str.contains("[.,．，]"))

    @cached_property
    def _ambiguous_number(self) -> str | None:
        found = self._with_marks.filter(self._with_marks.str.contains(numbers.AMBIGUOUS))
        return found[0] if len(found) else None

    def _mark_of_table(self, typed: TypedColumn) -> DecimalMark | None:
        """Settle 1,234 or 1.234 by the model, the other columns or the file's separator."""
        if (cell := self._ambiguous_number) is None:
            return None
        separator, known, has_comma = self.table.separator, self.known.decimal, "," in cell
        is_text = separator or has_comma or self.declared.may_group_by_points
        shown = self.table.decimal_marks if is_text else {"point"}
        mark: DecimalMark
        if known and (known in shown or not shown):
            mark = known
        elif not known and len(shown) == 1:
            mark = "comma" if "comma" in shown else "point"
        # Where the comma is the decimal mark, spreadsheets separate fields by semicolons or tabs.
        elif not shown and (separator in (",", None) or (separator != ";" and not has_comma)):
            mark = "point"
        else:
            typed.ambiguity = self._two_readings(cell)
            return None
        if has_comma or mark == "comma":
            value = numbers.read_numbers(one := pl.Series([cell]), mark, numbers.usual_unit(one))[0]
            typed.notes.append(self._note(f"read {quote(cell)} as {value}; --decimal changes that"))
        return mark

    def _two_readings(self, cell: str) -> str:
        unit = numbers.usual_unit(one := pl.Series([cell]))
        point, comma = (numbers.read_numbers(one, mark, unit)[0] for mark in ("point", "comma"))
        known = self.known.decimal
        conflict = f" The column had a decimal {known} before, and this file has not." * bool(known)
        return (
            f"{self.where(cell)} could be {point} or {comma}.{conflict} Give --decimal point for "
            "the first, or --decimal comma for the second."
        )

    def _note(self, text: str) -> str:
        return f"Column {quote(self.name)}: {text}."

    def as_moments(self) -> TypedColumn:
        """Read the cells as dates or timestamps, in the order that fits most of them."""
        cells, order = self.tidied, self.options.dates or self.known.date_order
        first_year = self.options.first_year or self.known.first_year
        typed, needs_order = TypedColumn(pl.Series()), dates.needs_order(cells)
        if self.declared.date_pattern:
            cells = dates.rewritten(cells, self.declared.date_pattern)
            read, order = dates.read_moments(cells, "year-first", first_year), None
        elif order or not needs_order:
            read = dates.read_moments(cells, order or "day-first", first_year)
        else:
            (order, read), *rivals = dates.best_readings(cells, first_year).items()
            needs_order = not rivals  # Or else the cells did not show one.
            for rival, other in rivals:
                for cell in self.distinct.filter(read.values.ne_missing(other.values)).head(1):
                    typed.ambiguity = (
                        f"{self.where(cell)} can be read {order} or {rival}. Give --dates {order} "
                        f"or --dates {rival}."
                    )
        moments = read.values
        if read.has_zone.any():
            for cell in self.distinct.filter(moments.is_not_null() & ~read.has_zone).head(1):
                typed.ambiguity = (
                    f"{self.where(cell)} has no time zone, but other cells have one. Give all of "
                    "them a zone or none, or leave the column out with --ignore."
                )
            moments = moments.dt.replace_time_zone("UTC")
        elif (moments == moments.dt.truncate("1d")).all():
            moments = moments.dt.date()
        if read.first_year and not first_year:
            first_year, span = read.first_year, f"{read.first_year} to {read.first_year + 99}"
            typed.notes.append(self._note(f"two-digit years are {span}; --first-year changes that"))
            if moments.dt.year().drop_nulls().n_unique() >= dates.CENTURY:
                typed.ambiguity = (
                    f"{self.table.source}, column {quote(self.name)} has every two-digit year, so "
                    "nothing shows where they start. Name the earliest with --first-year."
                )
        first_year = first_year or dates.likely_first_year(moments.dt.year())
        typed.values = self.by_row(moments)
        typed.cell_format = CellFormat(None, "", order if needs_order else None, first_year)
        return typed
