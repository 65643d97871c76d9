"""The rows that the default search works on: the distinct ones, and of very many, a sample.

Rows are drawn by their digests, so the sample is the same however the table is
shuffled or parted, and a row's copies are drawn together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.criteria import CRITERIA
from gainwood.engine.dataset import usable_columns
from gainwood.engine.fixed_point import Scales, scales_over
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import LARGEST_KEY, Floats, Ints
from gainwood.runtime.threads import weighted_sum
from gainwood.settings import Settings
from gainwood.table.copies import find_copies, row_digests
from gainwood.table.encoded import Training
from gainwood.table.groups import design_effect, grouping_column, number_groups
from gainwood.table.schema import CopiesTaken

_MOST_ROWS, _MOST_CELLS, _ROWS_OF_A_WIDE_TABLE = 60_000, 10_000_000, 5_000
_CELLS_A_CLASS = 3
_SORTED = 12
_FARTHEST_TARGET = 1e30
_HEAVY_SHARE = 1 / 2000
"""A row whose copies weigh this share of the table is always drawn."""


@dataclass(frozen=True)
class Sample:
    """Distinct rows. Their weights add up to the number of equally weighted, independent rows that
    would be as informative (Kish, 1965), so a weight of 1 is one *observation*."""

    training: Training
    weights: Floats
    observations: Floats
    """How many independent rows each distinct row was made of."""
    groups: Ints | None
    """The number of each row's subject, such as a customer, where subjects have several rows."""
    rows_per_weight: float
    """The weight in the user's table for which a weight of 1 stands, on average."""
    rows_per_observation: float
    """The weight in the user's table of one observation, if all of the table is used."""
    reading: CopiesTaken | None
    """How equal rows and whole weights were taken; None if the table has too few to matter."""
    target_centre: float
    target_scale: float
    """The user's number is `training.target` times the scale, plus the centre."""

    def mean(self, values: Floats) -> Floats:
        """Of (rows, width) values, over the rows."""
        return weighted_sum(values, self.weights) / self.weights.sum()

    def mean_square(self, errors: Floats) -> float:
        return float(self.mean(errors * errors).sum())

    def unexplained(self, targets: Floats, answers: Floats) -> float:
        """The share of the targets' variance that these answers leave, at most 1."""
        left, total = (self.mean_square(targets - x) for x in (answers, self.mean(targets)))
        return left / total if left < total else 1.0


def draw_sample(rows: Rows, settings: Settings) -> Sample:
    """Draw rare classes whole, and weigh the other rows up for those that were not drawn."""
    schema, keeps_zero = rows.schema, CRITERIA[settings.criterion_name].variance_power > 0
    scales = scales_over(rows.combine, len(schema.classes), keeps_zero=keeps_zero)
    width = len(schema.columns) + _CELLS_A_CLASS * len(schema.classes)
    most = min(_MOST_ROWS, max(_MOST_CELLS // width, _ROWS_OF_A_WIDE_TABLE))
    sizes = rows.combine(_class_sizes, sum)
    limits, heavy = np.full(len(sizes), LARGEST_KEY), np.empty(0, np.int64)
    if sizes.sum() > most:
        quota = _quota(sizes, most)
        merge = partial(_merged_digests, quota)
        *lowest, heavy = rows.combine(partial(_notable_digests, quota), merge)
        limits = np.array([x[-1] if len(x) == quota else LARGEST_KEY for x in lowest])
    drawn, n_listed = rows.combine(partial(_drawn, scales, limits, heavy), _joined)
    copies = find_copies(drawn, settings.copies, n_listed)
    training, is_heavy = drawn.take(copies.first), copies.weights >= _HEAVY_SHARE * scales.rows
    limit = limits[_strata(training)]
    kept = np.flatnonzero(is_heavy | (row_digests(training) <= limit))
    kept = kept[_order(training.take(kept))]
    chance = np.where(is_heavy, 1, limit / 2.0**64 + 0.5)[kept]
    weights, observations = copies.weights[kept] / chance, copies.observations[kept]
    training, groups, effect = training.take(kept), None, 1.0
    shares, each, total = weights / weights.sum(), weights / observations, weights.sum()
    weights /= weighted_sum(each, shares)
    if (at := grouping_column(training)) is not None and (cells := training.table.columns[at]):
        groups = number_groups(cells.keys())
        effect = design_effect(training, groups)
        worth = _worth_in_groups(groups, effect)
        weights, observations = weights * worth, observations * worth
    training = replace(training, weights=None if (weights == 1).all() else weights)
    centre, scale = 0.0, 1.0
    if not schema.classes:
        centre, scale = _typical_scales(training.target, keeps_zero)
        scaled = (training.target - centre) / scale
        training = replace(training, target=scaled.clip(-_FARTHEST_TARGET, _FARTHEST_TARGET))
    per_observation = effect * float(weighted_sum(each * chance, shares))
    return Sample(
        training,
        weights,
        observations,
        groups,
        float(total / weights.sum()),
        per_observation,
        copies.taken,
        centre,
        scale,
    )


def _worth_in_groups(groups: Ints, effect: float) -> Floats:
    """The part of an independent row that each row is worth, given the table's design effect.

    The rows of a large group are worth the least (Liang and Zeger, 1986). Were all worth the same,
    a few large groups would leave too little evidence in all the small ones.
    """
    n_others = np.bincount(groups)[groups] - 1
    correlation = min((effect - 1) / (n_others.mean() or 1), 1)
    return 1 / (1 + correlation * n_others)


def _order(training: Training) -> Ints:
    """By the first columns' values, so that a change of units leaves the random draws alone."""
    columns = (training.table.columns[at] for at in usable_columns(training.schema)[:_SORTED])
    n_rows = len(training.target)
    ranks, n_ranks = np.zeros(n_rows, np.int64), 1
    # Unlike `lexsort`, this stops once no two rows tie, which is mostly after a few columns.
    for keys in chain((cells.keys() for cells in columns if cells), [training.target]):
        values, places = np.unique(keys, return_inverse=True)
        ranks, n_ranks = ranks * len(values) + places, n_ranks * len(values)
        if n_ranks >= n_rows**2:
            distinct, ranks = np.unique(ranks, return_inverse=True)
            if (n_ranks := len(distinct)) == n_rows:
                break
    return ranks.argsort(kind="stable")


def _typical_scales(target: NDArray[Any], keeps_zero: bool) -> tuple[float, float]:
    """A centre, and a power of two near the usual distance from it, that no outlier can move."""
    centre = 0.0 if keeps_zero else float(np.quantile(target, 0.5, method="lower"))
    distances = np.abs(target[target != centre] - centre)
    return centre, 2.0 ** math.frexp(np.median(distances) if len(distances) else 1)[1]


def _strata(part: Training) -> Ints:
    """Each row's class; 0 in regression."""
    return part.target.astype(np.int64) if part.schema.classes else np.zeros(len(part.target), int)


def _class_sizes(part: Training) -> Ints:
    return np.bincount(_strata(part), minlength=len(part.schema.classes))


def _quota(sizes: Ints, most: int) -> int:
    """The rows to draw of each class, so that all of the smaller ones make `most` with them."""
    ascending = np.sort(sizes)
    left = most - (ascending.cumsum() - ascending)
    return max(2, int((left // np.arange(len(sizes), 0, -1)).max()))


def _notable_digests(quota: int, part: Training) -> list[Ints]:
    """The lowest digests of each class and, last, those that are heavy in this part."""
    digests, group = np.unique(row_digests(part), return_inverse=True)
    weights, strata = np.bincount(group, part.weights), np.empty_like(digests)
    strata[group] = _strata(part)
    lowest = [digests[strata == at][:quota] for at in range(len(part.schema.classes) or 1)]
    return [*lowest, digests[weights >= 0.99 * _HEAVY_SHARE * weights.sum()]]


def _merged_digests(quota: int, parts: Sequence[list[Ints]]) -> list[Ints]:
    *lowest, heavy = (np.unique(np.concatenate(same)) for same in zip(*parts, strict=True))
    return [*(digests[:quota] for digests in lowest), heavy]


def _drawn(scales: Scales, limits: Ints, heavy: Ints, part: Training) -> tuple[Training, Floats]:
    """A part's distinct rows that may be in the sample, and how often it lists each."""
    digests = row_digests(part)
    rows = np.flatnonzero((digests <= limits[_strata(part)]) | np.isin(digests, heavy))
    rows = rows[_by_identifiers(part, rows)]
    _, first, group = np.unique(digests[rows], True, True)
    weights = np.bincount(group, scales.fixed_weights(part)[rows]) / scales.unit
    return replace(part.take(rows[first]), weights=weights), np.bincount(group).astype(np.float64)


def _joined(parts: Sequence[tuple[Training, Floats]]) -> tuple[Training, Floats]:
    tables, n_listed = zip(*parts, strict=True)
    columns = tuple(
        same[0]._replace(values=np.concatenate([cells.values for cells in same]))
        for same in zip(*(each.table.columns for each in tables), strict=True)
    )
    target = np.concatenate([each.target for each in tables])
    table = replace(tables[0].table, n_rows=len(target), columns=columns)
    weights = np.concatenate([each.weights for each in tables])
    joined = Training(tables[0].schema, table, target, weights)
    order = _by_identifiers(joined, np.arange(len(target)))
    return joined.take(order), np.concatenate(n_listed)[order]


def _by_identifiers(part: Training, rows: Ints) -> Ints:
    """An order for these rows in which equal ones are merged under the same identifier always."""
    pairs = zip(part.schema.columns, part.table.columns, strict=True)
    keys = [cells.keys()[rows] for column, cells in pairs if cells and column.identifier]
    return np.lexsort(keys) if keys else np.arange(len(rows))
