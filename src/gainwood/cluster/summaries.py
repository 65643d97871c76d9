"""From the schemas of partitions to the schema that the whole table would have in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.limits import MAX_CLASSES, MAX_PARTITIONED_CATEGORIES
from gainwood.runtime.memory import MISSING, Cells
from gainwood.table.distinct import count_distinct
from gainwood.table.encoded import Training
from gainwood.table.identifiers import are_mostly_distinct, is_identifier_name
from gainwood.table.infer import sorted_categories
from gainwood.table.raw import Raw
from gainwood.table.schema import Column, Kind, Schema

# A look at the first rows spares most columns a full pass.
_ROWS_TO_GLANCE_AT = 64


@dataclass(frozen=True)
class Values:
    """What some partitions hold in one column."""

    place: str
    """The first of them that has a value there."""
    kind: Kind | None
    """None if every cell is a missing value."""
    utc: bool = False
    distinct: frozenset[Any] | None = None
    """The categories, or up to two numbers; None if there are more than are kept."""
    n_distinct_apart: int = 0
    """The sum over partitions of their number of categories, or of different whole numbers."""


@dataclass(frozen=True)
class Summary:
    """What some partitions hold, none of them empty."""

    place: str
    named: bool
    target: str
    columns: dict[str, Values]
    labels: Values
    n_rows: int
    weighted: bool


def summarise(training: Training, place: str) -> Summary:
    """Describe one partition that was encoded by itself."""
    schema, n_rows = training.schema, training.table.n_rows
    columns = {
        column.name: _values(column, cells, place)
        for column, cells in zip(schema.columns, training.table.columns, strict=True)
        if cells is not None
    }
    kind: Kind = "category" if schema.classes else "number"
    labels = Values(place, kind, distinct=frozenset(schema.classes))
    weighted = training.weights is not None
    return Summary(place, schema.named, schema.target, columns, labels, n_rows, weighted)


def _values(column: Column, cells: Cells, place: str) -> Values:
    if column.kind == "category":
        n_distinct = len(column.categories)
        kept = frozenset(column.categories) if n_distinct <= MAX_PARTITIONED_CATEGORIES else None
        return Values(place, "category", distinct=kept, n_distinct_apart=n_distinct)
    values, few, n_whole = cells.values, None, 0
    if column.kind == "number":
        few = column.two_values and frozenset(column.two_values)
        head = values[:_ROWS_TO_GLANCE_AT]
        if not few and not np.fmin.reduce(head) < np.fmax.reduce(head):
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            if np.isnan(low):
                return Values(place, None)
            few = frozenset([low + 0.0]) if low == high and np.isfinite(low) else None
    if column.kind in ("number", "integer") and is_identifier_name(column.name):
        is_whole = values != MISSING if column.kind == "integer" else values == np.floor(values)
        n_whole = count_distinct(values[is_whole])
    return Values(place, column.kind, column.utc, few or None, n_whole)


def merge_summaries(summaries: Sequence[Summary | None]) -> Summary | None:
    """One summary of them all, or an error that names the first to disagree."""
    present = [summary for summary in summaries if summary is not None]
    return reduce(_merge_two, present) if present else None


def _merge_two(one: Summary, other: Summary) -> Summary:
    for lacking, having in ((other, one), (one, other)):
        if absent := [name for name in having.columns if name not in lacking.columns]:
            raise InputError(
                f"{lacking.place} has no column {absent[0]!r}, which {having.place} has. Give "
                "every part of the table the same columns, or leave that one out."
            )
    labels = _merge_values(one.target, one.labels, other.labels)
    if len(labels.distinct or ()) > MAX_CLASSES:
        raise InputError(
            f"The target {one.target!r} has more different values than the limit of "
            f"{MAX_CLASSES:,} classes. For continuous numbers use regression."
        )
    return replace(
        one,
        columns={
            name: _merge_values(name, values, other.columns[name])
            for name, values in one.columns.items()
        },
        labels=labels,
        n_rows=one.n_rows + other.n_rows,
        weighted=one.weighted or other.weighted,
    )


def _merge_values(name: str, one: Values, other: Values) -> Values:
    if one.kind is None or other.kind is None:
        return one if other.kind is None else other
    if _contents(one) != _contents(other):
        raise InputError(
            f"Column {name!r} holds {_contents(other)} in {other.place}, but {_contents(one)} in "
            f"{one.place}. Give it one type everywhere, mark it as categorical, or leave it out."
        )
    kind = one.kind if one.kind == other.kind or one.kind in ("integer", "datetime") else other.kind
    distinct = None
    if one.distinct is not None and other.distinct is not None:
        distinct = one.distinct | other.distinct
        if len(distinct) > (MAX_PARTITIONED_CATEGORIES if kind == "category" else 2):
            distinct = None
    return Values(one.place, kind, one.utc, distinct, one.n_distinct_apart + other.n_distinct_apart)


def _contents(values: Values) -> str:
    if values.kind == "category":
        return "categories"
    if values.kind in ("date", "datetime"):
        return "dates with a time zone" if values.utc else "dates"
    return "numbers" if values.kind == "integer" else f"{values.kind}s"


def schema_of(summary: Summary, leaves_out_identifiers: bool) -> Schema:
    """The table's schema. Numbered identifiers are marked on the evidence of single partitions."""
    columns = tuple(
        _column(name, values, summary, leaves_out_identifiers)
        for name, values in summary.columns.items()
    )
    classes = _in_order(summary.labels.distinct or (), summary.target, as_they_are=True)
    return Schema(columns, summary.named, summary.target, classes, weighted=summary.weighted)


def _column(name: str, values: Values, summary: Summary, leaves_out_identifiers: bool) -> Column:
    n_rows, distinct = summary.n_rows, values.distinct
    if values.kind != "category":
        is_numbering = n_rows == values.n_distinct_apart
        identifier = summary.named and is_numbering and are_mostly_distinct(n_rows, n_rows)
        pair = (min(distinct), max(distinct)) if distinct and len(distinct) == 2 else None
        kind = values.kind or "number"
        return Column(name, kind, utc=values.utc, two_values=pair, identifier=identifier)
    if distinct is not None:
        identifier = are_mostly_distinct(len(distinct), n_rows)
        return Column(name, "category", _in_order(distinct, name), identifier=identifier)
    if leaves_out_identifiers and are_mostly_distinct(values.n_distinct_apart, n_rows):
        return Column(name, "category", identifier=True)
    raise InputError(
        f"Column {name!r} has more different values than the limit of "
        f"{MAX_PARTITIONED_CATEGORIES:,} for a table in partitions. Leave it out, or group them."
    )


def _in_order(values: Iterable[Any], name: str, as_they_are: bool = False) -> tuple[Any, ...]:
    labels = list(values)
    every = np.arange(len(labels), dtype=np.int32)
    raw = Raw("category", every, labels, distinct=every)
    return sorted_categories(raw, name, as_they_are=as_they_are)[0]
