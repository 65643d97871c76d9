"""From predictions and outcomes to scores, baselines and a verdict."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.quality import intervals
from gainwood.quality.influence import FoldScore, averaged, mean_of
from gainwood.quality.intervals import Estimate, Statistic
from gainwood.quality.predictions import Predictions
from gainwood.quality.ranking import RankedRows, calibration, can_rank, macro_auc, ranking_points
from gainwood.quality.results import ClassScore, Quality, Score, ScoreName, Verdict
from gainwood.runtime.memory import Floats
from gainwood.settings import Label

# As in scikit-learn's log_loss.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
_ROUNDING_ERROR = 1e-12
# Each class is ranked against the rest in a pass over the rows.
_MOST_CLASSES_RANKED = 50

Losses = Callable[[Predictions], Floats]


@dataclass(frozen=True)
class Scorer(ABC):
    """The predictions of each fold's model. `inflation` multiplies every score's variance."""

    folds: Sequence[Predictions]
    inflation: float

    def score(self, name: ScoreName) -> Score | None:
        """Give one score, by the method of its name; None if these rows cannot have it."""
        return getattr(self, f"_{name}")()

    @abstractmethod
    def quality(self, aim: ScoreName) -> Quality:
        """Give all the scores, and the verdict on `aim`."""

    def _mean(self, losses: Losses) -> Statistic:
        return averaged([mean_of(losses(f), f.outcomes) for f in self.folds], self.inflation)

    def _verdict(self, savings: Losses) -> Verdict:
        """Compare the tree with the baseline row by row, which is sharper than two intervals."""
        mean, variance, rows, z = self._mean(savings)
        if mean <= _ROUNDING_ERROR:
            return "no better"
        return "better" if rows > z**2 and mean > z * math.sqrt(variance) else "unclear"

    @property
    def _n_rows(self) -> int:
        return sum(len(fold.answer) for fold in self.folds)


@dataclass(frozen=True)
class ClassScorer(Scorer):
    """Scores positions in `labels`; `costs[actual, predicted]` prices the mistakes."""

    labels: Sequence[Label]
    positive: int | None = None
    costs: Floats | None = None

    def quality(self, aim: ScoreName) -> Quality:
        names: list[ScoreName] = ["cost", "accuracy", "auc", "average_precision", "ks", "log_loss"]
        scores = {name: score for name in names if (score := self.score(name))}
        aim = aim if aim in scores else "accuracy"
        confusion, positive = self._confusion, self.positive
        present, answered = self._present.tolist(), confusion.sum(axis=0).tolist()
        return Quality(
            rows=self._n_rows,
            scores=list(scores.values()),
            aim=aim,
            verdict=self._verdict_on(scores[aim]),
            classes=[
                ClassScore(label, rows, _share(hits, answers), _share(hits, rows))
                for label, rows, answers, hits in zip(
                    self.labels, present, answered, confusion.diagonal().tolist(), strict=True
                )
            ],
            confusion=confusion.tolist(),
            positive=None if positive is None else self.labels[positive],
            ranking=ranking_points(self._rankings) if self._rankings else [],
            calibration=[] if positive is None else calibration(self.folds, positive),
        )

    def _verdict_on(self, score: Score) -> Verdict:
        if score.name == "auc":
            if score.tree.value <= score.baseline + _ROUNDING_ERROR:
                return "no better"
            return "better" if score.tree.low > score.baseline else "unclear"
        costs = self.costs if score.name == "cost" else 1 - np.eye(len(self.labels))
        assert costs is not None
        constant, unit = int((self._present @ costs).argmin()), costs.max() or 1
        return self._verdict(
            lambda f: (
                (costs[f.outcomes.actual, constant] - costs[f.outcomes.actual, f.labels]) / unit
            )
        )

    def _cost(self) -> Score | None:
        costs = self.costs
        if costs is None:
            return None
        cost = self._mean(lambda fold: costs[fold.outcomes.actual, fold.labels])
        by_answer = self._rates @ costs
        estimate = intervals.bounded_loss_interval(cost, float(costs.max()))
        return Score("cost", estimate, float(by_answer.min()), self.labels[int(by_answer.argmin())])

    def _accuracy(self) -> Score:
        accuracy = self._mean(lambda fold: (fold.labels == fold.outcomes.actual) * 1.0)
        estimate, rates = intervals.share_interval(accuracy), self._rates
        return Score("accuracy", estimate, float(rates.max()), self.labels[int(rates.argmax())])

    def _auc(self) -> Score | None:
        if self.positive is None and len(self.labels) > _MOST_CLASSES_RANKED:
            return None
        if self.positive is None:
            scores = [score for fold in self.folds if (score := macro_auc(fold))]
        else:
            scores = [ranking.auc() for ranking in self._rankings]
        return Score("auc", self._ranked(scores), 0.5) if scores else None

    def _average_precision(self) -> Score | None:
        if not self._rankings:
            return None
        scores = [ranking.average_precision() for ranking in self._rankings]
        rates = [ranking.positives.sum() for ranking in self._rankings]
        rate = np.average(rates, weights=[score.outcomes.total for score in scores])
        return Score("average_precision", self._ranked(scores), float(rate))

    def _ks(self) -> Score | None:
        if not self._rankings:
            return None
        widest = self._ranked([ranking.ks() for ranking in self._rankings])
        # The widest of many gaps is partly luck, so the lower end comes from a fixed cut.
        fixed = averaged([ranking.gap_at_mean() for ranking in self._rankings], self.inflation)
        low = max(fixed.value - fixed.z * math.sqrt(fixed.variance), 0.0)
        return Score("ks", Estimate(widest.value, min(low, widest.low), widest.high), 0.0)

    def _log_loss(self) -> Score:
        def surprise(probabilities: Floats) -> Floats:
            return -np.log(probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))

        loss = self._mean(lambda fold: surprise(fold.values[fold.answer, fold.outcomes.actual]))
        is_present = self._present > 0
        worst = max(surprise(fold.values.min(axis=0)[is_present]).max() for fold in self.folds)
        estimate = intervals.bounded_loss_interval(loss, float(worst))
        return Score("log_loss", estimate, float(self._rates @ surprise(self._rates)))

    def _ranked(self, scores: Sequence[FoldScore]) -> Estimate:
        return intervals.ranking_interval(averaged(scores, self.inflation))

    @cached_property
    def _rankings(self) -> list[RankedRows]:
        label = self.positive
        return (
            []
            if label is None
            else [RankedRows(f, label) for f in self.folds if can_rank(f, label)]
        )

    @cached_property
    def _confusion(self) -> Floats:
        size = len(self.labels)
        confusion = np.zeros(size * size)
        for fold in self.folds:
            pairs = fold.outcomes.actual.astype(np.int64) * size + fold.labels
            confusion += np.bincount(pairs, fold.outcomes.weights, size * size)
        return confusion.reshape(size, size)

    @property
    def _present(self) -> Floats:
        return self._confusion.sum(axis=1)

    @property
    def _rates(self) -> Floats:
        return self._present / self._present.sum()


@dataclass(frozen=True)
class NumberScorer(Scorer):
    """Scores a regression against always answering the mean, or the median."""

    def quality(self, aim: ScoreName) -> Quality:
        rmse = self._rmse()
        return Quality(
            rows=self._n_rows,
            scores=[rmse, self._mae()],
            aim=aim,
            verdict=self._verdict(
                lambda fold: self._errors(fold, self._centre) ** 2 - self._errors(fold) ** 2
            ),
            r2=1 - (rmse.tree.value / rmse.baseline) ** 2 if rmse.baseline else None,
        )

    def _rmse(self) -> Score:
        square = intervals.loss_interval(self._mean(lambda fold: self._errors(fold) ** 2))
        ends = (self._unit * math.sqrt(end) for end in (square.value, square.low, square.high))
        variance = self._mean(lambda fold: self._errors(fold, self._centre) ** 2).value
        return Score("rmse", Estimate(*ends), self._unit * math.sqrt(variance), self._centre)

    def _mae(self) -> Score:
        actual, weights = self._outcomes
        order = actual.argsort()
        reached = weights[order].cumsum()
        median = float(actual[order[reached.searchsorted(reached[-1] / 2)]])
        error = intervals.loss_interval(self._mean(self._errors))
        ends = (self._unit * end for end in (error.value, error.low, error.high))
        baseline = self._mean(lambda fold: self._errors(fold, median)).value
        return Score("mae", Estimate(*ends), self._unit * baseline, median)

    def _errors(self, fold: Predictions, answer: float | None = None) -> Floats:
        answers = fold.numbers if answer is None else answer
        return np.abs(fold.outcomes.actual - answers) / self._unit

    @cached_property
    def _outcomes(self) -> tuple[Floats, Floats]:
        actual = np.concatenate([fold.outcomes.actual for fold in self.folds])
        return actual, np.concatenate([fold.outcomes.weights for fold in self.folds])

    @cached_property
    def _centre(self) -> float:
        actual, weights = self._outcomes
        is_constant = actual.min() == actual.max()
        return float(actual[0] if is_constant else actual @ (weights / weights.sum()))

    @cached_property
    def _unit(self) -> float:
        """A variance squares the squared errors, which would overflow in the target's own units."""
        widest = max(np.abs(fold.outcomes.actual - fold.numbers).max() for fold in self.folds)
        return float(max(widest, np.abs(self._outcomes[0] - self._centre).max())) or 1.0


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
