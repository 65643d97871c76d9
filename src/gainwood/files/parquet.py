"""Parquet."""

import base64
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.cells import Cells, unnamed
from gainwood.files.options import ReadOptions
from gainwood.files.source import Source

_ZONE_OFF_THE_HOUR = re.compile(rb"[-+][0-9]{2}:(?!00)[0-9]{2}\0")


def read_parquet(
    source: Source, options: ReadOptions, *, as_written: bool, rows: range | None = None
) -> Cells:
    """Read a Parquet file, or some `rows` of it, with the types and names that it declares."""
    with _scanned(source) as whole:
        layout.check_width(whole.collect_schema().len(), source.name)
        frame = (whole if rows is None else whole.slice(rows.start, len(rows))).collect()
    # pandas stores row labels that are not 0, 1, 2, ... as a column of its own making.
    labels = [name for name in frame.columns if name.startswith("__index_level_")]
    frame = frame if as_written else frame.drop(labels)
    cells = Cells(frame.with_columns(_in_plain_types(frame)), source.name, typed=True)
    if "" in frame.columns:
        layout.name_columns(cells, frame.columns, options)
    return cells


def parquet_shape(source: Source) -> tuple[int, int]:
    """Count a file's rows and columns without reading them."""
    with _scanned(source) as whole:
        return whole.select(pl.len()).collect().item(), whole.collect_schema().len()


@contextmanager
def _scanned(source: Source) -> Iterator[pl.LazyFrame]:
    try:
        _admit_time_zones(source)
        with source.stream() as stream:
            yield pl.scan_parquet(stream)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{source.name} cannot be read as Parquet ({str(error).splitlines()[0]}). "
            "Write it again, or name its format with --input-format."
        ) from error


def _admit_time_zones(source: Source) -> None:
    """Keep polars from aborting on a zone such as +05:30, which pandas writes.

    Its only switch for that holds for the whole process, so it is set only for such a file.
    """
    with source.stream() as stream:
        arrow_schema = pl.read_parquet_metadata(stream).get("ARROW:schema", "")
    if _ZONE_OFF_THE_HOUR.search(base64.b64decode(arrow_schema + "==")):
        os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def _in_plain_types(frame: pl.DataFrame) -> Iterator[pl.Series]:
    """Give, in another type, the columns that polars can hold but neither print nor cast."""
    for name, dtype in frame.schema.items():
        # JSON text, pandas' periods and the like. polars 1.35 gives their storage by itself.
        if isinstance(dtype, getattr(pl, "BaseExtension", ())):
            yield unnamed(frame.get_column(name)).ext.storage().alias(name)
        elif isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
            yield unnamed(frame.get_column(name)).dt.convert_time_zone("UTC").alias(name)
