"""The engine's one compiled entry point: a single step for one node, or all of them in a loop.

Python takes the steps one at a time for nodes that several threads or machines share, and
GROW takes the same steps for a whole subtree. One entry point means one compilation.
"""

from typing import NamedTuple

from gainwood.engine import state as s
from gainwood.engine.rows import add_up, code_of, count, divide, gather, share_missing
from gainwood.engine.splitter import (
    SPLIT,
    THRESHOLD,
    choose,
    next_run,
    reason_to_stop,
    score_columns,
    search_run,
    set_test,
)
from gainwood.engine.state import Binned, Params, Work
from gainwood.runtime.jit import EntryPoint, by_reference, inline_kernel, kernel
from gainwood.runtime.memory import Ints, bit_length
from gainwood.runtime.records import Record, Records

GROW, ADD_UP, COUNT, GATHER, DIVIDE, SHARE_MISSING = range(6)
WHY_STOP, SCORE_COLUMNS, NEXT_RUN, SEARCH_RUN, CHOOSE, SET_TEST = range(6, 12)
# Why GROW returned.
FINISHED, PAUSED, NEEDS_NODES, NEEDS_PAIRS, NEEDS_ENTRIES = range(5)

_CELLS_BETWEEN_PAUSES = 20_000_000
DENSE_ROWS_PER_CLASS = 2048
_MOST_ANCESTORS = 40
"""How far up to look for cuts that narrow a column's range of codes."""
_FEWEST_CODES_TO_MERGE = 20


class Cursor(Record):
    """How far a subtree has grown."""

    waiting: int
    """The next node to grow, or -1."""
    n_nodes: int
    """0 until the root is added up."""
    n_pairs: int
    weight_done: int
    n_searched: int
    """1 if the root comes with its column, and `Work` with that column's best split; else 0."""


@by_reference
class Growth(NamedTuple):
    """A subtree as it grows. Single steps use only the first node and the first histogram."""

    entries: Ints
    nodes: Records
    totals: Ints
    """Each node's bucket."""
    pairs: Ints
    """(category, branch) for each category that a test lists."""
    histograms: Ints
    cursor: Records
    """One `Cursor`."""


@inline_kernel
def _dense_rows(params: Params) -> int:
    """From this size a node is counted in full, so that its sibling comes by subtraction."""
    return DENSE_ROWS_PER_CLASS * max(2, params.width)


@kernel
def _lay_out(
    binned: Binned, slots: Records, nodes: Records, at: int, n_entries: int, in_full: bool
) -> None:
    """Choose how many codes share a slot: about twice the root of the node's size is fastest."""
    for column in range(len(slots)):
        own, coded = slots[column], binned.columns[column]
        own.low, own.high = 1, 1 if coded.kind == s.MANY_CATEGORIES else coded.last_code
    for _ in range(0 if in_full else _MOST_ANCESTORS):
        if at == 0:
            break
        above = nodes[nodes[at].parent]
        branch, own = at - above.first_child, slots[above.column]
        if above.test == THRESHOLD and branch < 2:
            code = code_of(above.high if branch else above.low, binned.edges[above.column])
            if branch:
                own.low = max(own.low, code)
            else:
                own.high = min(own.high, code)
        at = nodes[at].parent
    slot_bits = 8 if in_full else (bit_length(n_entries) + 2) // 2
    for column in range(len(slots)):
        own, coded, shift = slots[column], binned.columns[column], 0
        if coded.kind == s.ORDERED and own.high - own.low > _FEWEST_CODES_TO_MERGE:
            shift = max(0, bit_length(own.high - own.low) - max(slot_bits, 3))
        up = (1 << shift) - 1  # Rounding up leaves the missing values alone in slot 0.
        own.shift, own.add = shift, (coded.first_slot << shift) + up
        own.low, own.high = (own.low + up) >> shift, (own.high + up) >> shift


@inline_kernel
def _add_children(binned: Binned, params: Params, work: Work, growth: Growth, at: int) -> int:
    """Give a divided node its children and queue them; give the one to count now, or -1."""
    nodes, cursor, node = growth.nodes, growth.cursor[0], growth.nodes[at]
    first, n_children = cursor.n_nodes, node.n_children
    node.first_child, node.first_listed = first, cursor.n_pairs
    group = binned.columns[node.column].first_group
    for listed in range(work.splits[node.column].n_present if node.n_listed else 0):
        slot = work.present[group + listed]
        if slot:
            growth.pairs[cursor.n_pairs, 0] = slot - 1
            growth.pairs[cursor.n_pairs, 1] = work.branch_of[group + slot]
            cursor.n_pairs += 1
    for branch in range(n_children):
        child = nodes[first + branch]
        child.parent, child.depth, child.top = at, node.depth + 1, node.top
        child.start = work.sizes[branch - 1] if branch else node.start
        child.end, child.histogram = work.sizes[branch], node.histogram
        child.next = first + branch + 1 if branch + 1 < n_children else node.next
        add_up(growth.entries, child, growth.totals[first + branch], params)
    cursor.waiting, cursor.n_nodes = first, first + n_children
    if n_children > 2 or node.shared_start < node.end or not node.is_counted:
        return -1
    is_second_smaller = 2 * work.sizes[0] > node.start + node.end
    small, large = first + is_second_smaller, first + 1 - is_second_smaller
    if (
        nodes[large].end - nodes[large].start < _dense_rows(params)
        or reason_to_stop(nodes[large], growth.totals[large], params) != SPLIT
        or node.histogram + 1 == len(growth.histograms)
    ):
        return -1
    # The smaller child goes first, so that at most log2(rows) histograms are ever waiting.
    cursor.waiting, nodes[small].next, nodes[large].next = small, large, node.next
    nodes[small].is_counted = nodes[large].is_counted = 1
    nodes[small].histogram += 1
    return small


@inline_kernel
def _take_share_of_missing(params: Params, growth: Growth, at: int) -> bool:
    """Add the parent's shared entries to a node, once. False if there is no room."""
    nodes, node = growth.nodes, growth.nodes[at]
    parent = nodes[node.parent]
    if at == 0 or parent.shared_start == parent.end or node.start >= parent.top:
        return True
    size = node.end - node.start + parent.end - parent.shared_start
    if 2 * (node.top + size) > len(growth.entries):
        return False
    own = shared = whole = 0
    for label in range(params.width):
        own, whole = own + growth.totals[at, label], whole + growth.totals[node.parent, label]
    for place in range(parent.shared_start, parent.end):
        shared += growth.entries[2 * place + 1]
    share = own / (whole - shared)
    share_missing(growth.entries, node, parent.shared_start, parent.end, share, node.top)
    add_up(growth.entries, node, growth.totals[at], params)
    return True


@inline_kernel
def _grow(binned: Binned, params: Params, work: Work, growth: Growth) -> int:
    entries, nodes, cursor = growth.entries, growth.nodes, growth.cursor[0]
    cells_left = _CELLS_BETWEEN_PAUSES
    if cursor.n_nodes == 0:
        add_up(entries, nodes[0], growth.totals[0], params)
        cursor.n_nodes = 1
    while cursor.waiting >= 0:
        at = cursor.waiting
        node, totals = nodes[at], growth.totals[at]
        if cells_left < 0:
            return PAUSED
        if cursor.n_nodes + min(len(work.sizes), len(work.keys)) > len(nodes):
            return NEEDS_NODES
        if cursor.n_pairs + len(work.sizes) > len(growth.pairs):
            return NEEDS_PAIRS
        if not _take_share_of_missing(params, growth, at):
            return NEEDS_ENTRIES
        node.outcome = reason_to_stop(node, totals, params)
        histogram, n_entries = growth.histograms[node.histogram], node.end - node.start
        if node.outcome == SPLIT and at >= cursor.n_searched:
            cells_left -= (
                (n_entries + 64) * binned.codes.shape[1] * (8 if params.every_column else 1)
            )
            in_full = node.is_counted == 1 or n_entries >= _dense_rows(params)
            _lay_out(binned, work.slots, nodes, at, n_entries, in_full)
            if not node.is_counted:
                count(binned, params, work.slots, entries, node, histogram)
            node.is_counted = in_full
            score_columns(binned, params, work, node, totals, histogram)
            while next_run(binned, params, work, histogram):
                gather(binned, params, work, entries, node)
                search_run(binned, params, work, entries, totals, histogram)
            choose(binned.columns, params, work.splits, work.search[0], node)
        if node.outcome != SPLIT:
            for label in range(1 if params.regression else params.width):
                cursor.weight_done += totals[label]
            cursor.waiting = node.next
            continue
        set_test(binned, params, work, node, histogram)
        divide(binned, params, work, entries, node)
        small = _add_children(binned, params, work, growth, at)
        if small >= 0:
            part = growth.histograms[node.histogram + 1]
            count(binned, params, work.slots, entries, nodes[small], part)
            for slot in range(len(histogram)):
                histogram[slot] -= part[slot]
    return FINISHED


@EntryPoint
def take_step(step: int, binned: Binned, params: Params, work: Work, growth: Growth) -> int:
    """Take one step. Those up to SHARE_MISSING touch rows; the others only read counts."""
    return _take_step(step, binned, params, work, growth)  # Takes the tuples' addresses once.


@inline_kernel
def _take_step(step: int, binned: Binned, params: Params, work: Work, growth: Growth) -> int:
    if step == GROW:
        return _grow(binned, params, work, growth)
    entries, node, totals = growth.entries, growth.nodes[0], growth.totals[0]
    histogram = growth.histograms[0]
    if (step == COUNT) | (step == SCORE_COLUMNS):
        _lay_out(binned, work.slots, growth.nodes, 0, 0, True)
    if step == ADD_UP:
        add_up(entries, node, totals, params)
    elif step == COUNT:
        count(binned, params, work.slots, entries, node, histogram)
    elif step == SCORE_COLUMNS:
        score_columns(binned, params, work, node, totals, histogram)
    elif step == NEXT_RUN:
        return 1 if next_run(binned, params, work, histogram) else 0
    elif step == GATHER:
        gather(binned, params, work, entries, node)
    elif step == SEARCH_RUN:
        search_run(binned, params, work, entries, totals, histogram)
    elif step == CHOOSE:
        choose(binned.columns, params, work.splits, work.search[0], node)
    elif step == WHY_STOP:
        return reason_to_stop(node, totals, params)
    elif step == SET_TEST:
        set_test(binned, params, work, node, histogram)
    elif step == SHARE_MISSING:
        share_missing(entries, node, node.shared_start, node.top, work.rates[0], node.top)
    else:
        divide(binned, params, work, entries, node)
    return 0
