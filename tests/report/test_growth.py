import numpy as np
import pytest

from gainwood.quality import assess
from gainwood.report import growth
from gainwood.table.encode import encode_for
from gainwood.tree.predict import predict_classes, predict_values
from support import pictured
from support.pictured import LEARNERS


@pytest.mark.parametrize("learner", ["default", "id3", "regression"])
def test_the_training_curve_is_what_each_smaller_tree_scores(learner):
    tree, X, y = pictured.noisy(80, learner)
    table, order = encode_for(tree.schema, X), growth.growth_order(tree)
    curve = growth.training_curve(tree)
    assert sorted(order) == list(np.flatnonzero(tree.nodes.n_children))
    for splits in range(0, len(order) + 1, 3):
        smaller = growth.cut_back(tree, order[:splits])
        if tree.is_regression:
            score = np.sqrt(np.mean((predict_values(smaller, table)[:, 0] - y.to_numpy()) ** 2))
        else:
            score = np.mean(
                np.array(tree.schema.classes)[predict_classes(smaller, table)] == y.to_numpy()
            )
        assert curve.leaves[splits] == smaller.nodes.n_leaves
        assert curve.scores[splits] == pytest.approx(score, abs=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_held_out_curve_ends_at_the_reported_quality(learner):
    trials = []
    quality = assess(*pictured.noisy(150, learner), on_fold=lambda *trial: trials.append(trial))
    score = quality.score(growth.measure_of(trials[0][0]))
    assert growth.measured_curve(trials).scores[-1] == pytest.approx(score.tree.value)
