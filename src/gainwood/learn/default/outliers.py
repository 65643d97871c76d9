"""Keeping a few extreme targets from deciding a regression tree."""

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats

_QUANTILE, _FEWEST_BEYOND = 0.96, 2
_REACH = 2.5
"""An outlier lies so many times as far from the median as nearly all on its side of it do."""


def find_outliers(target: Floats, weights: Floats, reach: float = _REACH) -> NDArray[np.bool_]:
    """Each side has its own limit, so a skewed target, or one that is mostly 0, keeps its shape."""
    residuals = (target - np.median(target)) * _precision(weights)
    return (residuals > reach * _usual(residuals)) | (-residuals > reach * _usual(-residuals))


def winsorise(target: Floats, expected: Floats, weights: Floats) -> Floats:
    """Pull each outlier in until it is no further from what is expected than other rows get."""
    precision = _precision(weights)
    residuals = (target - expected) * precision
    limited = residuals.clip(-_REACH * _usual(-residuals), _REACH * _usual(residuals))
    return np.where(find_outliers(target, weights), expected + limited / precision, target)


def _precision(weights: Floats) -> Floats:
    """A light row, such as a rate over a short exposure, may lie further out."""
    return np.sqrt(weights / weights.mean()).clip(max=1)


def _usual(residuals: Floats) -> float:
    above = np.sort(residuals[residuals > 0])
    if len(above) <= _FEWEST_BEYOND:
        return np.inf
    return above[min(int(_QUANTILE * len(above)), len(above) - 1 - _FEWEST_BEYOND)]
