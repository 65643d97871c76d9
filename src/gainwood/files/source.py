"""From a path, a stream or standard input to bytes, and the format that they are in."""

import codecs
import gzip
import io
import mmap
import os
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gainwood import limits
from gainwood.errors import InputError
from gainwood.files import examples
from gainwood.files.options import STANDARD_STREAM, FileFormat, format_by_extension

GZIP_SIGNATURE = b"\x1f\x8b"
_MAPPED_FROM_BYTES = 1 << 20
_HEAD_BYTES = 1 << 15
_BLOCK_BYTES = 1 << 22

Readable = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Source:
    """A file's bytes. `path` is set while they are still those on disk, which polars can map."""

    name: str
    data: bytes | mmap.mmap
    path: Path | None = None

    def stream(self) -> IO[bytes]:
        """Open the bytes afresh. A path would invite polars to expand globs and fetch URLs."""
        return self.path.open("rb") if self.path else io.BytesIO(self.data)


def open_source(file: Readable) -> Source:
    """Take hold of a file's bytes, unpacking gzip."""
    if not isinstance(file, str | os.PathLike):
        content = file.read()
        name = str(getattr(file, "name", "the stream"))
        source = Source(name, content.encode() if isinstance(content, str) else content)
    elif os.fspath(file) == STANDARD_STREAM:
        source = Source("standard input", sys.stdin.buffer.read())
    elif (name := os.fspath(file)).startswith(examples.PREFIX) and not Path(name).exists():
        source = Source(
            name, examples.example_path(name.removeprefix(examples.PREFIX)).read_bytes()
        )
    else:
        source = _open_path(Path(os.path.expanduser(file)))  # noqa: PTH111 (pathlib raises on ~nobody)
    if source.data[:2] == GZIP_SIGNATURE:
        source = _unpack(source)
    if not source.data[:_HEAD_BYTES].strip() and len(source.data) <= _HEAD_BYTES:
        raise empty_file(source.name)
    return source


def empty_file(name: str) -> InputError:
    """Make the error for a file with no cells."""
    return InputError(f"{name} is empty. It needs a header and at least one row.")


def no_rows(name: str) -> InputError:
    """Make the error for a table that is only a header."""
    return InputError(f"{name} has no rows. It needs a header and at least one row.")


def _open_path(path: Path) -> Source:
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size < _MAPPED_FROM_BYTES:  # pipes report size 0
                return Source(str(path), stream.read())
            return Source(str(path), mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _unpack(source: Source) -> Source:
    unpacked = io.BytesIO()
    limit = limits.unpacked_bytes(len(source.data))
    try:
        with source.stream() as packed, gzip.open(packed) as stream:
            while block := stream.read(_BLOCK_BYTES):
                if unpacked.tell() + len(block) > limit:
                    raise InputError(
                        f"{source.name} unpacks to more than {limit >> 20:,} MB, the limit for a "
                        "file of its size. If it is a table, unpack it yourself and read that."
                    )
                unpacked.write(block)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{source.name} is a damaged gzip file ({error}). Copy or pack it again."
        ) from error
    return Source(source.name, unpacked.getvalue())


def format_of(source: Source) -> FileFormat:
    """Tell a file's format by its signature, else its extension, else its first line."""
    head = source.data[:_HEAD_BYTES].removeprefix(codecs.BOM_UTF8)
    if head.startswith(b"PAR1") and source.data[-4:] == b"PAR1":
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "xlsx"
    if named := format_by_extension(source.name):
        return named
    if head.lstrip().startswith((b'{"', b"[{")):
        return "jsonl"
    if any(line.lower().startswith(b"@relation") for line in head.splitlines()):
        return "arff"
    return "csv"
