"""Which nodes a monotonic constraint compares.

An *end* is a node where rows can end: a leaf, or a test that lacks a branch for some value. Two
ends are compared if a row passes from one to the other when only a constrained value moves. To ask
that a test's whole left side stay under its whole right side would be simpler, but it forbids most
of what the other columns have to say.

A set of one column's values is held as the bits of an integer: missing, a new category, and then
each category or each range between two of the tree's thresholds, in ascending order.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.limits import MAX_COMPARED_LEAVES
from gainwood.runtime.memory import Ints
from gainwood.table.schema import Column, Schema
from gainwood.tree.tree import Nodes, Test

_MISSING, _NEW, _FIRST_VALUE = 1, 2, 4


def compared_ends(nodes: Nodes, schema: Schema, directions: Mapping[int, int]) -> Ints:
    """(pairs, 2): ends of which the first must not answer more than the second.

    Only neighbours are listed; the other pairs follow from those.
    """
    regions = _Regions(nodes, schema)
    preorder = np.fromiter(nodes.preorder(), np.int64)
    place = np.argsort(preorder)
    sizes = np.ones(len(nodes), np.int64)
    for level in nodes.levels[:0:-1]:
        np.add.at(sizes, nodes.parent[level], sizes[level])
    signs = np.array([directions.get(at, 0) for at in range(len(schema.columns))])
    pairs, n_pairs = [np.empty((0, 2), np.int64)], 0
    # Each node comes with (end, column) for the ends whose rows reach it when that column rises.
    waiting = [(0, np.empty((0, 2), np.int64))]
    while waiting:
        node, arriving = waiting.pop()
        ends, rising = arriving.T
        column = int(nodes.column[node])
        if regions.is_end[node]:
            stays = np.full(len(ends), True)
            if column >= 0:
                stays = (rising != column) & regions.overlap(ends, column, regions.stopped(node))
            both = np.stack([ends[stays], np.full(stays.sum(), node)], axis=1)
            pairs.append(np.where(signs[rising[stays], None] > 0, both, both[:, ::-1]))
            check_size(n_pairs := n_pairs + len(both))
        below = None
        for child in regions.children_by_value(node):
            region = regions.on_branch[child]
            goes = regions.overlap(ends, column, region)
            goes[rising == column] = below is None and region >= _FIRST_VALUE
            passed = [arriving[goes]]
            if signs[column] and below is not None and region >= _FIRST_VALUE:
                lower = preorder[place[below] : place[below] + sizes[below]]
                top = 1 << (regions.on_branch[below].bit_length() - 1)
                lower = lower[regions.is_end[lower] & regions.overlap(lower, column, top)]
                passed.append(np.stack([lower, np.full(len(lower), column)], axis=1))
            waiting.append((child, np.concatenate(passed)))
            below = child if region >= _FIRST_VALUE else below
    return np.concatenate(pairs)


def check_size(n_pairs: int) -> None:
    """Refuse a tree whose comparisons would take minutes."""
    if n_pairs > MAX_COMPARED_LEAVES:
        raise InputError(
            f"The tree is too large for `monotonic`, which compares at most "
            f"{MAX_COMPARED_LEAVES:,} pairs of leaves. Set max_depth or min_samples_leaf."
        )


class _Regions:
    """The values of each tested column that end at each node."""

    def __init__(self, nodes: Nodes, schema: Schema) -> None:
        self.nodes, self.is_end = nodes, nodes.is_leaf
        self.on_branch = [0] * len(nodes)
        """The values of its parent's column that reach a node."""
        self._ending: dict[int, NDArray[Any]] = {}
        for column in np.unique(nodes.column[~nodes.is_leaf]).tolist():
            self._ending[column] = self._values_ending(column, schema.columns[column])

    def stopped(self, node: int) -> int:
        """The values that an inner node has no branch for."""
        return int(self._ending[int(self.nodes.column[node])][node])

    def overlap(self, ends: Ints, column: int, region: int) -> NDArray[np.bool_]:
        """Which of these ends take some of these values."""
        return (self._ending[column][ends] & np.array(region, object)).astype(bool)

    def children_by_value(self, node: int) -> list[int]:
        return sorted(self.nodes.children(node), key=self.on_branch.__getitem__)

    def _values_ending(self, at: int, column: Column) -> NDArray[Any]:
        """For each node, the values of one column that can end there. Fills `on_branch` too."""
        nodes, is_here = self.nodes, self.nodes.column == at
        cuts = np.unique(nodes.cut[is_here & (nodes.test == Test.THRESHOLD)])
        values = (_FIRST_VALUE << (len(column.categories) or len(cuts) + 1)) - _FIRST_VALUE
        reaching = np.full(len(nodes), values | _MISSING | _NEW * bool(column.categories), object)
        for level in nodes.levels:
            if level.start:
                reaching[level] = reaching[nodes.parent[level]]
                for child in level.start + np.flatnonzero(is_here[nodes.parent[level]]):
                    reaching[child] = self.on_branch[child]
            for node in (level.start + np.flatnonzero(is_here[level])).tolist():
                taken = self._taken(node, cuts, values)
                for child, region in zip(nodes.children(node), taken, strict=True):
                    self.on_branch[child] = reaching[node] & region
                reaching[node] &= ~sum(taken)
                self.is_end[node] = reaching[node] != 0
        return reaching

    def _taken(self, node: int, cuts: Ints, values: int) -> list[int]:
        """The values that each of a node's branches takes."""
        nodes = self.nodes
        taken = [0] * int(nodes.n_children[node])
        if nodes.test[node] == Test.THRESHOLD:
            taken[0] = (2 * _FIRST_VALUE << int(cuts.searchsorted(nodes.cut[node]))) - _FIRST_VALUE
            taken[1] = values - taken[0]
        elif nodes.test[node] == Test.PRESENCE:
            taken[0] = values
        listed = nodes.listed(node)
        for category, branch in zip(
            nodes.listed_category[listed].tolist(),
            nodes.listed_branch[listed].tolist(),
            strict=True,
        ):
            taken[branch] |= _FIRST_VALUE << category
        if nodes.missing_branch[node] >= 0:
            taken[nodes.missing_branch[node]] |= _MISSING
        return taken
