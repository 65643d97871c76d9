"""Files, folders and globs as chunks that can each be read alone."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import polars as pl

from gainwood.files import delimited, parquet
from gainwood.files.cells import FileCells
from gainwood.files.decoding import EXAMINED_BYTES, guessed_encoding
from gainwood.files.options import DELIMITED, FileFormat, ReadOptions, format_by_extension
from gainwood.files.reading import read_cells
from gainwood.files.source import GZIP_SIGNATURE, InputFile, url_of
from gainwood.runtime.threads import row_ranges

CELLS_A_CHUNK = 12_000_000
BYTES_A_CHUNK = 48 * 2**20

# What reading and fitting in memory take, for each byte of text and each cell of Parquet.
_BYTES_A_BYTE, _BYTES_A_CELL = 5, 20
_FEWEST_BYTES_TO_WEIGH = 2**20
_LONGEST_ROW_BYTES = 2**20


@dataclass(frozen=True)
class Chunk:
    """A whole file, or its `span` of rows (Parquet) or of bytes to read under `header` (text)."""

    path: Path
    name: str
    options: ReadOptions
    span: range | None = None
    header: bytes | None = None
    partitions: pl.Schema | None = None
    """The columns that folders such as region=north/ stand for."""

    def read(self, *, as_written: bool) -> FileCells:
        """Read the chunk's cells without typing them."""
        if _format(self.path, self.options) == "parquet":
            with parquet.scanned([self.path], self.name, hive=self.partitions or False) as whole:
                rows = whole if self.span is None else whole.slice(self.span.start, len(self.span))
                return parquet.collected(rows, self.name, self.options, as_written=as_written)
        if self.span is None:
            # The name as the user gave it, for messages, unless a worker needs the absolute path.
            path = Path(self.name) if Path(self.name).absolute() == self.path else self.path
            table = read_cells(path, self.options, as_written=as_written)
        else:
            with self.path.open("rb") as file:
                file.seek(self.span.start)
                part = InputFile(self.name, (self.header or b"") + file.read(len(self.span)))
            table = delimited.read_delimited(part, self.options, as_written=as_written)
        for name, value in reversed(_folder_values(self.path).items()):
            if name in (self.partitions or ()) and name not in table.frame:
                cell = None if value == "__HIVE_DEFAULT_PARTITION__" else value
                table.frame.insert_column(0, pl.lit(cell, pl.String).alias(name))
        return table


def _folder_values(path: Path) -> dict[str, str]:
    return dict(unquote(name).split("=", 1) for name in path.parent.parts if "=" in name)


def is_partitioned(data: Path, options: ReadOptions) -> bool:
    """Whether a path is a folder, a glob, or a file that would not fit in memory."""
    if not data.is_file():
        return data.is_dir() or (glob.has_magic(str(data)) and not (data.exists() or url_of(data)))
    size, file_format = data.stat().st_size, _format(data, options)
    if size < _FEWEST_BYTES_TO_WEIGH:
        return False
    if file_format == "parquet":
        n_rows, n_columns = _parquet_shape(data)
        return n_rows * n_columns * _BYTES_A_CELL > memory_bytes()
    return file_format in DELIMITED and size * _BYTES_A_BYTE > memory_bytes()


def memory_bytes() -> float:
    """The container's memory, or else the machine's; infinite where neither is told."""
    import proclimits

    budget = proclimits.get_memory_budget()
    return budget.limit if budget else proclimits.get_machine_memory_bytes() or float("inf")


def chunks_of(files: list[Path], options: ReadOptions) -> list[Chunk]:
    """Cut the files, in order, into chunks that are small enough to read at once."""
    chunks: list[Chunk] = []
    partitions = _partitions(files, options)
    for path in files:
        whole = Chunk(path.absolute(), str(path), options, partitions=partitions)
        file_format = _format(path, options)
        if file_format == "parquet":
            chunks += _parquet_chunks(whole)
        elif file_format in DELIMITED and path.stat().st_size > BYTES_A_CHUNK:
            chunks += _text_chunks(whole)
        else:
            chunks.append(whole)
    return chunks


def _format(path: Path, options: ReadOptions) -> FileFormat | None:
    return options.format or format_by_extension(path.name)


def _parquet_shape(path: Path) -> tuple[int, int]:
    with parquet.scanned([path], str(path)) as whole:
        return whole.select(pl.len()).collect().item(), whole.collect_schema().len()


def _partitions(files: list[Path], options: ReadOptions) -> pl.Schema | None:
    """Let polars type the partitions of Parquet once, from all the folders' names."""
    names = {name for path in files for name in _folder_values(path)}
    paths = [str(path.absolute()) for path in files if _format(path, options) == "parquet"]
    if not (names and paths):
        return pl.Schema(dict.fromkeys(names, pl.String)) or None
    with parquet.scanned(paths, paths[0], hive=True) as whole:
        schema = whole.collect_schema()
    return pl.Schema({name: schema[name] for name in _folder_values(Path(paths[0]))})


def _parquet_chunks(whole: Chunk) -> list[Chunk]:
    n_rows, n_columns = _parquet_shape(Path(whole.name))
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
        head = file.read(EXAMINED_BYTES)
        if head.startswith(GZIP_SIGNATURE) or b"\0" in head or b"\n" not in head:
            yield whole
            return
        header, options = _layout_for_the_rest(whole, head + _row(file, head.count(b'"')))
        start = n_lines = file.seek(0)
        while block := file.read(BYTES_A_CHUNK):
            rest = _row(file, n_quotes=block.count(b'"'))
            span = range(start, file.tell())
            if start:
                above = n_lines - header.count(b"\n")  # A chunk counts its lines from its header.
                skipped = tuple(line - above for line in options.skip_lines if line > n_lines)
                name = f"{whole.name} (after line {above:,})"
                rest_options = replace(options, skip_lines=skipped)
                yield replace(whole, name=name, options=rest_options, span=span, header=header)
            else:
                yield replace(whole, span=span, header=b"")
            start, n_lines = span.stop, n_lines + block.count(b"\n") + rest.count(b"\n")


def _layout_for_the_rest(whole: Chunk, head: bytes) -> tuple[bytes, ReadOptions]:
    """The header's bytes, and options that keep later chunks from guessing what the first shows."""
    source, options = InputFile(whole.name, head), whole.options
    options = replace(options, encoding=options.encoding or guessed_encoding(source))
    _, separator, header = delimited.opened(source, options, [])
    options = replace(options, separator=separator, header_line=min(header.line, 1))
    lines = head.splitlines(keepends=True)[max(header.line - 1, 0) : header.last_line]
    return b"".join(lines), options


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
