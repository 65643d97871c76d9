"""Results to standard output, notes to standard error, and users' text as nothing but text."""

import errno
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gainwood.atomic import atomic_write
from gainwood.errors import InputError
from gainwood.files.options import STANDARD_STREAM

_MOST_NOTES = 20
# A file of another format under one of these names would not open.
_NEVER_WRITTEN = {
    *(".doc", ".docx", ".odt", ".rtf", ".pages", ".wps", ".epub"),
    *(".ppt", ".pptx", ".odp", ".xlsm", ".xlsb", ".numbers"),
    *(".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".eps"),
}
_IMAGES = {".png", ".pdf"}
_OTHER_BINARY = {".xlsx", ".xls", ".ods", ".parquet", ".onnx", ".zip", ".gz"}
# JSON lets these stand as they are, but a terminal would obey them.
_UNESCAPED_CONTROL = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class ClosedPipeError(Exception):
    """The reader of standard output has gone, as `head` does once it has enough."""


def _inert(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    from gainwood.words.values import printable

    return "\n".join(map(printable, text.split("\n")))


@contextmanager
def _closing_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Windows reports a pipe whose reader has gone as an invalid argument.
        if error.errno == errno.EPIPE or (error.errno == errno.EINVAL and sys.platform == "win32"):
            raise ClosedPipeError from error
        raise


def write(content: str | bytes) -> None:
    """Write to standard output: exactly to a file or a pipe, made inert to a terminal."""
    with _closing_pipe():
        if sys.stdout.isatty():
            sys.stdout.write(_inert(content if isinstance(content, str) else content.decode()))
        elif isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.flush()
            sys.stdout.buffer.write(content)


def flush() -> None:
    """Send on what has been written so far."""
    with _closing_pipe():
        sys.stdout.flush()


def show(text: str = "") -> None:
    """Print a result that is meant for people."""
    write(_inert(text).rstrip("\n") + "\n")


def show_tree(text: str) -> None:
    """Print a tree's outline; a terminal gets bold answers and faint guides and counts."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        show(text)
        return
    from rich.console import Console
    from rich.text import Text

    styled = Text(_inert(text))
    styled.highlight_regex(r"(?m)[│├└─]+|(?<=\S)  \([^()\n]*\)$", "dim")
    styled.highlight_regex(r"(?m)(?<= → ).*?(?=  \(|$)", "bold cyan")
    Console(soft_wrap=True).print(styled)


def show_json(result: object) -> None:
    """Print a result that is meant for programs."""
    import msgspec

    encoded = msgspec.json.format(msgspec.json.encode(result), indent=2).decode()
    write(_UNESCAPED_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded) + "\n")


def note(text: str) -> None:
    """Print a remark on standard error, after the results that precede it."""
    flush()
    print(_inert(text), file=sys.stderr, flush=True)


def note_all(notes: Sequence[str]) -> None:
    """Print remarks, or the first of them where a wide table gives one for each column."""
    for text in notes[:_MOST_NOTES]:
        note(text)
    if len(notes) > _MOST_NOTES:
        note(f"... and {len(notes) - _MOST_NOTES:,} more notes.")


def is_standard_stream(path: Path) -> bool:
    """Whether a name stands for standard input or output."""
    return str(path) == STANDARD_STREAM


def check_output(output: Path | None, *inputs: Path | None, writes_images: bool = False) -> None:
    """Refuse, before any work is done, an output that cannot be written or is an input."""
    if output is None or is_standard_stream(output):
        return
    suffix = output.suffix.lower()
    if suffix in _NEVER_WRITTEN or (suffix in _IMAGES and not writes_images):
        raise InputError(
            f"Cannot write {output}: this command makes no {suffix} files. The command's --help "
            "lists its formats. Word opens .html; a browser prints it as PDF, as xelatex does .tex."
        )
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    for path in filter(None, inputs):
        if output.is_file() and _is_same_file(path, output):
            raise InputError(f"{output} is also an input, and would be lost. Give -o another name.")


def _is_same_file(path: Path, output: Path) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if is_standard_stream(path) else path.stat()
    except (OSError, ValueError):
        return False
    return os.path.samestat(status, output.stat())


def deliver(content: str | bytes, output: Path | None) -> None:
    """Write a document to a file, whole or not at all, or else to standard output."""
    if output is None or is_standard_stream(output):
        if isinstance(content, bytes) and sys.stdout.isatty():
            raise InputError("This format is not text. Name a file for it with -o.")
        write(content if isinstance(content, bytes) else content.rstrip("\n") + "\n")
        return
    if isinstance(content, str) and output.suffix.lower() in _IMAGES | _OTHER_BINARY:
        raise InputError(
            f"Cannot write {output}: the result is text, which a {output.suffix} file does not "
            "hold. End the name in that of its format, such as .txt or .html."
        )
    with atomic_write(output) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
    note(f"Wrote {output}")
