"""The options by which a tree is grown, and the ones that each algorithm picks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gainwood.criteria import CRITERIA
from gainwood.criteria.base import Criterion
from gainwood.engine.fixed_point import Scales
from gainwood.engine.state import (
    BEST_SIDE,
    CHANCE,
    DESCRIPTION_LENGTH,
    FRACTIONAL,
    NO_PENALTY,
    OWN_BRANCH,
    Params,
)
from gainwood.runtime.memory import Ints
from gainwood.settings import Label, Settings
from gainwood.table.encode import column_position
from gainwood.table.schema import Schema

MANY_SPLITS_CORRECTION = 0.5
"""By chance alone, the best of n splits gains about half of log n more than a single split."""
ROW_SLACK = 1e-9
"""Weights this close, in rows, are equal."""
LEAST_PART = 0.05
"""Of a divided row, for a branch of ID3. Books set no limit, but parts multiply at each level."""
C45_SLACK = 1e-6
"""J48 treats numbers this close as equal."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How one tree is to be grown. Weights are in rows, and impurities as users see them."""

    criterion: str | None = None
    """None is entropy for classes, and squared error for numbers."""
    multiway: bool = False
    """Give each category a branch, rather than find the best two groups."""
    missing: int = BEST_SIDE
    by_gain_ratio: bool = False
    """Take the best gain ratio among the columns of at least average gain (Quinlan, 1993)."""
    penalty: int = CHANCE
    correction: float = MANY_SPLITS_CORRECTION
    """The part of log(splits that a column offers) that the CHANCE penalty takes off its gain."""
    exact_midpoints: bool = False
    """Put a threshold halfway between two values, rather than at a round value near there."""
    skips_identifiers: bool = True
    only_column: int | None = None
    """Test no other column than the one at this position, whatever it looks like."""

    max_depth: int | None = None
    leaf_rows: float = 1
    split_rows: float = 0
    """A node must weigh more than this to be split."""
    two_large_branches_suffice: bool = False
    """Whether the other branches of a test may be lighter than `leaf_rows`."""
    side_share: float = 0
    max_side_rows: float = 0
    """Each side of a cut needs `side_share` of the mean class's weight, but never over this."""
    slack_rows: float = ROW_SLACK
    min_gain: float | None = None
    """Split only for a greater gain than this. None also takes splits that gain nothing."""
    min_decrease: float | None = None
    """The same for the gain, less its penalty, times the node's rows. It also saves searching."""
    columns_per_node: int | None = None
    """Search only so many columns, drawn anew at each node, as a random forest does."""
    seed: int = 0
    monotonic: tuple[tuple[str | int, int], ...] = ()
    """(column, 1 or -1): no cut of the column may lower, or raise, the mean or the rate of the
    `positive` class from its left to its right."""
    positive: Label | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Plan":
        """The greedy growth that these settings ask for."""
        criterion = CRITERIA[settings.criterion_name]
        plan = _BY_ALGORITHM[settings.algorithm]
        has_parts = settings.algorithm == "id3" and settings.divide_missing
        return replace(
            plan,
            missing=FRACTIONAL if settings.divides_rows else plan.missing,
            criterion=criterion.name,
            skips_identifiers=settings.skips_identifiers,
            max_depth=settings.max_depth,
            monotonic=settings.monotonic,
            positive=settings.positive,
            leaf_rows=LEAST_PART if has_parts and settings.leaf_rows <= 1 else settings.leaf_rows,
            min_gain=settings.min_gain if settings.algorithm == "id3" else None,
            min_decrease=None if criterion.is_strictly_concave else 0,
        )

    def criterion_for(self, n_classes: int) -> Criterion:
        """The criterion, for a target of so many classes; 0 for numbers."""
        return CRITERIA[self.criterion or ("entropy" if n_classes else "squared_error")]

    def gain_unit(self, scales: Scales) -> float:
        """The impurity that users see, for each unit of the kernels'."""
        criterion, step = (
            self.criterion_for(scales.n_classes),
            scales.target_scale / scales.sum_scale,
        )
        degree = 0 if scales.n_classes else 2 - criterion.variance_power
        return math.prod([criterion.unit, *[step] * degree])  # Unlike a power, it cannot raise.

    def directions(self, schema: Schema) -> dict[int, int]:
        """By each constrained column's position, the way that the mean or the second class goes."""
        if len(schema.classes) == 1:
            return {}
        sign = -1 if schema.classes and self.positive == schema.classes[0] else 1
        return {
            column_position(column, schema.names, "monotonic"): sign * direction
            for column, direction in self.monotonic
        }

    def params(self, scales: Scales, schema: Schema, columns: Ints) -> Params:
        """The plan in the kernels' units, for these columns of the schema."""
        directions = np.zeros(len(schema.columns), np.int64)
        for column, direction in self.directions(schema).items():
            directions[column] = direction
        criterion, unit = self.criterion_for(scales.n_classes), float(scales.unit)
        gain_unit = max(self.gain_unit(scales), math.ulp(0))
        min_leaf = float(max((self.leaf_rows - self.slack_rows) * unit, 0.5))

        def least(gain: float | None, weight: float) -> float:
            return -math.inf if gain is None else float(gain) * weight / gain_unit

        return Params(
            criterion=list(CRITERIA).index(criterion.name),
            variance_power=criterion.variance_power,
            regression=scales.n_classes == 0,
            weighted=scales.weighted,
            width=scales.width,
            stride=scales.stride,
            unit=unit,
            sum_scale=scales.sum_scale,
            table_weight=float(scales.total),
            multiway=self.multiway,
            missing=self.missing,
            by_gain_ratio=self.by_gain_ratio,
            penalty=self.penalty,
            penalty_factor=float(self.correction),
            max_depth=2**62 if self.max_depth is None else min(int(self.max_depth), 2**62),
            min_leaf=min_leaf,
            min_split=max(2 * min_leaf, self.split_rows * unit + 0.5),
            two_large_branches_suffice=self.two_large_branches_suffice,
            side_share=float(self.side_share),
            max_side=self.max_side_rows * unit,
            slack=self.slack_rows * unit,
            min_gain=least(self.min_gain, 1.0),
            min_decrease=least(self.min_decrease, unit),
            every_column=self.by_gain_ratio,
            columns_per_node=int(self.columns_per_node or len(columns)),
            seed=int(self.seed),
            max_run_weight=math.inf,
            directions=directions[columns],
        )


_BY_ALGORITHM = {
    "auto": Plan(),
    "cart": Plan(penalty=NO_PENALTY, exact_midpoints=True),
    "id3": Plan(multiway=True, missing=OWN_BRANCH, penalty=NO_PENALTY),
    "c45": Plan(
        multiway=True,
        missing=FRACTIONAL,
        by_gain_ratio=True,
        penalty=DESCRIPTION_LENGTH,
        exact_midpoints=True,
        two_large_branches_suffice=True,
        side_share=0.1,
        max_side_rows=25,
        slack_rows=C45_SLACK,
    ),
}
