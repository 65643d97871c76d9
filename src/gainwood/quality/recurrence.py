"""How often a tree's strongest splits come up again in the trees of the folds."""

from collections.abc import Sequence

import numpy as np

from gainwood.quality.results import Recurrence
from gainwood.runtime.memory import Ints
from gainwood.table.encoded import Training
from gainwood.tree.importance import node_gains
from gainwood.tree.membership import keys_at, rows_through
from gainwood.tree.routing import find_branches, tests_of
from gainwood.tree.tree import Test, Tree
from gainwood.words.values import show_value

_SPLITS_SHOWN = 4
# In a large tree any split comes up somewhere, so only a fold's strongest count.
_SPLITS_COMPARED = 10
# Of the pairs of rows that either of two like splits parts, both part this share. For an even
# split, that allows a tenth of the rows to change sides.
_LEAST_LIKENESS = 2 / 3
_MOST_ROWS = 2_000


def split_recurrence(tree: Tree, trials: Sequence[Tree], training: Training) -> list[Recurrence]:
    """Count the `trials` with a test of the same column that parts a node's rows much alike."""
    n_rows, shown = training.table.n_rows, _strongest(tree, _SPLITS_SHOWN)
    training = training.take(np.arange(0, n_rows, -(-n_rows // _MOST_ROWS)))
    rows_at = {
        node: rows for node, rows, _ in rows_through(tree.nodes, training.table, None, shown)
    }
    rivals = [(trial, _strongest(trial, _SPLITS_COMPARED)) for trial in trials]
    recurrences = []
    for node in shown:
        column = int(tree.nodes.column[node])
        keys = keys_at(training, column, rows_at[node])
        branches = _branches(tree, node, keys)
        n_folds = sum(
            any(
                _likeness(branches, _branches(trial, other, keys)) >= _LEAST_LIKENESS
                for other in strongest
                if trial.nodes.column[other] == column
            )
            for trial, strongest in rivals
        )
        described = tree.schema.columns[column]
        has_cut = tree.nodes.test[node] == Test.THRESHOLD and described.two_values is None
        cut = tree.threshold(node) if has_cut else None
        threshold = cut if isinstance(cut, int | float | None) else show_value(cut)
        recurrences.append(Recurrence(node, described.name, n_folds, threshold))
    return recurrences


def _strongest(tree: Tree, count: int) -> list[int]:
    """The inner nodes that remove the most impurity, each after its parent."""
    nodes = tree.nodes
    merit = node_gains(tree) * nodes.weight
    chosen: list[int] = []
    reachable = [] if nodes.is_leaf[0] else [0]
    while reachable and len(chosen) < count:
        chosen.append(node := max(reachable, key=merit.__getitem__))
        reachable.remove(node)
        reachable += [child for child in nodes.children(node) if nodes.n_children[child]]
    return chosen


def _branches(tree: Tree, node: int, keys: Ints) -> Ints:
    branches = np.empty_like(keys)
    find_branches.sized(len(keys) // 4)(tests_of(tree.nodes), node, keys, branches)
    return branches


def _likeness(one: Ints, other: Ints) -> float:
    """The Jaccard index of the pairs of rows that two splits part, among rows that both place."""
    is_placed = (one >= 0) & (other >= 0)
    one, other = one[is_placed], other[is_placed]

    def parted(branches: Ints) -> int:
        return len(branches) ** 2 - int(np.square(np.unique(branches, return_counts=True)[1]).sum())

    by_either = parted(one * (other.max(initial=0) + 1) + other)
    return (parted(one) + parted(other) - by_either) / by_either if by_either else 0.0
