"""A partitioned table made ready for the engine: bins and scales that all its pieces share."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gainwood.cluster import passes
from gainwood.cluster.passes import PerPartition
from gainwood.cluster.stored import Arrays, Stored
from gainwood.cluster.table import TARGET, WEIGHTS, PartitionedTable, encoded
from gainwood.engine.binning import Bins, choose_bins, complete, new_codes, write_codes
from gainwood.engine.dataset import scales_for, usable_columns
from gainwood.engine.fixed_point import Scales
from gainwood.engine.plan import Plan
from gainwood.engine.state import Binned
from gainwood.runtime.memory import Ints, describe
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema

CODES, CODES_BY_COLUMN = "codes", "codes by column"
_ROWS_SAMPLED_FOR_BINS = 16_384


@dataclass(frozen=True)
class Layout:
    """How a task reads the arrays of a piece."""

    schema: Schema
    columns: Ints
    """The schema's position of each binned column."""

    def cells(self, arrays: Arrays) -> tuple[Encoded, Ints]:
        """The table, which must outlive the sources, and the sources of its binned columns."""
        table = encoded(arrays, self.schema)
        return table, describe([table.columns[at] for at in self.columns])


@dataclass(frozen=True)
class PartitionedDataset:
    """Pieces that also hold CODES and CODES_BY_COLUMN."""

    table: PartitionedTable
    layout: Layout
    binned: Binned
    """Without codes and sources, which are each piece's own."""
    scales: Scales
    pieces: PerPartition

    def entries(self) -> PerPartition:
        """For each piece, the entries of all its rows, held by node 0."""
        return passes.keep(partial(_entries, self.scales), self.pieces)


def prepare(table: PartitionedTable, plan: Plan) -> PartitionedDataset:
    """Bin the columns that a plan may test."""
    layout = Layout(table.schema, np.array(usable_columns(table.schema, plan), np.int64))
    samples = passes.each(partial(_sample, layout, table.n_rows), table.pieces)
    bins = choose_bins(np.hstack(samples), [table.schema.columns[at] for at in layout.columns])
    pieces = passes.keep(partial(_code, layout, bins), table.pieces)
    unsampled, has_missing = zip(*passes.each(passes.facts_of, pieces), strict=True)
    scales = scales_for(plan, table.combine, len(table.schema.classes), any(has_missing))
    binned = complete(bins, unsampled)
    return PartitionedDataset(table, layout, binned, scales, pieces)


def _sample(layout: Layout, n_rows: int, piece: Stored) -> Ints:
    """(columns, rows): the keys of rows as far apart in every piece."""
    table = encoded(piece.open(), layout.schema)
    rows = np.arange(0, table.n_rows, n_rows // _ROWS_SAMPLED_FOR_BINS + 1)
    keys = [cells.keys() for cells in table.take(rows).columns if cells is not None]
    return np.stack(keys)[layout.columns]


def _code(layout: Layout, bins: Bins, piece: Stored) -> Stored:
    table, sources = layout.cells(piece.open())
    codes = new_codes(table.n_rows, len(sources))
    unsampled = write_codes(sources, bins, codes, 0, table.n_rows)
    arrays = {CODES: codes.by_row, CODES_BY_COLUMN: codes.by_column}
    return Stored(arrays, (unsampled, not codes.by_row.all()), base=piece)


def _entries(scales: Scales, piece: Stored) -> Stored:
    arrays = piece.open()
    rows = np.arange(len(arrays[TARGET]), dtype=np.int64)
    return Stored({0: scales.entries(rows, arrays[TARGET], arrays.get(WEIGHTS))})
