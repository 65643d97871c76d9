"""Every threshold, or every way to form two groups, that one column offers at a node.

The engine skips the candidates that cannot win, so these are scored here, by the same criterion.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gainwood.criteria.base import Criterion
from gainwood.engine.midpoints import cuts_between
from gainwood.engine.plan import Plan
from gainwood.engine.state import FRACTIONAL, OWN_BRANCH
from gainwood.errors import InputError
from gainwood.explain.working import Working
from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Training
from gainwood.tree.conditions import Condition
from gainwood.tree.membership import keys_at, weights_at
from gainwood.tree.tree import threshold_of

MOST_GROUPED_CATEGORIES = 12
"""With one more, a column has over 4,000 groupings."""
_MOST_SUMS = 20_000_000


@dataclass(frozen=True)
class EverySplit:
    """A column's candidates, one entry each; thresholds are in ascending order.

    Attributes
    ----------
    left, right : (candidates, 1 + classes) arrays
        The weight on each side, and then that of each class or, in regression, the target's sum.
    is_boundary : array or None
        For thresholds of a classifier, whether the class changes there. The best one is always
        among these.
    conditions : callable
        Gives what a candidate's left side asks and, if it is a group, what its right side does.
    """

    left: Floats
    right: Floats
    remainders: Floats
    gains: Floats
    is_boundary: NDArray[np.bool_] | None
    conditions: Callable[[int], list[Condition]]


def every_split(training: Training, plan: Plan, working: Working, at: int) -> EverySplit | None:
    """The two-way splits of the column at this position; None if it has too many groupings."""
    column = training.schema.columns[at]
    keys, sums, missing = _sums_by_value(training, working, at)
    is_boundary = None
    if column.ordered:
        left = sums.cumsum(axis=0)[:-1]

        def conditions(candidate: int) -> list[Condition]:
            return [Condition(column, categories=column.categories[: keys[candidate] + 1])]
    elif column.kind == "category":
        if len(keys) > MOST_GROUPED_CATEGORIES:
            return None
        members = _groupings(len(keys))
        left = members @ sums

        def conditions(candidate: int) -> list[Condition]:
            return [
                Condition(column, categories=tuple(column.categories[code] for code in keys[side]))
                for side in (members[candidate], ~members[candidate])
            ]
    else:
        left, positions = sums.cumsum(axis=0)[:-1], np.full(len(keys[1:]), at)
        cuts = cuts_between(keys[:-1], keys[1:], positions, training.schema, plan.exact_midpoints)
        if training.schema.classes:
            is_boundary = np.count_nonzero((sums[:-1] + sums[1:])[:, 1:], axis=1) > 1

        def conditions(candidate: int) -> list[Condition]:
            return [Condition(column, at_most=threshold_of(column, cuts[candidate]))]

    criterion, known = plan.criterion_for(len(training.schema.classes)), sums.sum(axis=0)
    right, total, before = known - left, known + missing, working.impurity
    if not missing[0] or plan.missing == OWN_BRANCH:
        gains = _gains(criterion, total, left, right, missing)
        return EverySplit(left, right, before - gains, gains, is_boundary, conditions)
    if plan.missing == FRACTIONAL:
        gains, before = _gains(criterion, known, left, right), criterion.impurity(known[1:])
        share = known[0] / total[0]
        return EverySplit(left, right, before - gains, share * gains, is_boundary, conditions)

    # Missing values take the better side of each split, and last a side of their own.
    left, right = np.vstack([left, known]), np.vstack([right, np.zeros_like(known)])
    if_left = _gains(criterion, total, left + missing, right)
    if_right = _gains(criterion, total, left, right + missing)
    goes_left, gains = if_left > if_right, np.maximum(if_left, if_right)

    def with_missing(candidate: int) -> list[Condition]:
        if candidate == len(gains) - 1:
            return [Condition(column)]
        sides = zip(
            conditions(candidate), (goes_left[candidate], ~goes_left[candidate]), strict=False
        )
        return [replace(side, missing=bool(has_missing)) for side, has_missing in sides]

    left, right = left + np.outer(goes_left, missing), right + np.outer(~goes_left, missing)
    return EverySplit(left, right, before - gains, gains, None, with_missing)


def _sums_by_value(training: Training, working: Working, at: int) -> tuple[Ints, Floats, Floats]:
    """The distinct keys in order, the sums of each one's rows, and those of the missing values."""
    rows, n_classes = working.rows, len(training.schema.classes)
    weights, target = weights_at(training, rows, working.fractions), training.target[rows]
    keys, places = np.unique(np.append(keys_at(training, at, rows), MISSING), return_inverse=True)
    if len(keys) * (1 + n_classes) > _MOST_SUMS:
        raise InputError(
            f"{training.schema.columns[at].name!r} has {len(keys) - 1:,} values at node "
            f"{working.node}, too many to list its candidates. Choose a deeper node."
        )
    sums, places = np.zeros((len(keys), 1 + max(n_classes, 1))), places[:-1]
    sums[:, 0] = np.bincount(places, weights, len(keys))
    if n_classes:
        np.add.at(sums, (places, 1 + target.astype(np.intp)), weights)
    else:
        sums[:, 1] = np.bincount(places, weights * target, len(keys))
    return keys[keys != MISSING], sums[keys != MISSING], sums[keys == MISSING][0]


def _groupings(n_categories: int) -> NDArray[np.bool_]:
    """For each way to form two groups, the members of the smaller; small groups come first."""
    members = [
        np.isin(range(n_categories), group)
        for size in range(1, n_categories // 2 + 1)
        for group in combinations(range(n_categories), size)
        if 2 * size < n_categories or group[0] == 0
    ]
    return np.array(members, bool).reshape(len(members), n_categories)


def _gains(criterion: Criterion, whole: Floats, *branches: Floats) -> Floats:
    """The branches' mean divergence from the whole, which is the fall in impurity."""
    centre, gains = whole[1:] / (whole[0] or 1), np.zeros(len(branches[0]))
    for sums in map(np.atleast_2d, branches):
        weights = sums[:, :1]
        centres = sums[:, 1:] / np.where(weights > 0, weights, 1)
        gains += weights[:, 0] * criterion.divergence(centres, centre) / (whole[0] or 1)
    return gains
