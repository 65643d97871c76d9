"""Reading cells by a model's schema, instead of guessing their types again."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from gainwood.errors import InputError
from gainwood.files import dates, numbers
from gainwood.files.cells import FileCells
from gainwood.files.columns import keep_type
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import counted, listing, quote
from gainwood.files.text import fold, read_booleans
from gainwood.files.text_column import TextColumn, TypedColumn
from gainwood.table.schema import CellFormat, Column

_MOST_EXAMPLES, _LONGEST_CODE = 3, 40
_PARSERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "boolean": lambda cells: read_booleans(cells.replace({"1": "true", "0": "false"})),
    "time": dates.read_times,
    "duration": dates.read_durations,
}


def _key(text: str) -> str:
    """Pass over letter case and padding, and the leading zeros that spreadsheets drop."""
    return fold(text.zfill(_LONGEST_CODE) if text.isdecimal() else text)


def _by_key(texts: Iterable[str]) -> dict[str, str]:
    """Index texts by their keys, less those that share one: neither would be the only match."""
    keys = {text: _key(text) for text in texts}
    counts = Counter(keys.values())
    return {key: text for text, key in keys.items() if counts[key] == 1}


def match_names(
    wanted: Sequence[str], table: FileCells, notes: list[str], *, purpose: str
) -> dict[str, str]:
    """Map each wanted name to the file's column of that name, forgiving case and padding."""
    present = set(table.frame.columns)
    found = {name: name for name in wanted if name in present}
    if by_key := _by_key(name for name in wanted if name not in present):
        spare = _by_key(present.difference(found))
        for key, name in by_key.items():
            if key in spare:
                found[name] = spare[key]
                notes.append(f"Took the column {quote(spare[key])} as {quote(name)}.")
    if absent := [name for name in wanted if name not in found]:
        raise InputError(
            f"{table.source} has no column {listing(absent)}, which {purpose}. Its columns are "
            f"{listing(table.frame.columns, 20)}."
        )
    return found


def named_columns(given: Sequence[str], table: FileCells, option: str) -> list[str]:
    """Find the columns that an option names; 'a,b' is two, unless a column has that name."""
    known = {fold(name) for name in table.frame.columns} if given else set()
    names = [
        name for text in given for name in ([text] if fold(text) in known else text.split(","))
    ]
    return list(match_names(names, table, [], purpose=f"{option} names").values())


def match_column(table: FileCells, name: str, options: ReadOptions, known: Column) -> TypedColumn:
    """Read the column `name` as the kind of column that the model was fitted on."""
    kind = _kind_of_cells(known)
    if kind == "text" and table.declaration(name).value_labels:
        table = table.labelled(name)
    dtype = table.column(name).dtype
    is_text = dtype in (pl.String, pl.Categorical, pl.Enum)
    if not is_text and (kind not in ("text", "mixed", "boolean") or dtype.is_nested()):
        return keep_type(table, name, options)
    text = TextColumn(table, name, options, known.cell_format)
    if kind in ("text", "mixed"):
        return _match_categories(text, known, is_mixed=kind == "mixed")
    if kind == "number":
        return _match_numbers(text, known.cell_format)
    if kind in _PARSERS:
        expected = "true or false" if kind == "boolean" else f"a {kind}"
        return text.require(text.read(_PARSERS[kind]), f"{expected}, which the model expects there")
    order = options.dates or text.known.date_order
    how = f" written {order} (--dates names another order)" if order else ""
    return text.require(text.as_moments(), f"a date{how}, which the model expects there")


def _kind_of_cells(known: Column) -> str:
    if known.kind != "category":
        return "number" if known.kind == "integer" else str(known.kind)
    types = set(map(type, known.categories))
    if types <= {str}:
        return "text"
    if types <= {int, float} and all(abs(float(n)) < 2**63 for n in known.categories):
        return "number"
    return "boolean" if types == {bool} else "mixed"


def _match_numbers(text: TextColumn, known: CellFormat | None) -> TypedColumn:
    """Read numbers in the unit that the model was fitted on, and refuse any other."""
    unit = text.known.unit
    typed = text.as_numbers(unit)
    for cell in text.unreadable(typed.values).head(1):
        found = numbers.usual_unit(pl.Series([cell]))
        # A spreadsheet's format adds a currency sign to the same number, and stores 39% as 0.39.
        is_sign = not unit and found and unicodedata.category(found[-1]) == "Sc"
        is_stored = unit == "%" and not found and not text.table.separator
        if known is None or is_sign or is_stored:
            typed = text.as_numbers(unit := found)
    for cell in text.unreadable(typed.values).head(1):
        parts = numbers.split_numbers(pl.Series([cell])).row(0, named=True)
        if parts["digits"] and parts["unit"] != unit and (parts["unit"] or unit == "%"):
            now, then = (quote(x) if x else "no unit" for x in (parts["unit"], unit))
            raise InputError(
                f"{text.where(cell)} has {now}, but the model reads numbers with {then} there. "
                "Convert it, and write it as the training file did."
            )
    mark = typed.cell_format and typed.cell_format.decimal
    how = f" with a decimal {mark}" if mark else ""
    return text.require(typed, f"a number{how}, which the model expects there")


def _match_categories(text: TextColumn, known: Column, *, is_mixed: bool) -> TypedColumn:
    """Respell the cells that are plainly a known category, and leave the others as they are."""
    by_text = {str(category): category for category in known.categories}
    texts, written = list(by_text), text.distinct
    values = written.zip_with(written.is_in(texts), text.tidied)
    if len(unknown := (values.is_not_null() & ~values.is_in(texts)).arg_true()):
        by_key, is_float = _by_key(texts), text.table.column(text.name).dtype.is_float()
        cells = ((x, x.removesuffix(".0") if is_float else x) for x in values.gather(unknown))
        matched = [bare if bare in by_text else by_key.get(_key(bare), x) for x, bare in cells]
        values = values.scatter(unknown, matched)
    typed = TypedColumn(text.by_row(values))
    is_changed = (values != written) & values.is_in(texts)
    if len(changed := written.filter(is_changed)):
        pairs = zip(changed.head(_MOST_EXAMPLES), values.filter(is_changed), strict=False)
        examples = ", ".join(f"{quote(old)} as {quote(new)}" for old, new in pairs)
        more = ", and others" if len(changed) > _MOST_EXAMPLES else ""
        n_cells = counted(text.rows_with(changed), "cell")
        typed.notes.append(f"Column {quote(text.name)}: read {examples}{more} ({n_cells}).")
    typed = text.finish(typed)
    if is_mixed:
        typed.values = pl.Series([by_text.get(x, x) for x in typed.values], dtype=pl.Object)
    return typed


def note_unseen(values: pl.Series, known: Column) -> list[str]:
    """Count the cells that hold a category which the model has not met."""
    if known.kind != "category":
        return []
    categories = set(known.categories)
    distinct = values if values.dtype == pl.Object else values.unique(maintain_order=True)
    unseen = [value for value in distinct if value is not None and value not in categories]
    if not unseen:
        return []
    cells = len(unseen) if values.dtype == pl.Object else int(values.is_in(unseen).sum())
    return [
        f"Column {quote(known.name)}: {counted(cells, 'cell')} with a category not seen in "
        f"training ({listing(dict.fromkeys(unseen))})."
    ]
