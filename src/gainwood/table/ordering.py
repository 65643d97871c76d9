"""Ordered categories: which columns have an order, and their cells as ranks in it."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from gainwood.errors import InputError
from gainwood.runtime.memory import MISSING, Cells, Ints
from gainwood.settings import Settings
from gainwood.table import values as cell
from gainwood.table.bands import around, as_bands, in_natural_order
from gainwood.table.containers import first_few, open_table
from gainwood.table.encode import column_position, marked_positions
from gainwood.table.encoded import Training
from gainwood.table.infer import infer_column
from gainwood.table.raw import Raw
from gainwood.table.schema import Category, Column, Schema
from gainwood.table.series import is_a

_FLAGS = ({"false", "true"}, {"no", "yes"}, {"n", "y"})
"""Answers whose order goes without saying, and is that of the alphabet."""


def with_orders(training: Training, settings: Settings, X: Any = None) -> Training:
    """A table from `encode_training`, with the columns in order that `ordered_schema` finds."""
    columns, cells = list(training.schema.columns), list(training.table.columns)
    for at in _listed(settings, training.schema):
        column, own = columns[at], cells[at]
        if own is not None and column.kind != "category":
            codes = Raw(column.kind, own.values, utc=column.utc).as_codes()
            columns[at], cells[at] = infer_column(codes, column.name)
    schema = msgspec.structs.replace(training.schema, columns=tuple(columns))
    schema = ordered_schema(schema, settings, X)
    for at, (was, column, own) in enumerate(zip(columns, schema.columns, cells, strict=True)):
        if own is not None and column is not was:
            cells[at] = recoded(own, was, column)
    return replace(training, schema=schema, table=replace(training.table, columns=tuple(cells)))


def ordered_schema(schema: Schema, settings: Settings, X: Any = None) -> Schema:
    """Put in order the categories that the settings or the types of X declare, and bands.

    Naming a column as `categorical` keeps it unordered. So do ID3 and C4.5 with bands, since the
    textbooks' tables are full of them, and a branch for each breaks no order.
    """
    table, names = None if X is None else open_table(X), schema.names
    declared = {column_position(x, names, "ordered"): levels for x, levels in settings.ordered}
    constrained = {column_position(x, names, "monotonic") for x, _ in settings.monotonic}
    unordered = marked_positions(settings.categorical, names)

    def levels_of(at: int, column: Column) -> Sequence[Category] | None:
        categories: Any = column.categories
        is_text = all(isinstance(category, str) for category in categories)
        if declared.get(at):
            return _as_categories(declared[at], column)
        is_flag = at in constrained and _is_flag(categories)
        if at in unordered and at not in declared and not is_flag:
            return None
        if table is not None and (typed := _levels_of_type(table.series(at), column)):
            return _as_categories(typed, column)
        if at in declared or is_flag:
            return in_natural_order(categories) if is_text else categories
        finds_bands = is_text and settings.algorithm in ("auto", "cart")
        return as_bands(categories) if finds_bands else None

    columns = list(schema.columns)
    for at, column in enumerate(columns):
        if column.categories and not column.ordered and (levels := levels_of(at, column)):
            columns[at] = msgspec.structs.replace(
                column, categories=tuple(levels), ordered=True, identifier=False
            )
    return msgspec.structs.replace(schema, columns=tuple(columns))


def widened(column: Column, categories: Sequence[Category]) -> Column:
    """A column of categories that has these too. An order must be one that can place them."""
    known: Any = column.categories
    new = sorted(set(categories) - set(known), key=cell.category_order)
    if not new:
        return column
    every = sorted([*known, *new], key=cell.category_order)
    if column.ordered:
        if all(isinstance(category, str) for category in every):
            every = [*in_natural_order(list(map(str, every)))]
        if [x for x in every if x in set(known)] != list(known) or _is_word(new[0]):
            raise _not_a_level(new[0], column.name, known)
    return msgspec.structs.replace(column, categories=tuple(every))


def positions_in(wider: Column, column: Column) -> Ints:
    """Where each of a column's categories is among those of a wider one."""
    positions = wider.positions()
    return np.array([positions[category] for category in column.categories], np.int64)


def recoded(cells: Cells, column: Column, wider: Column) -> Cells:
    """A column's cells, with positions among the categories of a wider one as their keys."""
    assert cells.recode is not None
    positions = np.append(positions_in(wider, column), MISSING)
    return Cells(cells.values, positions[np.maximum(cells.recode, -1)])


def listed_columns(settings: Settings) -> list[str | int]:
    """The columns whose levels are listed. They are categories, even if they hold numbers."""
    return [column for column, levels in settings.ordered if levels]


def _listed(settings: Settings, schema: Schema) -> set[int]:
    return {column_position(x, schema.names, "ordered") for x in listed_columns(settings)}


def _is_flag(categories: Sequence[Category]) -> bool:
    return any({str(category).lower() for category in categories} <= flag for flag in _FLAGS)


def _is_word(category: Category) -> bool:
    """Text without a number could be put in order only by the alphabet, which is a guess."""
    return isinstance(category, str) and not any(map(str.isdigit, category))


def _levels_of_type(series: Any, column: Column) -> Sequence[Any]:
    """The levels that a column's type declares; none if it has no order."""
    dtype = getattr(series, "dtype", None)
    if is_a(dtype, "polars", "Enum"):
        return list(series.dtype.categories)
    if is_a(dtype, "pandas", "CategoricalDtype") and series.dtype.ordered:
        return list(series.dtype.categories)
    if is_a(dtype, "pandas", "PeriodDtype"):
        return _periods(column.categories, series.dtype)
    if is_a(dtype, "pandas", "ArrowDtype"):
        series = getattr(series, "array", series).__arrow_array__()
    if is_a(series, "pyarrow", "Array", "ChunkedArray") and getattr(series.type, "ordered", False):
        chunks = getattr(series, "chunks", [series])
        return list(dict.fromkeys(x for chunk in chunks for x in chunk.dictionary.to_pylist()))
    return ()


def _periods(names: Sequence[Category], dtype: Any) -> Sequence[Any]:
    """The periods with these names, and those between and around them."""
    import pandas as pd

    ordinals = sorted(pd.Period(name, dtype.freq).ordinal for name in names)
    every = around(ordinals[0], ordinals[-1]) or ordinals
    return list(pd.PeriodIndex.from_ordinals(list(every), freq=dtype.freq))


def _as_categories(levels: Sequence[Any], column: Column) -> list[Category]:
    """Declared levels as the column holds them. They must include all that it has."""
    holds_text = any(isinstance(category, str) for category in column.categories)
    found = []
    for level in levels:
        value = cell.plain(level, column.name)
        if isinstance(value, str) and not holds_text:  # The command line has only text to give.
            with suppress(ValueError):
                value = cell.plain(json.loads(value.lower()), column.name)
        if value is not None:
            found.append(cell.as_category(value))
    counts = Counter(found)
    if repeated := [level for level, count in counts.items() if count > 1]:
        raise InputError(f"The order of {column.name!r} lists {repeated[0]!r} twice. List it once.")
    if absent := [category for category in column.categories if category not in counts]:
        raise _not_a_level(absent[0], column.name, found)
    return found


def _not_a_level(category: Category, name: str, levels: Sequence[Category]) -> InputError:
    return InputError(
        f"Column {name!r} holds {category!r}, which is not among its ordered levels, "
        f"{first_few(levels)}. Fit with an order that lists it, or make it a missing value."
    )
