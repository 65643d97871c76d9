"""A score and its variance, over one fold or several, by the delta method.

A score's variance is the sum of the squared influences of the independent observations. That one
formula serves every score, with weights, copies and groups, and needs no resampling. For AUC it
is DeLong's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gainwood.quality.intervals import Statistic, Z, student
from gainwood.quality.predictions import Outcomes
from gainwood.runtime.memory import Floats


class FoldScore(NamedTuple):
    """One tree's score on some rows, and how far each of them moves it.

    `rows` counts the observations that limit the precision.
    """

    outcomes: Outcomes
    value: float
    influence: Floats
    rows: float


def mean_of(losses: Floats, outcomes: Outcomes) -> FoldScore:
    """Score the rows by the weighted mean of one figure each."""
    mean = float(np.average(losses, weights=outcomes.weights))
    return FoldScore(outcomes, mean, outcomes.shares * (losses - mean), outcomes.n_observations())


def averaged(folds: Sequence[FoldScore], inflation: float = 1.0) -> Statistic:
    """Average the folds' scores by their weight, and multiply the variance by `inflation`.

    Rows of different folds are never ranked against each other: their trees' probabilities differ
    with what each was not shown, which would put a tree of one leaf below an AUC of 0.5.
    """
    shares = np.array([fold.outcomes.total for fold in folds])
    shares /= shares.sum()
    values = np.array([fold.value for fold in folds])
    variances = np.array([np.square(f.outcomes.by_unit(f.influence)).sum() for f in folds])
    value, variance = float(np.average(values, weights=shares)), float(shares**2 @ variances)
    rows, z = sum(fold.rows for fold in folds), Z
    if any(fold.outcomes.units is not None for fold in folds):
        # Each fold's own mean uses up one of what may be few groups.
        n_units = sum(fold.outcomes.n_observations() for fold in folds)
        degrees = max(n_units - len(folds), 1)
        variance, z = variance * max(n_units / degrees, 1), student(degrees)
    if len(folds) > 1:
        # Folds that differ well beyond what their rows explain show that the trees themselves do.
        scatter = float(shares @ (values - value) ** 2) * len(folds) / (len(folds) - 1)
        variance += max(scatter - 1.5 * len(folds) * variance, 0) / inflation
    return Statistic(value, variance, rows, z * math.sqrt(inflation))
