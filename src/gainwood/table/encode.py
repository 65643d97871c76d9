"""From the caller's table to a schema and cells, for learning and for prediction."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from msgspec.structs import replace

from gainwood.errors import InputError
from gainwood.runtime.memory import UNSEEN, Cells, Floats, Ints
from gainwood.runtime.threads import thread_count, thread_map
from gainwood.settings import Label, Task
from gainwood.table.conform import conform
from gainwood.table.containers import Container, find_columns, first_few, open_table, training_names
from gainwood.table.distinct import count_distinct
from gainwood.table.encoded import Encoded, Training
from gainwood.table.groups import with_repeated_identifiers
from gainwood.table.identifiers import with_row_counters
from gainwood.table.infer import check_calendar, infer_column
from gainwood.table.matrix import read_matrix
from gainwood.table.raw import Raw
from gainwood.table.schema import Column, Schema
from gainwood.table.series import read_series
from gainwood.table.target import encode_classes, encode_numbers, read_target, read_weights

# Below this, starting the threads takes longer than reading the columns.
_FEWEST_ROWS_FOR_THREADS = 20_000


def encode_training(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    categorical: Iterable[str | int] = (),
    task: Task = "classification",
    n_threads: int | None = None,
    is_whole: bool = True,
) -> Training:
    """Infer a table's schema and encode it. Neither depends on row order or on the container.

    Row counters and repeated identifiers are marked only if the table `is_whole`, not a partition.
    """
    table = open_table(X)
    names = training_names(table)
    marked = marked_positions(categorical, names)
    weights, kept = _positive_weights(sample_weight, table.n_rows)
    target_name, classes, target = _encode_target(y, table.n_rows, kept, task)
    threads, everything = _threads(table, n_threads), range(len(names))
    read = _reader(table, everything, marked, threads, kept, for_training=True)

    def encode(at: int) -> tuple[Column, Cells, bool]:
        raw = read(at, names[at])
        return *infer_column(raw, names[at]), raw.kind == "integer"

    def has_repeats(at: int) -> bool:
        return count_distinct(cells[at].values) < len(target)

    columns, cells, are_integers = zip(*thread_map(encode, everything, threads), strict=True)
    integers = frozenset(compress(names, are_integers))
    schema = Schema(
        columns, table.names is not None, target_name, classes, weighted=weights is not None
    )
    training = Training(schema, Encoded(len(target), cells), target, weights)
    if is_whole:
        schema = with_row_counters(schema, len(target), integers, training.combine, has_repeats)
        schema = with_repeated_identifiers(schema, len(target), training.combine, marked)
    return Training(schema, training.table, target, weights, integers)


def encode_for(
    schema: Schema, X: Any, only: Collection[int] | None = None, *, n_threads: int | None = None
) -> Encoded:
    """Encode a table under a model's schema. `only` those columns are read, and needed."""
    table = open_table(X)
    positions = find_columns(schema, table, only)
    wanted = range(len(positions)) if only is None else list(only)
    threads = _threads(table, n_threads)
    as_codes = _category_positions(schema, positions, wanted)
    read = _reader(table, [positions[at] for at in wanted], as_codes, threads)

    def encode(at: int) -> Cells:
        return conform(read(positions[at], schema.columns[at].name), schema.columns[at])

    cells = dict(zip(wanted, thread_map(encode, wanted, threads), strict=True))
    return Encoded(table.n_rows, tuple(map(cells.get, range(len(positions)))))


def encode_training_for(schema: Schema, X: Any, y: Any, sample_weight: Any = None) -> Training:
    """Encode a model's training table again. Use the returned schema: it has all categories."""
    table = open_table(X)
    training_names(table)
    positions = find_columns(schema, table)
    weights, kept = _positive_weights(sample_weight, table.n_rows)
    task: Task = "classification" if schema.classes else "regression"
    _, classes, target = _encode_target(y, table.n_rows, kept, task)
    if classes != schema.classes:
        for label in classes:
            if label not in schema.classes:
                raise _another_table(f"The label {label!r}")
        target = np.array([schema.classes.index(label) for label in classes], np.int32)[target]
    threads, everything = _threads(table, None), range(len(positions))
    as_codes = _category_positions(schema, positions, everything)
    read = _reader(table, positions, as_codes, threads, kept)

    def encode(at: int) -> tuple[Column, Cells]:
        column = schema.columns[at]
        raw = read(positions[at], column.name)
        if column.kind == "category" and not column.categories:
            found, cells = infer_column(raw, column.name)
            return replace(found, identifier=column.identifier), cells
        cells = conform(raw, column)
        if cells.recode is not None and UNSEEN in cells.recode:
            for code in raw.used_codes():
                if cells.recode[code + 1] == UNSEEN:
                    raise _another_table(f"The value {raw.labels[code]!r} of {column.name!r}")
        return column, cells

    columns, cells = zip(*thread_map(encode, everything, threads), strict=True)
    return Training(replace(schema, columns=columns), Encoded(len(target), cells), target, weights)


def _reader(
    table: Container,
    wanted: Sequence[int],
    as_codes: Collection[int],
    n_threads: int,
    kept: Ints | None = None,
    *,
    for_training: bool = False,
) -> Callable[[int, str], Raw]:
    """A function that reads the kept rows of a wanted column, given its position and name."""
    ready: dict[int, Raw] = {}
    if table.matrix is not None:
        ready = read_matrix(table.matrix, wanted, as_codes, n_threads, for_training=for_training)

    def read(at: int, name: str) -> Raw:
        raw = ready.get(at) or read_series(table.series(at), name, at in as_codes)
        if len(raw.values) != table.n_rows:  # Kernels read by address, so this must hold.
            raise InputError(f"Column {name!r} does not have one value for each row.")
        if kept is not None:
            raw = raw.take(kept)
        if at in as_codes:
            check_calendar(raw, name)
            return raw.as_codes()
        return raw

    return read


def _category_positions(
    schema: Schema, positions: Sequence[int], wanted: Sequence[int]
) -> set[int]:
    return {positions[at] for at in wanted if schema.columns[at].kind == "category"}


def _threads(table: Container, n_threads: int | None) -> int:
    return thread_count(n_threads) if table.n_rows >= _FEWEST_ROWS_FOR_THREADS else 1


def _positive_weights(sample_weight: Any, n_rows: int) -> tuple[Floats | None, Ints | None]:
    """The weights above 0, and their rows unless that is all of them."""
    weights = read_weights(sample_weight, n_rows)
    if weights is None or weights.all():
        return weights, None
    kept = np.flatnonzero(weights)
    return weights[kept], kept


def _encode_target(
    y: Any, n_rows: int, kept: Ints | None, task: Task
) -> tuple[str, tuple[Label, ...], Any]:
    name, raw = read_target(y, n_rows, exact=task == "classification")
    if task == "regression":
        return name, (), encode_numbers(raw if kept is None else raw.take(kept), name)
    return name, *encode_classes(raw, name, kept)


def marked_positions(categorical: Iterable[str | int], names: Sequence[str]) -> set[int]:
    positions: dict[str | int, int] = {x: at for at, x in enumerate(names)} if categorical else {}
    return {
        positions[column] if column in positions else column_position(column, names, "categorical")
        for column in categorical
    }


def column_position(column: str | int, names: Sequence[str], setting: str) -> int:
    """Find the column that a setting gives by its name or its position."""
    if isinstance(column, str) and column in names:
        return names.index(column)
    if not isinstance(column, str) and -len(names) <= column < len(names):
        return column % len(names)
    raise InputError(
        f"`{setting}` names the column {column!r}, which the table does not have. "
        f"Its {len(names):,} columns are {first_few(names)}."
    )


def _another_table(subject: str) -> InputError:
    return InputError(
        f"{subject} was not in the table that the model was fitted on. Pass that same table."
    )
