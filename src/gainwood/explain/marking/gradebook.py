"""A class's marks as one table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from gainwood.explain.marking.feedback import sentences_on, sheet_record, subject_of
from gainwood.explain.marking.marks import MarkedSheet
from gainwood.explain.marking.worksheet import as_cell
from gainwood.words.catalogue import say

_COLUMNS = {
    "student": pl.String,
    "right": pl.Int64,
    "wrong": pl.Int64,
    "blank": pl.Int64,
    "total": pl.Int64,
    "percent": pl.Float64,
    "slips": pl.String,
    "note": pl.String,
}


@dataclass(frozen=True)
class Grade:
    """One student's marks. `note` says why there were no answers to mark."""

    student: str
    file: str
    sheet: MarkedSheet
    note: str = ""

    def record(self, lang: str) -> dict[str, object]:
        """Plain values, for JSON."""
        named = {"student": self.student, "file": self.file, "note": self.note}
        return {**named, **sheet_record(self.sheet, self.file, lang)}


def gradebook(grades: Sequence[Grade], lang: str) -> pl.DataFrame:
    """A row for each student. A sheet with no total has no percentage, rather than a zero."""
    rows = [
        (
            as_cell(grade.student),
            sheet.n_right,
            sheet.total - sheet.n_right - sheet.n_blank,
            sheet.n_blank,
            sheet.total,
            round(100 * sheet.n_right / sheet.total, 1) if sheet.total else None,
            as_cell(" | ".join(_slips(sheet, lang))),
            as_cell(grade.note),
        )
        for grade in grades
        for sheet in [grade.sheet]
    ]
    schema = {say(lang, f"marking.gradebook.{name}"): kind for name, kind in _COLUMNS.items()}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _slips(sheet: MarkedSheet, lang: str) -> Iterator[str]:
    for mark in sheet.wrong:
        yield say(
            lang,
            "marking.gradebook.slip" if mark.question else "marking.gradebook.unread",
            line=mark.answer.line,
            subject=mark.question and subject_of(mark.question, lang),
            sentences=say(lang, "common.between_sentences").join(sentences_on(mark, lang)),
        )
