"""The boosting kernel against a slow, obvious version of one of its steps."""

import numpy as np
import pytest

from gainwood.engine.dataset import prepare
from gainwood.learn.default import boosting
from gainwood.runtime.jit import forced
from gainwood.table.encode import encode_training


def boosted(seed, link, n_rows=120):
    rng = np.random.default_rng(seed)
    size = np.where(rng.random(n_rows) < 0.1, np.nan, rng.integers(9, size=n_rows))
    X = {"size": size, "kind": rng.choice(list("abcd"), n_rows)}
    signal = 2.0 * (size > 3) + 2 * np.isin(X["kind"], ["a", "c"]) * (seed % 2) * 2
    y = signal + rng.random(n_rows)
    y = 1.0 * (y > 2.5) if link == boosting.LOGIT else y
    training = encode_training(X, y, None, categorical=(), task="regression")
    coder, ones = boosting.Coder(prepare(training)), np.ones(n_rows)
    codes = coder.codes(training.table)
    return boosting.boost(coder, codes, y, ones, ones, link), codes, y


def bernstein_gain(residuals, goes_left):
    n_rows, n_left, excess = len(residuals), goes_left.sum(), abs(residuals[goes_left].sum())
    variance = n_left * (n_rows - n_left) / n_rows * np.mean(residuals**2)
    tail = np.sum(abs(residuals) ** 3) / np.sum(residuals**2)
    return excess**2 / (2 * (variance + excess * tail * abs(n_rows - 2 * n_left) / n_rows / 3))


@pytest.mark.parametrize("seed", range(4))
def test_the_first_split_is_the_best_of_its_column(seed):
    model, codes, y = boosted(seed, boosting.IDENTITY)
    root = model.trees.nodes[0]
    own = codes[root.column]
    taken = model.trees.sides[root.first_side + own] == 0
    if root.column == 0:
        cuts = [(own <= cut) & (own >= first) for cut in range(own.max()) for first in (0, 1)]
    else:
        cuts = [(groups >> own) & 1 == 1 for groups in range(2, 30, 2)]
    best = max(bernstein_gain(y - y.mean(), cut) for cut in cuts if cut.any())
    assert bernstein_gain(y - y.mean(), taken) == pytest.approx(best)


@pytest.mark.parametrize("seed", [1, 3])
def test_every_node_of_the_first_tree_has_the_sums_of_its_rows(seed):
    model, codes, y = boosted(seed, boosting.IDENTITY, 600)
    nodes, waiting, depths = model.trees.nodes, [(0, np.arange(len(y)))], set()
    for at, rows in waiting:
        node, residuals = nodes[at], y[rows] - y.mean()
        assert (node.gradient, node.hessian) == pytest.approx(
            (residuals.sum(), len(rows)), abs=1e-8
        )
        depths.add(node.depth)
        if node.first_child:
            sides = model.trees.sides[node.first_side + codes[node.column, rows].astype(int)]
            waiting += [(node.first_child + side, rows[sides == side]) for side in (0, 1)]
    assert max(depths) >= 2


@pytest.mark.parametrize("link", [boosting.IDENTITY, boosting.LOGIT, boosting.LOG])
def test_predictions_are_the_sum_of_the_trees_compiled_or_not(link):
    with forced(compiled=False):
        model, codes, y = boosted(1, link, 60)
    with forced(compiled=True):
        predicted = boosted(1, link, 60)[0].predict(codes)
    nodes, scores = model.trees.nodes, np.full(len(y), model.start)
    for row, cells in enumerate(codes.T.astype(int)):
        for node in nodes[model.trees.roots]:
            while node.first_child:
                side = int(model.trees.sides[node.first_side + cells[node.column]])
                node = nodes[node.first_child + side]
            scores[row] += node.step
    expected = [scores, 1 / (1 + np.exp(-scores)), np.exp(scores)][link]
    assert predicted == pytest.approx(expected)
    assert np.mean((predicted - y) ** 2) < np.mean((model.left_out - y) ** 2) < 0.5 * y.var()
