"""Finding the rows that are one observation: copies of a row, and the rows of a group."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.quality.results import Division
from gainwood.runtime.memory import MISSING, Ints
from gainwood.settings import CopiesReading
from gainwood.table.containers import open_table
from gainwood.table.copies import find_copies, input_digests
from gainwood.table.encoded import Encoded, Training
from gainwood.table.groups import grouping_column, number_groups
from gainwood.table.infer import infer_column
from gainwood.table.schema import Column
from gainwood.table.series import read_series
from gainwood.table.target import check_length, read_weights
from gainwood.tree.tree import threshold_of

_CHANCE_MARGIN = 3


class RowKeys(NamedTuple):
    """A column that says how rows belong together or follow one another."""

    column: Column
    keys: Ints

    def take(self, rows: Ints) -> "RowKeys":
        """The given rows only."""
        return RowKeys(self.column, self.keys[rows])

    def is_among(self, others: "RowKeys") -> NDArray[np.bool_]:
        """Tell for each row whether another table, encoded by itself, has its value."""
        known, column = others.keys[others.keys != MISSING], self.column
        if column.kind != others.column.kind:
            return np.zeros(len(self.keys), bool)
        if column.kind == "category":
            values = {others.column.categories[key] for key in np.unique(known).tolist()}
            known = np.flatnonzero([value in values for value in column.categories])
        return np.isin(self.keys, known)


def read_keys(X: Any, given: Any, role: str, weights: Any) -> RowKeys | None:
    """Encode the groups or times of X's rows of positive weight.

    `given` is the name of a column of X, a value for each row, or None.
    """
    if given is None:
        return None
    table = open_table(X)
    names, name = list(table.names or ()), getattr(given, "name", None)
    if isinstance(given, str):
        if given not in names:
            raise InputError(
                f"`{role}` names the column {given!r}, which the table does not have. Give one of "
                "its columns, or a value for each row."
            )
        name, given = given, table.series(names.index(given))
    name = name if isinstance(name, str) and name else role
    raw = read_series(given, name)
    check_length(raw.values, role, table.n_rows)
    if (weights := read_weights(weights, table.n_rows)) is not None:
        raw = raw.take(np.flatnonzero(weights))
    column, cells = infer_column(raw, name)
    return RowKeys(column, cells.keys())


def value_of(column: Column, key: int) -> Any:
    """Give the value of a column that has this key."""
    return column.categories[key] if column.kind == "category" else threshold_of(column, key)


def find_units(
    training: Training,
    groups: RowKeys | None = None,
    reading: CopiesReading = "auto",
    origins: Ints | None = None,
) -> tuple[Ints | None, Division]:
    """Number the rows so that copies, and the rows of a group, share a number; None if none do.

    Without `groups`, those of the table's repeated identifier are taken, if it has one.
    `origins` are the rows' positions in the user's table, where a count has become so many rows.
    """
    copies, division = find_copies(training, reading), Division()
    labellings = []
    units = copies.units
    if n_copies := len(units) - 1 - int(units.max()):
        division = replace(division, copies=n_copies)
        labellings.append(units)
    if found := groups or repeated_identifier(training, origins):
        labels = number_groups(found.keys)
        labellings.append(labels)
        division = replace(
            division,
            group=found.column.name,
            groups=int(labels.max()) + 1,
            group_is_detected=groups is None,
        )
    if not labellings:
        return None, division
    return _connected(*labellings) if len(labellings) > 1 else labellings[0], division


def repeated_identifier(training: Training, origins: Ints | None = None) -> RowKeys | None:
    """Give the column whose values group the rows, if there is one.

    Rows of one origin count once, or the line numbers of a table of counts would seem to repeat.
    """
    listed = training
    if origins is not None:
        first = np.unique(origins, return_index=True)[1]
        listed = training.take(first) if len(first) < len(origins) else training
    if (at := grouping_column(listed)) is None:
        return None
    cells = training.table.columns[at]
    return cells and RowKeys(training.schema.columns[at], cells.keys())


def count_seen_rows(
    training: Training, table: Encoded, groups: RowKeys | None, new_groups: RowKeys | None
) -> int:
    """Count the rows of another table that copy a training row or belong to a training group."""
    is_seen = np.zeros(table.n_rows, bool)
    known = input_digests(training)
    is_equal = np.isin(input_digests(dataclasses.replace(training, table=table)), known)
    # Chance repeats another table's rows about as often as it repeats the training table's own.
    counts = np.unique(known, return_counts=True)[1]
    by_chance = 1 - np.mean(counts == 1) * len(counts) / len(known)
    if is_equal.sum() > _CHANCE_MARGIN * (by_chance * table.n_rows + 1) or (
        by_chance and not find_copies(training).are_evidence
    ):
        is_seen |= is_equal
    if groups and new_groups:
        is_seen |= new_groups.is_among(groups)
    elif found := repeated_identifier(training):
        cells = table.columns[training.schema.columns.index(found.column)]
        assert cells is not None
        is_seen |= RowKeys(found.column, cells.keys()).is_among(found)
    return int(is_seen.sum())


def _connected(one: Ints, other: Ints) -> Ints:
    """Number the sets of rows that a chain of shared labels, of either kind, links."""
    least = np.arange(len(one))
    while True:
        before = least.copy()
        for labels in (one, other):
            by_label = np.full(labels.max() + 1, len(one))
            np.minimum.at(by_label, labels, least)
            np.minimum.at(least, least.copy(), by_label[labels])
            least = np.minimum(least, by_label[labels])
        least = least[least]
        if np.array_equal(least, before):
            return np.unique(least, return_inverse=True)[1]
