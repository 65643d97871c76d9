"""Files, folders and globs as chunks that can each be read alone."""

import glob
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from gainwood.errors import InputError
from gainwood.files import delimited
from gainwood.files.cells import Cells
from gainwood.files.decoding import guessed_encoding
from gainwood.files.options import DELIMITED, FileFormat, ReadOptions, format_by_extension
from gainwood.files.parquet import parquet_shape, read_parquet
from gainwood.files.reading import read_cells
from gainwood.files.source import GZIP_SIGNATURE, Source
from gainwood.runtime.threads import row_ranges

CELLS_A_CHUNK = 12_000_000
BYTES_A_CHUNK = 48 * 2**20

# What reading and fitting in memory take, for each byte of text and each cell of Parquet.
_BYTES_A_BYTE, _BYTES_A_CELL = 5, 20
_FEWEST_BYTES_TO_WEIGH = 2**20
_LONGEST_ROW_BYTES = 2**20
_MOST_DIGITS = 20


@dataclass(frozen=True)
class Chunk:
    """A whole file, or its `span` of rows (Parquet) or of bytes to read under `header` (text)."""

    path: Path
    name: str
    options: ReadOptions
    span: range | None = None
    header: bytes | None = None

    def read(self, *, as_written: bool) -> Cells:
        """Read the chunk's cells without typing them."""
        if self.span is None:
            # The name as the user gave it, for messages, unless a worker needs the absolute path.
            path = Path(self.name) if Path(self.name).absolute() == self.path else self.path
            return read_cells(path, self.options, as_written=as_written)
        if self.header is None:
            source = _on_disk(self.path, self.name)
            return read_parquet(source, self.options, as_written=as_written, rows=self.span)
        with self.path.open("rb") as file:
            file.seek(self.span.start)
            source = Source(self.name, self.header + file.read(len(self.span)))
        return delimited.read_delimited(source, self.options, as_written=as_written)


def is_partitioned(data: Path, options: ReadOptions) -> bool:
    """Whether a path is a folder, a glob, or a file that would not fit in memory."""
    if not data.is_file():
        return data.is_dir() or (not data.exists() and glob.has_magic(str(data)))
    size, file_format = data.stat().st_size, _format(data, options)
    if size < _FEWEST_BYTES_TO_WEIGH:
        return False
    if file_format == "parquet":
        n_rows, n_columns = parquet_shape(_on_disk(data, str(data)))
        return n_rows * n_columns * _BYTES_A_CELL > memory_bytes()
    return file_format in DELIMITED and size * _BYTES_A_BYTE > memory_bytes()


def memory_bytes() -> float:
    """The container's memory, or else the machine's; infinite where neither is told."""
    import proclimits

    budget = proclimits.get_memory_budget()
    return budget.limit if budget else proclimits.get_machine_memory_bytes() or float("inf")


def files_of(data: Path) -> list[Path]:
    """The tables in a folder and below, or that match a glob, with part.2 before part.10."""
    if data.is_file():
        return [data]
    pattern = Path(glob.escape(str(data)), "**", "*") if data.is_dir() else data
    paths = [Path(name) for name in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
    if data.is_dir():  # Writers keep their own records, and unfinished work, under such names.
        paths = [
            path
            for path in paths
            if format_by_extension(path.name) in (*DELIMITED, "parquet")
            and not any(part.startswith("_") for part in path.relative_to(data).parts)
        ]
    if not (files := [path for path in paths if path.is_file()]):
        raise InputError(f"There are no Parquet or CSV files in {data}. Check the path.")
    return sorted(files, key=_in_natural_order)


def _in_natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(_MOST_DIGITS), str(path))


def chunks_of(files: list[Path], options: ReadOptions) -> list[Chunk]:
    """Cut the files, in order, into chunks that are small enough to read at once."""
    chunks: list[Chunk] = []
    for path in files:
        whole, file_format = Chunk(path.absolute(), str(path), options), _format(path, options)
        if file_format == "parquet":
            chunks += _parquet_chunks(whole)
        elif file_format in DELIMITED and path.stat().st_size > BYTES_A_CHUNK:
            chunks += _text_chunks(whole)
        else:
            chunks.append(whole)
    return chunks


def _format(path: Path, options: ReadOptions) -> FileFormat | None:
    return options.format or format_by_extension(path.name)


def _on_disk(path: Path, name: str) -> Source:
    """A Parquet file, which polars reads from its path alone."""
    return Source(name, b"", path)


def _parquet_chunks(whole: Chunk) -> list[Chunk]:
    n_rows, n_columns = parquet_shape(_on_disk(whole.path, whole.name))
    n_chunks = min(-(-n_rows * n_columns // CELLS_A_CHUNK), n_rows)
    if n_chunks <= 1:
        return [whole]
    spans = (range(start, end) for start, end in row_ranges(n_rows, n_chunks))
    return [
        replace(
            whole, name=whole.name + f" (after row {span.start:,})" * (span.start > 0), span=span
        )
        for span in spans
    ]


def _text_chunks(whole: Chunk) -> Iterator[Chunk]:
    """Cut at line ends outside quotes. Packed files and UTF-16 cannot be cut, and stay whole."""
    with whole.path.open("rb") as file:
        head = file.read(_LONGEST_ROW_BYTES)
        if head.startswith(GZIP_SIGNATURE) or b"\0" in head or b"\n" not in head:
            yield whole
            return
        header, options = _layout_for_the_rest(whole, head[: head.rindex(b"\n") + 1])
        start = n_lines = file.seek(0)
        while block := file.read(BYTES_A_CHUNK):
            rest = _row(file, n_quotes=block.count(b'"'))
            span = range(start, file.tell())
            if start:
                above = n_lines - header.count(b"\n")  # A chunk counts its lines from its header.
                skipped = tuple(line - above for line in options.skip_lines if line > n_lines)
                name = f"{whole.name} (after line {above:,})"
                yield Chunk(whole.path, name, replace(options, skip_lines=skipped), span, header)
            else:
                yield replace(whole, span=span, header=b"")
            start, n_lines = span.stop, n_lines + block.count(b"\n") + rest.count(b"\n")


def _layout_for_the_rest(whole: Chunk, head: bytes) -> tuple[bytes, ReadOptions]:
    """The header's bytes, and options that keep later chunks from guessing what the first shows."""
    source, options = Source(whole.name, head), whole.options
    if not (options.encoding or head.isascii()):
        options = replace(options, encoding=guessed_encoding(source))
    found = delimited.opened(source, options, [])
    line = found.header.line
    below_titles = head.split(b"\n", line - 1)[-1] if line else b""
    options = replace(options, separator=found.separator, header_line=min(line, 1))
    return _row(io.BytesIO(below_titles)), options


def _row(file: IO[bytes], n_quotes: int = 0) -> bytes:
    """Read on to the end of a row, given the quotes before this place."""
    lines = [file.readline()]
    first_end = file.tell()
    n_quotes += lines[0].count(b'"')
    while n_quotes % 2:
        lines.append(file.readline())
        n_quotes += lines[-1].count(b'"')
        if not lines[-1] or file.tell() - first_end > _LONGEST_ROW_BYTES:
            file.seek(first_end)  # No cell is so long: that quote was an inch mark or the like.
            return lines[0]
    return b"".join(lines)
