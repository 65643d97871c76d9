"""Reduced-error pruning (Quinlan, 1987): keep the splits that help on a validation table.

The tree changes only where that is strictly better, as in Zhou's *Machine Learning*: while growing,
a split that ties is not made, and afterwards, a subtree that ties is not cut off.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Encoded
from gainwood.tree.membership import rows_through
from gainwood.tree.reshape import with_leaves_at
from gainwood.tree.tree import Tree, decide

# Losses this close, as a ratio, are equal.
_SAME_LOSS = 1e-12


class HeldOutRows(NamedTuple):
    """Rows that the tree was not grown on. `target` holds numbers, or positions among classes."""

    table: Encoded
    target: NDArray[Any]
    weights: Floats


class Trial(NamedTuple):
    """One node's turn. A loss is the whole table's: its rows wrong, or its squared error."""

    node: int
    loss_before: float
    loss_after: float
    is_accepted: bool


class Pruned(NamedTuple):
    """The trials in order, whose nodes are numbered as in the given tree, and what they leave."""

    first_loss: float
    trials: list[Trial]
    last_loss: float
    tree: Tree


def prune_while_growing(tree: Tree, validation: HeldOutRows) -> Pruned:
    """Make each split, from the root down, only if it lowers the loss."""
    answers, nodes = _Answers(tree, validation), tree.nodes
    first_loss, trials, is_split = answers.loss, [], np.zeros(len(nodes), bool)
    for node in np.flatnonzero(nodes.n_children).tolist():
        if node == 0 or is_split[nodes.parent[node]]:
            trials.append(answers.try_change(node, answers.change_by_split(node)))
            is_split[node] = trials[-1].is_accepted
    return Pruned(first_loss, trials, answers.loss, with_leaves_at(tree, ~is_split))


def prune_afterwards(tree: Tree, validation: HeldOutRows) -> Pruned:
    """Turn each node, from the deepest up, into a leaf if that lowers the loss."""
    answers, nodes = _Answers(tree, validation), tree.nodes
    inner = np.flatnonzero(nodes.n_children).tolist()
    for node in inner:
        answers.apply(node, answers.change_by_split(node))
    first_loss, trials, is_cut = answers.loss, [], np.zeros(len(nodes), bool)
    by_subtree: dict[int, Floats] = {}
    for node in sorted(inner, key=lambda node: -nodes.depth[node]):
        change = answers.change_by_split(node)
        for child in filter(by_subtree.__contains__, nodes.children(node)):
            change[answers.places(node, child)] += by_subtree.pop(child)
        trials.append(answers.try_change(node, -change))
        is_cut[node] = trials[-1].is_accepted
        if not is_cut[node]:
            by_subtree[node] = change
    return Pruned(first_loss, trials, answers.loss, with_leaves_at(tree, is_cut))


class _Answers:
    """Each validation row's current answer, at first the root's.

    A split adds to the answers of its node's rows, even where a row is divided among branches.
    """

    def __init__(self, tree: Tree, validation: HeldOutRows) -> None:
        self._tree, self._validation = tree, validation
        self._values = tree.value
        if not (tree.is_regression or tree.divides_rows):  # Costs may have picked a rarer class.
            self._values = np.eye(tree.value.shape[1])[tree.decision]
        reached = rows_through(tree.nodes, validation.table, tree.missing_shares)
        self._reached = {node: (rows, fractions) for node, rows, fractions in reached}
        self._current = np.tile(self._values[0], (validation.table.n_rows, 1))
        self.loss = self._loss(self._reached[0][0], self._current)

    def places(self, node: int, child: int) -> Ints:
        """Where a child's rows are among its parent's."""
        return np.searchsorted(self._reached[node][0], self._reached[child][0])

    def change_by_split(self, node: int) -> Floats:
        """What a node's rows gain in their answers by going on to its children."""
        change = np.zeros((len(self._reached[node][0]), self._values.shape[1]))
        for child in self._tree.nodes.children(node):
            fractions, step = self._reached[child][1], self._values[child] - self._values[node]
            change[self.places(node, child)] += (
                step if fractions is None else np.outer(fractions, step)
            )
        return change

    def try_change(self, node: int, change: Floats) -> Trial:
        """Apply a change if it lowers the loss."""
        before, after = self.loss, self._loss_with(node, change)
        is_accepted = after < before * (1 - _SAME_LOSS)
        if is_accepted:
            self.apply(node, change)
        return Trial(node, before, after, is_accepted)

    def apply(self, node: int, change: Floats) -> None:
        self.loss = self._loss_with(node, change)
        self._current[self._reached[node][0]] += change

    def _loss_with(self, node: int, change: Floats) -> float:
        rows = self._reached[node][0]
        now = self._current[rows]
        return max(0.0, self.loss + (self._loss(rows, now + change) - self._loss(rows, now)))

    def _loss(self, rows: Ints, answers: Floats) -> float:
        _, target, weights = self._validation
        if self._tree.is_regression:
            return float(weights[rows] @ (answers[:, 0] - target[rows]) ** 2)
        return float(weights[rows] @ (decide(answers) != target[rows]))
