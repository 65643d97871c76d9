"""JSON Lines, and the layouts in which a table is one JSON document."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.cells import Declaration, FileCells
from gainwood.files.decoding import as_utf8, text_of
from gainwood.files.options import ReadOptions
from gainwood.files.source import InputFile
from gainwood.table.values import LARGEST_WHOLE_FLOAT
from gainwood.tree.file_format import FORMAT

_CELLS_ALWAYS_ALLOWED = 10_000_000
_CELLS_A_CHARACTER = 10
_SAVED_MODEL = re.compile(rf'\s*{{\s*"format":\s*"{FORMAT}"')


def read_json_lines(source: InputFile, options: ReadOptions) -> FileCells:
    """Read one object a row. A key that an object lacks is a missing value."""
    notes: list[str] = []
    text = text_of(as_utf8(source, options.encoding, notes))
    if _SAVED_MODEL.match(text):
        raise InputError(
            f"{source.name} is a saved model, but a table is wanted here. To see the model, run "
            "'gainwood export' on it; to use it, 'gainwood predict MODEL DATA'."
        )
    if re.search("```|//", text[:9]):  # A Markdown fence, or comments.
        text = re.sub(r"(?m)^(```|//).*", "", text)
    places: list[int] = []
    columns: dict[str, list[Any]] = {}
    rows = _document_rows(text, source.name)
    unit = "line" if rows is None else "object"
    for place, record in _lines(text, source.name, options) if rows is None else enumerate(rows, 1):
        if not isinstance(record, dict):
            raise InputError(
                f"{source.name}, {unit} {place} is not a JSON object. Write each row as "
                '{"column": value, ...}.'
            )
        if record.keys() != columns.keys():
            layout.check_width(len(columns.keys() | record.keys()), source.name)
            columns.update({key: [None] * len(places) for key in record if key not in columns})
            # Keep memory in step with the file's size where every row brings keys of its own.
            if len(columns) * len(places) > _CELLS_ALWAYS_ALLOWED + _CELLS_A_CHARACTER * len(text):
                raise InputError(
                    f"{source.name}: the objects have few keys in common, so they do not make a "
                    "table. Give every row the same keys."
                )
        for key, values in columns.items():
            values.append(record.get(key))
        places.append(place)
    try:
        frame = pl.DataFrame([_column(str(i), cells) for i, cells in enumerate(columns.values())])
        table = FileCells(frame, source.name, lambda row: f"{unit} {places[row]}", notes)
        layout.name_columns(table, list(columns), options, list(map(_declared, columns.values())))
    except UnicodeError as error:
        raise InputError(
            f"{source.name} holds half of a \\u escape pair, which is no character. Remove it."
        ) from error
    return table


def _lines(text: str, source: str, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    for line, content in enumerate(re.split(r"\r\n?|\n", text), 1):
        if content.strip() and line not in options.skip_lines:
            yield line, _parsed(content, source, line)


def _parsed(text: str, source: str, line: int | None = None) -> Any:
    try:  # The standard parser, unlike polars', takes the NaN that Python itself writes.
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source}, line {line or getattr(error, 'lineno', 1)} is not valid JSON "
            f"({getattr(error, 'msg', 'too long or too deeply nested')}). Write one object on "
            "each line, or leave the line out with --skip-line."
        ) from error


def _document_rows(text: str, source: str) -> list[Any] | None:
    """Give the rows of a file that is one document, as pandas' `to_json` writes by default."""
    if not re.fullmatch(r"(?s)\s*(\[.*|{\s*\n.*|{[^\r\n]*+\s*)", text):
        return None
    match document := _parsed(text, source):
        case {"columns": [*names], "data": [*rows]} if all(
            type(row) is list and len(row) == len(names) for row in rows
        ):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        case [*rows] | {"data": [dict(), *_] as rows}:
            return rows
    kinds = set(map(type, document.values()))
    if (
        kinds == {dict}
        and all(map(str.isdecimal, document))
        and not any(map(str.isdecimal, next(iter(document.values()))))
    ):
        return list(document.values())
    if kinds not in ({dict}, {list}):
        return [document]
    if kinds == {list} and len(set(map(len, document.values()))) > 1:
        raise InputError(f"{source}: its lists differ in length. Write one object for each row.")
    by_label: dict[Any, dict[str, Any]] = {}
    for name, column in document.items():
        for label, cell in column.items() if kinds == {dict} else enumerate(column):
            by_label.setdefault(label, {})[name] = cell
    return list(by_label.values())


def _declared(values: list[Any]) -> Declaration:
    """Strings are not numbers, unless they are so written because JSON has no infinity."""
    is_text = set(map(type, values)) <= {str, type(None)} and not {"inf", "-inf"} & set(values)
    return Declaration("text" if is_text else None, may_group_by_points=is_text)


def _column(name: str, values: list[Any]) -> pl.Series:
    """Keep JSON's type where a column has just one; anything else is typed later, as text."""
    kinds = set(map(type, values)) - {type(None)}
    largest = 2**63 if kinds == {int} else LARGEST_WHOLE_FLOAT
    if kinds == {bool}:
        return pl.Series(name, values, dtype=pl.Boolean)
    is_exact = int not in kinds or all(abs(cell) < largest for cell in values if type(cell) is int)
    if kinds and kinds <= {int, float} and is_exact:
        return pl.Series(name, values, pl.Float64 if float in kinds else pl.Int64, strict=False)
    if kinds - {str}:
        values = [
            cell if cell is None or type(cell) is str else json.dumps(cell, ensure_ascii=False)
            for cell in values
        ]
    return pl.Series(name, values, dtype=pl.String)
