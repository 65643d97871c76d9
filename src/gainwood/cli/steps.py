"""The steps that commands share: read a table, fit a tree, assess it, load a model.

Import this inside a command, not at the top of its module: it loads polars and NumPy.
"""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from gainwood.cli.examples import Examples, examples_of
from gainwood.cli.options import Learning, Problem, Reading, Validation
from gainwood.cli.progress import working
from gainwood.cli.scored import ScoredRows, scored_rows
from gainwood.cli.settings import settings_for
from gainwood.cli.terminal import note, note_all
from gainwood.errors import InputError
from gainwood.files.chunks import is_partitioned
from gainwood.files.options import format_by_extension
from gainwood.files.phrases import listing, quote
from gainwood.files.reading import read_cells, read_file
from gainwood.runtime import jit
from gainwood.runtime.threads import thread_count
from gainwood.settings import Algorithm
from gainwood.table.schema import Column
from gainwood.tree import model_file
from gainwood.tree.tree import Tree

if TYPE_CHECKING:
    from gainwood.quality import Quality

# A smaller file may well be done without numba.
_BYTES_THAT_NEED_KERNELS = 1 << 22


@functools.cache
def _announce_compilation() -> None:
    note("Compiling code for this kind of job. It is kept, so this happens once.")


jit.compile_listeners.append(_announce_compilation)


@contextmanager
def importing_numba(data: Path) -> Iterator[None]:
    """Import numba while polars, which needs no GIL, reads a file that will call for kernels."""
    with ThreadPoolExecutor(1) as pool:
        if data.is_file() and data.stat().st_size >= _BYTES_THAT_NEED_KERNELS:
            pool.submit(jit.load_numba)
        yield


def read_training(
    data: Path, reading: Reading, problem: Problem, validation: Validation | None = None
) -> Examples:
    """Read a file, say how it was read, and pick its target and task."""
    with working("Reading"), importing_numba(data):
        examples = examples_of(read_file(data, reading.options), problem, validation)
    note_all(examples.notes)
    return examples


@contextmanager
def opened_training(
    data: Path,
    reading: Reading,
    problem: Problem,
    learning: Learning,
    scheduler: str | None,
    validation: Validation | None = None,
) -> Iterator[Examples]:
    """As `read_training`, but a folder, a glob or a very large file stays in partitions."""
    if scheduler is None and not is_partitioned(data, reading.options):
        yield read_training(data, reading, problem, validation)
        return
    if validation and (validation.group is not None or validation.time is not None):
        raise InputError(
            "--group and --time need a table in memory. For one in partitions, keep whole groups "
            "or the latest rows in a file of their own, and give that as --test."
        )
    if find_spec("dask") is None or find_spec("distributed") is None:
        raise InputError(
            "Folders, globs, clusters and files too large for memory need Dask. Install gainwood "
            "with its 'dask' extra, or: pip install 'dask[dataframe,distributed]'"
        )
    from gainwood.cli.large import partitioned_examples

    with partitioned_examples(data, reading.options, problem, learning, scheduler) as examples:
        note_all(examples.notes)
        yield examples


def fit(examples: Examples, learning: Learning, default_algorithm: Algorithm = "auto") -> Tree:
    """Fit the tree that the options ask for."""
    with working("Fitting") as report:
        settings = settings_for(
            learning,
            default_algorithm,
            examples.task,
            examples.categorical,
            examples.classes,
        )
        tree = examples.learn(settings, thread_count(learning.jobs), report)
    for column in tree.schema.columns:
        if column.ordered and (column.name, ()) in settings.ordered:
            note(f"Ordered {quote(column.name)} as {listing(column.categories, 12)}.")
    for column in tested_columns(tree):
        if column.identifier:
            note(
                f"The tree tests {quote(column.name)}, which looks like an identifier and will "
                "not carry over to new rows. Leave it out with --ignore."
            )
    return tree


def read_test(
    path: Path | None, reading: Reading, problem: Problem, examples: Examples
) -> ScoredRows | None:
    """Read the table of --test, if there is one, as the training table was read."""
    if path is None:
        return None
    schema, options = examples.encoded.schema, reading.options
    needed = [at for at, column in enumerate(schema.columns) if not column.identifier]
    group = None if examples.groups is None else examples.groups.name
    with working("Reading"):
        rows = scored_rows(read_cells(path, options), options, problem, schema, needed, group)
    note_all([f"{path}: {text}" for text in rows.notes])
    return rows


def assess(
    examples: Examples, learning: Learning, tree: Tree, test: ScoredRows | None = None
) -> "Quality | None":
    """Estimate a tree's quality on new rows; None if the table is too small for that."""
    from gainwood.quality import assess_on_test, assess_training
    from gainwood.quality.units import read_keys

    training, n_threads = examples.encoded_for(tree.settings), thread_count(learning.jobs)
    groups = read_keys(examples.X, examples.groups, "--group", examples.weights)
    times = read_keys(examples.X, examples.times, "--time", examples.weights)
    with working("Measuring quality") as report:
        if test is None:
            return assess_training(tree, training, n_threads, report, groups=groups, times=times)
        table = test.X, test.y, test.weights
        return assess_on_test(
            tree, training, table, n_threads, report, groups=groups, test_groups=test.group
        )


def load_model(path: Path) -> Tree:
    """Load a saved tree."""
    try:
        return model_file.load(path)
    except InputError as error:
        if path.suffix.lower() == ".json" or not format_by_extension(path.name):
            raise
        raise InputError(
            f"{path} is a table, but the model comes first. 'gainwood fit {path.name} -o "
            "model.json' makes one."
        ) from error


def tested_columns(tree: Tree) -> list[Column]:
    """Give the columns that a file must have for the tree to predict from it."""
    return [tree.schema.columns[position] for position in tree.tested_columns]


def model_inputs(tree: Tree, frame: pl.DataFrame) -> pl.DataFrame:
    """Give all of a model's columns; those that it never tests, which were not read, are empty."""
    tested = {column.name for column in tested_columns(tree)}
    empty = pl.Series(dtype=pl.Null).extend_constant(None, frame.height)
    return pl.DataFrame(
        [
            frame.get_column(name) if name in tested else empty.alias(name)
            for name in tree.schema.names
        ]
    )
