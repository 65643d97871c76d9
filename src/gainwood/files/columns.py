"""Typing columns: from cells to numbers, dates, booleans and categories.

Nothing here knows where the cells came from, so a table can be typed whole or piece by piece.
"""

from collections.abc import Mapping

import polars as pl

from gainwood.errors import InputError
from gainwood.files import dates, numbers
from gainwood.files.cells import FileCells, as_text
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import counted, listing, missing_note, quote
from gainwood.files.text import fold, read_booleans
from gainwood.files.text_column import TextColumn, TypedColumn
from gainwood.table.schema import CellFormat

# A column with more distinct cells than this is judged to be text on this many of them.
_PROBED_CELLS = 2_000
# '1, 2, 3, many' is a set of categories; past this many distinct numbers, a word is a mistake.
_MOST_NUMBERED_CATEGORIES = 12
# Among measurements, so few different words, or so small a share of the cells, are mistakes.
_MOST_STRAY_WORDS = 3
_STRAY_SHARE = 0.01

# Every number, date and time has digits that do not follow a letter, as those of A11 do.
_COULD_BE_ORDERED = r"(^|[^A-Za-z0-9])[0-9０-９]"
_BARE_NUMBER = r"^ *[-+]?[.,]?[0-9]+[.,]?[0-9]*([eE][-+]?[0-9]+)? *$"


def infer_column(
    table: FileCells, name: str, options: ReadOptions, known: Mapping[str, CellFormat]
) -> TypedColumn:
    """Give a column the type that is declared, or else the one that all of its cells agree on."""
    typed = _inferred(table, name, options, known.get(name))
    values = typed.values
    if name in options.numeric and values.dtype.is_integer() and values.is_unique().all():
        floats = values.cast(pl.Float64)  # Unlike integers, these are never taken to count rows.
        typed.values = floats if floats.is_unique().all() else values
    return typed


def _inferred(
    table: FileCells, name: str, options: ReadOptions, known: CellFormat | None
) -> TypedColumn:
    is_categorical, is_numeric = name in options.categorical, name in options.numeric
    if is_categorical and table.declaration(name).value_labels:
        table = table.labelled(name)
    if table.column(name).dtype != pl.String or (table.typed and not is_numeric):
        return keep_type(table, name, options)
    text = TextColumn(table, name, options, known)
    kind = text.declared.kind
    if is_numeric or ((kind == "number" or text.known.unit) and not is_categorical):
        unit = text.known.unit or numbers.usual_unit(text.cells.head(numbers.HEAD_CELLS))
        return text.require(text.as_numbers(unit), f"a number in {unit!r}" if unit else "a number")
    if text.declared.date_pattern and not is_categorical:
        return text.require(text.as_moments(), "a date as the header declares it")
    head = text.cells.head(numbers.HEAD_CELLS)
    # Trying numbers first spares measurements the search for their distinct cells.
    if not is_categorical and 2 * head.str.contains(_BARE_NUMBER).sum() > head.count():
        typed = text.as_numbers("")
        if text.unreadable(typed.values).is_empty() and not _stays_text(text, typed, []):
            return text.finish(typed)
    notes: list[str] = []
    if text.tidied.str.contains(r"(?i)[0-9０-９]|^(true|false)$").any():
        filled = text.tidied.filter(text.needs_value(text.tidied))
        if not read_booleans(filled).has_nulls():
            return text.finish(text.read(read_booleans))
        if not is_categorical and (ordered := _ordered(text, filled, notes)):
            return text.finish(ordered)
        # Categories such as 1, 2, 3 stay integers, the type that they have in a database.
        if is_categorical and filled.cast(pl.Int64, strict=False).cast(pl.String).equals(filled):
            return text.finish(text.read(lambda cells: cells.cast(pl.Int64, strict=False)))
    return text.finish(TypedColumn(text.by_row(text.tidied), notes + _note_near_duplicates(text)))


def keep_type(table: FileCells, name: str, options: ReadOptions) -> TypedColumn:
    """Pass on a column that has its type already, less the values declared missing."""
    column = table.column(name)
    if column.dtype == pl.Binary:
        column = as_text(column)
    if column.dtype.is_nested() or column.dtype == pl.Object:
        raise InputError(
            f"{table.source}, column {quote(name)} holds {column.dtype.base_type()} values, which "
            "a tree cannot test. Flatten it, or leave it out with --ignore."
        )
    typed = TypedColumn(column)
    if options.missing:
        if column.dtype.is_numeric():
            is_missing = numbers.is_among(column, pl.Series(options.missing))
        else:
            is_missing = as_text(column).is_in(options.missing)
        if len(gone := column.filter(is_missing)):
            typed.notes.append(missing_note(name, gone.unique(maintain_order=True), len(gone)))
            typed.values = pl.select(pl.when(~is_missing).then(column)).to_series()
    if column.dtype.is_float() and not table.typed:
        finite = numbers.nan_as_null(typed.values)
        if n_nans := typed.values.count() - finite.count():
            typed.notes.append(missing_note(name, ["NaN"], n_nans))
        typed.values = numbers.whole_as_integers(finite)
        typed.cell_format = CellFormat("point") if table.separator else None
    return typed


def _ordered(text: TextColumn, filled: pl.Series, notes: list[str]) -> TypedColumn | None:
    """Read a column as numbers, dates or times if it is one of those."""
    probe = filled.gather_every(len(filled) // _PROBED_CELLS + 1)

    def are_most(count: float) -> bool:
        return count > 0 and 2 * count >= len(probe) - _MOST_STRAY_WORDS

    if not are_most(int(probe.str.contains(_COULD_BE_ORDERED).sum())):
        return None
    has_three_digits = probe.str.contains(r"\d\D*\d\D*\d").any()  # as every date and time has
    readings = dates.best_readings(probe).values() if has_three_digits else ()
    is_date = any(are_most(moments.values.count()) for moments in readings)
    if is_date and _fits(text, typed := text.as_moments(), "date", notes):
        return typed
    if are_most(numbers.split_numbers(probe)["digits"].count()):
        typed = text.as_numbers(numbers.usual_unit(probe))
        if _stays_text(text, typed, notes):
            return None
        if _fits(text, typed, "number", notes):
            return typed
    is_time = has_three_digits and are_most(dates.read_times_or_durations(probe).count())
    if is_time and _fits(text, typed := text.read(dates.read_times_or_durations), "time", notes):
        return typed
    return None


def _stays_text(text: TextColumn, typed: TypedColumn, notes: list[str]) -> bool:
    """Tell numbers that are codes, or that the file calls text."""
    if text.declared.kind == "text" and not _are_measurements(text, typed.values):
        reason = "its numbers are written as strings"
    elif code := numbers.first_code(text.cells, typed.values):
        reason = f"{quote(code)} looks like a code"
    else:
        return False
    if len(text.distinct) > _MOST_NUMBERED_CATEGORIES:
        name = quote(text.name)
        notes.append(f"Column {name} is categories, since {reason}; --numeric {name} changes that.")
    return True


def _are_measurements(text: TextColumn, values: pl.Series) -> bool:
    """Tell many fractions, none written in two ways, which would be useless as categories."""
    n_values = values.drop_nulls().n_unique()
    is_lossless = n_values == text.cells.filter(values.is_not_null()).n_unique()
    return values.dtype.is_float() and n_values > _MOST_NUMBERED_CATEGORIES and is_lossless


def _fits(text: TextColumn, typed: TypedColumn, noun: str, notes: list[str]) -> bool:
    """Tell whether a reading covers the column, and refuse one that all but does."""
    strays = text.unreadable(typed.values)
    if strays.is_empty():
        return True
    n_strays, n_read = text.rows_with(strays), typed.values.count()
    is_measure = typed.values.drop_nulls().n_unique() > _MOST_NUMBERED_CATEGORIES
    are_few = len(strays) <= _MOST_STRAY_WORDS or n_strays <= _STRAY_SHARE * n_read
    if (n_strays == 1 and n_read > 1) or (is_measure and are_few):
        raise InputError(
            f"{text.where(strays[0])} is not a {noun}, as {counted(n_read, 'other cell')} there "
            f"are. Mend it, or give --missing {quote(strays[0].strip())} to read it as a missing "
            f"value, --skip-line to leave its line out, or --categorical {quote(text.name)} to "
            "read the column as categories."
        )
    if is_measure and n_read > n_strays:
        notes.append(
            f"Column {quote(text.name)}: read as categories, since {counted(n_strays, 'cell')} "
            f"such as {listing(strays.head(2))} hold no {noun}."
        )
    return False


def _note_near_duplicates(text: TextColumn) -> list[str]:
    """Point out 'Paris' beside 'paris'. They stay apart, as 'AA' and 'Aa' must."""
    if len(text.tidied) > _PROBED_CELLS:
        return []
    first_spelling: dict[str, str] = {}
    for cell in text.tidied.drop_nulls():
        other = first_spelling.setdefault(fold(cell).removesuffix("."), cell)
        if other != cell:
            return [
                f"Column {quote(text.name)}: {quote(other)} and {quote(cell)} differ only in "
                "letter case or punctuation, and are kept as two categories."
            ]
    return []
