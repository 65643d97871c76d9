"""Synthetic rows, made by mixing near neighbours (after MUNGE; Buciluǎ et al., 2006).

A greedy tree runs short of rows a few levels down. With these, it does not.
"""

import numpy as np

from gainwood.engine.dataset import Dataset
from gainwood.engine.state import ORDERED, Binned
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Encoded

_PARTNERS_TRIED = 16
_FAR = 128
"""The distance between two categories, or numbers half a column's codes apart."""


def with_synthetic_rows(
    dataset: Dataset, weights: Floats, n_synthetic: int, rng: np.random.Generator
) -> tuple[Encoded, Ints]:
    """The table and, below it, rows that take each cell from a real row or from one near it.

    Also gives the real row that each row started from.
    """
    table = dataset.training.table
    own = np.arange(table.n_rows)
    if n_synthetic <= 0:
        return table, own
    # Systematic sampling starts from each row as nearly in proportion to its weight as can be.
    marks = (np.arange(n_synthetic) + rng.random()) / n_synthetic
    starts = np.searchsorted(weights.cumsum()[:-1] / weights.sum(), marks)
    partners, columns = _near_rows(dataset.binned, starts, rng), list(table.columns)
    for at, cells in enumerate(table.columns):
        # A column that is left out takes no draws, so that it cannot change the tree.
        is_mixed = rng.random(n_synthetic) < 0.5 if at in dataset.columns else False
        rows = np.append(own, np.where(is_mixed, partners, starts))
        columns[at] = cells and cells._replace(values=cells.values[rows])
    return Encoded(table.n_rows + n_synthetic, tuple(columns)), np.append(own, starts)


def _near_rows(binned: Binned, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each row the nearest of a few others, so that their mixture is a likely row."""
    codes, described = binned.codes_by_column.astype(np.int16), binned.columns[:-1]
    step = 2 * _FAR // np.maximum(described["last_code"], 2)
    step = np.where(described["kind"] == ORDERED, step, _FAR).astype(np.int16)[:, None]
    own = codes.take(rows, axis=1)
    tried = rows[rng.integers(len(rows), size=(_PARTNERS_TRIED, len(rows)))]
    distances = [
        (np.abs(codes.take(others, axis=1) - own) * step)
        .clip(None, _FAR)
        .sum(axis=0, dtype=np.int32)
        for others in tried
    ]
    closest = np.where(tried == rows, np.inf, distances).argmin(axis=0)
    nearest: Ints = tried[closest, np.arange(len(rows))]
    return nearest
