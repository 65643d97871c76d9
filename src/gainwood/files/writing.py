"""Writing a table in the format that a file's name asks for, all of it or nothing."""

import gzip
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import polars as pl

from gainwood.atomic import atomic_write
from gainwood.errors import InputError
from gainwood.files.cells import as_text, unnamed
from gainwood.files.options import DELIMITED, FileFormat, format_by_extension
from gainwood.files.sheet import write_sheet

# A table is written as "json", one array, where a name ends so; it is read like "jsonl".
OutputFormat = FileFormat | Literal["json"]

_CELLS_IN_BLOCK = 1 << 21
_GZIP_LEVEL = 6  # The gzip program's default; Python's, 9, is far slower.


def output_format(path: str | os.PathLike[str]) -> OutputFormat:
    """Give the format to write under a name, or refuse one that is not written."""
    name = os.fspath(path).lower()
    named = format_by_extension(name) or "csv"
    is_packed = name.endswith(".gz") and named not in DELIMITED
    if (
        named not in (*DELIMITED, "xlsx", "parquet", "jsonl")
        or is_packed
        or name.endswith((".xls", ".ods", ".zip"))
    ):
        raise InputError(
            f"Cannot write a table as {os.fspath(path)}. End the name in .csv, .tsv, .csv.gz, "
            ".xlsx, .parquet or .jsonl."
        )
    return "json" if name.endswith(".json") else named


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as CSV, TSV, xlsx, Parquet or JSON Lines, by the extension of `path`.

    An earlier file of that name stays whole until the new one is complete.
    """
    write_blocks(table_bytes(frame, output_format(path), Path(path).name), path)


def write_blocks(blocks: Iterable[bytes], path: str | os.PathLike[str]) -> None:
    """Write a file whole or not at all, packed if its name ends in '.gz'."""
    is_packed = os.fspath(path).lower().endswith(".gz")
    with atomic_write(path) as stream:
        # Only this loop touches the file: the libraries would garble the error of a full disk.
        for block in blocks:
            stream.write(gzip.compress(block, _GZIP_LEVEL, mtime=0) if is_packed else block)


def table_bytes(
    frame: pl.DataFrame, file_format: OutputFormat, name: str = "output", *, has_header: bool = True
) -> Iterator[bytes]:
    """Give a table's file, a part at a time where the format allows."""
    frame = frame.with_columns(
        as_text(column) for column in frame if not _is_writable(column, file_format)
    )
    height = max(frame.height, 1)
    is_divisible = file_format in (*DELIMITED, "jsonl")
    step = _CELLS_IN_BLOCK // max(frame.width, 1) + 1 if is_divisible else height
    for start in range(0, height, step):
        part, block = frame.slice(start, step), io.BytesIO()
        if file_format == "xlsx":
            write_sheet(part, block, name)
        elif file_format == "parquet":
            part.write_parquet(block)
        elif file_format == "json":
            block.write(part.write_json().encode() + b"\n")
        elif file_format == "jsonl":
            part.write_ndjson(block)
        else:
            separator = "\t" if file_format == "tsv" else ","
            part.write_csv(block, separator=separator, include_header=has_header and start == 0)
        yield block.getvalue()


def _is_writable(column: pl.Series, file_format: OutputFormat) -> bool:
    """Whether polars writes a column in full, and in a form that other programs read."""
    dtype, is_json = column.dtype, file_format in ("json", "jsonl")
    if file_format == "parquet":
        return True
    if is_json and dtype.is_float():  # JSON has no infinity, and polars would write null.
        return not unnamed(column).is_infinite().any()
    return dtype not in (pl.Duration, pl.Binary, pl.Object) and (is_json or not dtype.is_nested())


def restore_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Make numbers of the text columns that would print exactly as they were written.

    For formats that have types, so that 12.5 can be summed there while 00123 stays as it is.
    """
    restored = []
    for name in (name for name, dtype in frame.schema.items() if dtype == pl.String):
        column = unnamed(frame.get_column(name))
        for dtype in (pl.Int64, pl.Float64):
            numbers = column.cast(dtype, strict=False)
            printed = numbers.cast(pl.String).str.strip_suffix(".0")
            if numbers.is_finite().all() and printed.equals(column.str.strip_suffix(".0")):
                restored.append(numbers.alias(name))
                break
    return frame.with_columns(restored)
