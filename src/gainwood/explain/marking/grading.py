"""Marking files: one student's, or a folder of a class's, which no one bad file stops."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gainwood.errors import InputError
from gainwood.explain.exercises.folder import Exercise
from gainwood.explain.marking.answers import Answer, read_answers
from gainwood.explain.marking.gradebook import Grade
from gainwood.explain.marking.key import AnswerKey
from gainwood.explain.marking.marks import MarkedSheet, common_questions, mark_sheet
from gainwood.explain.marking.questions import Question
from gainwood.words.catalogue import say

# Hidden files, and the locks that Excel and LibreOffice leave beside an open one.
_NOT_SHEETS = (".", "~$")


def sheets_in(answers: Path, output: Path | None, data: Path) -> list[Path]:
    """The file, or a folder's files but for the table and an earlier gradebook."""
    if not answers.is_dir():
        return [answers]
    files = [
        path
        for path in sorted(answers.iterdir())
        if path.is_file() and not path.name.startswith(_NOT_SHEETS)
    ]
    is_among_them = output is not None and output.resolve() in map(Path.resolve, files)
    if output is not None and is_among_them and _read(output, None, is_class=True) is not None:
        raise InputError(f"{output} is a sheet, and would be lost. Give -o another name.")
    others = {path.resolve() for path in (output, data) if path is not None}
    if not (files := [path for path in files if path.resolve() not in others]):
        raise InputError(f"{answers} has no files. Put the students' sheets in it.")
    return files


def grade_sheets(
    key: AnswerKey,
    asked: Sequence[Question] | None,
    files: Sequence[Path],
    digits: int,
    encoding: str | None,
    *,
    is_class: bool,
) -> list[Grade]:
    """Mark sheets about one table. A class is marked out of one total, whatever was deleted."""
    sheets = [_read(path, encoding, is_class=is_class) for path in files]
    if asked is None and is_class:
        asked = common_questions(key, [sheet for sheet in sheets if sheet])
    return [
        _grade(path.stem, path, sheet, key, asked, digits)
        for path, sheet in zip(files, sheets, strict=True)
    ]


def grade_exercises(
    folder: Path,
    exercise: Exercise,
    files: Sequence[Path],
    digits: int,
    lang: str,
    encoding: str | None,
    *,
    is_class: bool,
) -> list[Grade]:
    """Mark each sheet against its student's table. In a class, everyone gets a row."""
    handed_in = defaultdict(list)
    for path in files:
        handed_in[exercise.student_of(path)].append(path)
    if None in handed_in and not is_class:
        raise InputError(
            f"The name of {files[0]} does not say whose it is. Name it after the student, as in "
            f"{exercise.students[0]}{files[0].suffix}."
        )
    grades = []
    for student in (each for each in exercise.students if is_class or each in handed_in):
        key, asked = exercise.key(exercise.table_of(folder, student), lang)
        if not (paths := handed_in[student]):
            note = say(lang, "marking.gradebook.no_sheet")
            grades.append(Grade(student, "", MarkedSheet([], len(asked)), note))
        for path in paths:
            sheet = _read(path, encoding, is_class=is_class)
            grade = _grade(student, path, sheet, key, asked, digits)
            if len(paths) > 1 and not grade.note:
                grade = replace(grade, note=say(lang, "marking.gradebook.several", file=path.name))
            grades.append(grade)
    for path in handed_in[None]:
        note = say(lang, "marking.gradebook.no_student", file=path.name)
        grades.append(Grade(path.stem, str(path), MarkedSheet([], 0), note))
    return grades


def _read(path: Path, encoding: str | None, *, is_class: bool) -> list[Answer] | None:
    """None for a file of a class's that is no worksheet."""
    try:
        return read_answers(path, encoding)
    except InputError:
        if is_class:
            return None
        raise


def _grade(
    student: str,
    path: Path,
    answers: list[Answer] | None,
    key: AnswerKey,
    asked: Sequence[Question] | None,
    digits: int,
) -> Grade:
    if answers is None:
        note = say(key.notation.lang, "marking.gradebook.unreadable", file=path.name)
        return Grade(student, str(path), MarkedSheet([], 0), note)
    return Grade(student, str(path), mark_sheet(key, answers, digits, asked))
