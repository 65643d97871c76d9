"""Error-based pruning with subtree raising (Quinlan, 1993, chapter 4), wherever the rows are.

From the leaves up, each node stays, becomes a leaf, or gives way to its largest branch, by the
errors expected of each. `kernels.py` runs this compiled on rows in memory, and
`cluster/pruning.py` runs it as plain Python on nodes that are too large for that.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from gainwood.learn.c45.estimates import CUT_OFF, RAISE, Pessimism, expected_errors, verdict
from gainwood.learn.c45.linked_tree import UNLISTED, make_leaf, raise_branch
from gainwood.runtime.jit import inline_kernel
from gainwood.runtime.memory import Ints
from gainwood.runtime.records import Record, Records

AnyRows = TypeVar("AnyRows")


class Frame(Record):
    """A node that waits to be pruned. The last five fields place its entries, if in memory."""

    node: int
    parent: int
    is_leaving: int
    start: int
    end: int
    shared_start: int
    shared_end: int
    top: int


class Notes(Record):
    """What dividing a node's rows found."""

    errors: float
    """Expected of its subtree."""
    share: float
    """Its part of its parent's missing values."""
    largest: int
    largest_start: int
    largest_end: int
    has_missing: int
    has_unlisted: int


class Pruning(NamedTuple):
    """A tree of `LinkedNode`s, and the state of its pruning."""

    linked: Records
    notes: Records
    counts: Ints
    stack: Records
    pessimism: Pessimism

    @classmethod
    def of(cls, linked: Records, n_classes: int, pessimism: Pessimism) -> "Pruning":
        counts = np.empty((len(linked), n_classes), np.int64)
        stack = Frame.zeros(len(linked) + 2)
        return cls(linked.copy(), Notes.zeros(len(linked)), counts, stack, pessimism)


@inline_kernel
def push(stack: Records, at: int, node: int, parent: int, start: int, end: int, top: int) -> None:
    frame = stack[at]
    frame.node, frame.parent, frame.start, frame.end, frame.top = node, parent, start, end, top
    frame.shared_start = frame.shared_end = frame.is_leaving = 0


def pruning_loop(
    enter: Callable[[Pruning, AnyRows, int], tuple[int, float]],
    errors_if_raised: Callable[[Pruning, AnyRows, int], float],
) -> Callable[[Pruning, AnyRows], None]:
    """The function that prunes the tree of frame 0, given two that read the rows of a frame.

    `enter` writes the node's `counts` and `largest`, pushes the children that are still to be
    pruned, and gives the stack's height (0 to give up) and the errors expected of the others.
    """

    def prune(pruning: Pruning, rows: AnyRows) -> None:
        linked, notes, height = pruning.linked, pruning.notes, 1
        while height:
            at = height - 1
            frame = pruning.stack[at]
            own = notes[frame.node]
            if not frame.is_leaving:
                frame.is_leaving = 1
                height, own.errors = enter(pruning, rows, at)
                continue
            as_leaf = as_raised = expected_errors(pruning.counts[frame.node], pruning.pessimism)
            if own.largest != UNLISTED and linked[own.largest].n_children:
                as_raised = errors_if_raised(pruning, rows, at)
            choice = verdict(as_leaf, own.errors, as_raised)
            if choice == RAISE:
                raise_branch(linked[frame.node], linked[own.largest])
                frame.is_leaving = frame.shared_start = frame.shared_end = 0
                continue
            if choice == CUT_OFF:
                make_leaf(linked[frame.node])
                own.errors = as_leaf
            if at:
                notes[frame.parent].errors += own.errors
            height = at

    return prune
