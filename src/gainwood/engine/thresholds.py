"""The exact best threshold of an ordered column, found without sorting it.

The histogram gives the gain of every cut between two slots, and a bound for the cuts inside each.
Only runs of slots whose bound reaches the best gain so far have their raw values fetched. Those
are spread over finer buckets and bounded again, until what survives is few enough to sort.
"""

import math

from gainwood.criteria import scan_by
from gainwood.criteria.base import NO_GAIN, Context, Cut, Scan, weight_of
from gainwood.criteria.entropy import x_log_x
from gainwood.criteria.squared_error import scatter_of
from gainwood.engine import state as s
from gainwood.engine.coding import shift_to_fit
from gainwood.engine.rows import add_entry
from gainwood.engine.state import (
    BestSplit,
    Binned,
    Params,
    Places,
    Search,
    Work,
    context_of,
    needed,
    record_gain,
    weighted_impurity,
)
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import LARGEST_KEY, Floats, Ints, unsigned, wide

_FEW_ENOUGH_TO_SORT = 12
_ANY_GAIN = 1e200


@inline_kernel
def score_ordered(
    column: int, binned: Binned, params: Params, work: Work, totals: Ints, histogram: Ints
) -> None:
    """Score a column's cuts between slots, and bound the cuts inside them."""
    search, split, xlogx = work.search[0], work.splits[column], binned.xlogx
    context, first = context_of(params, search, xlogx), binned.columns[column].first_slot
    missing = histogram[first * params.width :]
    missing_weight = weight_of(missing, 0, context)
    known_weight = search.weight - missing_weight
    split.bonus, split.min_side = 0.0, params.min_leaf
    if params.side_share:
        side = min(params.side_share * known_weight / params.width, params.max_side)
        split.min_side = max(side - params.slack, params.min_leaf)
    if params.penalty == s.CHANCE:
        n_values = min(float(binned.columns[column].n_distinct), known_weight / params.unit)
        split.n_splits = max(1.0, 2 * n_values - 1 if missing_weight else n_values - 1)
        n_splits = int(split.n_splits)
        split.penalty = (
            params.penalty_factor * params.unit * search.nat * xlogx[n_splits] / n_splits
        )
    if missing_weight and params.missing != s.FRACTIONAL:
        known = work.left
        for at in range(params.width):
            known[at] = totals[at] - missing[at]
        gain = search.impurity - weighted_impurity(params.criterion, known, 0, context)
        gain -= weighted_impurity(params.criterion, missing, 0, context)
        if min(known_weight, missing_weight) >= params.min_leaf:
            split.cut, split.missing_side = LARGEST_KEY, s.PRESENCE_SIDE
            record_gain(column, gain, split, search)
        if params.missing == s.OWN_BRANCH:
            split.bonus = gain
            if params.min_leaf > params.unit and missing_weight < params.min_leaf:
                return
    low, shift = work.slots[column].low, work.slots[column].shift
    n_slots = work.slots[column].high - low + 1
    for at in range(params.width):
        work.before[at] = 0
    bounds, table = work.bounds[first + low :], missing[low * params.width :]
    gain, side, slot, left = _scan(
        column, table, n_slots, missing, totals, bounds, params, work, context
    )
    if slot >= 0:
        key = binned.edges[column, min((low + slot) << shift, s.N_CODES - 1)]
        _offer(column, gain, side, key, left, missing_weight, split, search, xlogx)
    top = NO_GAIN
    for at in range(n_slots):
        top = max(top, bounds[at])
    split.top_bound = top
    if params.penalty == s.DESCRIPTION_LENGTH:
        # The penalty needs the number of allowed cuts, so every mixed slot has to be opened.
        split.top_bound = NO_GAIN
        for at in range(n_slots):
            if weight_of(table, at, context) and _is_mixed(column, low + at, shift, binned):
                split.top_bound = math.inf
        if split.top_bound < 0:
            split.n_splits = _count_cuts(table, n_slots, 0, known_weight, split, context)


@inline_kernel
def find_run(column: int, binned: Binned, params: Params, work: Work, histogram: Ints) -> bool:
    """Name the column's next run of codes to open, and add up the rows before it."""
    search, split = work.search[0], work.splits[column]
    context = context_of(params, search, binned.xlogx)
    need = needed(column, params.every_column, split, search)
    if split.top_bound == NO_GAIN or split.top_bound < need:
        return False
    first, shift = binned.columns[column].first_slot, work.slots[column].shift
    table, bounds = histogram[first * params.width :], work.bounds[first:]
    lowest, highest = work.slots[column].low, work.slots[column].high
    low, high, run_weight, idle_weight = -1, -1, 0, 0
    for slot in range(max(lowest, search.run_slot), highest + 1):
        is_open = params.penalty == s.DESCRIPTION_LENGTH or (
            bounds[slot] >= need
            and bounds[slot] > NO_GAIN
            and _is_mixed(column, slot, shift, binned)
        )
        if is_open and low < 0:
            low = slot
        if low >= 0:
            weight = weight_of(table, slot, context)
            run_weight += weight
            high, idle_weight = (slot, 0) if is_open else (high, idle_weight + weight)
            # Past this, a second pass over the node costs less than fetching the rows between.
            if 8 * idle_weight > search.weight or run_weight > params.max_run_weight:
                break
    if low < 0:
        return False
    for at in range(params.width):
        before = 0
        for slot in range(lowest, low):
            before += table[unsigned(slot * params.width + at)]
        work.before[at] = before
    search.run_low, search.run_high = ((low - 1) << shift) + 1, high << shift
    search.run_slot = high + 1
    return True


@inline_kernel
def refine(
    binned: Binned, params: Params, work: Work, entries: Ints, totals: Ints, histogram: Ints
) -> None:
    """Search the gathered values of the current run. Reorders `work.keys` and `work.places`."""
    search = work.search[0]
    column, width, context = (
        search.run_column,
        params.width,
        context_of(params, search, binned.xlogx),
    )
    missing = histogram[binned.columns[column].first_slot * width :]
    missing_weight = weight_of(missing, 0, context)
    split, before, table = work.splits[column], work.before, work.fine
    bounds, sizes = work.bounds[len(work.bounds) - s.MOST_BUCKETS :], work.sizes
    counts_cuts = params.penalty == s.DESCRIPTION_LENGTH
    start, end, bound, n_waiting = 0, search.n_gathered, math.inf, 0
    while True:
        is_alive = bound >= needed(column, params.every_column, split, search)
        if end > start and (is_alive or counts_cuts):
            keys, places = work.keys[start:end], work.places[start:end]
            n_buckets, shift, offset = _distribute(keys, places, entries, params, table, sizes)
            if is_alive:
                gain, side, bucket, left = _scan(
                    column, table, n_buckets, missing, totals, bounds, params, work, context
                )
                if bucket >= 0:
                    ones = (1 << max(shift, 0)) - 1
                    key = keys[bucket] if shift < 0 else (offset + bucket) << shift | ones
                    _offer(
                        column, gain, side, key, left, missing_weight, split, search, binned.xlogx
                    )
            if shift > 0:
                need = needed(column, params.every_column, split, search)
                place = 0
                for bucket in range(n_buckets):
                    size, limit = sizes[bucket], bounds[bucket] if is_alive else NO_GAIN
                    is_kept = size > 0 if counts_cuts else size > 1 and limit >= need
                    sizes[bucket] = place if is_kept else -1
                    for at in range(width):
                        work.before_pieces[n_waiting * width + at] = before[at]
                        before[at] += table[unsigned(bucket * width + at)]
                    if is_kept:
                        piece = work.pieces[n_waiting]
                        piece.start = start + place
                        place += size
                        piece.end, piece.bound = start + place, limit
                        n_waiting += 1
                _keep(keys, places, shift, offset, sizes, place, work.spare)
            elif counts_cuts:
                known = search.weight - missing_weight
                left = weight_of(before, 0, context)
                split.n_splits += _count_cuts(table, n_buckets, left, known, split, context)
            for at in range(n_buckets * width):
                table[at] = 0
        if n_waiting == 0:
            return
        n_waiting -= 1
        piece = work.pieces[n_waiting]
        start, end, bound = piece.start, piece.end, piece.bound
        for at in range(width):
            before[at] = work.before_pieces[n_waiting * width + at]


@inline_kernel
def _distribute(
    keys: Ints, places: Places, entries: Ints, params: Params, table: Ints, sizes: Ints
) -> tuple[int, int, int]:
    """Count values into buckets `(key >> shift) - offset`; give their number, shift and offset.

    A few values are sorted instead and get a bucket each, moved to the front of `keys`: shift -1.
    """
    if len(keys) <= _FEW_ENOUGH_TO_SORT:
        for end in range(1, len(keys)):
            key, place, at = keys[end], places[end], end
            while at > 0 and keys[at - 1] > key:
                keys[at], places[at] = keys[at - 1], places[at - 1]
                at -= 1
            keys[at], places[at] = key, place
        bucket = 0
        for at in range(len(keys)):
            bucket += keys[at] != keys[bucket]
            keys[bucket] = keys[at]
            add_entry(table, bucket, entries, wide(places[at]), params)
        return bucket + 1, -1, 0
    least = most = keys[0]
    for at in range(len(keys)):
        least, most = min(least, keys[at]), max(most, keys[at])
    shift = shift_to_fit(least, most, min(s.MOST_BUCKETS, 8 + len(keys) // 4))
    offset = least >> shift
    n_buckets = (most >> shift) - offset + 1
    for bucket in range(n_buckets):
        sizes[bucket] = 0
    for at in range(len(keys)):
        bucket = (keys[at] >> shift) - offset
        sizes[unsigned(bucket)] += 1
        add_entry(table, bucket, entries, wide(places[at]), params)
    return n_buckets, shift, offset


@inline_kernel
def _keep(
    keys: Ints, places: Places, shift: int, offset: int, starts: Ints, n_kept: int, spare: Ints
) -> None:
    """Move the values of each bucket to its start, dropping those whose start is negative."""
    if n_kept == 0:
        return
    for at in range(len(keys)):
        bucket = unsigned((keys[at] >> shift) - offset)
        place = starts[bucket]
        if place >= 0:
            spare[unsigned(2 * place)], spare[unsigned(2 * place + 1)] = keys[at], places[at]
            starts[bucket] = place + 1
    for at in range(n_kept):
        keys[at], places[at] = spare[2 * at], spare[2 * at + 1]


@inline_kernel
def _scan(
    column: int,
    table: Ints,
    n_buckets: int,
    missing: Ints,
    totals: Ints,
    bounds: Floats,
    params: Params,
    work: Work,
    context: Context,
) -> tuple[float, int, int, int]:
    """The best (gain, side for missing values, bucket, left weight) after `work.before`."""
    search, split, left, span = work.search[0], work.splits[column], work.left, work.span
    need = needed(column, params.every_column, split, search)
    classes, tolerance = work.classes[: search.n_classes_present], search.tolerance
    # A scan passes over the buckets that cannot come within its tolerance of its best cut, but
    # under a constraint that cut may be forbidden.
    direction = params.directions[column]
    margin = _ANY_GAIN if direction else tolerance
    scan = Scan(
        n_buckets, left, span, classes, work.terms, split.bonus, split.min_side, need, margin
    )
    for bucket in range(n_buckets):
        bounds[bucket] = NO_GAIN
    has_sides = params.missing == s.BEST_SIDE and weight_of(missing, 0, context) > 0
    best, best_side, best_bucket, best_left = NO_GAIN, 0, -1, 0
    for side in range(2 if has_sides else 1):
        _start_scan(side, has_sides, missing, totals, params.width, work)
        gain, bucket, weight = scan_by(params.criterion, table, context, scan, bounds)
        if direction:  # That scan served only for its bounds.
            _start_scan(side, has_sides, missing, totals, params.width, work)
            gain, bucket, weight = _best_monotone_cut(
                direction, side, params.criterion, table, context, scan, bounds, tolerance
            )
        if gain > best + tolerance:
            best, best_side, best_bucket, best_left = gain, side, bucket, weight
    return best, best_side, best_bucket, best_left


@inline_kernel
def _start_scan(
    side: int, has_sides: bool, missing: Ints, totals: Ints, width: int, work: Work
) -> None:
    for at in range(width):
        work.left[at] = work.before[at] + (missing[at] if has_sides and side == 0 else 0)
        work.span[at] = totals[at] - (0 if has_sides else missing[at])


@kernel
def _best_monotone_cut(
    direction: int,
    side: int,
    criterion: int,
    table: Ints,
    context: Context,
    scan: Scan,
    bounds: Floats,
    tolerance: float,
) -> Cut:
    """The best cut between buckets whose sides keep to the direction, given the buckets' bounds.

    A bucket whose every cut is forbidden loses its bound, unless that may be another side's.
    """
    left, right, width = scan.left, scan.span, context.width
    base = scan.bonus + weighted_impurity(criterion, right, 0, context)
    # A bucket's second sum is the second class's weight, or the sum of the targets.
    mean, rounding = right[1] / max(weight_of(right, 0, context), 1), 1e-9 * abs(float(right[1]))
    for at in range(width):
        right[at] -= left[at]
    best, best_bucket, best_left = NO_GAIN, -1, 0
    for bucket in range(scan.n_buckets):
        for at in range(width):
            left[at] += table[unsigned(bucket * width + at)]
            right[at] -= table[unsigned(bucket * width + at)]
        if bounds[bucket] < max(scan.need, best - tolerance) or bounds[bucket] == NO_GAIN:
            continue
        low, high = weight_of(left, 0, context), weight_of(right, 0, context)
        reach = _most_change(direction, table, bucket, mean, context)
        if side == 0 and direction * (left[1] - low * mean) - reach > rounding:
            bounds[bucket] = NO_GAIN
            continue
        if min(low, high) < scan.min_side or weight_of(table, bucket, context) == 0:
            continue
        if direction * (right[1] / high - left[1] / low) >= 0:
            gain = base - weighted_impurity(criterion, left, 0, context)
            gain -= weighted_impurity(criterion, right, 0, context)
            if gain > best + tolerance:
                best, best_bucket, best_left = gain, bucket, low
    return best, best_bucket, best_left


@inline_kernel
def _most_change(direction: int, table: Ints, bucket: int, mean: float, context: Context) -> float:
    """The most by which some of a bucket's targets can exceed the mean, in this direction."""
    first = bucket * context.width
    if not context.regression:
        return table[first + 1] * (1 - mean) if direction > 0 else table[first] * mean
    weight, part = table[first], table[first + 1]
    stray = 0.5 * math.sqrt(scatter_of(weight, part, table[first + 2], context))
    return max(0.0, direction * (part - weight * mean)) + stray


@inline_kernel
def _offer(
    column: int,
    gain: float,
    side: int,
    key: int,
    left: int,
    missing: int,
    split: BestSplit,
    search: Search,
    xlogx: Floats,
) -> None:
    """Keep a cut if it is the column's best. Among equals: no cut, missing left, the lowest."""
    tolerance = search.tolerance
    comes_first = side < split.missing_side or (side == split.missing_side and key < split.cut)
    if gain > split.gain + (-tolerance if comes_first else tolerance):
        split.cut, split.missing_side = key, side
        record_gain(column, gain, split, search)
        right = max(0, int(search.weight) - left - missing)
        split.branch_terms = x_log_x(left, xlogx) + x_log_x(right, xlogx) + x_log_x(missing, xlogx)


@inline_kernel
def _is_mixed(column: int, slot: int, shift: int, binned: Binned) -> bool:
    """Whether a slot may hold more than one value."""
    end = min((slot << shift) + 1, s.N_CODES)
    start = ((slot - 1) << shift) + 1
    return bool(binned.values_before[column, end] - binned.values_before[column, start] > 1)


@kernel
def _count_cuts(
    table: Ints, n_buckets: int, left: int, total: float, split: BestSplit, context: Context
) -> int:
    """How many of these one-value buckets have an allowed cut after them."""
    n_cuts = 0
    for bucket in range(n_buckets):
        weight = weight_of(table, bucket, context)
        left += weight
        n_cuts += weight > 0 and min(left, total - left) >= split.min_side
    return n_cuts
