"""The rows that are set aside, and what they say of each tree beside its training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec.structs import replace

from gainwood.quality.evaluation import GivenRows, score_rows
from gainwood.quality.folds import divide_rows
from gainwood.quality.results import Division, Quality
from gainwood.quality.units import RowKeys
from gainwood.runtime.memory import Ints
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree

# A fifth of fewer would measure nothing, and a textbook's tree needs all of its table.
FEWEST_ROWS_TO_SET_ASIDE = 50


@dataclass(frozen=True)
class Parting:
    """Positions in the table of the rows to learn from and to score, and how they were parted."""

    training: Ints
    validation: Ints
    units: Ints | None
    """Of the validation rows."""
    division: Division

    @classmethod
    def of(
        cls,
        whole: Training,
        positions: Ints,
        settings: Settings,
        groups: RowKeys | None,
        times: RowKeys | None,
    ) -> Self | None:
        """Part a table as `fit` does for its first fold. `positions` are those of its rows."""
        if whole.table.n_rows < FEWEST_ROWS_TO_SET_ASIDE:
            return None
        folds = divide_rows(
            whole, settings.random_state, groups, times, copies=settings.copies, every_row=True
        )
        if folds is None:
            return None
        kept, aside = folds.splits[0]
        units = None
        if folds.units is not None:
            units = np.unique(folds.units[aside], return_inverse=True)[1]
        return cls(positions[kept], positions[aside], units, folds.division)


def validation_quality(
    tree: Tree, training: Training, rows: GivenRows, parting: Parting, n_threads: int
) -> Quality:
    """The tree's own scores on the validation rows. No other tree is fitted for them."""
    quality = score_rows(tree, training.schema, rows, n_threads)
    quality = replace(quality, division=parting.division, training_rows=training.table.n_rows)
    return replace(quality, method="later rows") if parting.division.time else quality
