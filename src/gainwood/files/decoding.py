"""From a text file's bytes, in any encoding, to UTF-8."""

import codecs
import re

from gainwood.errors import InputError
from gainwood.files.source import InputFile

EXAMINED_BYTES = 1 << 22


def as_utf8(file: InputFile, encoding: str | None, notes: list[str]) -> InputFile:
    """Recode a text file as UTF-8; one that is UTF-8 already is not copied."""
    is_guessed, encoding = encoding is None, encoding or guessed_encoding(file)
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii"):
            return file
        text = text_of(file, encoding)
    except LookupError as error:
        raise InputError(
            f"Unknown encoding {encoding!r}. Give one such as utf-8, cp1252, cp1251 or gbk."
        ) from error
    if is_guessed and (word := re.search(r"[^\0-\x7f]\w{0,12}", text)):
        notes.append(f"Read the text as {encoding}; if {word[0]!r} looks wrong, give --encoding.")
    return InputFile(file.name, text.encode())


def guessed_encoding(file: InputFile) -> str:
    """Name the encoding of a text file."""
    head = file.data[:EXAMINED_BYTES]
    if head.isascii() and b"\0" not in head:  # Nothing to decode, and chardet is slow to load.
        return "ascii"
    import chardet

    encoding = chardet.detect(
        head,
        max_bytes=EXAMINED_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # The first two would claim a terminal's colour codes; Windows writes supersets of the rest.
        exclude_encodings=["iso-2022-jp", "iso-2022-kr", "shift_jis_2004", "euc_kr"],
    )["encoding"]
    if encoding is None:  # How chardet says that the bytes are not text.
        raise InputError(
            f"{file.name} is not text, nor a format that gainwood reads. Save the table as CSV, "
            "xlsx or Parquet; if it is text, name its encoding with --encoding."
        )
    return encoding


def text_of(file: InputFile, encoding: str = "UTF-8") -> str:
    """Give the whole of a file as text."""
    try:
        return str(file.data, encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = file.data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"{file.name}, line {line}, is not valid {encoding} text. Name its encoding with "
            "--encoding, or save it as CSV in UTF-8."
        ) from error
