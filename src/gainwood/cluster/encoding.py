"""Encoding partitions, each by itself and then under the schema that they turn out to share."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gainwood.cluster import passes
from gainwood.cluster.passes import PerPartition
from gainwood.cluster.stored import Arrays, Stored
from gainwood.cluster.summaries import Summary, merge_summaries, schema_of, summarise
from gainwood.cluster.table import TARGET, WEIGHTS, PartitionedTable
from gainwood.errors import InputError
from gainwood.runtime.memory import Cells
from gainwood.settings import Label, Task
from gainwood.table.conform import conform
from gainwood.table.containers import open_table
from gainwood.table.encode import encode_training, marked_positions
from gainwood.table.groups import with_repeated_identifiers
from gainwood.table.identifiers import with_row_counters
from gainwood.table.raw import Raw
from gainwood.table.schema import Column, Schema
from gainwood.table.target import encode_classes, read_target

_KEYS_COMPARED_AT_ONCE = 8_000_000
_LARGE_PRIME = 1_000_003


@dataclass(frozen=True)
class Part:
    """One partition as it was read. `place` names it in messages."""

    place: str
    X: Any
    y: Any
    weights: Any = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _Alone:
    """The facts about a piece that was encoded by itself."""

    schema: Schema | None
    summary: Summary | None
    notes: Sequence[str]
    weightless_classes: tuple[Label, ...] = ()
    """The labels of a piece whose rows all weigh 0. They are classes nonetheless."""
    integers: frozenset[str] = frozenset()


def encode_parts(
    parts: PerPartition,
    categorical: Sequence[str | int],
    task: Task,
    leaves_out_identifiers: bool,
    in_order: Callable[[Schema], Schema] = lambda schema: schema,
) -> PartitionedTable:
    """Read each `Part` once, and encode it under the schema that they share, put `in_order`."""
    alone = passes.keep(partial(_encode_alone, categorical, task), parts)
    summary = passes.combine(_summary, merge_summaries, alone)
    if summary is None:
        raise InputError("The table has no rows, or none of positive weight. Give it at least one.")
    sizes, notes, weightless = zip(*passes.each(_overview, alone), strict=True)
    classes = frozenset(summary.labels.distinct or ()).union(*weightless)
    labels = dataclasses.replace(summary.labels, distinct=classes)
    schema = schema_of(dataclasses.replace(summary, labels=labels), leaves_out_identifiers)
    schema = in_order(schema)
    filled = [piece for piece, size in zip(alone, sizes, strict=True) if size]
    pieces = passes.keep(partial(_conform, schema, summary.weighted), filled)
    columns = tuple(
        replace(column, identifier=False)
        if column.identifier and column.kind != "category" and _repeats(pieces, at, summary.n_rows)
        else column
        for at, column in enumerate(schema.columns)
    )
    all_notes = list(dict.fromkeys(note for own in notes for note in own))
    schema = replace(schema, columns=columns)
    table = PartitionedTable(schema, pieces, list(filter(None, sizes)), all_notes)
    marked = marked_positions(categorical, schema.names)
    integers = frozenset.intersection(*passes.each(_integers, filled))
    repeats = partial(_repeats, pieces, n_rows=table.n_rows)
    schema = with_row_counters(schema, table.n_rows, integers, table.combine, repeats)
    schema = with_repeated_identifiers(schema, table.n_rows, table.combine, marked)
    columns = tuple(replace(x, identifier=False) if x.ordered else x for x in schema.columns)
    return dataclasses.replace(table, schema=replace(schema, columns=columns))


def _encode_alone(categorical: Sequence[str | int], task: Task, part: Part) -> Stored:
    is_weightless = part.weights is not None and (np.asarray(part.weights) == 0).all()
    if open_table(part.X).n_rows == len(part.y) == 0:
        return Stored({}, _Alone(None, None, part.notes))
    if is_weightless and len(part.y):
        name, labels = read_target(part.y, len(part.y), exact=True)
        classes = () if task == "regression" else encode_classes(labels, name, np.arange(0))[0]
        return Stored({}, _Alone(None, None, part.notes, classes))
    try:
        training = encode_training(
            part.X,
            part.y,
            part.weights,
            categorical=categorical,
            task=task,
            n_threads=1,
            is_whole=False,
        )
    except InputError as error:
        raise InputError(f"In {part.place}: {error}") from None
    summary, schema = summarise(training, part.place), training.schema
    arrays: Arrays = {TARGET: training.target}
    if training.weights is not None:
        arrays[WEIGHTS] = training.weights
    columns = list(schema.columns)
    for at, (column, cells) in enumerate(zip(columns, training.table.columns, strict=True)):
        assert cells is not None
        arrays[at] = _plain_cells(cells, column)
        if summary.columns[column.name].distinct is None:
            columns[at] = replace(column, categories=())
    schema = replace(schema, columns=tuple(columns))
    return Stored(arrays, _Alone(schema, summary, part.notes, integers=training.integers))


def _plain_cells(cells: Cells, column: Column) -> NDArray[Any]:
    """A column's values; for categories, their positions in the schema and -1 if missing."""
    if cells.recode is None:
        return cells.values
    dtype = np.min_scalar_type(-len(column.categories) - 1)
    by_code: NDArray[Any] = np.roll(np.maximum(cells.recode, -1), -1).astype(dtype)
    return by_code.take(cells.values, mode="wrap")


def _summary(alone: Stored) -> Summary | None:
    return alone.facts.summary


def _integers(alone: Stored) -> frozenset[str]:
    return alone.facts.integers


def _overview(alone: Stored) -> tuple[int, Sequence[str], tuple[Label, ...]]:
    """A piece's number of rows, its notes, and its classes if it has no weight."""
    summary = _summary(alone)
    return summary.n_rows if summary else 0, alone.facts.notes, alone.facts.weightless_classes


def _conform(schema: Schema, weighted: bool, alone: Stored) -> Stored:
    """Store again only the arrays that the whole table's schema changes."""
    arrays, own = alone.open(), alone.facts.schema
    n_rows, own_position = len(arrays[TARGET]), {name: at for at, name in enumerate(own.names)}
    changed: Arrays = {}
    for at, column in enumerate(schema.columns):
        was_at = own_position[column.name]
        was, values = own.columns[was_at], arrays[was_at]
        if column.kind == "category" and not (column.categories and was.categories):
            changed[at] = np.full(n_rows, -1, np.int8)
        elif (was_at, was.kind, was.categories) != (at, column.kind, column.categories):
            _check_whole(values, was, column, alone.facts.summary.place)
            raw = Raw(was.kind, values, was.categories, was.utc)
            changed[at] = _plain_cells(conform(raw, column), column)
    if own.classes != schema.classes:
        positions = [schema.classes.index(label) for label in own.classes]
        changed[TARGET] = np.array(positions, np.int32)[arrays[TARGET]]
    if weighted and WEIGHTS not in arrays:
        changed[WEIGHTS] = np.ones(n_rows)
    return Stored(changed, base=alone)


def _check_whole(values: NDArray[Any], was: Column, column: Column, place: str) -> None:
    if (was.kind, column.kind) == ("number", "integer") and (values % 1 > 0).any():
        raise InputError(
            f"Column {column.name!r} holds fractions in {place}, but elsewhere whole numbers too "
            "long for a float. Give it one type everywhere."
        )


def _repeats(pieces: PerPartition, column: int, n_rows: int) -> bool:
    """Whether a whole number stands twice in a column, comparing a share of them at a time."""
    n_shares = -(-n_rows // _KEYS_COMPARED_AT_ONCE) | 1
    for share in range(n_shares):
        numbers = np.concatenate(passes.each(partial(_share, column, share, n_shares), pieces))
        numbers.sort()
        if (numbers[1:] == numbers[:-1]).any():
            return True
    return False


def _share(column: int, share: int, n_shares: int, piece: Stored) -> NDArray[Any]:
    values = piece.open()[column]
    # Through a large prime first, so that numbers in regular steps still spread evenly.
    chosen: NDArray[Any] = values[values.astype(np.int64) % _LARGE_PRIME % n_shares == share]
    return chosen
