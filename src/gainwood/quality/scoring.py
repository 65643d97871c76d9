"""From actual and predicted values to a `Quality`."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from gainwood.quality.intervals import Estimate, is_clearly_positive, mean_loss, wilson
from gainwood.quality.results import ClassScore, Leak, Quality, Score, Verdict
from gainwood.runtime.memory import Floats
from gainwood.settings import Label

# A column is suspect if it gives this share of the gain of a tree that is nearly always right:
# one that keeps at most this share of the baseline's mistakes, or of its squared error.
_LEAK_IMPORTANCE = 0.95
_LEAK_MISTAKES, _LEAK_SQUARED_ERROR = 0.05, 0.02
# Too few rows prove nothing: the baseline must make this many mistakes.
_LEAK_EVIDENCE = 10


def score_classes(
    actual: NDArray[np.integer],
    predicted: NDArray[np.integer],
    weights: Floats,
    labels: Sequence[Label],
    costs: Floats | None = None,
) -> Quality:
    """Score positions in `labels`; `costs[actual, predicted]` prices the mistakes."""
    size, rows = len(labels), _effective_rows(weights)
    pairs = actual.astype(np.int64) * size + predicted
    confusion = np.bincount(pairs, weights, size * size).astype(float).reshape(size, size)
    present, answered, right = confusion.sum(axis=1), confusion.sum(axis=0), confusion.diagonal()
    total = present.sum()

    commonest = int(present.argmax())
    accuracy = wilson(min(float(right.sum() / total), 1.0), rows)
    scores = [Score("accuracy", accuracy, float(present[commonest] / total), labels[commonest])]
    losses, baseline_losses = (actual != predicted) * 1.0, (actual != commonest) * 1.0
    if costs is not None:
        cheapest = int((present @ costs).argmin())
        losses, baseline_losses = costs[actual, predicted], costs[actual, cheapest]
        baseline = float(np.average(baseline_losses, weights=weights))
        cost = mean_loss(losses, weights, rows, worst=float(costs.max()))
        scores.insert(0, Score("cost", cost, baseline, labels[cheapest]))
    return Quality(
        rows=len(actual),
        scores=scores,
        aim=scores[0].name,
        verdict=_verdict(baseline_losses - losses, weights),
        classes=[
            ClassScore(
                label, float(present[i]), _share(hits, answered[i]), _share(hits, present[i])
            )
            for i, (label, hits) in enumerate(zip(labels, right, strict=True))
        ],
        confusion=confusion.tolist(),
    )


def score_numbers(actual: Floats, predicted: Floats, weights: Floats) -> Quality:
    """Score a regression against always answering the mean."""
    is_constant = actual.min() == actual.max()
    mean = float(actual[0] if is_constant else np.average(actual, weights=weights))
    # The interval squares the squared errors, which would overflow in the target's own units.
    unit = float(max(np.abs(actual - mean).max(), np.abs(actual - predicted).max())) or 1.0
    losses, baseline_losses = ((actual - predicted) / unit) ** 2, ((actual - mean) / unit) ** 2
    error = mean_loss(losses, weights, _effective_rows(weights))
    variance = float(np.average(baseline_losses, weights=weights))
    rmse = Estimate(*(unit * math.sqrt(end) for end in (error.value, error.low, error.high)))
    return Quality(
        rows=len(actual),
        scores=[Score("rmse", rmse, unit * math.sqrt(variance), mean)],
        aim="rmse",
        verdict=_verdict(baseline_losses - losses, weights),
        r2=1 - error.value / variance if variance else None,
    )


def find_leaks(quality: Quality, importances: Mapping[str, float]) -> list[Leak]:
    """Name the column, if any, that nearly alone makes the tree nearly perfect."""
    if quality.classes:
        accuracy = quality.scores[-1]
        mistakes = (1 - accuracy.tree.value) * quality.rows
        baseline_mistakes = (1 - accuracy.baseline) * quality.rows
        # Two more mistakes than were counted keep a lucky small table from being accused.
        is_too_good = baseline_mistakes >= _LEAK_EVIDENCE and (
            mistakes < 0.5 or mistakes + 2 <= _LEAK_MISTAKES * baseline_mistakes
        )
    else:
        unexplained = 1 - (quality.r2 or 0)
        is_too_good = quality.rows >= 2 * _LEAK_EVIDENCE and unexplained <= _LEAK_SQUARED_ERROR
    if not is_too_good:
        return []
    return [Leak(name, share) for name, share in importances.items() if share >= _LEAK_IMPORTANCE]


def _verdict(savings: Floats, weights: Floats) -> Verdict:
    """Compare the tree with the baseline row by row, which is sharper than two intervals."""
    if np.average(savings, weights=weights) <= 1e-12:
        return "no better"
    return (
        "better" if is_clearly_positive(savings, weights, _effective_rows(weights)) else "unclear"
    )


def _effective_rows(weights: Floats) -> float:
    """Give Kish's effective sample size: a heavy row is still one observation."""
    relative = weights / weights.max()
    return float(relative.sum() ** 2 / (relative**2).sum())


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
