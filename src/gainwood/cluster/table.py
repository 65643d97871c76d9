"""A table encoded in pieces, one for each partition, under the schema of the whole.

A piece is `Stored` arrays: a column's cells under its position, TARGET, and WEIGHTS if it has any.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import dask
import numpy as np
from numpy.typing import NDArray

from gainwood.cluster import passes
from gainwood.cluster.passes import PerPartition
from gainwood.cluster.stored import Arrays, Stored
from gainwood.runtime.memory import MISSING, Cells, Floats
from gainwood.table.encoded import Encoded, Merge, Training
from gainwood.table.schema import Schema

T = TypeVar("T")
TARGET, WEIGHTS = "target", "weights"

_CELLS_IN_ONE_TASK = 10_000_000
_CELLS_OF_UPKEEP_A_ROW = 4


@dataclass(frozen=True)
class PartitionedTable:
    """A table ready to learn from. Partitions with no rows are gone."""

    schema: Schema
    pieces: PerPartition
    sizes: list[int]
    notes: list[str]

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)

    @property
    def rows_in_memory(self) -> int:
        """The most rows that one task takes on; Dask's setting `gainwood.rows-in-memory`."""
        default = _CELLS_IN_ONE_TASK // (len(self.schema.columns) + _CELLS_OF_UPKEEP_A_ROW)
        return int(dask.config.get("gainwood.rows-in-memory", default))

    def combine(self, function: Callable[[Training], T], merge: Merge) -> T:
        """Apply a function to each piece, and merge the results."""
        return passes.combine(partial(_of_rows, function, self.schema), merge, self.pieces)

    def reweighed(self, weigh: Callable[[Training], Floats]) -> Self:
        """The same rows, with the weights that `weigh` gives each piece."""
        return replace(self, pieces=passes.keep(partial(_reweigh, weigh, self.schema), self.pieces))

    def missing_counts(self) -> dict[str, int]:
        """How many cells of each column are missing."""
        counts = passes.add_up(partial(_missing_counts, self.schema), self.pieces)
        return dict(zip(self.schema.names, counts.tolist(), strict=True))

    def sample(self, n_rows: int) -> Training:
        """So many random rows, or the whole table if it has no more, in memory and in order."""
        ends = np.cumsum(self.sizes)
        rng = np.random.default_rng(0)
        rows = np.sort(rng.choice(self.n_rows, min(n_rows, self.n_rows), replace=False))
        by_piece = np.split(rows, np.searchsorted(rows, ends[:-1]))
        tasks = [
            passes.task(partial(_take, own - start), piece)
            for own, start, piece in zip(by_piece, ends - self.sizes, self.pieces, strict=True)
        ]
        return _training(concatenated(passes.compute(tasks)), self.schema)


def encoded(arrays: Arrays, schema: Schema) -> Encoded:
    """The cells of a piece, or of rows taken from pieces."""
    columns = tuple(
        Cells(arrays[at], np.append(MISSING, np.arange(len(column.categories))))
        if column.kind == "category"
        else Cells(arrays[at])
        for at, column in enumerate(schema.columns)
    )
    return Encoded(len(arrays[0]), columns)


def concatenated(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _training(arrays: Arrays, schema: Schema) -> Training:
    return Training(schema, encoded(arrays, schema), arrays[TARGET], arrays.get(WEIGHTS))


def _of_rows(function: Callable[[Training], T], schema: Schema, piece: Stored) -> T:
    return function(_training(piece.open(), schema))


def _reweigh(weigh: Callable[[Training], Floats], schema: Schema, piece: Stored) -> Stored:
    return Stored({WEIGHTS: _of_rows(weigh, schema, piece)}, base=piece)


def _missing_counts(schema: Schema, piece: Stored) -> Any:
    arrays = piece.open()
    counts = []
    for at, column in enumerate(schema.columns):
        if column.kind == "category":
            counts.append(np.count_nonzero(arrays[at] < 0) if column.categories else 0)
        else:
            counts.append(np.count_nonzero(Cells(arrays[at]).is_missing()))
    return np.array(counts)


def _take(rows: NDArray[Any], piece: Stored) -> Arrays:
    return {name: array[rows] for name, array in piece.open().items()}
