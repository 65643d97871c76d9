"""What scikit-learn's ensembles and scorers expect, beyond its own checks."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags

import gainwood as gw

CLASSIFIERS = [getattr(gw, name) for name in gw.__all__ if name.endswith("Classifier")]
X = np.arange(90.0)[:, None]
y = np.repeat(["b", "a", "c"], 30)
WEIGHTS = (y != "a") * 1.0
each_classifier = pytest.mark.parametrize("kind", CLASSIFIERS)


@each_classifier
def test_the_tags_say_that_text_categories_and_gaps_are_welcome(kind):
    tags = get_tags(kind()).input_tags
    assert (tags.string, tags.categorical, tags.allow_nan) == (True, True, True)


@each_classifier
def test_soft_voting_with_a_class_of_no_weight(kind):
    voters = [("ours", kind()), ("theirs", DecisionTreeClassifier())]
    voting = VotingClassifier(voters, voting="soft").fit(X, y, sample_weight=WEIGHTS)
    assert voting.predict([[0], [89]]).tolist() == ["b", "c"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        *(kind() for kind in CLASSIFIERS),
        gw.TreeClassifier(class_weight="balanced"),
        gw.TreeClassifier(search="greedy", costs={("a", "b"): 5}),
    ],
    ids=repr,
)
def test_a_class_of_no_weight_stays_a_class_in_every_output(model, tmp_path):
    model.fit(X, y, WEIGHTS).save(tmp_path / "model.json")
    for each in (model, gw.load(tmp_path / "model.json")):
        assert each.classes_.tolist() == ["a", "b", "c"]
        assert each.predict_proba(X).sum(axis=1) == pytest.approx(1)
        assert set(each.predict(X)) == {"b", "c"}
    assert "nan" not in f"{model.explain(X, y, WEIGHTS)}{model.rules()}{model.to_python()}".split()
    assert "<svg" in model.to_html(X, y, WEIGHTS)


def test_a_row_of_no_weight_needs_no_label():
    model = gw.ID3Classifier().fit([[0], [1], [2]], ["a", None, "b"], [1, 0, 1])
    assert model.classes_.tolist() == ["a", "b"]


def test_a_dask_partition_of_no_weight_keeps_its_class():
    import dask.dataframe as dd

    frame = dd.from_pandas(pd.DataFrame({"x": X[:, 0], "y": y, "w": WEIGHTS}), npartitions=3)
    assert gw.ID3Classifier().fit(frame, "y", "w").classes_.tolist() == ["a", "b", "c"]


@each_classifier
@pytest.mark.parametrize("column", [np.array, list, pd.Series, pd.Categorical, pl.Series])
@pytest.mark.parametrize("labels", [["a", "b", "c", "new"], [3, 1, 2, 7]])
def test_score_is_scikit_learns_accuracy(kind, column, labels):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random(X.shape) < 0.2, np.nan, X)
    model = kind(max_depth=2).fit(X, np.repeat(labels[:3], 30))
    actual, weights = rng.choice(labels, len(X)).tolist(), rng.random(len(X))
    for given in (None, weights):
        expected = accuracy_score(actual, model.predict(rows), sample_weight=given)
        assert model.score(rows, column(actual), given) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0] * 90, "as they were in training"), (["a"], "90 rows"), (["a", None] * 45, "missing")],
)
def test_score_refuses_labels_that_cannot_be_meant(labels, message):
    with pytest.raises(gw.InputError, match=message):
        gw.ID3Classifier().fit(X, y).score(X, labels)
