"""Sending rows in memory through a tree that is being pruned.

An entry is two words, `row | class << CLASS_SHIFT` and its weight. A node owns a range of entries
and sorts it by branch; a child that also gets a share of the missing values has its range rebuilt
from `top` on.
"""

from typing import NamedTuple

from gainwood.engine.state import CLASS_SHIFT, ROW_MASK
from gainwood.learn.c45.error_based import Pruning, pruning_loop, push
from gainwood.learn.c45.estimates import expected_errors, outweighs
from gainwood.learn.c45.linked_tree import UNLISTED, BranchCounts, LinkedNode, child_by_key
from gainwood.runtime.jit import EntryPoint, by_reference, inline_kernel, kernel
from gainwood.runtime.memory import MISSING, Ints, cell_key, unsigned
from gainwood.runtime.records import Record, Records
from gainwood.tree.tree import Test

# Why rows are sent.
PRUNE = 0
TRY = 1
"""Only to add up the errors expected of the leaves."""
TRY_EXTRA = 2
"""The same for rows on top of those that the leaves hold; it gives up where that is not exact."""
COUNT = 3
"""To list each branch's counts."""
COUNT_PART = 4
"""The same for one partition, dividing its missing values by the shares of the whole table."""

FINE, NEEDS_ENTRIES, NEEDS_BRANCHES, NOT_EXACT = range(4)

_THRESHOLD = int(Test.THRESHOLD)


class Status(Record):
    n_branches: int
    trouble: int


@by_reference
class Workspace(NamedTuple):
    """Some rows, and scratch space."""

    sources: Ints
    entries: Ints
    branches: BranchCounts
    branch_ends: Ints
    """Where the entries of each of `branches` ended when its node was divided."""
    status: Records
    table: Ints
    """(key + 1, class): the weights at the current node. All zero between uses, like `ends`."""
    ends: Ints
    present: Ints
    slots: Ints
    spare: Ints


@inline_kernel
def _sort_by_branch(
    work: Workspace, linked: Records, node: LinkedNode, start: int, end: int
) -> int:
    """Fill `table`, list the slots in use in `present` and give their number; 0 comes first."""
    entries, ends, present, slots = work.entries, work.ends, work.present, work.slots
    column, cut, is_threshold = node.column, node.cut, node.test == _THRESHOLD
    for at in range(end - start):
        key = cell_key(work.sources, column, entries[unsigned(2 * (start + at))] & ROW_MASK)
        slot = 1 + (key > cut) if is_threshold else max(key, -1) + 1
        slots[at] = 0 if key == MISSING else slot
    present[0], n_present = 0, 1
    for at in range(end - start):
        slot, word = slots[at], unsigned(2 * (start + at))
        present[n_present] = slot
        n_present += (ends[unsigned(slot)] == 0) & (slot > 0)
        ends[unsigned(slot)] += 1
        work.spare[unsigned(2 * at)] = entries[word]
        work.spare[unsigned(2 * at + 1)] = weight = entries[unsigned(2 * (start + at) + 1)]
        work.table[unsigned(slot), unsigned(entries[word] >> CLASS_SHIFT)] += weight
    for child in range(node.first_child, node.first_child + (node.n_children if ends[0] else 0)):
        # In one partition a child may get nothing but missing values.
        present[n_present] = linked[child].key + 1
        n_present += ends[present[n_present]] == 0
    place = start
    for turn in range(n_present):
        ends[present[turn]], place = place, place + ends[present[turn]]
    for at in range(end - start):
        place = ends[unsigned(slots[at])]
        entries[unsigned(2 * place)] = work.spare[unsigned(2 * at)]
        entries[unsigned(2 * place + 1)] = work.spare[unsigned(2 * at + 1)]
        ends[unsigned(slots[at])] = place + 1
    return n_present


@inline_kernel
def _copy_entries(
    entries: Ints, status: Status, start: int, end: int, share: float, to: int
) -> int:
    """Copy a share of some entries to the place `to`, and give the place after them."""
    if 2 * (to + end - start) > len(entries):
        status.trouble = NEEDS_ENTRIES
        return to
    for place in range(start, end):
        weight = int(entries[unsigned(2 * place + 1)] * share + 0.5)
        entries[unsigned(2 * to)] = entries[unsigned(2 * place)]
        entries[unsigned(2 * to + 1)] = weight
        to += weight > 0
    return to


@kernel
def _divide(
    pruning: Pruning, work: Workspace, purpose: int, at: int, height: int
) -> tuple[int, float]:
    """Divide the rows of frame `at` and push its inner children from `height` on.

    Gives the new height of the stack, and the errors expected of the children that are leaves.
    """
    linked, stack, table, status = pruning.linked, pruning.stack, work.table, work.status[0]
    frame = stack[at]
    node, start, end, top = frame.node, frame.start, frame.end, frame.top
    notes = pruning.notes[node]
    if frame.shared_end > frame.shared_start:
        start, end = top, _copy_entries(work.entries, status, start, end, 1.0, top)
        top = end = _copy_entries(
            work.entries, status, frame.shared_start, frame.shared_end, notes.share, end
        )
        frame.start, frame.end, frame.top = start, end, top
    n_present = _sort_by_branch(work, linked, linked[node], start, end)
    width, shared_end, known = table.shape[1], work.ends[0], 0
    for label in range(width):
        own = 0
        for turn in range(1, n_present):
            own += table[work.present[turn], label]
        known += own
        if purpose == PRUNE:
            pruning.counts[node, label] = own + table[0, label]
    if purpose == PRUNE:
        notes.has_missing, notes.has_unlisted = shared_end > start, 0
    elif purpose == TRY_EXTRA and (notes.has_missing or shared_end > start):
        status.trouble = NOT_EXACT
    errors, most, largest_key, place = 0.0, 0, -1, start
    for turn in range(n_present):
        slot = work.present[turn]
        weights, child = table[slot], child_by_key(linked, linked[node], slot - 1)
        own_start, place, work.ends[slot] = place, work.ends[slot], 0
        if purpose >= COUNT and place > own_start:
            _list_branch(work, node, slot - 1, child, weights, place)
        if slot == 0:
            continue
        own = 0
        for label in range(width):
            own += weights[label]
        share = own / max(known, 1)
        if purpose == PRUNE:
            notes.has_unlisted |= child == UNLISTED
            if outweighs(own, slot, most, largest_key, pruning.pessimism.unit):
                most, largest_key, notes.largest = own, slot, child
                notes.largest_start, notes.largest_end = own_start, place
        if child != UNLISTED and linked[child].n_children:
            if purpose != COUNT_PART:
                pruning.notes[child].share = share
            push(stack, height, child, node, own_start, place, top)
            stack[height].shared_start, stack[height].shared_end = start, shared_end
            height += 1
        elif purpose < COUNT:
            for label in range(width):
                weights[label] += int(table[0, label] * share + 0.5)
            if child == UNLISTED and purpose == TRY_EXTRA and notes.has_unlisted:
                status.trouble = NOT_EXACT
            errors += _leaf_errors(pruning, TRY if child == UNLISTED else purpose, child, weights)
        for label in range(width):
            weights[label] = 0
    for label in range(width):
        table[0, label] = 0
    return height, errors


@inline_kernel
def _leaf_errors(pruning: Pruning, purpose: int, leaf: int, weights: Ints) -> float:
    """The errors expected of a leaf that gets `weights`; for TRY_EXTRA, how many more."""
    for label in range(len(weights)):
        if purpose == TRY_EXTRA:
            weights[label] += pruning.counts[leaf, label]
        elif purpose == PRUNE:
            pruning.counts[leaf, label] = weights[label]
    errors = expected_errors(weights, pruning.pessimism)
    if purpose == PRUNE:
        pruning.notes[leaf].errors = errors
    return errors - pruning.notes[leaf].errors if purpose == TRY_EXTRA else errors


@inline_kernel
def _list_branch(work: Workspace, node: int, key: int, child: int, weights: Ints, end: int) -> None:
    branches, status = work.branches, work.status[0]
    at = status.n_branches
    if at == len(branches.node):
        status.trouble = NEEDS_BRANCHES
        return
    branches.node[at], branches.key[at], branches.child[at] = node, key, child
    for label in range(len(weights)):
        branches.weights[at, label] = weights[label]
    work.branch_ends[at], status.n_branches = end, at + 1


@kernel
def _send_through(pruning: Pruning, work: Workspace, purpose: int, base: int) -> float:
    """Send the rows of frame `base` through its node's subtree; the errors of the leaves."""
    height, errors = base + 1, 0.0
    while height > base and work.status[0].trouble == FINE:
        height, more = _divide(pruning, work, purpose, height - 1, height - 1)
        errors += more
    return errors


@inline_kernel
def _enter(pruning: Pruning, work: Workspace, at: int) -> tuple[int, float]:
    height, errors = _divide(pruning, work, PRUNE, at, at + 1)
    return height if work.status[0].trouble == FINE else 0, errors


@inline_kernel
def _errors_if_raised(pruning: Pruning, work: Workspace, at: int) -> float:
    """The errors expected if the largest branch of frame `at` took all the node's rows."""
    frame, status = pruning.stack[at], work.status[0]
    notes = pruning.notes[frame.node]
    if not notes.has_missing:
        # Sending only the other branches' rows saves a factor of the tree's depth.
        end = _copy_entries(work.entries, status, frame.start, notes.largest_start, 1.0, frame.top)
        end = _copy_entries(work.entries, status, notes.largest_end, frame.end, 1.0, end)
        push(pruning.stack, at + 1, notes.largest, frame.node, frame.top, end, end)
        more = _send_through(pruning, work, TRY_EXTRA, at + 1)
        if status.trouble != NOT_EXACT:
            return float(pruning.notes[notes.largest].errors + more)
        status.trouble = FINE
    push(pruning.stack, at + 1, notes.largest, frame.node, frame.start, frame.end, frame.top)
    return _send_through(pruning, work, TRY, at + 1)


_prune = inline_kernel(pruning_loop(_enter, _errors_if_raised))


@EntryPoint
def send_rows(pruning: Pruning, work: Workspace, purpose: int, n_entries: int) -> None:
    """Prune, or count, a tree whose root is an inner node and holds the first `n_entries`."""
    push(pruning.stack, 0, 0, -1, 0, n_entries, n_entries)
    if purpose == PRUNE:
        _prune(pruning, work)
    else:
        _send_through(pruning, work, purpose, 0)
