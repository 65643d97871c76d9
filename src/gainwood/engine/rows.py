"""The kernels that touch rows: adding them up, counting, fetching values and dividing.

What they give adds up over any division of the rows, so threads and Dask partitions run them
on their own part of a node.
"""

from gainwood.engine import state as s
from gainwood.engine.state import ROW_MASK, Binned, Node, Params, Work
from gainwood.runtime.jit import inline_kernel, kernel
from gainwood.runtime.memory import (
    ADDRESS,
    FORMAT,
    LARGEST_KEY,
    MISSING,
    RECODE,
    STRIDE,
    Ints,
    address_of,
    load_int8,
    prefetch,
    read_key,
    unsigned,
    wide,
)
from gainwood.runtime.records import Records
from gainwood.tree.tree import Test

CATEGORIES = int(Test.CATEGORIES)
_COLUMNS_AT_ONCE = 32  # So that the slots being counted into stay in the cache.
_ROWS_AT_ONCE = 128
_ROWS_AHEAD = 64
_ROWS_THAT_STAY_CACHED = 2000


@inline_kernel
def _weight_of_entry(entries: Ints, at: int, params: Params) -> int:
    """The weight of the entry whose first word is `at`."""
    return entries[unsigned(at + 1)] if params.weighted else 1


@inline_kernel
def _moments_of(entries: Ints, at: int, params: Params) -> tuple[int, int, int]:
    """A regression entry's bucket. The square is rounded up so that bounds stay bounds."""
    weight = _weight_of_entry(entries, at, params)
    target = entries[unsigned(at + params.stride - 1)] / s.TARGET_UNIT
    weighted = weight * params.sum_scale * target
    return weight, int(weighted), int(weighted * target) + 3


@inline_kernel
def add_entry(table: Ints, bucket: int, entries: Ints, place: int, params: Params) -> None:
    """Add one entry to one bucket."""
    at, first = place * params.stride, bucket * params.width
    if params.regression:
        weight, weighted, squared = _moments_of(entries, at, params)
        table[unsigned(first)] += weight
        table[unsigned(first + 1)] += weighted
        table[unsigned(first + 2)] += squared
    else:
        table[unsigned(first + (entries[unsigned(at)] >> s.CLASS_SHIFT))] += _weight_of_entry(
            entries, at, params
        )


@inline_kernel
def _codes_of(binned: Binned, column: int, node: Node) -> tuple[int, int]:
    """The address and stride of a column's codes. A small node's rows were just counted."""
    n_rows, n_columns = binned.codes.shape
    if node.end - node.start <= _ROWS_THAT_STAY_CACHED:
        return address_of(binned.codes) + column, n_columns
    return address_of(binned.codes_by_column) + column * n_rows, 1


@kernel
def add_up(entries: Ints, node: Node, totals: Ints, params: Params) -> None:
    """Write a node's totals, and note the range of its targets."""
    for at in range(params.width):
        totals[at] = 0
    own, stride = entries[node.start * params.stride : node.end * params.stride], params.stride
    least, most = LARGEST_KEY, MISSING
    # The commonest cases keep their sums in registers: in memory, each would wait for the last.
    first = second = third = 0
    if params.regression:
        for at in range(0, len(own), stride):
            weight, weighted, squared = _moments_of(own, at, params)
            first, second, third = first + weight, second + weighted, third + squared
            target = own[unsigned(at + stride - 1)]
            least, most = min(least, target), max(most, target)
        totals[0], totals[1], totals[2] = first, second, third
    elif params.width == 2 and stride == 1:
        for at in range(len(own)):
            second += own[at] >> s.CLASS_SHIFT
        totals[0], totals[1] = len(own) - second, second
    elif params.width == 2:
        for at in range(len(own) // 2):
            first += own[2 * at + 1]
            second += own[2 * at + 1] & -(own[2 * at] >> s.CLASS_SHIFT)
        totals[0], totals[1] = first - second, second
    else:
        for place in range(node.start, node.end):
            add_entry(totals, 0, entries, place, params)
    node.least_target, node.most_target = least, most


@kernel
def count(
    binned: Binned, params: Params, slots: Records, entries: Ints, node: Node, histogram: Ints
) -> None:
    """Overwrite the slots that are in use with the counts of a node's entries."""
    codes, width, stride, end = binned.codes, params.width, params.stride, node.end
    n_columns = codes.shape[1]
    any_shift = 0
    for column in range(n_columns):
        any_shift |= slots[column].shift
        missing = binned.columns[column].first_slot
        for at in range(missing * width, (missing + 1) * width):
            histogram[unsigned(at)] = 0
        low, high = missing + slots[column].low, missing + slots[column].high
        for at in range(low * width, (high + 1) * width):
            histogram[unsigned(at)] = 0
    for first in range(0, n_columns, _COLUMNS_AT_ONCE):
        last = min(first + _COLUMNS_AT_ONCE, n_columns) - 1
        columns = range(unsigned(first), unsigned(last + 1))
        for place in range(node.start, end):
            soon = entries[unsigned(min(place + _ROWS_AHEAD, end - 1) * stride)] & ROW_MASK
            prefetch(address_of(codes) + soon * n_columns + first)
            prefetch(address_of(codes) + soon * n_columns + last)
            entry = entries[unsigned(place * stride)]
            row = codes[unsigned(entry & ROW_MASK)]
            if params.regression:
                weight, weighted, squared = _moments_of(entries, place * stride, params)
                for tiled in columns:
                    at = ((wide(row[tiled]) + slots[tiled].add) >> (slots[tiled].shift & 7)) * 3
                    histogram[unsigned(at)] += weight
                    histogram[unsigned(at + 1)] += weighted
                    histogram[unsigned(at + 2)] += squared
                continue
            label, weight = (
                entry >> s.CLASS_SHIFT,
                _weight_of_entry(entries, place * stride, params),
            )
            if any_shift:
                for tiled in columns:
                    slot = (wide(row[tiled]) + slots[tiled].add) >> (slots[tiled].shift & 7)
                    histogram[unsigned(slot * width + label)] += weight
            elif width == 2:
                own = histogram[unsigned(label) :]
                for tiled in columns:
                    own[unsigned(2 * (wide(row[tiled]) + slots[tiled].add))] += weight
            else:
                for tiled in columns:
                    slot = wide(row[tiled]) + slots[tiled].add
                    histogram[unsigned(slot * width + label)] += weight


@kernel
def gather(binned: Binned, params: Params, work: Work, entries: Ints, node: Node) -> None:
    """Fill `work.keys` and `work.places` with the node's cells in the current run of codes."""
    search = work.search[0]
    column, low, high = search.run_column, search.run_low, search.run_high
    places, keys, stride = work.places, work.keys, params.stride
    codes, spacing = _codes_of(binned, column, node)
    n_found = 0
    for place in range(node.start, node.end):
        row = entries[unsigned(place * stride)] & ROW_MASK
        code = load_int8(codes + row * spacing) & 255
        places[unsigned(n_found)] = place
        n_found += unsigned(code - low) <= unsigned(high - low)
    source = binned.sources[column]
    address, step = source[ADDRESS], source[STRIDE]
    cell_format, recode = source[FORMAT], source[RECODE]
    for at in range(n_found + _ROWS_AHEAD):
        if at < n_found:
            keys[at] = address + (entries[unsigned(wide(places[at]) * stride)] & ROW_MASK) * step
            prefetch(keys[at])
        if at >= _ROWS_AHEAD:
            ready = unsigned(at - _ROWS_AHEAD)
            keys[ready] = read_key(keys[ready], cell_format, recode)
    search.n_gathered = n_found


@kernel
def divide(binned: Binned, params: Params, work: Work, entries: Ints, node: Node) -> None:
    """Sort a node's entries by the branch that its test gives them, keeping their order.

    `work.sizes[branch]` becomes the place where each branch ends. Missing values that have no
    branch come last, from `node.shared_start` on.
    """
    last_branch = _find_branches(binned, params, work, entries, node)
    start, n_entries, n_branches = node.start, node.end - node.start, node.n_children
    branches, ends, spare, stride = work.places, work.sizes, work.spare, params.stride
    own = entries[start * stride :]
    n_kept = 0
    if n_branches == 2 and last_branch <= 1:
        # Write to both sides and advance one: a branch here would be mispredicted half the time.
        for word in range(stride):
            kept = moved = word
            for at in range(n_entries):
                own[unsigned(kept)] = spare[unsigned(moved)] = own[unsigned(at * stride + word)]
                step = wide(branches[at]) * stride
                kept, moved = kept + stride - step, moved + step
            n_kept = kept // stride
        ends[0], ends[1] = n_kept, n_entries
    else:
        for branch in range(n_branches + 2):
            ends[branch] = 0
        for at in range(n_entries):
            ends[unsigned(wide(branches[at]) + 1)] += 1
        for branch in range(n_branches):
            ends[branch + 1] += ends[branch]
        for at in range(n_entries):
            branch = wide(branches[at])
            for word in range(stride):
                spare[unsigned(ends[branch] * stride + word)] = own[unsigned(at * stride + word)]
            ends[branch] += 1
    rest = own[n_kept * stride :]
    for at in range((n_entries - n_kept) * stride):
        rest[at] = spare[at]
    for branch in range(n_branches):
        ends[branch] += start
    node.shared_start = ends[n_branches - 1]


@kernel
def _find_branches(binned: Binned, params: Params, work: Work, entries: Ints, node: Node) -> int:
    """Write each entry's branch to `work.places`, and the keys next to the cut to the record.

    The result is 0 or 1 only if every branch is.
    """
    column, cut, stride = node.column, node.cut, params.stride
    branches, own = work.places, entries[node.start * stride :]
    codes, spacing = _codes_of(binned, column, node)
    n_entries = node.end - node.start
    source = binned.sources[column]
    address, step = source[ADDRESS], source[STRIDE]
    cell_format, recode = source[FORMAT], source[RECODE]
    every_branch = 0
    if node.test == CATEGORIES:
        branch_of = work.branch_of[binned.columns[column].first_group :]
        is_coded = binned.columns[column].kind == s.FEW_CATEGORIES
        for at in range(n_entries):
            row = own[unsigned(at * stride)] & ROW_MASK
            if is_coded:
                slot = load_int8(codes + row * spacing) & 255
            else:
                slot = max(read_key(address + row * step, cell_format, recode), -1) + 1
            branches[at] = branch = branch_of[unsigned(slot)]
            every_branch |= branch
        return every_branch
    missing_branch = node.missing_branch if node.missing_branch >= 0 else node.n_children
    edges, values_before = binned.edges[column], binned.values_before[column]
    cut_code = code_of(cut, edges)
    if values_before[cut_code + 1] - values_before[cut_code] <= 1 and edges[cut_code] > cut:
        cut_code -= 1
    # Only the nearest codes seen so far on each side of the cut need their exact values.
    low, high, low_code, high_code = MISSING, LARGEST_KEY, 1, s.N_CODES - 1
    for first in range(0, n_entries, _ROWS_AT_ONCE):
        n_near, near = 0, work.keys
        for at in range(unsigned(first), unsigned(min(first + _ROWS_AT_ONCE, n_entries))):
            code = load_int8(codes + (own[at * unsigned(stride)] & ROW_MASK) * spacing) & 255
            branches[at] = branch = wide(code > cut_code) + missing_branch * (code == 0)
            every_branch |= branch
            near[unsigned(n_near)] = at
            n_near += unsigned(code - low_code) <= unsigned(high_code - low_code)
        for place in near[:n_near]:
            row = own[unsigned(place * stride)] & ROW_MASK
            code = load_int8(codes + row * spacing) & 255
            if code < low_code or code > high_code:
                continue
            key = edges[code]
            is_mixed = wide(values_before[code + 1] - values_before[code] > 1)
            if is_mixed:
                key = read_key(address + row * step, cell_format, recode)
            branches[unsigned(place)] = key > cut
            if (key > low) & (key < high):
                if key > cut:
                    high, high_code = key, code - 1 + is_mixed
                else:
                    low, low_code = key, code + 1 - is_mixed
        if low_code > high_code:
            low_code = high_code = s.N_CODES
    node.low, node.high = low, high
    return every_branch


@inline_kernel
def code_of(key: int, edges: Ints) -> int:
    """The code that a key has under these edges."""
    code, step = 0, s.N_CODES // 2
    while step:
        code += step * (key > edges[unsigned(code + step - 1)])
        step >>= 1
    return code


@kernel
def share_missing(
    entries: Ints, child: Node, shared_start: int, shared_end: int, share: float, top: int
) -> None:
    """Rebuild a child from `top` on: its own entries, then its share of each shared one."""
    n_own = child.end - child.start
    for word in range(2 * n_own):
        entries[2 * top + word] = entries[2 * child.start + word]
    end = top + n_own
    for place in range(shared_start, shared_end):
        weight = int(entries[2 * place + 1] * share + 0.5)
        entries[2 * end], entries[2 * end + 1] = entries[2 * place], weight
        end += weight > 0
    child.start, child.end, child.top = top, end, end
