import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import gainwood as gw
from gainwood.tree.model_file import to_json
from support.trees import random_columns

CLASSIFIERS = [gw.ID3Classifier, gw.C45Classifier, gw.CARTClassifier, gw.TreeClassifier]
ESTIMATORS = [*CLASSIFIERS, gw.CARTRegressor, gw.TreeRegressor]


@pytest.fixture(scope="module")
def mixed():
    X = pd.DataFrame(random_columns(np.random.default_rng(0), 150), dtype=object)
    return X, (X["tree"].isin(["oak", "elm"]) | (X["flag"] == 1)).astype(int)


@parametrize_with_checks([kind() for kind in ESTIMATORS])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_grid_search_over_a_pipeline_of_raw_columns(kind, mixed):
    keep = ColumnTransformer([("keep", "passthrough", ["tree", "flag", "dose"])])
    pipeline = make_pipeline(keep.set_output(transform="pandas"), kind())
    depth = f"{kind.__name__.lower()}__max_depth"
    search = GridSearchCV(pipeline, {depth: np.array([1, 3])}, cv=3, error_score="raise")
    assert search.fit(*mixed).best_params_ == {depth: 3}
    assert search.best_score_ > 0.85


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_bagging_and_boosting(kind):
    X, y = load_iris(return_X_y=True)
    bagging = BaggingClassifier(kind(), n_estimators=5, random_state=0)
    boosting = AdaBoostClassifier(kind(max_depth=1), n_estimators=10, random_state=0)
    for ensemble in (bagging, boosting):
        assert cross_val_score(ensemble, X, y, cv=3, error_score="raise").mean() > 0.88


def test_boosting_a_regressor():
    X, y = load_diabetes(return_X_y=True)
    stump = gw.TreeRegressor(max_depth=1, search="greedy")
    boosted = AdaBoostRegressor(stump, n_estimators=10, random_state=0).fit(X, y)
    assert boosted.score(X, y) > stump.fit(X, y).score(X, y)


@pytest.mark.parametrize(
    "model",
    [
        gw.ID3Classifier(min_gain=0.01, categorical=["count"]),
        gw.C45Classifier(confidence=0.1),
        gw.CARTClassifier(criterion="error", ccp_alpha=0.01),
        gw.CARTRegressor(criterion="poisson"),
        gw.TreeClassifier(costs={(0, 1): 5}, class_weight={1: 2}, random_state=3),
        gw.TreeRegressor(max_leaves=4, min_samples_leaf=3),
    ],
    ids=type,
)
def test_loading_and_unpickling_give_the_same_estimator(model, mixed, tmp_path):
    X, y = mixed
    model = clone(model).fit(X, y)
    model.save(tmp_path / "model.json")
    for copy in (gw.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert (type(copy), copy.get_params()) == (type(model), model.get_params())
        assert copy.feature_names_in_.tolist() == list(X)
        np.testing.assert_array_equal(copy.predict(X), model.predict(X), strict=True)
        assert to_json(copy.tree_) == to_json(model.tree_)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_whole_weights_give_the_tree_of_repeated_rows(kind, mixed):
    X, y = mixed
    weights = np.random.default_rng(1).integers(0, 4, len(y))
    rows = X.index.repeat(weights)
    weighted = kind().fit(X, y, weights).to_text().replace("weighted row", "row")
    assert weighted == kind().fit(X.loc[rows], y[rows]).to_text()


def test_importances_are_scikit_learns():
    X, y = load_diabetes(return_X_y=True)
    ours = gw.TreeRegressor(max_depth=2, prune=False, search="greedy").fit(X, y)
    theirs = DecisionTreeRegressor(max_depth=2).fit(X, y)
    assert ours.feature_importances_ == approx(theirs.feature_importances_)
    ours = gw.ID3Classifier(max_depth=3).fit(X, y > 140)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(X, y > 140)
    assert ours.feature_importances_ == approx(theirs.feature_importances_)
    assert gw.ID3Classifier(max_depth=0).fit(X, y > 140).feature_importances_.tolist() == [0] * 10


def test_a_leaf_size_below_one_is_a_share_of_the_rows():
    X, y = load_iris(return_X_y=True)
    share, rows = (gw.ID3Classifier(min_samples_leaf=size).fit(X, y) for size in (0.1, 15))
    assert share.to_text() == rows.to_text()
    # 0.07 * 100 is a little over 7.
    assert (
        gw.ID3Classifier(min_samples_leaf=0.07).fit(X[:100], y[:100]).tree_.settings.leaf_rows == 7
    )


@pytest.mark.parametrize(
    "model",
    [
        gw.ID3Classifier(max_depth=-1),
        gw.ID3Classifier(max_depth=2.5),
        gw.ID3Classifier(min_gain=np.nan),
        gw.ID3Classifier(min_samples_leaf=0),
        gw.ID3Classifier(categorical=[True]),
        gw.ID3Classifier(n_jobs=0),
        gw.C45Classifier(confidence=0.75),
        gw.C45Classifier(prune="no"),
        gw.TreeClassifier(search="best"),
        gw.TreeClassifier(costs=[[0, 1], [5, 0]]),
        gw.TreeClassifier(costs={0: 5}),
        gw.TreeClassifier(costs={(0, 7): 5}),
        gw.TreeClassifier(class_weight={0: -1}),
        gw.TreeClassifier(class_weight="even"),
        gw.TreeRegressor(max_leaves=0),
        gw.TreeRegressor(random_state="seed"),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(model):
    name = repr(model).split("(")[1].split("=")[0]
    with pytest.raises(gw.InputError, match=name):
        model.fit([[0], [1]], [0, 1])


def test_a_fold_may_lack_a_class_that_has_a_weight():
    model = gw.TreeClassifier(class_weight={"a": 1, "b": 9, "rare": 5})
    assert model.fit([[0]] * 3, ["a", "a", "b"]).predict_one([0]) == "b"


def test_every_method_says_when_the_model_is_not_fitted():
    model = gw.TreeClassifier()
    for call in (model.to_text, model.get_depth, lambda: model.predict_one([1])):
        with pytest.raises(NotFittedError, match="TreeClassifier is not fitted"):
            call()
    assert not hasattr(model, "classes_")
    assert not hasattr(gw.TreeRegressor(), "predict_proba")


def test_fitting_again_forgets_the_earlier_table():
    model = gw.ID3Classifier().fit({"a": [1, 2]}, ["no", "yes"])
    assert model.predict_one([1]) == "no"
    assert model.fit([[1], [2]], ["yes", "no"]).predict_one([1]) == "yes"
    assert not hasattr(model, "feature_names_in_")


def test_a_notebook_shows_the_tree_once_it_is_fitted():
    model = gw.ID3Classifier()
    assert "ID3Classifier" in model._repr_html_()
    model.fit({"sky": ["sun", "fog"]}, ["walk", "stay"])
    for page in (model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "<svg" in page
        assert "fog" in page


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_fitting_and_predicting_are_silent(kind, mixed, capfd):
    with warnings.catch_warnings(action="error"):
        kind().fit(*mixed).predict(mixed[0])
    assert capfd.readouterr() == ("", "")


DAYS = pd.date_range("2031-01-01", periods=60)


@pytest.mark.parametrize("repeats", [1, 10], ids=["left out", "tested"])
@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("dates", list(DAYS.strftime("%Y-%m-%d"))),
        ("dates", list(DAYS.strftime("%d/%m/%Y %H:%M"))),
        ("numbers", [f"{1000 + at * 1.5:,}" for at in range(60)]),
        ("numbers", [*map(str, range(59)), "?"]),
    ],
)
def test_dates_and_numbers_left_as_text_are_warned_of(kind, texts, repeats):
    X, y = {"v": texts * repeats, "w": [0, 1] * 30 * repeats}, ([0] * 30 + [1] * 30) * repeats
    with pytest.warns(UserWarning, match=f"'v' holds {kind} as text"):
        gw.CARTClassifier().fit(X, y)
    with warnings.catch_warnings(action="error"):
        gw.CARTClassifier(categorical=["v"]).fit(X, y)


@pytest.mark.parametrize("form", ["{}", "0{}", "A-{}"])
def test_codes_are_text_without_a_warning(form):
    with warnings.catch_warnings(action="error"):
        gw.CARTClassifier().fit({"v": [form.format(at) for at in range(60)] * 10}, [0, 1] * 300)
