"""Which branch a value takes, and kernels that route one row at a time by that.

`_branch` defines a test. These kernels need no preparation and suit any tree.
"""

from typing import NamedTuple

from gainwood.runtime.jit import EntryPoint, by_reference, inline_kernel
from gainwood.runtime.memory import MISSING, Floats, Ints, cell_key, wide
from gainwood.tree.tree import Nodes, Test

NO_VALUE = -1
"""In place of a branch: the cell is missing, and no branch takes such cells. Equal to NO_BRANCH."""
NOT_LISTED = -2
"""In place of a branch: the node has none for this category."""

_THRESHOLD, _PRESENCE = int(Test.THRESHOLD), int(Test.PRESENCE)


@by_reference
class Tests(NamedTuple):
    """The arrays of `Nodes` that decide where a row goes."""

    n_children: Ints
    first_child: Ints
    test: Ints
    column: Ints
    cut: Ints
    missing_branch: Ints
    first_listed: Ints
    n_listed: Ints
    listed_category: Ints
    listed_branch: Ints


def tests_of(nodes: Nodes) -> Tests:
    return Tests(*(getattr(nodes, name) for name in Tests._fields))


@inline_kernel
def _branch(tests: Tests, node: int, key: int) -> int:
    if key == MISSING:
        return tests.missing_branch[node]
    if tests.test[node] == _THRESHOLD:
        return 1 if key > tests.cut[node] else 0
    if tests.test[node] == _PRESENCE:
        return 0
    low, size = tests.first_listed[node], tests.n_listed[node]
    while size > 1:
        half = size >> 1
        low += half if tests.listed_category[low + half] <= key else 0
        size -= half
    return tests.listed_branch[low] if tests.listed_category[low] == key else NOT_LISTED


@inline_kernel
def _descend(tests: Tests, sources: Ints, row: int, node: int) -> tuple[int, int]:
    """The last node that a row reaches undivided from `node` and, if that is no leaf, why."""
    branch = 0
    while tests.n_children[node]:
        branch = _branch(tests, node, cell_key(sources, tests.column[node], row))
        if branch < 0:
            break
        node = tests.first_child[node] + branch
    return node, branch


@EntryPoint
def find_branches(tests: Tests, node: int, keys: Ints, branches: Ints) -> None:
    """Write the branch of one node that each key takes; negative where none does."""
    for at in range(len(keys)):
        branches[at] = _branch(tests, node, keys[at])


@EntryPoint
def route_rows(tests: Tests, sources: Ints, start: int, ends: Ints) -> None:
    """Set `ends[i]` to the last node that row `start + i` reaches undivided."""
    for at in range(len(ends)):
        ends[at] = _descend(tests, sources, start + at, wide(0))[0]


@EntryPoint
def blend_rows(
    tests: Tests,
    share: Floats,
    value: Floats,
    sources: Ints,
    rows: Ints,
    waiting: Ints,
    fractions: Floats,
    blends: Floats,
) -> None:
    """Add to `blends[i]` the values that `rows[i]` gets when missing values divide it.

    `waiting` and `fractions` are the stack, with room for every node.
    """
    for at in range(len(rows)):
        waiting[0], fractions[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            node, branch = _descend(tests, sources, rows[at], waiting[n_waiting])
            fraction = fractions[n_waiting]
            if branch == NO_VALUE:
                first = tests.first_child[node]
                for child in range(first + tests.n_children[node] - 1, first - 1, -1):
                    waiting[n_waiting], fractions[n_waiting] = child, fraction * share[child]
                    n_waiting += 1
            else:
                for label in range(value.shape[1]):
                    blends[at, label] += fraction * value[node, label]
