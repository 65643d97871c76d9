"""Opening a table of any library as names and columns, and finding a schema's columns in it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.limits import MAX_COLUMNS, MAX_ROWS_IN_MEMORY
from gainwood.table.schema import Schema
from gainwood.table.series import is_a

_MOST_LISTED = 10
_RESHAPE = (
    "Reshape your data: give a list of rows, such as [[1, 'a'], [2, 'b']], a dict of columns, "
    "a 2-D array or a data frame."
)


@dataclass(slots=True)
class Container:
    """A table whose columns have not been read yet."""

    names: Sequence[str] | None
    n_rows: int
    n_columns: int
    series: Callable[[int], Any]
    """The column at a position, in a form that `read_series` takes."""
    matrix: NDArray[Any] | None = None
    """The whole table, if it is one plain array."""


def open_table(table: Any) -> Container:
    """Recognise a table, without reading its cells."""
    opened = table if isinstance(table, Container) else _open(table)
    if opened.n_rows > MAX_ROWS_IN_MEMORY:
        raise InputError(
            f"The table has {opened.n_rows:,} rows; the limit in memory is "
            f"{MAX_ROWS_IN_MEMORY:,}. Pass it as a Dask DataFrame."
        )
    return opened


def is_dask_frame(table: Any) -> bool:
    """Whether a table is in partitions, which `gainwood.cluster` opens one at a time."""
    return type(table).__module__.startswith("dask") and is_a(table, "dask.dataframe", "DataFrame")


def training_names(table: Container) -> Sequence[str]:
    """The names that a schema gives to the columns of a table, if it can be learnt from."""
    if not table.n_rows:
        raise InputError("The table has no rows (0 samples). Give it at least one.")
    if not table.n_columns:
        raise InputError(
            f"The table has no columns to learn from: 0 feature(s) (shape=({table.n_rows}, 0)) "
            "while a minimum of 1 is required."
        )
    if table.n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {table.n_columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Are its rows and columns swapped?"
        )
    if table.names is None:
        return [f"x{at}" for at in range(table.n_columns)]
    _refuse_repeats(table.names, table.names)
    return table.names


def find_columns(
    schema: Schema,
    table: Container,
    needed: Iterable[int] | None = None,
    reader: str = "the model",
) -> Sequence[int]:
    """Where each of the schema's columns is: by name if both have names, else by position.

    A table with names need have only the columns at `needed`; an absent one's place is -1.
    """
    n_columns = len(schema.columns)
    if table.names is not None:
        names = schema.names
        wanted = names if needed is None else [names[at] for at in needed]
        positions = {name: at for at, name in enumerate(table.names)}
        absent = [name for name in wanted if name not in positions]
        if not absent:
            if len(positions) < table.n_columns:
                _refuse_repeats(table.names, wanted)
            return [positions.get(name, -1) for name in names]
        if schema.named:
            raise absent_columns(absent)
    if table.n_columns != n_columns and (table.n_rows or table.n_columns):
        raise InputError(
            f"X has {table.n_columns} features, but {reader} is expecting {n_columns} features "
            "as input. Without names, columns are matched by position: give all of them, in order."
        )
    return range(n_columns)


def first_few(values: Sequence[Any]) -> str:
    """Names or labels, listed for a message."""
    rest = ", ..." if len(values) > _MOST_LISTED else ""
    return ", ".join(map(repr, values[:_MOST_LISTED])) + rest


def absent_columns(names: Sequence[str]) -> InputError:
    """The error for a table or row that lacks these columns."""
    listed = first_few(names)
    return InputError(
        f"The model was fitted with the column{'s' * (len(names) > 1)} {listed}, not found here. "
        "Names are matched exactly; give None for a value that is unknown."
    )


def _refuse_repeats(names: Sequence[str], wanted: Sequence[str]) -> None:
    counts = Counter(names)
    for name in wanted:
        if counts[name] > 1:
            raise InputError(f"{counts[name]} columns are named {name!r}. Give each its own name.")


def _open(table: Any) -> Container:
    if isinstance(table, np.ndarray):
        return _open_array(table)
    if is_a(table, "pandas", "DataFrame"):
        # The private accessor is twenty times as fast, which decides the time for one row.
        series = getattr(table, "_get_column_array", None) or (lambda at: table.iloc[:, at])
        return _labelled(table.columns.tolist(), len(table), series)
    if is_a(table, "polars", "DataFrame"):
        return Container(table.columns, table.height, table.width, table.to_series)
    if is_a(table, "polars", "LazyFrame"):
        return _open(table.collect())
    if is_a(table, "pyarrow", "Table", "RecordBatch"):
        return Container(table.column_names, table.num_rows, table.num_columns, table.column)
    if is_a(table, "scipy.sparse", "spmatrix", "sparray"):  # One kind of them is a dict.
        raise InputError("A sparse matrix is not supported. Make it dense with X.toarray().")
    if isinstance(table, Mapping):
        return _open_columns(table)
    if isinstance(table, list | tuple):
        return _open_rows(table)
    return _open_unusual(table)


def _open_unusual(table: Any) -> Container:
    if is_a(table, "pandas", "Series") or is_a(table, "polars", "Series"):
        raise InputError(f"The table is a single Series. {_RESHAPE}")
    if is_a(table, "narwhals", "DataFrame", "LazyFrame"):
        return _open(table.to_native())
    if hasattr(table, "__arrow_c_stream__"):
        import polars as pl

        return _open(pl.DataFrame(table))
    if hasattr(table, "__array__"):
        return _open_array(np.asarray(table))
    if isinstance(table, str) or hasattr(table, "__fspath__"):
        raise InputError(f"{str(table)!r} is not a table. Read a file with gainwood.read_table.")
    if isinstance(table, Iterable) and not isinstance(table, bytes | Set):
        return _open_rows(list(table))
    raise InputError(f"The table cannot be a {type(table).__name__}. {_RESHAPE}")


def _open_array(array: Any) -> Container:
    if array.dtype.names and array.ndim == 1:
        names = array.dtype.names
        return Container(names, len(array), len(names), lambda at: array[names[at]])
    if array.ndim != 2:
        raise InputError(f"Expected a 2-D table, but X has the shape {array.shape}. {_RESHAPE}")
    matrix = None if isinstance(array, np.ma.MaskedArray) else np.asarray(array)
    columns = (array if matrix is None else matrix).T
    return Container(None, array.shape[0], array.shape[1], columns.__getitem__, matrix)


def _open_columns(table: Mapping[Any, Any]) -> Container:
    labels, columns = list(table), list(table.values())
    for label, column in table.items():
        if isinstance(column, str | bytes) or not hasattr(column, "__len__"):
            raise InputError(
                f"Column {label!r} is a single value, not a list of them. "
                "For one row, use predict_one(row) or put the row in a list."
            )
        if len(column) != len(columns[0]):
            raise InputError(
                f"Column {label!r} has {len(column):,} values, but {labels[0]!r} has "
                f"{len(columns[0]):,}. Give every column one value a row, with None if missing."
            )
    return _labelled(labels, len(columns[0]) if columns else 0, columns.__getitem__)


def _open_rows(rows: Sequence[Any]) -> Container:
    if not rows:
        return Container(None, 0, 0, lambda at: [])
    types = set(map(type, rows))
    if all(issubclass(kind, Mapping) for kind in types):
        return _open_records(rows)
    if is_a(rows[0], "pandas", "Series") and len(types) == 1:
        return _open_records([row.to_dict() for row in rows])
    if any(issubclass(t, str | bytes | Mapping | Set) or not hasattr(t, "__len__") for t in types):
        raise InputError(f"Expected a 2-D table, but not every item of X is a row. {_RESHAPE}")
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        at = next(at for at, row in enumerate(rows) if len(row) != width)
        raise InputError(
            f"Row {at} has {len(rows[at])} values, but row 0 has {width}. "
            "Give every row one value a column, with None if missing."
        )
    names = getattr(rows[0], "_fields", None) if len(types) == 1 else None
    return Container(names, len(rows), width, lambda at: [row[at] for row in rows])


def _open_records(rows: Sequence[Mapping[Any, Any]]) -> Container:
    """A key that a row lacks is missing. The columns' order must not depend on the rows'."""
    layouts = sorted(set(map(tuple, rows)), key=lambda keys: (-len(keys), list(map(str, keys))))
    labels = list(dict.fromkeys(key for keys in layouts for key in keys))
    return _labelled(labels, len(rows), lambda at: [row.get(labels[at]) for row in rows])


def _labelled(labels: list[Any], n_rows: int, series: Callable[[int], Any]) -> Container:
    """Columns labelled 0, 1, 2, ..., as pandas does by default, count as having no names."""
    is_numbered = labels == list(range(len(labels)))
    return Container(None if is_numbered else list(map(str, labels)), n_rows, len(labels), series)
