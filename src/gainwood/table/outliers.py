"""Keeping a few extreme targets from deciding a regression tree."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats

_QUANTILE, _FEWEST_BEYOND = 0.96, 2
_REACH = 2.5
"""An outlier lies so many times as far from the median as nearly all on its side of it do."""
_FEWEST_ROWS, _MOST_MISTYPED, _GAP = 20, 5, 6
_GLANCE_ROWS = 4096


def _find_outliers(target: Floats, weights: Floats) -> NDArray[np.bool_]:
    """Each side has its own limit, so a skewed target, or one that is mostly 0, keeps its shape."""
    residuals = (target - np.median(target)) * _precision(weights)
    return (residuals > _REACH * _usual(residuals)) | (-residuals > _REACH * _usual(-residuals))


def winsorise(target: Floats, expected: Floats, weights: Floats) -> Floats:
    """Pull each outlier in until it is as near to what is expected as nearly all rows are."""
    precision = _precision(weights)
    residuals = (target - expected) * precision
    limited = residuals.clip(-_usual(-residuals), _usual(residuals))
    return np.where(_find_outliers(target, weights), expected + limited / precision, target)


def _precision(weights: Floats) -> Floats:
    """A light row, such as a rate over a short exposure, may lie further out."""
    return np.sqrt(weights / weights.mean()).clip(max=1)


def _usual(residuals: Floats) -> float:
    above = np.sort(residuals[residuals > 0])
    if len(above) <= _FEWEST_BEYOND:
        return np.inf
    return above[min(int(_QUANTILE * len(above)), len(above) - 1 - _FEWEST_BEYOND)]


def _find_mistyped(target: Floats) -> list[int]:
    """The few rows, the furthest first, that lie further beyond all others than a tail would."""
    if len(target) > _GLANCE_ROWS:
        # The usual case needs no sorting: a glance finds enough rows that are nearly as far out.
        glance = target[:: len(target) // _GLANCE_ROWS]
        centre = np.median(glance)
        far = np.sort(np.abs(glance - centre))[-1 - _MOST_MISTYPED]
        if max(target.max() - centre, centre - target.min()) < _GAP * far:
            return []
    known = np.flatnonzero(np.isfinite(target))
    if len(known) < _FEWEST_ROWS:
        return []
    distances = np.abs(target[known] - np.median(target[known]))
    most = min(_MOST_MISTYPED, len(known) // _FEWEST_ROWS)
    furthest = np.argpartition(-distances, most)[: most + 1]
    furthest = furthest[np.argsort(-distances[furthest], kind="stable")]
    ranked = distances[furthest]
    gaps = np.flatnonzero((ranked[:-1] / _GAP > ranked[1:]) & (ranked[1:] > 0))
    return known[furthest[: gaps.max(initial=-1) + 1]].tolist()


def describe_mistyped(name: str, target: Floats, locate: Callable[[int], str]) -> str | None:
    """A warning that names such rows, if there are any."""
    rows = [f"{target[row]:,.12g} at {locate(row)}" for row in _find_mistyped(target)]
    if not rows:
        return None
    return (
        f"The target {name!r} is far beyond all its other values: {'; '.join(rows)}. Correct it if "
        "it is mistyped. The default tree limits its pull, but printed means and scores include it."
    )
