"""Confidence intervals at 95%, from formulas that need no statistics library."""

import math
from typing import NamedTuple

import msgspec

Z = 1.959963984540054
"""The normal distribution's 97.5% point."""
# Past this, a mean rests on one row and a wider interval would say no more.
_MOST_LOG_REACH = 5.0


class Estimate(msgspec.Struct, frozen=True):
    """A measured value and the ends of its 95% interval."""

    value: float
    low: float
    high: float


class Statistic(NamedTuple):
    """A value, its variance, the independent rows behind it, and the standard errors to span."""

    value: float
    variance: float
    rows: float
    z: float = Z


def student(degrees: float) -> float:
    """Give the 97.5% point of Student's t, by the first terms of its Cornish-Fisher expansion."""
    degrees = max(degrees, 1)
    return Z + (Z**3 + Z) / (4 * degrees) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * degrees**2)


def wilson(share: float, rows: float, z: float = Z) -> Estimate:
    """Give Wilson's (1927) score interval, which stays sound near 0% and 100% and on few rows."""
    share = min(max(share, 0.0), 1.0)
    centre = (share * rows + z**2 / 2) / (rows + z**2)
    reach = z * math.sqrt(share * (1 - share) * rows + z**2 / 4) / (rows + z**2)
    return Estimate(
        share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share)
    )


def share_interval(share: Statistic) -> Estimate:
    """Give Wilson's interval for as many independent rows as would have the share's variance."""
    value, variance, rows, z = share
    bernoulli = value * (1 - value)
    return wilson(
        value, min(rows, bernoulli / variance) if bernoulli > 1e-12 < variance else rows, z
    )


def ranking_interval(score: Statistic) -> Estimate:
    """Do as `share_interval` does for a score from 0 to 1; its `rows` are the rarer class's.

    Two more such rows, one at each extreme, keep a flawless ranking from claiming certainty.
    """
    value, variance, rows, z = score
    centre = (value * rows + 1) / (rows + 2)
    return wilson(value, centre * (1 - centre) / (variance + 0.5 / (rows + 2) ** 2), z)


def bounded_loss_interval(loss: Statistic, worst: float) -> Estimate:
    """Give the interval of a mean of losses that lie between 0 and `worst`.

    Agresti and Coull's (1998) two more rows at each end keep a few rows without a mistake from
    claiming certainty.
    """
    mean, variance, rows, z = loss
    centre = (mean * rows + 2 * worst) / (rows + 4)
    square = ((variance * rows + mean**2) * rows + 2 * worst**2) / (rows + 4)
    reach = z * math.sqrt(max(square - centre**2, 0.0) / (rows + 3))
    return Estimate(
        mean, min(max(centre - reach, 0.0), mean), max(min(centre + reach, worst), mean)
    )


def loss_interval(loss: Statistic) -> Estimate:
    """Give the interval of a mean of unbounded losses: normal in its logarithm, as they skew."""
    mean, variance, _, z = loss
    factor = math.exp(min(z * math.sqrt(variance) / mean, _MOST_LOG_REACH)) if mean else 1.0
    return Estimate(mean, mean / factor, mean * factor)
