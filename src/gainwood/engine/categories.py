"""Splitting a column of categories: a branch for each, or the best two groups.

A column's table has a slot for missing values, 0, and then one for each category.
"""

import math
from typing import NamedTuple

from gainwood.criteria import weighted_impurity_by
from gainwood.criteria.base import NO_GAIN, Context, weight_of
from gainwood.criteria.entropy import LN2, x_log_x
from gainwood.engine import state as s
from gainwood.engine.state import BestSplit, Params, Search, Work, record_gain, weighted_impurity
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, bit_length, unsigned

_MOST_FOR_EVERY_GROUPING = 7
_MOST_ORDERS = 3
_MOST_PASSES = 2


class _Groups(NamedTuple):
    """A column's slots as they are moved between groups."""

    table: Ints
    present: Ints
    side_of: Ints
    """Each slot's branch in the best split so far."""
    totals: Ints
    one: Ints
    other: Ints
    """The buckets of the two groups."""
    criterion: int
    context: Context
    min_leaf: float


@kernel
def score_categories(
    column: int, first: int, table: Ints, totals: Ints, params: Params, work: Work, context: Context
) -> None:
    """Score a column whose occupied slots are listed, ascending, from `work.present[first]` on."""
    search, split = work.search[0], work.splits[column]
    n_present = split.n_present
    if n_present < 2:
        return
    present, side_of = work.present[first : first + n_present], work.branch_of[first:]
    groups = _Groups(
        table,
        present,
        side_of,
        totals,
        work.left,
        work.span,
        params.criterion,
        context,
        params.min_leaf,
    )
    if params.multiway:
        gain = _branch_each(groups, params, split)
    else:
        gain = _best_groups(groups, work.order[first : first + n_present], work.rates, search)
        split.n_branches = 2
    if params.penalty == s.CHANCE:
        split.n_splits = math.pow(2.0, float(min(n_present - 1, 1000))) - 1
        log_splits = math.log(split.n_splits) if n_present < 40 else (n_present - 1) * LN2
        # Chance gains twice as much from a category of one row as from a category of many.
        thinness = min(1.0, n_present * params.unit / search.weight)
        factor = 1 + thinness if n_present > _MOST_FOR_EVERY_GROUPING else 1.0
        split.penalty = params.penalty_factor * params.unit * search.nat * log_splits * factor
    if gain > NO_GAIN:
        record_gain(column, gain, split, search)


@inline_kernel
def _branch_each(groups: _Groups, params: Params, split: BestSplit) -> float:
    """Give each slot a branch; the result is the gain. Missing values come last, or are shared."""
    table, present, context = groups.table, groups.present, groups.context
    is_shared = params.missing == s.FRACTIONAL and present[0] == 0
    for at in range(params.width):
        groups.one[at] = groups.totals[at] - (table[at] if is_shared else 0)
    gain, n_values, n_large = weighted_impurity(params.criterion, groups.one, 0, context), 0, 0
    split.branch_terms, split.n_branches = 0.0, len(present) - is_shared
    for slot in present:
        weight = weight_of(table, slot, context)
        split.branch_terms += x_log_x(weight, context.xlogx)
        groups.side_of[slot] = n_values if slot else len(present) - 1
        n_values += slot > 0
        if slot or not is_shared:
            gain -= weighted_impurity(params.criterion, table, slot, context)
            n_large += weight >= params.min_leaf
    # At one row a leaf, a light row (AdaBoost makes them) should not rule its column out.
    needs_all = not params.two_large_branches_suffice and params.min_leaf > params.unit
    return gain if n_large >= (split.n_branches if needs_all else 2) else NO_GAIN


@inline_kernel
def _best_groups(groups: _Groups, order: Ints, rates: Floats, search: Search) -> float:
    """Write the best side for each slot, and give the gain.

    With two classes or a number to predict, the best groups are a cut of the categories in order
    of their rate (Breiman et al., 1984). With more classes, every grouping of a few categories is
    tried; many are ordered by each of the commonest classes and then moved one at a time.
    """
    present, side_of, context = groups.present, groups.side_of, groups.context
    tolerance = search.tolerance
    has_one_order = context.regression or search.n_classes_present == 2
    if len(present) <= (3 if has_one_order else _MOST_FOR_EVERY_GROUPING):
        least = _try_every_grouping(groups, tolerance)
    else:
        least, label = math.inf, -1
        for _ in range(1 if has_one_order else _MOST_ORDERS):
            # In regression, a bucket's second sum is that of the targets.
            label = (
                1 if context.regression else _next_commonest(groups.totals, context.width, label)
            )
            least = _try_cuts_by_rate(groups, label, order, rates, least, tolerance)
        if not has_one_order and least < math.inf:
            least = _try_single_moves(groups, least, tolerance)
    if least == math.inf:
        return NO_GAIN
    first_side = side_of[present[0 if present[0] else 1]]
    for slot in present:
        side_of[slot] ^= first_side
    return search.impurity - least


@inline_kernel
def _try_every_grouping(groups: _Groups, tolerance: float) -> float:
    _start_empty(groups)
    least, chosen, best_chosen = math.inf, 0, 0
    for turn in range(1, 1 << (len(groups.present) - 1)):
        at = bit_length(turn & -turn) - 1  # Gray's code changes one category a turn.
        chosen ^= 1 << at
        impurity = _move(groups, groups.present[at], 1 if chosen >> at & 1 else -1)
        if impurity < least - tolerance:
            least, best_chosen = impurity, chosen
    for at in range(len(groups.present)):
        groups.side_of[groups.present[at]] = best_chosen >> at & 1
    return least


@inline_kernel
def _try_cuts_by_rate(
    groups: _Groups, label: int, order: Ints, rates: Floats, least: float, tolerance: float
) -> float:
    """Take the best cut of the slots in order of one class's rate, if it is purer."""
    table, context = groups.table, groups.context
    for at in range(len(order)):
        slot = order[at] = groups.present[at]
        rates[slot] = table[slot * context.width + label] / weight_of(table, slot, context)
    sort_slots(order, rates)
    _start_empty(groups)
    n_moved = 0
    for at in range(len(order) - 1):
        impurity = _move(groups, order[at], 1)
        if impurity < least - tolerance:
            least, n_moved = impurity, at + 1
    for at in range(len(order) if n_moved else 0):
        groups.side_of[order[at]] = at < n_moved
    return least


@inline_kernel
def _try_single_moves(groups: _Groups, least: float, tolerance: float) -> float:
    """Move each slot in turn to the other side, and leave it there if that is purer."""
    present, side_of = groups.present, groups.side_of
    _start_empty(groups)
    for slot in present:
        _shift(groups, slot, side_of[slot])
    for turn in range(_MOST_PASSES * len(present)):
        slot = present[turn % len(present)]
        sign = 1 - 2 * side_of[slot]
        impurity = _move(groups, slot, sign)
        if impurity < least - tolerance:
            least, side_of[slot] = impurity, 1 - side_of[slot]
        else:
            _shift(groups, slot, -sign)
    return least


@inline_kernel
def _start_empty(groups: _Groups) -> None:
    for at in range(groups.context.width):
        groups.one[at], groups.other[at] = 0, groups.totals[at]


@inline_kernel
def _shift(groups: _Groups, slot: int, sign: int) -> None:
    """Move a slot into (+1) or out of (-1) the first group."""
    width = groups.context.width
    for at in range(width):
        moved = sign * groups.table[unsigned(slot * width + at)]
        groups.one[at] += moved
        groups.other[at] -= moved


@inline_kernel
def _move(groups: _Groups, slot: int, sign: int) -> float:
    """Shift a slot, and give both groups' weighted impurity."""
    _shift(groups, slot, sign)
    return _impurity_of_both(
        groups.criterion, groups.one, groups.other, groups.min_leaf, groups.context
    )


@kernel
def _impurity_of_both(
    criterion: int, one: Ints, other: Ints, min_leaf: float, context: Context
) -> float:
    if min(weight_of(one, 0, context), weight_of(other, 0, context)) < min_leaf:
        return math.inf
    impurity = weighted_impurity_by(criterion, one, 0, context)
    return impurity + weighted_impurity_by(criterion, other, 0, context)


@inline_kernel
def _next_commonest(totals: Ints, n_classes: int, last: int) -> int:
    """The class after `last` in order of falling weight, the first class first among equals."""
    found = -1
    for label in range(n_classes):
        is_later = last < 0 or totals[label] < totals[last] + (label > last)
        if is_later and (found < 0 or totals[label] > totals[found]):
            found = label
    return found


@kernel
def sort_slots(slots: Ints, rates: Floats) -> None:
    """Shell's sort by rate, then by slot."""
    gap = len(slots)
    while gap > 1:
        gap = max(1, gap * 5 // 11 | 1) if gap > 8 else 1
        for end in range(gap, len(slots)):
            slot, at = slots[unsigned(end)], end
            rate = rates[unsigned(slot)]
            while at >= gap:
                other = slots[unsigned(at - gap)]
                other_rate = rates[unsigned(other)]
                if other_rate < rate or (other_rate == rate and other < slot):
                    break
                slots[unsigned(at)] = other
                at -= gap
            slots[unsigned(at)] = slot
