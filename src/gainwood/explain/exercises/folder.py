"""A class's exercises as files.

task.txt            what to do
tables/NAME.csv     one student's table
worksheets/NAME.csv their questions
solutions/NAME.*    the worksheet filled in, and the working
exercise.json       what marking needs to know
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import polars as pl

from gainwood.errors import InputError
from gainwood.explain.detail import choose_nodes
from gainwood.explain.exercises.tables import exercise_tables, solve
from gainwood.explain.explanation import Explanation, explain
from gainwood.explain.marking.answers import loosely
from gainwood.explain.marking.key import AnswerKey
from gainwood.explain.marking.questions import Question
from gainwood.explain.marking.worksheet import worksheet, write_for_spreadsheet
from gainwood.explain.notation import Notation
from gainwood.files.reading import read_table
from gainwood.settings import Settings
from gainwood.words.catalogue import messages, say
from gainwood.words.languages import Language

_DESCRIPTION = "exercise.json"
_ALGORITHM_NAMES = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
# What some system forbids in a file's name, or reads as a path.
_UNFIT_FOR_A_FILE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[.-]|\.$|^$|.{61}')


class Exercise(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What was set, and to whom."""

    students: tuple[str, ...]
    settings: Settings
    lang: Language
    digits: Annotated[int, msgspec.Meta(ge=1, le=10)]
    depth: int | None
    sheets: Literal["csv", "xlsx"]

    def __post_init__(self) -> None:
        seen: set[str] = set()
        for name in self.students:
            if _UNFIT_FOR_A_FILE.search(name):
                raise InputError(
                    f"{name!r} cannot name a file. Write it in at most 60 characters, without "
                    "signs such as / : * ? and with no dot at either end."
                )
            if loosely(name) in seen:
                raise InputError(f"Two students are called {name!r}. Add an initial or a number.")
            seen.add(loosely(name))

    def key(self, table: pl.DataFrame, lang: str) -> tuple[AnswerKey, list[Question]]:
        """A table's answer key, and the questions of its worksheet."""
        tree, training = solve(table, self.settings)
        key = AnswerKey(tree, training, Notation(lang, criterion=self.settings.criterion_name))
        return key, key.worksheet(choose_nodes(tree, None, self.depth))

    def table_of(self, folder: Path, student: str) -> pl.DataFrame:
        return read_table(folder / "tables" / f"{student}.{self.sheets}")

    def student_of(self, sheet: Path) -> str | None:
        """Whose sheet a file is. Course sites add to the names of the files that they collect."""

        def words(text: str) -> str:
            return " ".join(["", *map(loosely, re.findall(r"[^\W_]+", text)), ""])

        if exact := [name for name in self.students if loosely(name) == loosely(sheet.stem)]:
            return exact[0]
        found = [name for name in self.students if words(name) in words(sheet.stem)]
        longest = max(found, key=len, default=None)
        return longest if all(words(name) in words(longest or "") for name in found) else None


def write_exercises(
    folder: Path,
    exercise: Exercise,
    seed: int,
    shape: tuple[int, int],
    solution: tuple[str, Callable[[Explanation], str]],
    progress: Callable[[float], None],
    *,
    has_tie: bool,
) -> None:
    """Write a new folder, whole or not at all. `solution` is a file ending and its printer.

    A student's table depends on the seed and their own name, so a class can be added to.
    """
    lang, (ending, printer) = exercise.lang, solution
    with tempfile.TemporaryDirectory(prefix=".gainwood-", dir=folder.parent) as scratch:
        draft = Path(scratch) / "draft"
        for part in ("tables", "worksheets", "solutions"):
            (draft / part).mkdir(parents=True)
        used: set[tuple[object, ...]] = set()
        for done, student in enumerate(exercise.students):
            progress(done / len(exercise.students))
            tables = exercise_tables(
                f"{seed} {student}", *shape, exercise.settings, lang, has_tie=has_tie
            )
            table = next(each for each in tables if tuple(sorted(each.rows())) not in used)
            used.add(tuple(sorted(table.rows())))
            key, questions = exercise.key(table, lang)
            parts = {
                "tables": table,
                "worksheets": worksheet(questions, lang),
                "solutions": worksheet(questions, lang, exercise.digits + 1),
            }
            for part, frame in parts.items():
                write_for_spreadsheet(frame, draft / part / f"{student}.{exercise.sheets}", lang)
            X, y = table[:, :-1], table.to_series(-1)
            worked = explain(key.tree, X, y, digits=exercise.digits + 1, rows=True, lang=lang)
            (draft / "solutions" / f"{student}{ending}").write_text(printer(worked), "utf-8")
        (draft / "task.txt").write_text(_task(exercise, has_tie), "utf-8")
        (draft / _DESCRIPTION).write_bytes(msgspec.json.format(msgspec.json.encode(exercise)))
        draft.replace(folder)


def read_exercise(folder: Path) -> Exercise:
    """The description of a folder that `write_exercises` made."""
    try:
        return msgspec.json.decode((folder / _DESCRIPTION).read_bytes(), type=Exercise)
    except (OSError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{folder} is no folder of exercises: its {_DESCRIPTION} is missing or damaged. Give a "
            "table, or a folder that 'gainwood exercise' wrote."
        ) from error


def numbered_students(count: int, lang: str) -> Sequence[str]:
    """Names for a class that has no list."""
    return [say(lang, "exercise.student", number=f"{at + 1:02}") for at in range(count)]


def _task(exercise: Exercise, has_tie: bool) -> str:
    lang, algorithm = exercise.lang, _ALGORITHM_NAMES[exercise.settings.algorithm]
    keys = [key for key in messages(lang, "exercise")["task"] if has_tie or key != "ties"]
    remainder = Notation(lang, criterion=exercise.settings.criterion_name).name("remainder")
    fields = {"algorithm": algorithm, "count": exercise.digits, "remainder": remainder}
    return "\n\n".join(say(lang, f"exercise.task.{key}", **fields) for key in keys) + "\n"
