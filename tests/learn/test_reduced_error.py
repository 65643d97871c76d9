"""Pruning on a validation table, against predicting with each tree in turn."""

import numpy as np
import pytest

from gainwood.learn import learn_tree
from gainwood.learn.reduced_error import (
    HeldOutRows,
    prune_afterwards,
    prune_while_growing,
)
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.predict import predict_classes, predict_values
from gainwood.tree.reshape import with_leaves_at
from support.explained import CRITERIA, mixed_table

LEARNERS = [{"algorithm": "id3"}, {"algorithm": "c45", "prune": False}, CRITERIA["squared_error"]]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("prune", [prune_while_growing, prune_afterwards])
def test_each_trial_has_the_loss_of_its_own_tree(learner, prune):
    settings = Settings(**learner, max_depth=5)
    whole = encode_training(*mixed_table(learner, 200), task=settings.task)
    tree, held = learn_tree(whole.take(np.arange(120)), settings), whole.take(np.arange(120, 200))
    weights = np.arange(80) % 3 + 0.5

    def loss(tree):
        if tree.is_regression:
            return weights @ (predict_values(tree, held.table, 1)[:, 0] - held.target) ** 2
        return weights @ (predict_classes(tree, held.table, 1) != held.target)

    pruned = prune(tree, HeldOutRows(held.table, held.target, weights))
    is_leaf = np.full(len(tree.nodes), prune is prune_while_growing)
    for node, before, after, is_accepted in pruned.trials:
        changed = is_leaf ^ (np.arange(len(is_leaf)) == node)
        expected = [loss(with_leaves_at(tree, each)) for each in (is_leaf, changed)]
        assert [before, after] == pytest.approx(expected)
        assert is_accepted == (expected[1] < expected[0] - 1e-9)
        is_leaf = changed if is_accepted else is_leaf
    assert {trial.is_accepted for trial in pruned.trials} == {True, False}
    assert loss(pruned.tree) == pytest.approx(pruned.last_loss)
