"""A tree while it is being pruned: records that link to their children and change in place.

A branch for a category that no row brought to a node has no record. Subtree raising can send rows
down such an *unlisted* branch; it is always a leaf, and becomes a node when pruning is done.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import inline_kernel
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.records import Record, Records
from gainwood.tree.reshape import level_order, ranges
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test

MISSING_KEY = -1
"""The key of the rows that have no value for a node's test."""
UNLISTED = -1
"""In place of a child that has no record."""

_RAISED, _PRUNED = int(Outcome.RAISED), int(Outcome.PRUNED)


class LinkedNode(Record):
    test: int
    column: int
    cut: int
    first_child: int
    n_children: int
    key: int
    """What leads here from the parent: a category, or 0 and 1 for the sides of a cut."""
    outcome: int
    grown_leaves: int
    removed_leaves: int
    removed_column: int


class BranchCounts(NamedTuple):
    """The class weights of the rows that take each branch. Missing values count as a branch."""

    node: Ints
    key: Ints
    child: Ints
    weights: Ints

    def take(self, places: Ints) -> "BranchCounts":
        return BranchCounts(*(array[places] for array in self))

    @classmethod
    def merged(cls, parts: Sequence["BranchCounts"]) -> "BranchCounts":
        """Add up the counts of the same branch, and sort them by node and key."""
        counts = cls(*map(np.concatenate, zip(*parts, strict=True)))
        if not len(counts.node):
            return counts
        counts = counts.take(np.lexsort((counts.key, counts.node)))
        starts = np.flatnonzero(np.diff(counts.node, prepend=-1) | np.diff(counts.key, prepend=0))
        counts = counts.take(starts)._replace(weights=np.add.reduceat(counts.weights, starts))
        return counts.take(np.flatnonzero(counts.weights.any(axis=1)))

    def shared_out(self) -> tuple["BranchCounts", Floats]:
        """The real branches with their share of the missing values added, and that share."""
        is_missing = self.key == MISSING_KEY
        branches = self.take(np.flatnonzero(~is_missing))
        missing = np.zeros((self.node.max() + 1, self.weights.shape[1]), np.int64)
        missing[self.node[is_missing]] = self.weights[is_missing]
        node, own = branches.node, branches.weights.sum(axis=1)
        shares = own / np.bincount(node, own)[node]
        added = (missing[node] * shares[:, None] + 0.5).astype(np.int64)
        return branches._replace(weights=branches.weights + added), shares

    def leads_on(self, linked: Records) -> NDArray[np.bool_]:
        """Whether each branch leads to an inner node."""
        return (self.child != UNLISTED) & (linked["n_children"][self.child] > 0)


def link(nodes: Nodes) -> Records:
    """A `LinkedNode` for each node."""
    linked = LinkedNode.zeros(len(nodes))
    for name in set(linked.dtype.names or ()) - {"key", "grown_leaves"}:
        linked[name] = getattr(nodes, name)
    linked["key"] = np.arange(len(nodes)) - nodes.first_child[nodes.parent]
    listed = np.repeat(nodes.first_child, nodes.n_listed) + nodes.listed_branch
    linked["key"][listed] = nodes.listed_category
    linked["grown_leaves"] = nodes.sum_over_leaves(np.maximum(nodes.removed_leaves, 1))
    return linked


def subtree(linked: Records, root: int, most_levels: int = -1) -> tuple[Ints, Records]:
    """The nodes at and below `root`, and a tree of them alone in which the deepest are leaves."""
    levels = [np.array([root])]
    while len(levels[-1]) and len(levels) != most_levels:
        levels.append(ranges(linked["first_child"][levels[-1]], linked["n_children"][levels[-1]]))
    ids = np.concatenate(levels)
    part = linked.take(ids)
    part["n_children"][len(ids) - len(levels[-1]) :] = 0
    part["first_child"] = part["n_children"].cumsum() - part["n_children"] + 1
    return ids, part


def put_back(linked: Records, ids: Ints, part: Records) -> None:
    """Overwrite the nodes that `subtree` took out with what has become of them."""
    linked[ids] = part
    linked["first_child"][ids] = np.append(ids, 0)[part["first_child"]]


@inline_kernel
def child_by_key(linked: Records, node: LinkedNode, key: int) -> int:
    """The child that a key leads to, or UNLISTED."""
    child, size = node.first_child, node.n_children
    while size > 1:
        half = size >> 1
        child += half if linked[child + half].key <= key else 0
        size -= half
    return child if linked[child].key == key else UNLISTED


@inline_kernel
def make_leaf(node: LinkedNode) -> None:
    """Remove a node's subtree."""
    _note_removal(node, _PRUNED, node.grown_leaves)
    node.n_children = 0


@inline_kernel
def raise_branch(node: LinkedNode, branch: LinkedNode) -> None:
    """Put a branch's subtree in the place of its parent's."""
    _note_removal(node, _RAISED, node.grown_leaves - branch.grown_leaves)
    node.test, node.column, node.cut = branch.test, branch.column, branch.cut
    node.first_child, node.n_children = branch.first_child, branch.n_children


@inline_kernel
def _note_removal(node: LinkedNode, outcome: int, n_leaves: int) -> None:
    if node.removed_column < 0:
        node.removed_column = node.column
    node.outcome, node.removed_leaves = outcome, n_leaves


def unlink(linked: Records, counts: BranchCounts, unit: float) -> Nodes:
    """The nodes of a tree whose root is not a leaf, given the merged counts of all rows."""
    branches, _ = counts.shared_out()
    ids = np.append(0, branches.child)
    first, end = (np.searchsorted(branches.node, at) for at in (ids, ids + 1))
    order = level_order(first + 1, end - first)
    ids, n_children = ids[order], (end - first)[order]

    def field(name: str, if_unlisted: int = 0) -> Ints:
        return np.append(linked[name], if_unlisted)[ids]

    at_root = counts.weights[counts.node == 0].sum(axis=0)
    test = np.where(n_children > 0, field("test"), Test.LEAF)
    n_listed = np.where(test == Test.CATEGORIES, n_children, 0)
    is_listed = np.repeat(test == Test.CATEGORIES, n_children)
    return Nodes(
        n_children=n_children,
        test=test,
        column=np.where(n_children > 0, field("column"), -1),
        cut=np.where(test == Test.THRESHOLD, field("cut"), 0),
        missing_branch=np.full(len(order), NO_BRANCH),
        n_listed=n_listed,
        listed_category=branches.key[order[1:] - 1][is_listed],
        listed_branch=np.arange(n_listed.sum()) - np.repeat(n_listed.cumsum() - n_listed, n_listed),
        counts=np.vstack([at_root, branches.weights])[order] / unit,
        mean=np.zeros(len(order)),
        deviation=np.zeros(len(order)),
        outcome=field("outcome", Outcome.PURE),
        removed_leaves=field("removed_leaves"),
        removed_column=field("removed_column", -1),
    )
