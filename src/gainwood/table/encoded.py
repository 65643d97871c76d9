"""A table's cells as plain arrays, mostly views of the caller's own memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Cells
from gainwood.table.schema import Schema

T = TypeVar("T")
Merge = Callable[[Sequence[Any]], Any]
Combine = Callable[[Callable[["Training"], Any], Merge], Any]
"""Applies a function to each part of a table, and gives the results merged by a second one."""


@dataclass(frozen=True)
class Encoded:
    """Columns in the schema's order. Prediction leaves None for those that no node tests."""

    n_rows: int
    columns: tuple[Cells | None, ...]

    def take(self, rows: NDArray[np.integer] | slice) -> "Encoded":
        """The given rows only."""
        return Encoded(
            len(range(self.n_rows)[rows] if isinstance(rows, slice) else rows),
            tuple(cells and Cells(cells.values[rows], cells.recode) for cells in self.columns),
        )


@dataclass(frozen=True)
class Training:
    """A table ready to learn from. Rows of weight 0 are already gone."""

    schema: Schema
    table: Encoded
    target: NDArray[np.int32] | NDArray[np.float64]
    """Positions in `schema.classes`, or finite numbers for regression."""
    weights: NDArray[np.float64] | None
    """Positive and finite, as the user gave them; None if every row counts once."""
    integers: frozenset[str] = frozenset()
    """The columns that came as integers, where that is known."""

    def take(self, rows: NDArray[np.integer]) -> "Training":
        """The given rows only, under the same schema."""
        weights = None if self.weights is None else self.weights[rows]
        return Training(self.schema, self.table.take(rows), self.target[rows], weights)

    def combine(self, function: Callable[["Training"], T], merge: Merge) -> T:
        """The `Combine` of a table in one part, which has nothing to merge."""
        return function(self)
