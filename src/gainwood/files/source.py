"""From a path, a stream or standard input to bytes, and the format that they are in."""

import codecs
import glob
import gzip
import io
import mmap
import os
import re
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gainwood import limits
from gainwood.errors import InputError
from gainwood.files import examples
from gainwood.files.options import DELIMITED, STANDARD_STREAM, FileFormat, format_by_extension
from gainwood.files.phrases import counted, listing

GZIP_SIGNATURE = b"\x1f\x8b"
_MAPPED_FROM_BYTES = 1 << 20
_HEAD_BYTES = 1 << 15
_BLOCK_BYTES = 1 << 22
_MOST_DIGITS = 20
# pathlib leaves one of the two slashes.
_URL = re.compile(r"(?i)(s3a?|gs|gcs|az|azure|abfss?|adl|hf|https?)://?(.+)")
_SIGNATURES: dict[FileFormat, tuple[bytes, ...]] = {
    "xlsx": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "sav": (b"$FL2", b"$FL3"),
    "dta": (b"<stata_dta>",),
}

Readable = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class InputFile:
    """A file's bytes. `path` is set while they are still those on disk, which polars can map."""

    name: str
    data: bytes | mmap.mmap
    path: Path | None = None

    def stream(self) -> IO[bytes]:
        """Open the bytes afresh. A path would invite polars to expand globs and fetch URLs."""
        return self.path.open("rb") if self.path else io.BytesIO(self.data)


def url_of(file: Readable) -> str | None:
    """Give the address that a path stands for, if it is remote."""
    path = file.as_posix() if isinstance(file, Path) else file
    found = _URL.fullmatch(path) if isinstance(path, str) else None
    return f"{found[1]}://{found[2]}" if found else None


def open_source(file: Readable) -> InputFile:
    """Take hold of a file's bytes, unpacking gzip."""
    if not isinstance(file, str | os.PathLike):
        content = file.read()
        name = str(getattr(file, "name", "the stream"))
        source = InputFile(name, content.encode() if isinstance(content, str) else content)
    elif os.fspath(file) == STANDARD_STREAM:
        source = InputFile("standard input", sys.stdin.buffer.read())
    elif (name := os.fspath(file)).startswith(examples.PREFIX) and not Path(name).exists():
        path = examples.example_path(name.removeprefix(examples.PREFIX))
        source = InputFile(name, path.read_bytes())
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


def _open_path(path: Path) -> InputFile:
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size < _MAPPED_FROM_BYTES:  # pipes report size 0
                return InputFile(str(path), stream.read())
            return InputFile(
                str(path), mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), path
            )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _unpack(source: InputFile) -> InputFile:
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
    return InputFile(source.name, unpacked.getvalue())


def format_of(source: InputFile) -> FileFormat:
    """Tell a file's format by its signature, else its extension, else its first line."""
    head = source.data[:_HEAD_BYTES].removeprefix(codecs.BOM_UTF8)
    if head.startswith(b"PAR1") and source.data[-4:] == b"PAR1":
        return "parquet"
    for kind, signatures in _SIGNATURES.items():
        if head.startswith(signatures):
            return kind
    if named := format_by_extension(source.name):
        return named
    if re.match(rb'\s*({\s*"|\[\s*{)', head):
        return "jsonl"
    if any(line.lower().startswith(b"@relation") for line in head.splitlines()):
        return "arff"
    return "csv"


def files_of(data: Path, notes: list[str]) -> list[Path]:
    """The tables in a folder and below, or that match a glob, with part.2 before part.10."""
    if data.is_file():
        return [data]
    pattern = Path(glob.escape(str(data)), "**", "*") if data.is_dir() else data
    paths = [Path(name) for name in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
    paths = sorted(filter(Path.is_file, paths), key=_in_natural_order)
    if data.is_dir():  # Writers keep their own records, and unfinished work, under such names.
        paths = [x for x in paths if not any(p.startswith("_") for p in x.relative_to(data).parts)]
        if skipped := [str(path) for path in paths if not _is_part(path.name)]:
            notes.append(
                f"Skipped {counted(len(skipped), 'file')} of another kind: {listing(skipped)}."
            )
        paths = [path for path in paths if _is_part(path.name)]
    if not paths:
        raise InputError(f"There are no Parquet or CSV files in {data}. Check the path.")
    return paths


def _is_part(name: str) -> bool:
    """Tell a part of a folder's table. A .json file there is more often a model or a manifest."""
    is_json = name.lower().endswith(".json")
    return format_by_extension(name) in (*DELIMITED, "parquet", "jsonl") and not is_json


def _in_natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(_MOST_DIGITS), str(path))
