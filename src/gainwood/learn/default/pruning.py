"""Choosing which splits of a binary tree to keep, exactly, given what each one saves.

A split's *saving* is its node's loss as a leaf less the loss of its children as leaves. It may be
negative where the gain comes further down, and is -inf for a split that is not allowed.
"""

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import EntryPoint
from gainwood.runtime.memory import Floats, Ints
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome

LEAF = -1
"""In place of a first child."""


def left_children(nodes: Nodes) -> Ints:
    """Each node's first child, or LEAF. The second child comes next."""
    return np.where(nodes.is_leaf, LEAF, nodes.first_child)


def savings_of(left: Ints, loss: Floats) -> Floats:
    """Each split's saving, from each node's loss as a leaf; 0 at a leaf."""
    return np.where(left == LEAF, 0, loss - loss[left] - loss[left + 1])


def profits(left: Ints, savings: Floats, price: float = 0) -> Floats:
    """What each subtree saves when pruned at its best, after paying `price` for each split.

    Children must come after their parents.
    """
    profit = savings - price
    _add_profits.sized(len(left) // 4)(left, profit)
    return profit


def best_pruning_at(left: Ints, savings: Floats, price: float) -> tuple[int, float]:
    """The number of splits in the best pruning at a price for each, and what they save."""
    is_kept = profits(left, savings, price) > 0
    _drop_cut_off.sized(len(left) // 4)(left, is_kept)
    return int(is_kept.sum()), float(savings[is_kept].sum())


def unprofitable(nodes: Nodes, savings: Floats, price: float = 0) -> NDArray[np.bool_]:
    """Mark the nodes whose subtrees do not pay their price."""
    return profits(left_children(nodes), savings, price) <= 0


class Prunings:
    """The best pruning of a tree for every number of splits up to a limit: a knapsack on a tree."""

    def __init__(self, nodes: Nodes, savings: Floats, most_leaves: int | None = None) -> None:
        self.nodes = nodes
        # Each node has a table with an entry for 0, 1, 2... splits at or below it.
        sizes = nodes.sum_over_leaves(np.ones(len(nodes), np.int64))
        sizes = np.minimum(sizes, min(most_leaves or len(nodes), len(nodes)))
        self._start = np.append(0, sizes.cumsum())
        best = np.full(self._start[-1], -np.inf)
        self._splits_on_left = np.zeros(len(best), np.int64)
        _fill_tables.sized(len(nodes) * int(sizes[0]) // 8)(
            left_children(nodes), savings, self._start, best, self._splits_on_left
        )
        self.saved: Floats = best[: sizes[0]]
        """The most that can be saved with exactly 0, 1, 2... splits."""

    def tree(self, n_splits: int) -> Nodes:
        """The pruning that has so many splits."""
        nodes = self.nodes
        allowed = np.zeros(len(nodes), np.int64)
        allowed[0] = n_splits
        for level in nodes.levels:
            kept = level.start + np.flatnonzero(allowed[level])
            on_left = self._splits_on_left[self._start[kept] + allowed[kept]]
            allowed[nodes.first_child[kept]] = on_left
            allowed[nodes.first_child[kept] + 1] = allowed[kept] - 1 - on_left
        return cut_off(nodes, allowed == 0, Outcome.PRUNED)


def unanimous(nodes: Nodes, decision: Ints) -> NDArray[np.bool_]:
    """Mark the nodes whose leaves all give one answer."""
    mixed = -1
    shared = decision.copy()
    for level in nodes.levels[:0:-1]:
        first, second = shared[level][::2], shared[level][1::2]
        shared[nodes.parent[level][::2]] = np.where(first == second, first, mixed)
    is_unanimous: NDArray[np.bool_] = shared != mixed
    return is_unanimous


@EntryPoint
def _add_profits(left: Ints, profit: Floats) -> None:
    for node in range(len(left) - 1, -1, -1):
        child = left[node]
        total = 0.0 if child == LEAF else profit[node] + profit[child] + profit[child + 1]
        profit[node] = total if total > 0 else 0.0


@EntryPoint
def _drop_cut_off(left: Ints, is_kept: NDArray[np.bool_]) -> None:
    for node in range(len(left)):
        if left[node] != LEAF and not is_kept[node]:
            is_kept[left[node]] = is_kept[left[node] + 1] = False


@EntryPoint
def _fill_tables(left: Ints, savings: Floats, start: Ints, best: Floats, on_left: Ints) -> None:
    for node in range(len(left) - 1, -1, -1):
        child, own = left[node], start[node]
        best[own] = 0.0
        if child == LEAF:
            continue
        first, second = start[child], start[child + 1]
        for n_left in range(second - first):
            saved, place = savings[node] + best[first + n_left], own + 1 + n_left
            for n_right in range(start[child + 2] - second):
                if place + n_right >= start[node + 1]:
                    break
                if saved + best[second + n_right] > best[place + n_right]:
                    best[place + n_right] = saved + best[second + n_right]
                    on_left[place + n_right] = n_left
