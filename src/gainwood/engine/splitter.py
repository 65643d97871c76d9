"""The steps that decide one node from its counts: stop, score columns, search runs, choose."""

import math

from gainwood.criteria.base import NO_GAIN, TIE_BITS, Context, weight_of
from gainwood.criteria.entropy import LN2
from gainwood.engine import state as s
from gainwood.engine.categories import score_categories, sort_slots
from gainwood.engine.rows import CATEGORIES, add_entry
from gainwood.engine.state import (
    Binned,
    BinnedColumn,
    Node,
    Params,
    Search,
    Work,
    context_of,
    weighted_impurity,
)
from gainwood.engine.thresholds import find_run, refine, score_ordered
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import LARGEST_KEY, Floats, Ints, wide
from gainwood.runtime.records import Records
from gainwood.tree.tree import NO_BRANCH, Outcome, Test

THRESHOLD, PRESENCE = int(Test.THRESHOLD), int(Test.PRESENCE)
SPLIT, PURE, MAX_DEPTH = int(Outcome.SPLIT), int(Outcome.PURE), int(Outcome.MAX_DEPTH)
TOO_FEW_ROWS, NO_SPLIT = int(Outcome.TOO_FEW_ROWS), int(Outcome.NO_SPLIT)
GAINS_NOTHING = int(Outcome.NO_GAIN)

# J48's bar: the average gain, less some slack, of columns with few values for the table's size.
AVERAGE_SLACK_BITS, MANY_VALUES_SHARE = 1e-3, 0.3
# The modulus and two multipliers of Park and Miller's generator, which draws a forest's columns.
_PRIME, _MULTIPLIER, _OTHER_MULTIPLIER = 2**31 - 1, 48_271, 69_621


@kernel
def reason_to_stop(node: Node, totals: Ints, params: Params) -> int:
    """The outcome of a node that need not be searched, or SPLIT."""
    weight = largest = totals[0]
    if params.regression:
        is_pure = node.least_target == node.most_target
    else:
        for at in range(1, params.width):
            weight, largest = weight + totals[at], max(largest, totals[at])
        is_pure = weight - largest <= (params.slack if params.missing == s.FRACTIONAL else 0.0)
    if is_pure:
        return PURE
    if node.depth >= params.max_depth:
        return MAX_DEPTH
    return TOO_FEW_ROWS if weight < params.min_split else SPLIT


@inline_kernel
def _dispersion(totals: Ints, params: Params) -> float:
    """A regression node's variance, over the power of its mean that the criterion expects."""
    squares, mean = totals[2] * params.sum_scale, totals[1] / totals[0]
    dispersion = max(squares - totals[1] * mean, 1e-14 * squares) / totals[0]
    for _ in range(params.variance_power):
        dispersion /= max(totals[1], 1) / totals[0]
    return dispersion


@kernel
def score_columns(
    binned: Binned, params: Params, work: Work, node: Node, totals: Ints, histogram: Ints
) -> None:
    """Score every column as far as the histogram allows."""
    search, n_columns = work.search[0], binned.codes.shape[1]
    context = _begin_search(search, work.classes, totals, params, binned.xlogx)
    n_wanted, chance = params.columns_per_node, params.seed % _PRIME
    if n_wanted < n_columns:
        # Drawn from what the node holds, so that the order of growth does not matter.
        for at in range(params.width):
            chance = (chance * _OTHER_MULTIPLIER + totals[at] % _PRIME + node.depth) % _PRIME
    for column in range(n_columns):
        split, coded = work.splits[column], binned.columns[column]
        split.gain = split.top_bound = NO_GAIN
        split.penalty = split.n_splits = 0.0
        split.missing_side, split.cut = s.NO_SIDE_YET, LARGEST_KEY
        if n_wanted < n_columns - column:
            chance = (chance * _MULTIPLIER + 11) % _PRIME
            chance = (chance ^ chance >> 13) * _OTHER_MULTIPLIER % _PRIME
            if chance * (n_columns - column) >= n_wanted * _PRIME:
                continue
        n_wanted -= 1
        if coded.kind == s.ORDERED:
            score_ordered(column, binned, params, work, totals, histogram)
        elif coded.kind == s.MANY_CATEGORIES:
            split.top_bound = math.inf
        else:
            table, first = histogram[coded.first_slot * params.width :], coded.first_group
            present = work.present[first:]
            split.n_present = _list_occupied(table, coded.last_code + 1, present, context)
            score_categories(column, first, table, totals, params, work, context)
    search.first_refined, search.run_turn, search.run_slot = search.leader, -1, 0


@kernel
def _list_occupied(table: Ints, n_slots: int, present: Ints, context: Context) -> int:
    n_present = 0
    for slot in range(n_slots):
        present[n_present] = slot
        n_present += weight_of(table, slot, context) > 0
    return n_present


@inline_kernel
def _begin_search(
    search: Search, classes: Ints, totals: Ints, params: Params, xlogx: Floats
) -> Context:
    n_present, search.nat = 0, 1.0
    if params.regression:
        search.mean, search.nat = totals[1] / totals[0], 2 * _dispersion(totals, params)
    else:
        for label in range(params.width):
            classes[n_present] = label
            n_present += totals[label] > 0
    context = context_of(params, search, xlogx)
    search.weight = weight_of(totals, 0, context)
    search.impurity = weighted_impurity(params.criterion, totals, 0, context)
    search.tolerance = TIE_BITS * LN2 * search.weight * search.nat
    search.leader, search.floor = -1, params.min_decrease + search.tolerance
    search.n_classes_present = n_present
    return context


@kernel
def next_run(binned: Binned, params: Params, work: Work, histogram: Ints) -> bool:
    """Name the next run of codes whose raw values are needed, if there is one.

    The leading column goes first, since what it gains rules out most of the others.
    """
    search = work.search[0]
    while search.run_turn < binned.codes.shape[1]:
        turn = search.run_turn
        column = search.run_column = search.first_refined if turn < 0 else turn
        if turn != search.first_refined and work.splits[column].top_bound > NO_GAIN:
            if binned.columns[column].kind == s.MANY_CATEGORIES:
                work.splits[column].top_bound = NO_GAIN
                search.run_low, search.run_high = 0, 1
                return True
            if find_run(column, binned, params, work, histogram):
                return True
        search.run_turn, search.run_slot = turn + 1, 0
    return False


@kernel
def search_run(
    binned: Binned, params: Params, work: Work, entries: Ints, totals: Ints, histogram: Ints
) -> None:
    """Score the current run from its gathered values."""
    search = work.search[0]
    column, coded = search.run_column, binned.columns[search.run_column]
    if coded.kind == s.ORDERED:
        refine(binned, params, work, entries, totals, histogram)
        return
    table, context = work.fine, context_of(params, search, binned.xlogx)
    present, n_present, n_slots = work.present[coded.first_group :], 0, coded.last_code + 1
    # A small node must not pay for every category of the table.
    is_sparse = 8 * search.n_gathered < n_slots
    for at in range(search.n_gathered):
        slot = max(work.keys[at], -1) + 1
        if is_sparse and weight_of(table, slot, context) == 0:
            present[n_present], work.rates[slot] = slot, 0.0
            n_present += 1
        add_entry(table, slot, entries, wide(work.places[at]), params)
    if is_sparse:
        sort_slots(present[:n_present], work.rates)
    else:
        n_present = _list_occupied(table, n_slots, present, context)
    work.splits[column].n_present = n_present
    score_categories(column, coded.first_group, table, totals, params, work, context)
    for slot in present[:n_present]:
        for at in range(params.width):
            table[slot * params.width + at] = 0


@kernel
def choose(columns: Records, params: Params, splits: Records, search: Search, node: Node) -> None:
    """Write the outcome of the search into the node, with the winning column if there is one."""
    winner, outcome = -1, GAINS_NOTHING if params.min_decrease > NO_GAIN else NO_SPLIT
    if params.by_gain_ratio:
        winner, outcome = _best_ratio(columns, params, splits, search)
    elif search.leader >= 0:
        winner, outcome, least = 0, SPLIT, search.floor - search.tolerance
        while winner < search.leader and splits[winner].gain - splits[winner].penalty < least:
            winner += 1
        if splits[winner].gain <= params.min_gain * search.weight + search.tolerance:
            outcome = GAINS_NOTHING
    node.outcome, node.column = outcome, winner


@kernel
def set_test(binned: Binned, params: Params, work: Work, node: Node, histogram: Ints) -> None:
    """Make the best split of the node's column its test."""
    split, coded, missing_branch = work.splits[node.column], binned.columns[node.column], NO_BRANCH
    if coded.kind != s.ORDERED:
        has_missing = work.present[coded.first_group] == 0
        node.test, node.n_children = CATEGORIES, split.n_branches
        node.n_listed = split.n_present - has_missing
        if has_missing:
            missing_branch = work.branch_of[coded.first_group]
    elif split.missing_side == s.PRESENCE_SIDE:
        node.test, node.n_children, node.cut, missing_branch = PRESENCE, 2, LARGEST_KEY, 1
    else:
        node.test, node.n_children, node.cut = THRESHOLD, 2, split.cut
        if weight_of(histogram, coded.first_slot, context_of(params, work.search[0], binned.xlogx)):
            missing_branch = 2 if params.missing == s.OWN_BRANCH else split.missing_side
            node.n_children += params.missing == s.OWN_BRANCH
    node.missing_branch = NO_BRANCH if params.missing == s.FRACTIONAL else missing_branch


@inline_kernel
def has_few_values(coded: BinnedColumn, params: Params) -> bool:
    """Whether a column is one that counts toward the average gain."""
    many = (MANY_VALUES_SHARE * params.table_weight - params.slack) / params.unit
    return bool(coded.kind == s.ORDERED or coded.last_code < many)


@inline_kernel
def _best_ratio(
    columns: Records, params: Params, splits: Records, search: Search
) -> tuple[int, int]:
    """The (winner, outcome): the best gain ratio among columns of at least average gain."""
    weight, slack, any_has_few = search.weight, params.slack / params.unit, False
    one_bit = LN2 * weight
    for column in range(len(splits)):
        any_has_few |= has_few_values(columns[column], params)
    total, n_averaged, outcome = 0.0, 0, NO_SPLIT
    for column in range(len(splits)):
        split, gain = splits[column], splits[column].gain
        if gain > NO_GAIN and columns[column].kind == s.ORDERED:
            if params.penalty == s.DESCRIPTION_LENGTH:  # Naming one of n thresholds costs log n.
                split.penalty = math.log(split.n_splits) * params.unit
            gain -= split.penalty
            if gain < slack * one_bit:
                gain, outcome = NO_GAIN, GAINS_NOTHING
        if gain > NO_GAIN and (has_few_values(columns[column], params) or not any_has_few):
            total, n_averaged = total + gain, n_averaged + 1
    search.average_gain = total / max(n_averaged, 1)
    if n_averaged == 0:
        return -1, outcome
    winner, best_ratio = -1, 0.0
    bar = max(search.average_gain - AVERAGE_SLACK_BITS * one_bit, params.slack * LN2)
    for column in range(len(splits)):
        gain = splits[column].gain - splits[column].penalty
        if gain >= bar:
            ratio = gain / (weight * math.log(weight) - splits[column].branch_terms)
            if ratio > best_ratio + slack:
                winner, best_ratio = column, ratio
    return winner, SPLIT if winner >= 0 else GAINS_NOTHING
