"""Which class is the positive one."""

import numpy as np
import pytest

import gainwood as gw
from gainwood.errors import InputError

X = {"x": [1, 2, 3, 4, 5, 6]}
CLASSIFIERS = [gw.ID3Classifier, gw.C45Classifier, gw.TreeClassifier]


@pytest.mark.parametrize(
    ("y", "positive"), [("aaaabb", 1), ("aabbbb", 0), ("aaabbb", 1), ("aabbcc", None)]
)
def test_by_default_it_is_the_rarer_of_two(y, positive):
    assert gw.ID3Classifier().fit(X, list(y)).tree_.positive == positive


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_named_one_is_saved_with_the_model(learner, tmp_path):
    learner(positive=np.int64(0)).fit(X, [0, 0, 0, 0, 1, 1]).save(tmp_path / "model.json")
    model = gw.load(tmp_path / "model.json")
    assert (model.positive, model.tree_.positive) == (0, 0)


@pytest.mark.parametrize(("y", "message"), [("bbbccc", "'b' and 'c'"), ("aabbcc", "has 3 classes")])
def test_it_must_be_one_of_two_classes(y, message):
    with pytest.raises(InputError, match=message):
        gw.TreeClassifier(positive="a").fit(X, list(y))
