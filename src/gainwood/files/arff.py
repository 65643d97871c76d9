"""ARFF, the format of Weka and OpenML, dense or sparse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.cells import Declaration, FileCells, empty_as_null
from gainwood.files.decoding import as_utf8, text_of
from gainwood.files.options import ReadOptions
from gainwood.files.phrases import counted, quote
from gainwood.files.source import InputFile

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# Only ASCII spaces part values: a no-break or ideographic space belongs to its word.
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+", re.ASCII)
# Dates are declared in the notation of Java's SimpleDateFormat, and read in that of strftime.
_DATE_FIELDS = {
    **{"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "y": "%Y", "M": "%m", "d": "%d"},
    **{"E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%3f", "a": "%p", "z": "%Z"},
    **{"Z": "%#z", "X": "%#z"},
}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _Attribute(NamedTuple):
    name: str
    declaration: Declaration
    # What a sparse row means by leaving the attribute out.
    default: str | None


def read_arff(source: InputFile, options: ReadOptions) -> FileCells:
    """Read the rows as text, with the types that the header declares."""
    notes: list[str] = []
    text = text_of(as_utf8(source, options.encoding, notes))
    lines = (
        (number, line)
        for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1)
        if line and not line.startswith("%") and number not in options.skip_lines
    )
    if not (attributes := list(_attributes(lines, source.name))):
        raise InputError(
            f"{source.name} has no @attribute lines. If it is CSV, give --input-format csv."
        )
    layout.check_width(len(attributes), source.name)
    body = list(lines)
    rows = (_row(line, attributes, f"{source.name}, line {number}") for number, line in body)
    places = [number for number, _ in body]
    schema = {str(at): pl.String for at in range(len(attributes))}
    frame = empty_as_null(pl.DataFrame(rows, schema, orient="row"))
    table = FileCells(frame, source.name, lambda row: f"line {places[row]}", notes)
    names = [attribute.name or "_" for attribute in attributes]
    layout.name_columns(table, names, options, [attribute.declaration for attribute in attributes])
    return table


def _attributes(lines: Iterator[tuple[int, str]], source: str) -> Iterator[_Attribute]:
    for number, line in lines:
        if line.lower().startswith("@data"):
            return
        if not (declared := _ATTRIBUTE.match(line)):
            continue
        name, kind = _unquote(declared[1]).strip(), declared[2].lower()
        if kind.startswith("{"):
            values = _tokens(declared[2])[1:-1]
            yield _Attribute(name, Declaration("category"), _unquote(values[0]) if values else None)
        elif kind.startswith(("numeric", "real", "integer")):
            yield _Attribute(name, Declaration("number"), "0")
        elif kind.startswith("string"):
            yield _Attribute(name, Declaration("category"), None)
        elif kind.startswith("date"):
            pattern = _strftime_pattern(" ".join(map(_unquote, _tokens(declared[2])[1:])))
            yield _Attribute(name, Declaration(date_pattern=pattern), None)
        else:
            raise InputError(
                f"{source}, line {number}: the attribute {quote(name)} has the type "
                f"{quote(kind)}. Use numeric, nominal, string or date attributes."
            )


def _strftime_pattern(java: str) -> str | None:
    """Translate a date's pattern. One without a year leaves the cells to tell what they are."""

    def field(found: re.Match[str]) -> str:
        letters = _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[0][0], found[0])
        return letters if found[1] is None else found[1]

    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, java.replace("%", "%%"))
    return pattern if "%y" in pattern.lower() else None


def _row(line: str, attributes: list[_Attribute], place: str) -> list[str | None]:
    tokens = _tokens(line)
    if "{" in tokens[1:]:
        raise InputError(
            f"{place} gives the row a weight in braces. Make the weights an attribute, and name "
            "it with --weight."
        )
    if tokens[:1] != ["{"]:
        if len(tokens) != len(attributes):
            raise InputError(
                f"{place} has {counted(len(tokens), 'value')} but {len(attributes)} attributes "
                "are declared. Quote values that hold spaces, or leave it out with --skip-line."
            )
        return [_value(token) for token in tokens]
    row = [attribute.default for attribute in attributes]
    try:
        for position, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[range(len(row)).index(int(position))] = _value(token)
    except ValueError as error:
        raise InputError(
            f"{place} is not a sparse row of the form {{position value, ...}}. Mend it, or leave "
            "it out with --skip-line."
        ) from error
    return row


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _value(token: str) -> str | None:
    return None if token == "?" else _unquote(token)


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
