"""Weights and targets in fixed point: whole numbers, whose sums do not depend on their order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.state import TARGET_UNIT
from gainwood.errors import InputError
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Combine, Training

_WEIGHT_BITS = 52  # So that float64 holds any sum of weights exactly.
_SUM_BITS = 60  # Leaves room for a bootstrap that lists rows more than once.


@dataclass(frozen=True)
class Scales:
    """The scales of one table. Partitions of it must share one."""

    n_classes: int
    """0 for regression."""
    weighted: bool
    weight_exponent: int
    """A weight w is held as w · 2**weight_exponent."""
    unit: float
    """The fixed-point weight that counts as one row."""
    total: int
    target_centre: float
    target_scale: float

    @property
    def width(self) -> int:
        return self.n_classes or 3

    @property
    def stride(self) -> int:
        return 1 + self.weighted + (self.n_classes == 0)

    @property
    def sum_scale(self) -> float:
        return 2.0 ** (_SUM_BITS - self.total.bit_length())

    @property
    def rows(self) -> float:
        return self.total / self.unit

    def fixed_weights(self, training: Training) -> Floats:
        """Each row's weight in fixed point, as floats whose sums are exact."""
        weights = np.ones(len(training.target)) if training.weights is None else training.weights
        return _to_fixed(weights, self.weight_exponent).astype(np.float64)

    def entries(self, rows: Ints, target: NDArray[Any], weights: Floats | None) -> Ints:
        """The entries of these rows, given their targets and weights. May overwrite `rows`."""
        if self.n_classes:  # Into the upper half of each word, without a pass to shift and add.
            rows.view(np.int32)[int(np.little_endian) :: 2] = target
        if self.stride == 1:
            return rows
        entries = np.empty((len(rows), self.stride), np.int64)
        entries[:, 0] = rows
        if self.weighted:
            entries[:, 1] = _to_fixed(
                np.ones(1) if weights is None else weights, self.weight_exponent
            )
        if not self.n_classes:
            entries[:, -1] = (target - self.target_centre) / self.target_scale * TARGET_UNIT
        return entries.reshape(-1)

    def moments(self, target: NDArray[Any], weights: Floats) -> list[Ints]:
        """What rows of these fixed-point weights add to a regression's bucket in the kernels."""
        scaled = np.trunc((target - self.target_centre) / self.target_scale * TARGET_UNIT)
        weighted = weights * self.sum_scale * (scaled / TARGET_UNIT)
        squared = (weighted * (scaled / TARGET_UNIT)).astype(np.int64) + 3
        return [weights.astype(np.int64), weighted.astype(np.int64), squared]

    def summarise(self, buckets: Ints, is_pure: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        """Counts in rows, mean and standard deviation of each bucket."""
        if self.n_classes:
            return buckets / self.unit, np.zeros(len(buckets)), np.zeros(len(buckets))
        weight = np.maximum(buckets[:, 0], 1) * self.sum_scale
        mean = buckets[:, 1] / weight
        variance = np.where(is_pure, 0, np.maximum(buckets[:, 2] / weight - mean * mean, 0))
        return (
            buckets[:, :1] / self.unit,
            self.target_centre + mean * self.target_scale,
            np.sqrt(variance) * self.target_scale,
        )


def scales_of(training: Training, divides_rows: bool = False) -> Scales:
    """The scales of a table in memory."""
    return scales_over(training.combine, len(training.schema.classes), divides_rows)


def scales_of_labels(
    target: NDArray[Any], weights: Floats | None, n_classes: int, row: float, keeps_zero: bool
) -> Scales:
    """The scales of these targets and weights, in which a weight of `row` counts as one row."""
    part: Any = _Labels(target, weights)
    scales = scales_over(lambda function, merge: function(part), n_classes, False, keeps_zero)
    return replace(scales, unit=math.ldexp(row, scales.weight_exponent))


class _Labels(NamedTuple):
    target: NDArray[Any]
    weights: Floats | None


def scales_over(
    combine: Combine, n_classes: int, divides_rows: bool = False, keeps_zero: bool = False
) -> Scales:
    """The scales of a table in any number of parts.

    `divides_rows` leaves room for fractions of a row. `keeps_zero` is for a criterion of counts,
    whose target may be scaled but not shifted.
    """
    extent = combine(partial(_Extent.of, n_classes), _Extent.merged)
    if keeps_zero and extent.least < 0:
        raise InputError(
            f"The target has a negative value, {extent.least:g}, but this criterion is for counts "
            "and rates. Use the criterion 'squared_error'."
        )
    n_rows, whole_total = extent.n_rows, extent.whole_total
    if whole_total < 2.0**_WEIGHT_BITS:
        exponent = _WEIGHT_BITS - int(whole_total).bit_length() if divides_rows else 0
        total = int(whole_total) << exponent
    else:
        exponent = _WEIGHT_BITS - math.frexp(extent.most_weight)[1] - n_rows.bit_length()
        total = combine(partial(_fixed_total, exponent), sum)
    # Weights are frequencies, unless their mean is below 1: then that mean counts as a row.
    unit = min(2.0 ** min(exponent, 64), total / n_rows)
    least = -extent.most if keeps_zero else extent.least
    centre, scale = (0.0, 1.0) if n_classes else target_scales(least, extent.most)
    return Scales(
        n_classes=n_classes,
        weighted=divides_rows or extent.weighted,
        weight_exponent=exponent,
        unit=unit,
        total=total,
        target_centre=centre,
        target_scale=scale,
    )


def whole_weight(training: Training) -> float:
    """The rows that a table stands for if its weights are whole numbers; else infinity."""
    weights = training.weights
    if weights is None:
        return len(training.target)
    return float(weights.sum()) if np.array_equal(weights, np.rint(weights)) else math.inf


class _Extent(NamedTuple):
    """What decides the scales."""

    n_rows: int
    weighted: bool
    most_weight: float
    whole_total: float
    least: float
    most: float
    """The ends of a regression's target."""

    @classmethod
    def of(cls, n_classes: int, training: Training) -> "_Extent":
        target, weights = training.target, training.weights
        ends = (0.0, 0.0) if n_classes else (float(target.min()), float(target.max()))
        most_weight = 1.0 if weights is None else float(weights.max())
        return cls(len(target), weights is not None, most_weight, whole_weight(training), *ends)

    @classmethod
    def merged(cls, parts: Sequence["_Extent"]) -> "_Extent":
        merges: Any = sum, any, max, sum, min, max
        by_field = zip(merges, zip(*parts, strict=True), strict=True)
        return cls(*(merge(values) for merge, values in by_field))


def _fixed_total(exponent: int, training: Training) -> int:
    assert training.weights is not None
    return int(_to_fixed(training.weights, exponent).sum())


def _to_fixed(weights: Floats, exponent: int) -> Ints:
    return np.maximum(np.rint(np.ldexp(weights, exponent)), 1).astype(np.int64)


def target_scales(least: float, most: float) -> tuple[float, float]:
    """A centre and a power of two that take the targets into [-1, 1] with little rounding."""
    scale = 2.0 ** min(math.frexp(most / 2 - least / 2)[1] + 1, 1023)
    if least == most:
        return float(least), scale
    return float(np.rint((least / 2 + most / 2) / scale) * scale), scale
