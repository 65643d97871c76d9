"""Questions as a table to fill in, and tables as files that a spreadsheet opens safely."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import polars as pl

from gainwood.explain.marking.answers import FIELDS
from gainwood.explain.marking.questions import Question
from gainwood.files.options import DELIMITED
from gainwood.files.writing import output_format, table_bytes, write_blocks
from gainwood.words.catalogue import say
from gainwood.words.languages import localised

# A spreadsheet would take a cell that starts with one of these for a formula.
_FORMULA_START = re.compile(r"[=+@\t\r]|-(?![\d.,]+$)")


def worksheet(questions: Iterable[Question], lang: str, digits: int | None = None) -> pl.DataFrame:
    """An answers file: blank, or with `digits`, filled in to so many decimals."""
    lines = [
        [
            as_cell(each.path),
            each.name,
            as_cell(each.column),
            as_cell(each.branch),
            None if digits is None else as_cell(right_answer(each, digits, lang)),
        ]
        for each in questions
    ]
    header = [say(lang, f"marking.field.{field}") for field in FIELDS]
    return pl.DataFrame(lines, schema=dict.fromkeys(header, pl.String), orient="row")


def right_answer(question: Question, decimals: int, lang: str) -> str:
    """A name, or a number to so many decimals."""
    if isinstance(question.right, tuple):
        return question.right[0]
    return localised(f"{question.right:z.{decimals}f}", lang)


def as_cell(text: str) -> str | None:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text or None


def write_for_spreadsheet(frame: pl.DataFrame, path: Path, lang: str) -> None:
    """Write a table. Excel reads Russian or Chinese in a CSV file only after a byte-order mark."""
    file_format = output_format(path)
    mark = [codecs.BOM_UTF8] if lang != "en" and file_format in DELIMITED else []
    write_blocks(chain(mark, table_bytes(frame, file_format, path.name)), path)
