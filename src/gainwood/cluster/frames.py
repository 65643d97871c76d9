"""Dask DataFrames: their partitions as parts to learn from, and predictions as Dask collections."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import has_known_categories

from gainwood.cluster import passes
from gainwood.cluster.encoding import Part, encode_parts
from gainwood.cluster.scheduling import scheduled
from gainwood.cluster.table import PartitionedTable
from gainwood.errors import InputError
from gainwood.settings import Settings
from gainwood.table.containers import find_columns, open_table
from gainwood.table.ordering import listed_columns, ordered_schema
from gainwood.tree.tree import Tree


@contextmanager
def opened_frame(
    X: Any, y: Any, sample_weight: Any, settings: Settings, n_threads: int
) -> Iterator[PartitionedTable]:
    """Encode a Dask DataFrame. `y` and the weights are Dask Series, or names of its columns."""
    given = {"y": y} if sample_weight is None else {"y": y, "sample_weight": sample_weight}
    for role, column in given.items():
        _check_column(X, column, role)
    names = [column for column in given.values() if isinstance(column, str)]
    if len(names) == len(given):
        arguments = [X.to_delayed()]
    else:
        series = [X[column] if isinstance(column, str) else column for column in given.values()]
        # Optimised one by one, their partitions would be merged in different ways.
        arguments = [whole.to_delayed(optimize_graph=False) for whole in (X, *series)]
    parts = [
        passes.task(partial(_read_partition, number, names), *inputs)
        for number, inputs in enumerate(zip(*arguments, strict=True))
    ]
    meta = X._meta.drop(columns=names)
    categorical = (*settings.categorical, *listed_columns(settings))
    _check_levels_known(meta, set(categorical))
    in_order = partial(ordered_schema, settings=settings, X=meta)
    with scheduled(n_threads):
        yield encode_parts(parts, categorical, settings.task, settings.skips_identifiers, in_order)


def _check_levels_known(meta: Any, settled: set[str | int]) -> None:
    for at, (name, dtype) in enumerate(meta.dtypes.items()):
        is_ordered = getattr(getattr(dtype, "pyarrow_dtype", dtype), "ordered", False)
        is_known = isinstance(dtype, pd.CategoricalDtype) and has_known_categories(meta[name])
        if is_ordered and not is_known and settled.isdisjoint((name, at)):
            raise InputError(
                f"Column {name!r} is ordered, but Dask does not know its levels. List them in "
                "`ordered`."
            )


def _check_column(X: Any, column: Any, role: str) -> None:
    if isinstance(column, str):
        if column not in X.columns:
            raise InputError(f"{role} names the column {column!r}, which the table does not have.")
    elif not isinstance(column, dd.Series):
        raise InputError(
            f"With a Dask DataFrame, {role} must be a Dask Series or the name of a column, not "
            f"{type(column).__name__}."
        )
    elif column.npartitions != X.npartitions:
        raise InputError(
            f"{role} has {column.npartitions:,} partitions, but the table has {X.npartitions:,}. "
            "Take both from one DataFrame."
        )


def _read_partition(number: int, names: Sequence[str], frame: Any, *series: Any) -> Part:
    answers = series or [frame[name] for name in names]
    return Part(f"partition {number}", frame.drop(columns=names), *answers)


def predict_frame(method: Callable[[Any], Any], X: Any, tree: Tree, labels: Any) -> Any:
    """A model's method for each partition: a lazy Series, or DataFrame of probabilities."""
    schema, tested = tree.schema, tree.tested_columns
    positions = find_columns(schema, open_table(X._meta), tested)
    if schema.named and tested and {schema.names[at] for at in tested} <= set(X.columns):
        X = X[[X.columns[positions[at]] for at in tested]]  # So that Dask reads no others.
    answer = partial(_answer, method, labels)
    return X.map_partitions(answer, meta=answer(X._meta), enforce_metadata=False)


def _answer(method: Callable[[Any], Any], labels: Any, frame: Any) -> Any:
    answers = method(frame)
    if method.__name__ == "predict_proba":
        return pd.DataFrame(answers, frame.index, pd.Index(labels))
    name = "prediction" if method.__name__ == "predict" else "node"
    is_text = answers.dtype.kind in "OU"
    return pd.Series(answers, frame.index, object if is_text else None, name)
