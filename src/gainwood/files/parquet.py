"""Parquet: a file, a folder with Hive's partitions, or a remote path."""

import base64
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.cells import FileCells, unnamed
from gainwood.files.options import ReadOptions, format_by_extension
from gainwood.files.phrases import quote
from gainwood.files.source import InputFile, files_of, url_of
from gainwood.files.text import fold, folded_names

_ZONE_OFF_THE_HOUR = re.compile(rb"[-+][0-9]{2}:(?!00)[0-9]{2}\0")
# pandas and Dask store row labels that have no name as a column of their own making.
_ROW_LABELS = ("__index_level_", "__null_dask_index__")
_MOST_DECIMAL_DIGITS = 38


def read_parquet(file: InputFile, options: ReadOptions, *, as_written: bool) -> FileCells:
    """Read a Parquet file, with the types and names that it declares."""
    with scanned([file.path or file.data], file.name) as whole:
        return collected(whole, file.name, options, as_written=as_written)


def read_parquet_dataset(location: str, options: ReadOptions, *, as_written: bool) -> FileCells:
    """Read a folder or a URL. polars finds the credentials, and the columns in folders' names."""
    name, notes = location.partition("?")[0], list[str]()  # A query may hold a secret.
    sources = [location] if url_of(location) else [str(x) for x in files_of(Path(location), notes)]
    formats = {options.format or format_by_extension(x.partition("?")[0]) for x in sources}
    if not formats <= {"parquet", None}:
        raise InputError(
            f"{name} is a remote path, and only Parquet is read from one. Download it first."
            if url_of(location)
            else f"Cannot read {name}: only a folder of Parquet is read whole. Name one file."
        )
    with scanned(sources, name, hive=True) as whole:
        table = collected(whole, name, options, as_written=as_written)
    table.notes += notes
    return table


@contextmanager
def scanned(
    sources: list[Any], name: str, *, hive: bool | pl.Schema = False
) -> Iterator[pl.LazyFrame]:
    """Open Parquet. Partitions and pandas' index come first, as the last column is the target."""
    try:
        is_remote = bool(url_of(sources[0]))
        metadata = {} if is_remote else pl.read_parquet_metadata(sources[0])
        # polars aborts on an INTERVAL, and on a zone such as +05:30, unless the process is told.
        os.environ.setdefault("POLARS_IMPORT_INTERVAL_AS_STRUCT", "1")
        if _ZONE_OFF_THE_HOUR.search(base64.b64decode(metadata.get("ARROW:schema", "") + "==")):
            os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
        getattr(pl.Config, "reload_env_vars", dict)()  # Early releases read them each time.
        scan = partial(pl.scan_parquet, sources, glob=is_remote, hive_partitioning=False)
        whole = scan(
            hive_partitioning=bool(hive), hive_schema=None if hive is True else hive or None
        )
        names = whole.collect_schema().names()
        layout.check_width(len(names), name)
        index = json.loads(metadata.get("pandas", "{}")).get("index_columns", [])
        own = {column for column in scan().collect_schema() if column not in index}
        order = sorted(range(len(names)), key=lambda at: names[at] in own)
        yield whole if len(own) == len(names) else whole.select(map(pl.nth, order))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = re.sub(r"\?\S+", "", str(error).splitlines()[0])
        raise InputError(
            f"{name} cannot be read as Parquet ({reason}). Check the path, write it again, or "
            "name its format with --input-format."
        ) from error


def collected(
    whole: pl.LazyFrame, name: str, options: ReadOptions, *, as_written: bool
) -> FileCells:
    """Read what `scanned` has opened."""
    for column, dtype in whole.collect_schema().items():
        is_interval = dtype == pl.Struct and "months" in dtype.to_schema()  # type: ignore[attr-defined]
        if is_interval or getattr(dtype, "precision", 0) > _MOST_DECIMAL_DIGITS:
            if fold(column) not in folded_names(options.ignore):
                raise InputError(
                    f"{name}, column {quote(column)} holds intervals or decimals of over 38 "
                    "digits, which cannot be read. Store it as floats, or give --ignore."
                )
            whole = whole.with_columns(pl.lit(None).alias(column))
    frame = whole.collect()
    frame = frame.drop(x for x in frame.columns if x.startswith(_ROW_LABELS) and not as_written)
    table = FileCells(frame.with_columns(_in_plain_types(frame)), name, typed=True)
    if "" in frame.columns:
        layout.name_columns(table, frame.columns, options)
    return table


def _in_plain_types(frame: pl.DataFrame) -> Iterator[pl.Series]:
    """Give, in another type, the columns that polars can hold but neither print nor cast."""
    for name, dtype in frame.schema.items():
        # JSON text, pandas' periods and the like. polars 1.35 has no class for them.
        if isinstance(dtype, getattr(pl, "BaseExtension", ())):
            yield unnamed(frame.get_column(name)).ext.storage().alias(name)
        elif isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
            yield unnamed(frame.get_column(name)).dt.convert_time_zone("UTC").alias(name)
