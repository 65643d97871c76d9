from itertools import product

import numpy as np
import pytest

from gainwood.learn.default.pruning import (
    Prunings,
    best_pruning_at,
    left_children,
    profits,
    unanimous,
)
from gainwood.learn.default.size import SizePrice
from gainwood.runtime.jit import forced
from gainwood.settings import Settings
from support.fitting import fit_tree


def random_shape(rng):
    X, y = rng.random((24, 2)), rng.integers(3, size=24)
    return fit_tree(X, y, Settings(prune=False, max_depth=5)).nodes


def every_pruning(nodes, savings, node=0):
    """(splits, saved) for each way to prune."""
    yield 0, 0.0
    if not nodes.is_leaf[node]:
        below = (every_pruning(nodes, savings, child) for child in nodes.children(node))
        for left, right in product(*below):
            yield 1 + left[0] + right[0], savings[node] + left[1] + right[1]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_prunings_are_the_best_of_all(seed, compiled):
    rng = np.random.default_rng(seed)
    nodes = random_shape(rng)
    savings = np.where(rng.random(len(nodes)) < 0.1, -np.inf, rng.normal(0.5, 1, len(nodes)))
    options = list(every_pruning(nodes, savings))
    with forced(compiled=compiled):
        profit = profits(left_children(nodes), savings, 0.3)[0]
        priced = best_pruning_at(left_children(nodes), savings, 0.3)
        whole, limited = Prunings(nodes, savings), Prunings(nodes, savings, 4)
    assert profit == pytest.approx(max(saved - 0.3 * splits for splits, saved in options))
    assert priced == pytest.approx(max(options, key=lambda option: option[1] - 0.3 * option[0]))
    best = [max(saved for splits, saved in options if splits == n) for n in range(nodes.n_leaves)]
    assert whole.saved == pytest.approx(best)
    assert limited.saved == pytest.approx(best[:4])


@pytest.mark.parametrize("seed", range(8))
def test_the_tree_given_has_the_size_and_the_saving_promised(seed):
    nodes = random_shape(np.random.default_rng(seed))

    def savings(nodes):
        return np.where(nodes.is_leaf, 0, np.sin(nodes.counts @ [1, 10, 100]))

    prunings = Prunings(nodes, savings(nodes))
    for n_splits, saved in enumerate(prunings.saved):
        pruned = prunings.tree(n_splits)
        assert pruned.n_leaves == n_splits + 1
        assert savings(pruned).sum() == pytest.approx(saved)


@pytest.mark.parametrize("seed", range(8))
def test_the_least_saving_gives_a_tree_that_no_larger_one_outscores(seed):
    rng = np.random.default_rng(seed)
    nodes = random_shape(rng)
    left, savings = left_children(nodes), rng.exponential(0.6**nodes.depth)
    root_loss, saved = 2 * savings.sum(), Prunings(nodes, savings).saved
    price = SizePrice(2, 1, 0.01)
    n_splits, _ = best_pruning_at(left, savings, price.least_saving(left, savings, root_loss))
    scores = price.scores(root_loss, saved)
    assert n_splits < nodes.n_leaves - 1
    assert scores[n_splits] >= scores[n_splits:].max() - 1e-2


def test_a_node_is_unanimous_if_all_its_leaves_agree():
    rng = np.random.default_rng(0)
    nodes = random_shape(rng)
    decision = (rng.random(len(nodes)) < 0.2).astype(np.int64)
    leaves = np.flatnonzero(nodes.is_leaf)
    expected = [
        len({decision[leaf] for leaf in leaves if node in nodes.path(leaf)}) == 1
        for node in range(len(nodes))
    ]
    assert unanimous(nodes, decision).tolist() == expected
