"""Which rows reach each node. A model holds only counts, so the table is asked again."""

from collections.abc import Collection, Iterator

import numpy as np

from gainwood.runtime.memory import MISSING, Cells, Floats, Ints
from gainwood.table.encoded import Encoded, Training
from gainwood.tree.routing import find_branches, tests_of
from gainwood.tree.tree import Nodes, Tree

Reached = tuple[int, Ints, Floats | None]
"""A node, the ascending positions of its rows, and the part of each that is there. The parts are
None while all are whole."""


def rows_by_node(
    tree: Tree, training: Training, nodes: Collection[int] | None = None
) -> Iterator[Reached]:
    """The rows at each of `nodes` (default: all), parents first."""
    return rows_through(tree.nodes, training.table, tree.missing_shares, nodes)


def rows_through(
    nodes: Nodes, table: Encoded, shares: Floats | None, wanted: Collection[int] | None = None
) -> Iterator[Reached]:
    """The rows of any table at each wanted node (default: all), parents first.

    Given `shares`, each child gets that part of every row whose tested value is missing.
    """
    is_wanted = np.full(len(nodes), wanted is None)
    is_wanted[list(() if wanted is None else wanted)] = True
    on_the_way = is_wanted.copy()
    for level in nodes.levels[:0:-1]:
        on_the_way[nodes.parent[level][on_the_way[level]]] = True

    tests = tests_of(nodes)
    waiting: list[Reached] = [(0, np.arange(table.n_rows), None)]
    while waiting:
        node, rows, fractions = waiting.pop()
        if is_wanted[node]:
            yield node, rows, fractions
        children = nodes.children(node)
        if not on_the_way[children.start : children.stop].any():
            continue
        keys, branches = _keys(table, int(nodes.column[node]), rows), np.empty_like(rows)
        find_branches.sized(len(rows) // 4)(tests, node, keys, branches)
        divided = rows[:0] if shares is None else np.flatnonzero(keys == MISSING)
        # NumPy sorts the narrowest integers by radix, in linear time.
        order = branches.astype(np.min_scalar_type(-len(children) - 1)).argsort(kind="stable")
        starts = np.searchsorted(branches[order], np.arange(len(children) + 1))
        for branch, child in reversed(list(enumerate(children))):
            if not on_the_way[child]:
                continue
            places = order[starts[branch] : starts[branch + 1]]
            parts = None if fractions is None else fractions[places]
            if shares is not None and len(divided):
                places = np.sort(np.concatenate([places, divided]), kind="stable")
                parts = np.where(keys[places] == MISSING, shares[child], 1.0)
                parts = parts if fractions is None else parts * fractions[places]
            waiting.append((child, rows[places], parts))


def keys_at(training: Training, column: int, rows: Ints) -> Ints:
    """The keys of one column's cells in these rows."""
    return _keys(training.table, column, rows)


def weights_at(training: Training, rows: Ints, fractions: Floats | None = None) -> Floats:
    """How much of each row is at a node, in the user's own weights."""
    weights = np.ones(len(rows)) if training.weights is None else training.weights[rows]
    return weights if fractions is None else weights * fractions


def _keys(table: Encoded, column: int, rows: Ints) -> Ints:
    cells = table.columns[column]
    assert cells is not None
    return Cells(cells.values[rows], cells.recode).keys()
