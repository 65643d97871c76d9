"""`gainwood report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gainwood.cli.options import Lang, Learning, Output, Problem, Reading, Validation
from gainwood.cli.progress import working
from gainwood.cli.terminal import check_output, deliver, note_all
from gainwood.errors import InputError

if TYPE_CHECKING:
    from gainwood.cli.scored import ScoredRows
    from gainwood.tree.tree import Tree


def report(
    files: Annotated[
        list[Path],
        Argument(
            metavar="[MODEL] DATA",
            readable=False,
            help="A table to learn from; or a saved model, and its own table or new rows.",
        ),
    ],
    problem: Problem,
    validation: Validation,
    learning: Learning,
    reading: Reading,
    output: Output = None,
    no_quality: Annotated[
        bool, Option("--no-quality", help="Skip the extra fits that measure quality.")
    ] = False,
    lang: Lang = "en",
) -> None:
    """Write an interactive HTML page about a new tree, or about a saved one on a table.

    Example: gainwood report loans.csv --target repaid -o report.html
    """
    model, data = model_and_data(files, problem, learning)
    check_output(output, model, data, validation.test)
    if output is None and sys.stdout.isatty():
        raise InputError("The report is a web page. Name a file for it, as in -o report.html.")
    from gainwood.report import to_html

    if model is None:
        tree, table = _fitted(data, reading, problem, validation, learning)
    else:
        tree, table = _loaded(model, data, reading, problem, validation)
    with working("Writing the report"):
        page = to_html(tree, **table, with_quality=not no_quality, lang=lang, n_jobs=learning.jobs)
    deliver(page, output)


def model_and_data(
    files: list[Path], problem: Problem, learning: Learning
) -> tuple[Path | None, Path]:
    """Tell the files of ``[MODEL] DATA`` apart, and refuse options that a saved model ignores."""
    if len(files) > 2:
        raise InputError(f"Give one table, or a model and a table, not {len(files)} files.")
    if len(files) == 1:
        return None, files[0]
    if problem.task is not None or learning != Learning(jobs=learning.jobs):
        raise InputError(
            f"{files[0]} is taken for a saved model, which is not fitted again. Leave out the "
            "options of a fit, or give the table alone."
        )
    return files[0], files[1]


def _fitted(
    data: Path, reading: Reading, problem: Problem, validation: Validation, learning: Learning
) -> tuple["Tree", dict[str, Any]]:
    from gainwood.cli import steps

    examples = steps.read_training(data, reading, problem, validation)
    test = steps.read_test(validation.test, reading, problem, examples) if validation.test else None
    keys = {"groups": examples.groups, "time": examples.times}
    named = {role: column for role, column in keys.items() if column is not None}
    X = examples.X.hstack(list({column.name: column for column in named.values()}.values()))
    table = {"X": X, "y": examples.y, "sample_weight": examples.weights, "test": _as_tuple(test)}
    return steps.fit(examples, learning), table | {role: each.name for role, each in named.items()}


def _loaded(
    model: Path, data: Path, reading: Reading, problem: Problem, validation: Validation
) -> tuple["Tree", dict[str, Any]]:
    from gainwood.cli import steps
    from gainwood.cli.scored import scored_rows
    from gainwood.files.reading import read_cells

    tree, options = steps.load_model(model), reading.options

    def read(path: Path) -> "ScoredRows":
        with working("Reading"):
            cells, needed = read_cells(path, options), tree.tested_columns
            rows = scored_rows(cells, options, problem, tree.schema, needed, validation.group)
        note_all(rows.notes)
        return rows

    rows, test = read(data), read(validation.test) if validation.test else None
    table = {"X": rows.X, "y": rows.y, "sample_weight": rows.weights, "test": _as_tuple(test)}
    return tree, table | {"groups": rows.group, "time": validation.time}


def _as_tuple(rows: "ScoredRows | None") -> tuple[Any, ...] | None:
    return None if rows is None else (rows.X, rows.y, rows.weights)
