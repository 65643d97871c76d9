"""Changing a tree's shape: taking a subtree, cutting one off and grafting one on."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import EntryPoint
from gainwood.runtime.memory import Ints
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test, Tree


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The runs start, start + 1, ... of these lengths, end to end."""
    ends = lengths.cumsum()
    offsets = (starts - ends + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def level_order(first_child: Ints, n_children: Ints, root: int = 0) -> Ints:
    """The nodes that `root` reaches, level by level."""
    shape = np.array([first_child, n_children], np.int64)
    order = np.empty(len(n_children), np.int64)
    order[0] = root
    return order[: _list_children.sized(len(order) // 16)(shape, order)]


@EntryPoint
def _list_children(shape: Ints, order: Ints) -> int:
    at, end = 0, 1
    while at < end:
        node, at = order[at], at + 1
        for child in range(shape[0, node], shape[0, node] + shape[1, node]):
            order[end], end = child, end + 1
    return end


def select(nodes: Nodes, order: Ints) -> Nodes:
    """The given nodes in the given order, which must be a tree's level order."""
    listed = ranges(nodes.first_listed[order], nodes.n_listed[order])
    return Nodes(
        **{
            field.name: getattr(nodes, field.name)[
                listed if field.name.startswith("listed_") else order
            ]
            for field in fields(Nodes)
        }
    )


def stump(
    test: Test,
    column: int,
    n_branches: int,
    cut: int,
    branch_of: Mapping[int, int],
    missing_branch: int,
) -> Nodes:
    """A tree of one test that is still to be counted. `branch_of` is by category, ascending."""

    def field(at_root: int, at_leaves: int) -> Ints:
        return np.array([at_root, *[at_leaves] * n_branches], np.int64)

    return Nodes(
        n_children=field(n_branches, 0),
        test=field(test, Test.LEAF),
        column=field(column, -1),
        cut=field(cut, 0),
        missing_branch=field(missing_branch, NO_BRANCH),
        n_listed=field(len(branch_of), 0),
        listed_category=np.array([*branch_of], np.int64),
        listed_branch=np.array([*branch_of.values()], np.int64),
        counts=field(n_branches, 1)[:, None].astype(np.float64),
        mean=np.zeros(1 + n_branches),
        deviation=np.zeros(1 + n_branches),
        outcome=field(Outcome.SPLIT, Outcome.PRUNED),
        removed_leaves=field(0, 0),
        removed_column=field(-1, -1),
    )


def subtree_at(nodes: Nodes, root: int) -> Nodes:
    """A node and all that is below it, as a tree."""
    return select(nodes, level_order(nodes.first_child, nodes.n_children, root))


def descendants(nodes: Nodes, node: int) -> NDArray[np.bool_]:
    """Which nodes are below this one."""
    is_below = np.zeros(len(nodes), bool)
    is_below[level_order(nodes.first_child, nodes.n_children, node)[1:]] = True
    return is_below


def graft(nodes: Nodes, subtrees: Mapping[int, Nodes]) -> Nodes:
    """Put each subtree in the place of a node and of all that is below it."""
    parts = [nodes, *subtrees.values()]
    names = [field.name for field in fields(Nodes)]
    joined = Nodes(**{name: np.concatenate([getattr(x, name) for x in parts]) for name in names})
    starts = np.cumsum([0, *map(len, parts[:-1])])
    first_child = np.concatenate([x.first_child + at for x, at in zip(parts, starts, strict=True)])
    stand_in = np.arange(len(joined))
    stand_in[list(subtrees)] = starts[1:]
    order = level_order(first_child[stand_in], joined.n_children[stand_in])
    return select(joined, stand_in[order])


def without_idle_tests(nodes: Nodes) -> Nodes:
    """Put in the place of each test that sends rows down one branch only, what is on that branch.

    A threshold that parts values from missing ones alone, or a test without rows, becomes a leaf.
    """
    used = 1 + np.flatnonzero(nodes.weight[1:])
    n_used = np.bincount(nodes.parent[used], minlength=len(nodes))
    cuts = np.flatnonzero((nodes.test == Test.THRESHOLD) & (n_used > 1))
    is_spent = (n_used == 0) & ~nodes.is_leaf
    is_spent[cuts] = nodes.weight[np.add.outer(np.arange(2), nodes.first_child[cuts])].min(0) == 0
    if is_spent.any():
        return without_idle_tests(cut_off(nodes, is_spent, Outcome.UNGROWN))
    lone = used[n_used[nodes.parent[used]] == 1]
    if not len(lone):
        return nodes
    stand_in = np.arange(len(nodes))
    for child in lone[::-1].tolist():
        stand_in[nodes.parent[child]] = stand_in[child]
    order = level_order(nodes.first_child[stand_in], nodes.n_children[stand_in])
    return select(nodes, stand_in[order])


def cut_off(nodes: Nodes, where: NDArray[np.bool_], outcome: Outcome) -> Nodes:
    """Turn the marked inner nodes into leaves, recording what stood below each."""
    where = where & ~nodes.is_leaf
    if not where.any():
        return nodes
    n_children = np.where(where, 0, nodes.n_children)
    is_listed = np.repeat(~where, nodes.n_listed)
    leaves_below = nodes.sum_over_leaves(np.maximum(nodes.removed_leaves, 1))
    marked = replace(
        nodes,
        n_children=n_children,
        test=np.where(where, Test.LEAF, nodes.test),
        column=np.where(where, -1, nodes.column),
        cut=np.where(where, 0, nodes.cut),
        missing_branch=np.where(where, NO_BRANCH, nodes.missing_branch),
        n_listed=np.where(where, 0, nodes.n_listed),
        listed_category=nodes.listed_category[is_listed],
        listed_branch=nodes.listed_branch[is_listed],
        outcome=np.where(where, outcome, nodes.outcome),
        removed_leaves=np.where(where, leaves_below, nodes.removed_leaves),
        removed_column=np.where(where, nodes.column, nodes.removed_column),
    )
    return select(marked, level_order(nodes.first_child, n_children))


def with_leaves_at(tree: Tree, where: NDArray[np.bool_], outcome: Outcome = Outcome.PRUNED) -> Tree:
    """Prune a model at the marked nodes. Every node that remains keeps its answer."""
    nodes = tree.nodes
    kept = level_order(nodes.first_child, np.where(where, 0, nodes.n_children))
    pruned = cut_off(nodes, where, outcome)
    return replace(tree, nodes=pruned, value=tree.value[kept], decision=tree.decision[kept])
