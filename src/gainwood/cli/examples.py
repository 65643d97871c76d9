"""Picking the target, the task and the weights out of a table that has been read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from gainwood import limits
from gainwood.cli.options import Answers, Problem, Validation
from gainwood.errors import InputError
from gainwood.files.cells import FileCells, as_text, unnamed
from gainwood.files.matching import match_names
from gainwood.files.numbers import nan_as_null
from gainwood.files.phrases import counted, quote
from gainwood.files.reading import TableFile
from gainwood.files.source import no_rows
from gainwood.runtime.memory import Floats
from gainwood.settings import Label, Settings, Task
from gainwood.table.encode import encode_training
from gainwood.table.encoded import Training
from gainwood.table.ordering import with_orders
from gainwood.table.outliers import describe_mistyped
from gainwood.table.schema import CellFormat
from gainwood.tree.tree import Tree

if TYPE_CHECKING:
    from gainwood.measures.ranking import Ranking

# Whole numbers are taken for class labels up to this many distinct values.
_MOST_NUMBERED_CLASSES = 20
# In a small table, more than this many are a quantity if they seldom repeat.
_FEW_CLASSES = 5
# These first rows settle it for nearly any measurement, and spare a pass over millions.
_ROWS_TO_GLANCE_AT = 5_000


@dataclass(frozen=True)
class Examples:
    """Rows with their right answers. `notes` tell how the file was read.

    `groups` and `times` are the columns that --group and --time name, which X does not have.
    """

    X: pl.DataFrame
    y: pl.Series
    weights: Floats | None
    task: Task
    categorical: tuple[str, ...]
    notes: list[str]
    groups: pl.Series | None = field(default=None, kw_only=True)
    times: pl.Series | None = field(default=None, kw_only=True)
    cell_formats: dict[str, CellFormat] = field(default_factory=dict, kw_only=True)

    @property
    def target(self) -> str:
        """The name of the column to predict."""
        return self.y.name

    @cached_property
    def encoded(self) -> Training:
        """The same rows as the engine takes them."""
        training = encode_training(
            self.X, self.y, self.weights, categorical=self.categorical, task=self.task
        )
        return replace(training, schema=training.schema.with_cell_formats(self.cell_formats))

    def encoded_for(self, settings: Settings) -> Training:
        """The same, with the categories in the order that a tree of these settings has them."""
        return with_orders(self.encoded, settings, self.X)

    @property
    def n_rows(self) -> int:
        """How many rows there are to learn from."""
        return self.X.height

    @property
    def classes(self) -> tuple[Label, ...]:
        """The sorted labels; empty for regression."""
        return self.encoded.schema.classes

    @cached_property
    def missing_counts(self) -> dict[str, int]:
        """How many cells of each input column are missing."""
        return {column.name: nan_as_null(unnamed(column)).null_count() for column in self.X}

    def learn(self, settings: Settings, n_threads: int, progress: Callable[[float], None]) -> Tree:
        """Fit a tree to these rows."""
        from gainwood.learn import learn_tree

        return learn_tree(self.encoded_for(settings), settings, n_threads, progress)

    def rank(self, base: float, n_threads: int) -> "Ranking":
        """Rank the input columns."""
        from gainwood.measures.ranking import rank_training

        return rank_training(self.encoded, base, n_threads)


def _find_column(name: str, cells: FileCells, option: str) -> str:
    """Give the file's name for the column that an option names."""
    return match_names([name], cells, [], purpose=f"{option} names")[name]


def check_has_rows(cells: FileCells) -> None:
    """Refuse a table that is only a header."""
    if cells.frame.is_empty():
        raise no_rows(cells.source)


def _roles(
    table: TableFile, problem: Problem, validation: Validation
) -> tuple[list[str], str, dict[str, str]]:
    """Name the input columns, the target, and the column of each option that was given."""
    cells, names = table.cells, table.frame.columns
    given = {
        "--target": problem.target,
        "--weight": problem.weight
        or next((x for x in cells.with_role("weight") if x in names), None),
        "--group": validation.group,
        "--time": validation.time,
    }
    named: dict[str, str] = {}
    for option, text in given.items():
        if text is None:
            continue
        name = _find_column(text, cells, option)
        if name not in names:
            raise InputError(f"The column {quote(name)} is needed, so --ignore cannot name it.")
        for other in (other for other in named if named[other] == name and other != "--group"):
            raise InputError(f"The column {quote(name)} cannot be both {other} and {option}.")
        named[option] = name
    inputs, target = [name for name in names if name not in named.values()], named.get("--target")
    if target is None and inputs:
        target = inputs.pop()
    if target is None or not inputs:
        raise InputError(
            f"{cells.source} needs a column to predict and at least one other to predict it from. "
            "If its columns ran together, name the character between them with --separator."
        )
    preferred = [_find_column(text, cells, "--prefer") for text in problem.prefer or ()]
    for name in (name for name in preferred if name not in inputs):
        raise InputError(f"--prefer names {quote(name)}, which is not a column to split on.")
    return list(dict.fromkeys([*preferred, *inputs])), target, named


def examples_of(
    table: TableFile, problem: Problem, validation: Validation | None = None
) -> Examples:
    """Split a table into the columns to learn from, the target, the weights, groups and times."""
    cells = table.cells
    check_has_rows(cells)
    inputs, target, named = _roles(table, problem, validation or Validation())
    group, time = named.get("--group"), named.get("--time")
    kept = dict.fromkeys(name for name in (*inputs, group, time) if name is not None)
    X = pl.DataFrame([table.frame.get_column(name) for name in kept])
    y, notes = table.frame.get_column(target), list(table.notes)
    weights = table.frame.get_column(named["--weight"]) if "--weight" in named else None
    as_read = unnamed(y)
    X, y, weight_values = labelled_rows(X, y, weights, cells, problem, notes)
    task = problem.task or likely_task(unnamed(y), is_categorical=target in table.categorical)
    if task == "regression" and as_read.dtype.is_numeric():
        numbers = as_read.cast(pl.Float64).to_numpy()
        notes += filter(None, [describe_mistyped(target, numbers, cells.locate)])
    return Examples(
        pl.DataFrame(X.get_columns()[: len(inputs)]),
        _as_target(y, task, cells.source),
        weight_values,
        task,
        tuple(name for name in table.categorical if name in inputs),
        notes,
        groups=None if group is None else X.get_column(group),
        times=None if time is None else X.get_column(time),
        cell_formats=table.cell_formats,
    )


def labelled_rows(
    X: pl.DataFrame,
    y: pl.Series,
    weights: pl.Series | None,
    cells: FileCells,
    answers: Answers,
    notes: list[str],
) -> tuple[pl.DataFrame, pl.Series, Floats | None]:
    """Check the weights, and refuse or leave out the rows that have no target."""
    values = None if weights is None else _weight_values(weights, cells)
    labels = unnamed(y)
    is_known = nan_as_null(labels).is_not_null()
    if is_known.all():
        return X, y, values
    unlabelled = (~is_known).arg_true()
    if not is_known.any():
        raise InputError(
            f"{cells.source}: the target {quote(y.name)} is empty. Name another with --target."
        )
    if not answers.drop_missing_target:
        raise InputError(
            f"{cells.source}: the target {quote(y.name)} is missing in "
            f"{counted(len(unlabelled), 'row')} (first at {cells.locate(unlabelled[0])}). Give "
            "--drop-missing-target to leave such rows out, or name another column with --target."
        )
    notes.append(f"Left out {counted(len(unlabelled), 'row')} with no {quote(y.name)}.")
    values = None if values is None else values[is_known.to_numpy()]
    return X.filter(is_known), labels.filter(is_known).alias(y.name), values


def _weight_values(weights: pl.Series, cells: FileCells) -> Floats:
    values: Floats = unnamed(weights).cast(pl.Float64, strict=False).to_numpy()
    unusable = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
    if len(unusable):
        raise InputError(
            f"{cells.source}, {cells.locate(int(unusable[0]))}: the weight {quote(weights.name)} "
            "must be a number, 0 or more."
        )
    return values


def likely_task(y: pl.Series, *, is_categorical: bool) -> Task:
    """Take a target of many different numbers for a quantity, and any other for classes."""
    if is_categorical or not y.dtype.is_numeric():
        return "classification"
    distinct = y.head(_ROWS_TO_GLANCE_AT).unique()
    if len(distinct) <= _MOST_NUMBERED_CLASSES:
        distinct = y.unique()
    has_fractions = (distinct.cast(pl.Float64) % 1 != 0).any()
    is_measured = (
        len(distinct) > _MOST_NUMBERED_CLASSES
        or (len(distinct) > 2 and has_fractions)
        or (len(distinct) > _FEW_CLASSES and 2 * len(distinct) > len(y))
    )
    return "regression" if is_measured else "classification"


def _as_target(y: pl.Series, task: Task, source: str) -> pl.Series:
    values = unnamed(y)
    if task == "regression":
        if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
            raise InputError(
                f"{source}: regression needs numbers, but the target {quote(y.name)} holds "
                f"values such as {quote(values[0])}. Leave out --task, or name another --target."
            )
        return values.cast(pl.Float64).alias(y.name)
    if values.dtype.is_decimal():
        values = as_text(values)
    if (n_classes := values.n_unique()) > limits.MAX_CLASSES:
        raise InputError(
            f"{source}: the target {quote(y.name)} has {n_classes:,} distinct values; the limit "
            f"is {limits.MAX_CLASSES:,} classes. Name the column to predict with --target."
        )
    return values.alias(y.name)
