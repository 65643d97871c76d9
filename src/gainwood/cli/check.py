"""`gainwood check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gainwood.cli.explain import textbook_tree
from gainwood.cli.options import AsJson, Base, Depth, Learning, Nodes, Problem, Reading
from gainwood.cli.terminal import check_output, deliver, is_standard_stream, note, show, show_json
from gainwood.errors import InputError
from gainwood.words.languages import Language

if TYPE_CHECKING:
    import polars as pl

    from gainwood.explain.marking.gradebook import Grade
    from gainwood.explain.marking.key import AnswerKey

_DIGITS = 2


def check(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA", readable=False, help="A table, or a folder from 'gainwood exercise'."
        ),
    ],
    answers: Annotated[
        Path,
        Argument(
            metavar="ANSWERS",
            readable=False,
            help="A CSV or xlsx file with the columns node, quantity, column, branch and answer; "
            "or a folder of them.",
        ),
    ],
    problem: Problem,
    learning: Learning,
    reading: Reading,
    blank: Annotated[
        bool, Option("--blank", help="Write ANSWERS as a worksheet to fill in; - prints it.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write a row of marks for each student."),
    ] = None,
    digits: Annotated[
        int | None,
        Option(metavar="N", min=1, max=10, help="Decimals that must be right; by default 2."),
    ] = None,
    node: Nodes = None,
    depth: Depth = None,
    base: Base = "2",
    lang: Annotated[
        Language | None, Option(help="The language; by default English, or the exercise's.")
    ] = None,
    show_all: Annotated[
        bool, Option("--all", help="Show every wrong answer, not only the first.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Mark entropies and gains that were worked out by hand, on one sheet or a whole class's.

    Example: gainwood check weather.csv answers.csv --blank, fill it in, and run it without --blank
    """
    _check_paths(data, answers, output, blank)
    from gainwood.explain.detail import choose_nodes
    from gainwood.explain.exercises.folder import read_exercise
    from gainwood.explain.marking import grading
    from gainwood.explain.notation import parse_base

    log_base, is_chosen = parse_base(base), bool(node) or depth is not None
    is_class = not blank and (answers.is_dir() or output is not None)
    files = [] if blank else grading.sheets_in(answers, output, data)
    if data.is_dir():
        if blank or is_chosen or base != "2" or (problem, learning) != (Problem(), Learning()):
            raise InputError(f"{data} has its own worksheets and options. Leave those out.")
        exercise = read_exercise(data)
        lang, digits = lang or exercise.lang, digits or exercise.digits
        grades = grading.grade_exercises(
            data, exercise, files, digits, lang, reading.encoding, is_class=answers.is_dir()
        )
    else:
        lang, digits = lang or "en", digits or _DIGITS
        key = _answer_key(data, reading, problem, learning, lang, log_base)
        asked = key.worksheet(choose_nodes(key.tree, node, depth)) if blank or is_chosen else None
        if blank:
            from gainwood.explain.marking.worksheet import worksheet

            _write(worksheet(asked or [], lang), answers, lang, "wrote_worksheet")
            return
        grades = grading.grade_sheets(
            key, asked, files, digits, reading.encoding, is_class=answers.is_dir()
        )
    if is_class:
        _report_class(grades, output, lang, as_json)
    else:
        _report_one(grades[0], lang, show_all, as_json)


def _check_paths(data: Path, answers: Path, output: Path | None, blank: bool) -> None:
    is_there = not is_standard_stream(answers) and answers.exists()
    if blank and output is not None:
        raise InputError("--blank writes the worksheet to ANSWERS. Leave out -o.")
    if blank and is_there:
        raise InputError(
            f"{answers} exists, and a blank worksheet would replace the answers in it. Choose "
            "another name, or leave out --blank to check them."
        )
    if not (blank or is_there or is_standard_stream(answers)):
        raise InputError(
            f"There is no file {answers}. Give --blank to write a worksheet of that name."
        )
    if blank:
        check_output(answers, data)
    check_output(output, data, answers)
    if output is not None and output.exists() and output.resolve().parent.parent == data.resolve():
        raise InputError(f"{output} is part of the exercise. Give -o another name.")


def _answer_key(
    data: Path, reading: Reading, problem: Problem, learning: Learning, lang: Language, base: float
) -> "AnswerKey":
    from gainwood.explain.marking.key import AnswerKey
    from gainwood.explain.notation import Notation

    examples, tree = textbook_tree(data, reading, problem, learning, lang)
    return AnswerKey(
        tree,
        examples.encoded_for(tree.settings),
        Notation(lang, base, criterion=tree.settings.criterion_name),
    )


def _report_one(grade: "Grade", lang: Language, show_all: bool, as_json: bool) -> None:
    from gainwood.explain.marking.feedback import feedback, sheet_record

    if not grade.sheet.marks:
        raise InputError(f"{grade.file} has no answers yet. Fill in its column 'answer'.")
    if as_json:
        show_json(sheet_record(grade.sheet, grade.file, lang))
    else:
        show(feedback(grade.sheet, grade.file, lang, show_all=show_all))
    if grade.sheet.wrong:
        raise Exit(1)


def _report_class(
    grades: list["Grade"], output: Path | None, lang: Language, as_json: bool
) -> None:
    from gainwood.explain.marking.gradebook import gradebook

    if as_json:
        show_json({"students": [grade.record(lang) for grade in grades]})
    if output is not None or not as_json:
        _write(gradebook(grades, lang), output, lang, "wrote_gradebook")


def _write(table: "pl.DataFrame", path: Path | None, lang: Language, message: str) -> None:
    from gainwood.explain.marking.worksheet import write_for_spreadsheet
    from gainwood.words.catalogue import say

    if path is None or is_standard_stream(path):
        deliver(table.write_csv(), None)
    else:
        write_for_spreadsheet(table, path, lang)
        note(say(lang, f"marking.feedback.{message}", file=path, count=table.height))
