"""Reshaping a tree so that monotonic constraints cost it less.

Two leaves *conflict* if a constraint compares them and their answers are in the wrong order. Mostly
the target does keep the direction, and only the tree is too coarse: one of the leaves is split
where the other is not, or their thresholds leave them a sliver in common. Pooling would blur both
answers, so small changes that part them are tried first.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from gainwood.engine.plan import Plan
from gainwood.learn.default.soft_labels import SoftLabels
from gainwood.learn.monotonic import as_values
from gainwood.learn.monotonic.comparisons import compared_ends
from gainwood.learn.monotonic.isotonic import isotonic
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.tree.levels import with_levels_listed
from gainwood.tree.reshape import cut_off, graft, subtree_at
from gainwood.tree.tree import Nodes, Outcome, Test

_USUAL_WORK, _MOST_WORK = 20_000, 80_000
"""The sizes of all the trees that are tried. The search goes past the first only while the tree is
worse than it would be without the constraints."""
_TESTS_COPIED = 2
"""A leaf tries so many of the last tests on the way to its rival."""
_PART_OF_PRICE = 0.3
"""A leaf that ends a conflict gives back what the tree had already paid for."""


class _Judged(NamedTuple):
    nodes: Nodes
    cost: float
    """The loss with pooled answers, and the price of the leaves."""
    conflicts: Ints
    """Pairs of leaves, the costliest first."""


def with_fewer_conflicts(nodes: Nodes, soft: SoftLabels, settings: Settings, price: float) -> Nodes:
    """Take each conflict's best remedy, if it pays; `price` is that of any other leaf."""
    directions = Plan.of(settings).directions(soft.schema)
    if not directions.keys() & set(nodes.column.tolist()):
        return nodes
    price *= _PART_OF_PRICE
    best, work = _judged(nodes, soft, directions, price), 0
    unconstrained = _judged(nodes, soft, {}, price)
    tried: set[bytes] = set()
    while work < (_MOST_WORK if best.cost > unconstrained.cost else _USUAL_WORK):
        nodes = best.nodes
        # A change renumbers the nodes, so leaves are remembered by their counts.
        pair = next((x for x in best.conflicts if nodes.counts[x].tobytes() not in tried), None)
        if pair is None:
            break
        tried.add(nodes.counts[pair].tobytes())
        for remedy in _remedies(nodes, *pair.tolist()):
            is_small = remedy.n_leaves <= (settings.max_leaves or len(remedy))
            if is_small and len(remedy.levels) - 1 <= (settings.max_depth or len(remedy)):
                judged, work = _judged(remedy, soft, directions, price), work + len(remedy)
                best = judged if judged.cost < best.cost else best
    return best.nodes


def _judged(nodes: Nodes, soft: SoftLabels, directions: dict[int, int], price: float) -> _Judged:
    nodes, weight, means = soft.count(nodes)
    own, rows = soft.answers(nodes, means)[:, -1], nodes.weight * nodes.is_leaf
    pairs = compared_ends(with_levels_listed(nodes, soft.schema), soft.schema, directions)
    pooled = isotonic(own, rows, pairs)
    answers = as_values(pooled, soft.schema)
    weight, sums = (_ending(nodes, x) for x in (weight, weight[:, None] * means))
    has_rows = weight > 1e-9 * weight.sum()
    means = sums[has_rows] / weight[has_rows, None]
    loss = weight[has_rows] @ soft.loss.of_rows(means, answers[has_rows])
    loss -= weight[has_rows] @ soft.loss.of_rows(means, sums.sum(axis=0) / weight.sum())

    excess = own[pairs[:, 0]] - own[pairs[:, 1]]
    is_conflict = (excess > 0) & nodes.is_leaf[pairs].all(axis=1)
    pairs = pairs[is_conflict]
    stakes = excess[is_conflict] ** 2 / (1 / rows[pairs]).sum(axis=1)
    return _Judged(nodes, loss + price * nodes.n_leaves, pairs[np.argsort(-stakes, kind="stable")])


def _ending(nodes: Nodes, amounts: Floats) -> Floats:
    """Of what reaches each node, the part that goes no further."""
    ending = amounts.copy()
    np.subtract.at(ending, nodes.parent[1:], amounts[1:])
    return ending


def _remedies(nodes: Nodes, one: int, other: int) -> Iterator[Nodes]:
    shared = len(set(nodes.path(one)) & set(nodes.path(other)))
    for leaf, rival in ((one, other), (other, one)):
        # The tests below the cut that parts the two leaves, each with the child on the way.
        own, theirs = (nodes.path(end)[shared + 1 :] for end in (leaf, rival))
        for child, their_child in product(own, theirs):
            if _face_each_other(nodes, child, their_child):
                cut = nodes.cut.copy()
                cut[nodes.parent[child]] = cut[nodes.parent[their_child]]
                yield replace(nodes, cut=cut)
        for child in theirs[-_TESTS_COPIED:]:
            yield graft(nodes, {leaf: _test_alone(nodes, int(nodes.parent[child]))})
        if own:
            yield cut_off(nodes, np.arange(len(nodes)) == nodes.parent[leaf], Outcome.PRUNED)


def _face_each_other(nodes: Nodes, one: int, other: int) -> bool:
    """Whether one is below a threshold and the other above another one of the same column."""
    parents = nodes.parent[[one, other]]
    return bool(
        (nodes.test[parents] == Test.THRESHOLD).all()
        and np.ptp(nodes.column[parents]) == 0
        and np.ptp([one, other] - nodes.first_child[parents]) > 0
    )


def _test_alone(nodes: Nodes, node: int) -> Nodes:
    """A node's test as a tree, without the record of what it did there."""
    tree = subtree_at(nodes, node)
    tree = cut_off(tree, tree.depth == 1, Outcome.PRUNED)
    nothing = np.zeros(len(tree), np.int64)
    return replace(
        tree, removed_leaves=nothing, removed_column=nothing - 1, rivals=np.empty(0, object)
    )
