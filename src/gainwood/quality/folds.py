"""Dividing a table's rows into those to learn from and those to score."""

import re
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from gainwood.errors import InputError
from gainwood.quality.results import Division, Method
from gainwood.quality.units import RowKeys, find_units, value_of
from gainwood.runtime.memory import MISSING, Ints
from gainwood.settings import CopiesReading
from gainwood.table.copies import find_copies
from gainwood.table.encoded import Training
from gainwood.words.values import show_value

FEWEST_ROWS = 20
FOLDS = 5
MOST_ROWS_FOR_FOLDS = 10_000
MOST_CELLS_FOR_FOLDS = 1_000_000
MOST_HOLD_OUT_TRAINING_ROWS = 100_000
MOST_HELD_OUT_ROWS = 25_000

_FEWEST_UNITS_FOR_HOLD_OUT = 2_000
# Text such as 2024-03 or 2024 Q1, whose alphabetical order is that of time.
_PERIOD = re.compile(r"\d{4}\W?[A-Z]?\d[\d\W]*")


@dataclass(frozen=True)
class Folds:
    """The rows in use, and each fold's: those to learn from and those to score."""

    training: Training
    splits: list[tuple[Ints, Ints]]
    units: Ints | None
    method: Method
    division: Division


def divide_rows(
    training: Training,
    seed: int,
    groups: RowKeys | None = None,
    times: RowKeys | None = None,
    *,
    copies: CopiesReading = "auto",
    every_row: bool = False,
) -> Folds | None:
    """Make folds, or one hold-out if the table is large; None if it has too few observations.

    Of a very large table they use a sample, unless they are to hold `every_row`.
    """
    rng = np.random.default_rng(seed)
    if times is not None:
        _check_times(times)
    rows = np.arange(training.table.n_rows)
    if not every_row:
        training, rows = sample_rows(training, rng, copies)
    groups, times = groups and groups.take(rows), times and times.take(rows)
    units, division = find_units(training, groups, copies, rows)
    n_rows = len(rows)
    unit_of = np.arange(n_rows) if units is None else units
    n_units = int(unit_of.max()) + 1
    if n_rows >= FEWEST_ROWS and groups is not None and n_units < 2:
        raise InputError(
            f"The column {groups.column.name!r} puts all rows in one group, so none can be kept "
            "from the tree. Name a column with more groups."
        )
    if (n_units if groups is None else n_rows) < FEWEST_ROWS:
        return None
    fold = _deal(training, unit_of, rng)
    is_small = n_rows <= MOST_ROWS_FOR_FOLDS and (
        n_rows * len(training.schema.columns) <= MOST_CELLS_FOR_FOLDS
    )
    n_folds = min(FOLDS, n_units) if is_small or n_units < _FEWEST_UNITS_FOR_HOLD_OUT else 1
    method: Method = "cross-validation" if n_folds > 1 else "hold-out"
    sides = [(fold != at, fold == at) for at in range(n_folds)]
    if times is not None:
        first = _first_scored_time(times)
        is_later, method = times.keys >= first, "later rows"
        shown = show_value(value_of(times.column, first))
        division = replace(division, time=times.column.name, scored_from=shown)
        if np.isin(unit_of[is_later], unit_of[~is_later]).any():
            # A group on both sides of the date is scored by a tree that has not met it.
            sides = [(~is_later & (fold != at), is_later & (fold == at)) for at in range(FOLDS)]
        else:
            sides = [(~is_later, is_later)]
    splits = [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in sides if a.any() and b.any()]
    return Folds(training, splits, units, method, division) if splits else None


def sample_rows(
    training: Training, rng: np.random.Generator, copies: CopiesReading = "auto"
) -> tuple[Training, Ints]:
    """Give at most as many rows as a hold-out uses, and their positions in the table.

    A weight that counts separate observations becomes so many rows, which folds may part.
    """
    most = MOST_HOLD_OUT_TRAINING_ROWS + MOST_HELD_OUT_ROWS
    weights, n_rows = training.weights, training.table.n_rows
    if (
        weights is not None
        and weights.sum() < 2**53
        and find_copies(training, copies).weights_are_counts
    ):
        ends = weights.astype(np.int64).cumsum()
        drawn = rng.choice(ends[-1], min(ends[-1], most), replace=False)
        rows = ends.searchsorted(np.sort(drawn), side="right")
        return Training(
            training.schema, training.table.take(rows), training.target[rows], None
        ), rows
    if n_rows <= most:
        return training, np.arange(n_rows)
    rows = np.sort(rng.choice(n_rows, most, replace=False))
    return training.take(rows), rows


def _deal(training: Training, units: Ints, rng: np.random.Generator) -> Ints:
    """Give each row its fold. Units are dealt by class, then size, so that folds keep the mix."""
    sizes = np.bincount(units)
    kinds = np.zeros(len(sizes))
    if training.schema.classes:
        kinds = np.rint(np.bincount(units, training.target) / sizes)
    order = rng.permutation(len(sizes))
    order = order[np.lexsort((-np.log2(sizes[order]).astype(int), kinds[order]))]
    fold = np.empty(len(sizes), np.int64)
    fold[order] = np.arange(len(sizes)) % FOLDS
    return fold[units]


def _check_times(times: RowKeys) -> None:
    column = times.column
    if n_missing := int((times.keys == MISSING).sum()):
        raise InputError(
            f"The time {column.name!r} is missing in {n_missing:,} of {len(times.keys):,} rows. "
            "Fill those in, or leave those rows out."
        )
    texts = [value for value in column.categories if isinstance(value, str)]
    if texts and (len(set(map(len, texts))) > 1 or not all(map(_PERIOD.fullmatch, texts))):
        raise InputError(
            f"The time {column.name!r} holds text such as {texts[0]!r}, whose order is not known. "
            "Give dates, numbers, or periods written as 2031-02."
        )


def _first_scored_time(times: RowKeys) -> int:
    """Give the time that starts the nearest to one fold's share of the rows."""
    distinct, counts = np.unique(times.keys, return_counts=True)
    if len(distinct) < 2:
        raise InputError(
            f"The time {times.column.name!r} is the same in every row, so no rows are later than "
            "others. Name another column."
        )
    later = 1 - counts.cumsum()[:-1] / counts.sum()
    return int(distinct[1 + np.abs(np.log(later * FOLDS)).argmin()])
