"""Naming the tested columns that seem to be filled in after the outcome."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.quality.predictions import Outcomes
from gainwood.quality.results import Leak, Quality
from gainwood.quality.units import value_of
from gainwood.runtime.memory import MISSING, UNSEEN, Ints
from gainwood.settings import Label
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Column, Schema
from gainwood.tree.importance import column_importances
from gainwood.tree.tree import Tree

# A column is suspect if it gives this share of the gain of a tree that is nearly always right:
# one that keeps at most this share of the baseline's mistakes, or of its squared error.
_WHOLE_IMPORTANCE = 0.95
_WHOLE_MISTAKES, _WHOLE_SQUARED_ERROR = 0.05, 0.02
# Too few rows prove nothing: a leak must give this many away.
_FEWEST_ROWS = 10
# A partial leak marks this share of one class, which has nearly all the marked rows, and so many
# times as often as it marks the others.
_PARTIAL_SHARE, _PARTIAL_PURITY, _PARTIAL_RATIO = 0.2, 0.97, 25
_MOST_ROWS = 100_000


def find_leaks(
    tree: Tree, quality: Quality, schema: Schema, table: Encoded, outcomes: Outcomes
) -> list[Leak]:
    """Give at most one sign for each column. `schema` is that by which `table` is encoded."""
    importances = column_importances(tree).tolist()
    rows = np.arange(table.n_rows)
    if outcomes.units is not None:
        rows = np.unique(outcomes.units, return_index=True)[1]
    rows = rows[:: -(-len(rows) // _MOST_ROWS)]
    labels = [score.label for score in quality.classes]
    leaks = []
    for at in sorted(tree.tested_columns, key=lambda at: -importances[at]):
        column, cells = schema.columns[at], table.columns[at]
        assert cells is not None
        if importances[at] >= _WHOLE_IMPORTANCE and _is_nearly_perfect(quality):
            leaks.append(Leak(column.name, importances[at]))
        elif labels:
            keys = cells._replace(values=cells.values[rows]).keys()
            if leak := _partial_leak(column, importances[at], keys, outcomes.actual[rows], labels):
                leaks.append(leak)
    return leaks


def _is_nearly_perfect(quality: Quality) -> bool:
    if not quality.classes:
        return quality.rows >= 2 * _FEWEST_ROWS and 1 - (quality.r2 or 0) <= _WHOLE_SQUARED_ERROR
    accuracy = quality.score("accuracy")
    mistakes = (1 - accuracy.tree.value) * quality.rows
    baseline_mistakes = (1 - accuracy.baseline) * quality.rows
    # Two more mistakes than were counted keep a lucky small table from being accused.
    return baseline_mistakes >= _FEWEST_ROWS and (
        mistakes < 0.5 or mistakes + 2 <= _WHOLE_MISTAKES * baseline_mistakes
    )


def _partial_leak(
    column: Column, importance: float, keys: Ints, actual: Ints, labels: Sequence[Label]
) -> Leak | None:
    """Find a mark, such as being filled in, that much of one class has and hardly another row."""
    totals = np.bincount(actual, minlength=len(labels))
    for sign, value, is_marked in _marks(column, keys, actual, totals):
        marked = np.bincount(actual[is_marked], minlength=len(labels))
        label = int(marked.argmax())
        inside, outside = int(marked[label]), int(marked.sum() - marked[label])
        n_inside, n_outside = int(totals[label]), int(totals.sum() - totals[label])
        if (
            inside >= max(_FEWEST_ROWS, _PARTIAL_SHARE * n_inside, _PARTIAL_PURITY * marked.sum())
            and inside * n_outside >= _PARTIAL_RATIO * (outside + 1) * n_inside
            # Many an honest value is safe from the rarer outcome.
            and (value is None or n_inside <= 1.5 * n_outside)
        ):
            shares = inside / n_inside, outside / n_outside
            return Leak(column.name, importance, sign, value, labels[label], *shares)
    return None


def _marks(
    column: Column, keys: Ints, actual: Ints, totals: Ints
) -> Iterator[tuple[Any, Label | None, NDArray[np.bool_]]]:
    is_missing = keys == MISSING
    yield "filled", None, ~is_missing
    yield "missing", None, is_missing
    # Among several classes, a value that only one of them has is what tells them apart.
    if len(totals) != 2 or column.kind not in ("category", "number"):
        return
    for label in range(2):
        distinct, counts = np.unique(keys[(actual == label) & ~is_missing], return_counts=True)
        for key in distinct[counts >= _PARTIAL_SHARE * totals[label]].tolist():
            if column.kind == "category" and key == UNSEEN:
                continue
            value = value_of(column, key)
            if column.kind == "category":
                yield "equal", value, keys == key
            yield "unequal", value, (keys != key) & ~is_missing
