"""The rows that are set aside, and what they say of each tree beside its training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec.structs import replace

from gainwood.quality.evaluation import GivenRows, aim_of, score_rows, scorer
from gainwood.quality.folds import divide_rows
from gainwood.quality.predictions import Outcomes, Predictions
from gainwood.quality.results import Division, Quality
from gainwood.quality.units import RowKeys
from gainwood.runtime.memory import Ints
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.nodes import has_divided_rows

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
        seed: int,
        groups: RowKeys | None,
        times: RowKeys | None,
    ) -> Self | None:
        """Part a table as `fit` does for its first fold. `positions` are those of its rows."""
        if whole.table.n_rows < FEWEST_ROWS_TO_SET_ASIDE:
            return None
        folds = divide_rows(whole, seed, groups, times, every_row=True)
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


def training_scores(tree: Tree, training: Training, n_threads: int) -> dict[str, float]:
    """The same scores on the training rows, by name."""
    labels = list(tree.schema.classes)
    if tree.is_regression or has_divided_rows(tree):
        rows = GivenRows.of_training(training, None)
        predictions = Predictions.of_tree(tree, rows.table, rows.outcomes, n_threads)
    else:
        # A leaf's rows of one class score alike, so one weighted row stands for them all.
        leaves, classes = np.nonzero(tree.nodes.counts * tree.nodes.is_leaf[:, None])
        outcomes = Outcomes(classes, tree.nodes.counts[leaves, classes], len(labels))
        predictions = Predictions(outcomes, leaves, tree.value, tree.decision)
    quality = scorer(tree, [predictions], labels).quality(aim_of(tree))
    scores: dict[str, float] = {score.name: score.tree.value for score in quality.scores}
    return scores if quality.r2 is None else scores | {"r2": quality.r2}
