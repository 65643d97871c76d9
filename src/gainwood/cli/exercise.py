"""`gainwood exercise`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gainwood.cli.explain import Format
from gainwood.cli.options import Depth, Lang
from gainwood.cli.progress import working
from gainwood.cli.terminal import note
from gainwood.errors import InputError

_MOST_STUDENTS = 1000
_ENDINGS = {"text": ".txt", "markdown": ".md", "latex": ".tex", "html": ".html"}


def exercise(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new folder to write.")],
    students: Annotated[
        int | None,
        Option(metavar="N", min=1, max=_MOST_STUDENTS, help="How many students; by default 1."),
    ] = None,
    names: Annotated[
        Path | None, Option(metavar="FILE", help="A text file with a student's name on each line.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="Another gives other tables.")] = 0,
    rows: Annotated[int, Option(metavar="N", min=8, max=60, help="Rows in a table.")] = 12,
    columns: Annotated[int, Option(metavar="N", min=3, max=6, help="Columns to split on.")] = 4,
    ties: Annotated[bool, Option("--ties", help="Let two columns tie at one node.")] = False,
    algorithm: Annotated[
        Literal["id3", "c45", "cart"],
        Option("--algorithm", "-a", help="By which to grow the tree."),
    ] = "id3",
    depth: Depth = None,
    digits: Annotated[
        int, Option(metavar="N", min=1, max=10, help="Decimals that an answer must have right.")
    ] = 2,
    sheets: Annotated[Literal["csv", "xlsx"], Option(help="Of tables and worksheets.")] = "csv",
    output_format: Annotated[Format, Option("--format", "-f", help="Of the solutions.")] = "html",
    lang: Lang = "en",
) -> None:
    """Make a different small table for each student, with a worksheet and a worked solution.

    Example: gainwood exercise homework --students 30, and later gainwood check homework returned
    """
    if names is not None and students is not None:
        raise InputError("Give --students or --names, not both.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists, and what is in it would be lost. Name a new folder.")
    if not folder.resolve().parent.is_dir():
        raise InputError(f"Cannot write {folder}: there is no folder {folder.parent}.")
    from gainwood.explain import Explanation
    from gainwood.explain.exercises.folder import Exercise, numbered_students, write_exercises
    from gainwood.settings import Settings
    from gainwood.words.catalogue import say

    listed = numbered_students(students or 1, lang) if names is None else _read_names(names)
    settings = Settings(algorithm=algorithm, prune=False, min_samples_leaf=1)
    task = Exercise(tuple(listed), settings, lang, digits, depth, sheets)
    solution = _ENDINGS[output_format], getattr(Explanation, f"to_{output_format}")
    with working("Making exercises") as report:
        shape = rows, columns
        write_exercises(folder.resolve(), task, seed, shape, solution, report, has_tie=ties)
    note(say(lang, "exercise.wrote", folder=folder, count=len(listed)))


def _read_names(path: Path) -> list[str]:
    from gainwood.files.decoding import as_utf8, text_of
    from gainwood.files.source import open_source

    lines = text_of(as_utf8(open_source(path), None, [])).splitlines()
    names = [line.strip() for line in lines if line.strip()]
    if len(names) > _MOST_STUDENTS:
        raise InputError(f"{path} has over {_MOST_STUDENTS:,} names. Divide the class.")
    return names
