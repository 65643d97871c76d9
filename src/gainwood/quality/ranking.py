"""How well probabilities rank one class above the rest: AUC, average precision, KS and curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.quality.influence import FoldScore
from gainwood.quality.intervals import wilson
from gainwood.quality.predictions import Predictions, sums_by
from gainwood.quality.results import CalibrationBin, RankingPoint
from gainwood.runtime.memory import Floats, Ints

_MOST_POINTS = 201
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class RankedRows:
    """Rows of both kinds, in ranks of equal probability of `label`, from the highest down."""

    predictions: Predictions
    label: int

    @cached_property
    def _ranks(self) -> tuple[Floats, Ints]:
        negated, rank = np.unique(-self.predictions.values[:, self.label], return_inverse=True)
        return -negated, rank

    @cached_property
    def positives(self) -> Floats:
        """The share of all weight that is in each rank and has the label."""
        return sums_by(self._ranks[1], self.predictions.shares[:, self.label])

    @cached_property
    def negatives(self) -> Floats:
        """The share of all weight that is in each rank and has another label."""
        others = np.delete(self.predictions.shares, self.label, axis=1).sum(axis=1)
        return sums_by(self._ranks[1], others)

    @cached_property
    def true_positive_rates(self) -> Floats:
        """The share of the label's rows down to each rank."""
        return self.positives.cumsum() / self.positives.sum()

    @cached_property
    def false_positive_rates(self) -> Floats:
        """The share of the other rows down to each rank."""
        return self.negatives.cumsum() / self.negatives.sum()

    def auc(self) -> FoldScore:
        """Give the chance that a row with the label outranks one without; a tie counts half."""
        positives, negatives = self.positives.sum(), self.negatives.sum()
        outranked = 1 - self.false_positive_rates + self.negatives / (2 * negatives)
        outranking = self.true_positive_rates - self.positives / (2 * positives)
        auc = self.positives @ outranked / positives
        return self._score(auc, (outranked - auc) / positives, (outranking - auc) / negatives)

    def average_precision(self) -> FoldScore:
        """Give the mean, over the label's rows, of the precision down to their rank."""
        flagged = (self.positives + self.negatives).cumsum()
        flagged[flagged == 0] = 1
        precision, positives = self.positives.cumsum() / flagged, self.positives.sum()
        mean = self.positives @ precision / positives
        # A row also changes the precision of every rank from its own down.
        reach = self.positives / (positives * flagged)
        raised = (reach * (1 - precision))[::-1].cumsum()[::-1]
        lowered = (reach * precision)[::-1].cumsum()[::-1]
        return self._score(mean, (precision - mean) / positives + raised, -lowered)

    def ks(self) -> FoldScore:
        """Give the Kolmogorov-Smirnov statistic: the widest gap between the two rates."""
        gaps = self.true_positive_rates - self.false_positive_rates
        widest = int(np.abs(gaps).argmax())
        score = self._gap(widest)
        return score._replace(value=abs(score.value))

    def gap_at_mean(self) -> FoldScore:
        """Give that gap where the probability falls below its mean: a cut not picked for luck."""
        probabilities = self._ranks[0]
        mean = probabilities @ (self.positives + self.negatives)
        return self._gap(max(int((probabilities >= mean).sum()) - 1, 0))

    def _gap(self, last: int) -> FoldScore:
        is_flagged = np.arange(len(self.positives)) <= last
        found, alarmed = self.true_positive_rates[last], self.false_positive_rates[last]
        return self._score(
            found - alarmed,
            (is_flagged - found) / self.positives.sum(),
            (alarmed - is_flagged) / self.negatives.sum(),
        )

    def _score(self, value: float, if_positive: Floats, if_negative: Floats) -> FoldScore:
        """Take the score's derivatives by the weight of each rank's two kinds of row."""
        outcomes, rank = self.predictions.outcomes, self._ranks[1][self.predictions.answer]
        is_positive = outcomes.actual == self.label
        influence = outcomes.shares * np.where(is_positive, if_positive[rank], if_negative[rank])
        return FoldScore(outcomes, float(value), influence, self._rarer_rows)

    @cached_property
    def _rarer_rows(self) -> float:
        outcomes = self.predictions.outcomes
        is_positive = outcomes.actual == self.label
        return min(outcomes.n_observations(is_positive), outcomes.n_observations(~is_positive))


def can_rank(predictions: Predictions, label: int) -> bool:
    """Tell whether some rows have the label and some do not."""
    present = predictions.shares.sum(axis=0) > 0
    return bool(present[label] and present.sum() > 1)


def macro_auc(predictions: Predictions) -> FoldScore | None:
    """Give the mean AUC of each class against the rest; None if the rows have one class."""
    labels = np.flatnonzero(predictions.shares.any(axis=0)).tolist()
    if len(labels) < 2:
        return None
    value, influence, floor = 0.0, np.zeros(len(predictions.answer)), 0.0
    for label in labels:
        score = RankedRows(predictions, label).auc()
        value += score.value / len(labels)
        influence += score.influence / len(labels)
        floor += (score.rows * len(labels)) ** -2
    return FoldScore(predictions.outcomes, value, influence, floor**-0.5)


def ranking_points(rankings: Sequence[RankedRows]) -> list[RankingPoint]:
    """Average the folds' gains and ROC curves at equal shares of rows flagged."""
    corners = [np.append(0, (each.positives + each.negatives).cumsum()) for each in rankings]
    shares = np.unique(np.concatenate(corners).round(12))
    if len(shares) > _MOST_POINTS:
        shares = np.linspace(0, 1, _MOST_POINTS)
    curves = [
        [
            np.interp(shares, flagged, np.append(0, rates))
            for rates in (each.true_positive_rates, each.false_positive_rates)
        ]
        for each, flagged in zip(rankings, corners, strict=True)
    ]
    weights = [each.predictions.outcomes.total for each in rankings]
    found, alarmed = np.average(curves, axis=0, weights=weights).round(12).tolist()
    return list(map(RankingPoint, shares.tolist(), found, alarmed))


def calibration(folds: Sequence[Predictions], label: int) -> list[CalibrationBin]:
    """Compare probability with rate in bins of about equal weight, which never part a tie."""
    probabilities = np.concatenate([fold.values[:, label] for fold in folds])
    amounts = np.concatenate([fold.shares * fold.outcomes.total for fold in folds])
    levels, level = np.unique(probabilities, return_inverse=True)
    weights = sums_by(level, amounts.sum(axis=1))
    bin_of = np.arange(len(levels))
    if np.count_nonzero(weights) > _CALIBRATION_BINS:
        middles = (weights.cumsum() - weights / 2) / weights.sum()
        bin_of = np.minimum(middles * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
    rows, predicted = sums_by(bin_of, weights), sums_by(bin_of, weights * levels)
    observed = sums_by(bin_of[level], amounts[:, label])
    worth = sum(fold.outcomes.n_observations() for fold in folds) / rows.sum()
    return [
        CalibrationBin(mean / weight, wilson(found / weight, weight * float(worth)), weight)
        for mean, found, weight in zip(
            predicted.tolist(), observed.tolist(), rows.tolist(), strict=True
        )
        if weight
    ]
