"""Reading a student's answers from a file. One line that is garbled never stops the others."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gainwood.errors import InputError
from gainwood.files.decoding import as_utf8, text_of
from gainwood.files.options import DELIMITED, ReadOptions
from gainwood.files.reading import read_cells
from gainwood.files.source import format_of, open_source
from gainwood.words.catalogue import say
from gainwood.words.languages import LANGUAGES
from gainwood.words.values import show_value

FIELDS = ("node", "quantity", "column", "branch", "answer")

_SEPARATORS = ",;\t"
# Which of them parts decimals, and which thousands, depends on the writer.
_NUMBER_MARK = re.compile(r"(?<=\d)[.,](?=\d)")
# A line's number, its cells, and what stood between them.
_Line = tuple[int, list[str], str]


@dataclass(frozen=True)
class Answer:
    """A line of the answers file, as written."""

    line: int
    node: str
    quantity: str
    column: str
    branch: str
    answer: str


def read_answers(path: Path, encoding: str | None = None) -> list[Answer]:
    """Every line below the header, those left blank too. The header may be in any language."""
    source = open_source(path)
    if format_of(source) in DELIMITED:
        lines = _text_lines(text_of(as_utf8(source, encoding, [])))
    else:
        lines = _table_lines(path)
    fields = next(filter(_is_header, (_fields_of(cells) for _, cells, _ in lines)), None)
    if fields is None:
        raise InputError(
            f"{source.name} needs the header {','.join(FIELDS)}. --blank writes such a file."
        )
    return [
        _answer(number, cells, separator, fields)
        for number, cells, separator in lines
        if any(cell.strip() for cell in cells) and not _is_header(_fields_of(cells))
    ]


def loosely(text: str) -> str:
    """Text without the differences that typing it, or saving it from a spreadsheet, brings."""
    text = unicodedata.normalize("NFKC", text.removeprefix("'"))
    return _NUMBER_MARK.sub("", "".join(text.replace("<=", "≤").casefold().split()))


def _fields_of(header: Sequence[str]) -> list[str]:
    """Which of FIELDS each cell names; empty where it names none."""
    named = {say(lang, f"marking.field.{field}"): field for lang in LANGUAGES for field in FIELDS}
    return [named.get(cell.strip().casefold(), "") for cell in header]


def _is_header(fields: Sequence[str]) -> bool:
    return "quantity" in fields and "answer" in fields


def _text_lines(text: str) -> Iterator[_Line]:
    """Each line is parsed alone, so that a stray quote spoils only its own."""
    separator = None
    for number, line in enumerate(text.splitlines(), start=1):
        separator = separator or next(
            (each for each in _SEPARATORS if _is_header(_fields_of(_cells(line, each)))), None
        )
        if separator:
            yield number, _cells(line, separator), separator


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def _table_lines(path: Path) -> Iterator[_Line]:
    table = read_cells(path, ReadOptions())
    yield 0, table.frame.columns, ""
    for at, row in enumerate(table.frame.iter_rows()):
        cells = ["" if x is None else x if isinstance(x, str) else show_value(x) for x in row]
        yield int(re.findall(r"\d+", table.locate(at))[-1]), cells, ""


def _answer(number: int, cells: list[str], separator: str, fields: list[str]) -> Answer:
    last = len(fields) - 1
    if fields[last] == "answer":
        if 1 < len(cells) <= last and re.match(r"[-+.]?\d", cells[-1].strip()):
            cells = [*cells[:-1], *[""] * (last - len(cells) + 1), cells[-1]]  # Too few commas.
        # A decimal comma without quotes runs on into one more cell.
        cells = [*cells[:last], separator.join(cells[last:]).strip(separator)]
    written = dict(zip(fields, cells, strict=False))
    return Answer(number, *(written.get(field, "").strip() for field in FIELDS))
