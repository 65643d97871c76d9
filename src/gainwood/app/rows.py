"""From a table that has been read to its first tree, and the rows that go with that."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gainwood.app.choices import Choices
from gainwood.app.validation import Parting
from gainwood.cli.examples import examples_of
from gainwood.cli.options import Validation
from gainwood.cli.scored import scored_rows
from gainwood.cli.settings import settings_for
from gainwood.edit import encode_rows
from gainwood.files.reading import TableFile
from gainwood.quality.units import read_keys
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_count
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree


class LabelledRows(NamedTuple):
    """A table with its right answers."""

    X: pl.DataFrame
    y: pl.Series
    weights: Floats | None

    def take(self, rows: Ints) -> "LabelledRows":
        """The given rows only."""
        weights = None if self.weights is None else self.weights[rows]
        return LabelledRows(self.X[rows], self.y[rows], weights)


@dataclass(frozen=True)
class Start:
    """The tree before any edit. There is no `parting` if no rows are set aside."""

    tree: Tree
    training: LabelledRows
    validation: LabelledRows | None
    parting: Parting | None
    notes: list[str]
    """How the table was read."""


def learn_start(table: TableFile, choices: Choices, known: Tree | None) -> Start:
    """Set rows aside and learn a tree from the others, unless that tree is `known` already."""
    aside, learning = choices.validation, choices.learning
    examples = examples_of(table, choices.problem, Validation(aside.group, aside.time))
    settings = settings_for(learning, "auto", examples.task, examples.categorical, examples.classes)
    rows = LabelledRows(examples.X, examples.y, examples.weights)
    keys = examples.groups, examples.times
    training, validation, parting = _part(rows, examples.encoded, keys, settings, choices)
    if known is None:
        examples = dataclasses.replace(examples, **training._asdict())
        known = examples.learn(settings, thread_count(learning.jobs), lambda share: None)
    return Start(known, training, validation, parting, examples.notes)


def open_start(table: TableFile, choices: Choices, model: Tree) -> Start:
    """Read the table by a saved model's columns, and set rows aside."""
    aside, schema = choices.validation, model.schema
    read = scored_rows(
        table.cells,
        choices.reading.options,
        choices.problem,
        schema,
        model.tested_columns,
        aside.group,
    )
    rows = LabelledRows(read.X, read.y, read.weights)
    whole, keys = encode_rows(schema, *rows), (read.group, aside.time)
    return Start(model, *_part(rows, whole, keys, model.settings, choices), read.notes)


def _part(
    rows: LabelledRows, whole: Training, keys: tuple[Any, Any], settings: Settings, choices: Choices
) -> tuple[LabelledRows, LabelledRows | None, Parting | None]:
    if choices.validation.no_validation:
        return rows, None, None
    groups, times = (
        read_keys(rows.X, column, option, rows.weights)
        for column, option in zip(keys, ("--group", "--time"), strict=True)
    )
    positions = np.arange(len(rows.y)) if rows.weights is None else np.flatnonzero(rows.weights)
    parting = Parting.of(whole, positions, settings, groups, times)
    if parting is None:
        return rows, None, None
    return rows.take(parting.training), rows.take(parting.validation), parting
