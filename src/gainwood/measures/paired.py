"""A column and its labels as numbered branches and classes, and the information between them."""

import math
from numbers import Real
from typing import Any, Literal

import numpy as np

from gainwood.criteria.entropy import entropy_bits
from gainwood.errors import InputError
from gainwood.measures.guessing import are_measurements
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.raw import Raw
from gainwood.table.series import read_series
from gainwood.table.target import check_length, read_weights, refuse_unlabelled
from gainwood.table.values import as_category

Cut = float | Literal["best"] | None

# What is left when two equal sums of logarithms are subtracted.
_ROUNDING_BITS = 1e-14


class PairedColumns:
    """Rows as branch numbers, class numbers and weights. One of the columns may be left out."""

    def __init__(
        self,
        column: Any,
        labels: Any,
        sample_weight: Any,
        threshold: Cut = None,
        categorical: bool = False,
    ) -> None:
        cells = None if column is None else read_series(column, "column", exact=categorical)
        self._branches = None if cells is None else _numbered(cells)
        self._classes = (
            None if labels is None else _numbered(read_series(labels, "labels", exact=True))
        )
        n_rows = len(self.classes if column is None else self.branches)
        if not n_rows:
            raise InputError("There are no values to measure. Give at least one.")
        self.weights = read_weights(sample_weight, n_rows)
        if labels is not None:
            check_length(self.classes, "labels", n_rows)
            missing = self.classes == 0
            unlabelled = missing if self.weights is None else missing & (self.weights > 0)
            refuse_unlabelled("labels", unlabelled)
        if cells is None:
            return
        if threshold is not None:
            if categorical:
                raise InputError("Give either threshold or categorical=True, not both.")
            self._branches = self._cut(cells, threshold)
        elif not categorical and are_measurements(cells, int(self.branches.max())):
            cut = "threshold=NUMBER" if labels is None else 'threshold="best" (or a number)'
            raise InputError(
                f"column looks like measurements: it has {self.branches.max():,} distinct numbers "
                f"in {n_rows:,} rows. Give {cut} to cut it in two, as a tree does, or "
                "categorical=True to give each number a branch."
            )

    def _cut(self, cells: Raw, threshold: Cut) -> Ints:
        """0 for missing values, 1 for the numbers up to the threshold, and 2 for the rest."""
        if cells.kind not in ("number", "integer"):
            raise InputError("threshold cuts a column of numbers. Leave it out for this column.")
        numbers = np.where(cells.is_missing(), np.nan, cells.values)
        cut: Any = threshold
        if isinstance(threshold, str) and threshold == "best" and self._classes is not None:
            from gainwood.measures.ranking import rank_columns

            cut = rank_columns(numbers[:, None], self.classes, sample_weight=self.weights)[0]
            cut = math.inf if cut.threshold is None else cut.threshold
        if not isinstance(cut, Real) or math.isnan(cut):
            raise InputError(f'threshold must be a number or, with labels, "best", not {cut!r}.')
        return np.where(np.isnan(numbers), 0, 1 + (numbers > float(cut)))

    @property
    def branches(self) -> Ints:
        if self._branches is None:
            raise InputError("column must be a column of values, such as a list, not None.")
        return self._branches

    @property
    def classes(self) -> Ints:
        if self._classes is None:
            raise InputError("labels must be a column of values, such as a list, not None.")
        return self._classes

    def class_totals(self) -> Floats:
        return np.bincount(self.classes, self.weights).astype(np.float64)

    def column_bits(self) -> float:
        return float(entropy_bits(np.bincount(self.branches, self.weights)))

    def remaining_bits(self) -> float:
        """From the pairs that occur: the whole table could have as many cells as rows squared."""
        n_classes = self.classes.max() + 1
        pairs = self.branches * n_classes + self.classes
        if pairs.max() < 4 * len(pairs):
            distinct = np.arange(pairs.max() + 1)
        else:
            distinct, pairs = np.unique(pairs, return_inverse=True)
        weights = np.bincount(pairs, self.weights)
        branches, weights = distinct[weights > 0] // n_classes, weights[weights > 0]
        surprises = np.log2(np.bincount(branches, weights)[branches] / weights)
        return float((weights * surprises).sum() / weights.sum())

    def gained_bits(self) -> float:
        before = float(entropy_bits(self.class_totals()))
        gain = before - self.remaining_bits()
        return gain if gain > _ROUNDING_BITS * before and self.column_bits() else 0.0


def _numbered(cells: Raw) -> Ints:
    """0 for missing values, and a number from 1 for each distinct value."""
    raw = cells.as_codes()
    numbers: dict[Any, int] = {None: 0}
    categories = (None if label is None else as_category(label) for label in raw.labels)
    by_code = [numbers.setdefault(category, len(numbers)) for category in categories]
    numbered: Ints = np.array([*by_code, 0])[raw.values]
    return numbered
