"""Columns are found by name, rows by position, and a likely slip in either is pointed out."""

import dask.dataframe as dd
import pandas as pd
import pytest

import gainwood as gw

pytestmark = pytest.mark.filterwarnings("error")

X = pd.DataFrame({"noise": [1.5, 1.5, 2.5, 2.5] * 3, "sky": ["sun", "fog"] * 6, "same": "x"})
y = pd.Series(["walk", "stay"] * 6)


@pytest.fixture(scope="module")
def model():
    return gw.C45Classifier().fit(X, y)


def test_only_the_tested_columns_are_needed(model):
    tested = X[["sky"]]
    assert model.predict(tested).tolist() == y.tolist()
    assert model.predict(tested[:1]).tolist() == ["walk"]
    assert model.predict(dd.from_pandas(tested, npartitions=2)).compute().tolist() == y.tolist()
    assert model.predict_proba(tested).tolist() == model.predict_proba(X).tolist()
    assert model.apply(tested).tolist() == model.apply(X).tolist()
    assert model.score(tested, y) == 1
    assert model.predict_one({"sky": "fog"}) == model.predict_one(tested.iloc[1]) == "stay"
    assert model.why({"sky": "fog"}) == model.why(X.iloc[1])


def test_an_absent_tested_column_is_named_alone(model):
    for rows in (X[["noise"]], X[["noise"]][:1]):
        with pytest.raises(gw.InputError, match="the column 'sky', not found"):
            model.predict(rows)
    with pytest.raises(gw.InputError, match="the column 'sky', not found"):
        model.predict_one({"noise": 1})


def test_lost_names_are_warned_of(model):
    with pytest.warns(UserWarning, match="X does not have valid feature names, but C45Classifier"):
        assert model.predict(X.to_numpy()).tolist() == y.tolist()
    assert model.predict_one([1.5, "sun", "x"]) == "walk"


def test_a_target_in_another_order_is_warned_of():
    with pytest.warns(UserWarning, match=r"y has the index of X in another order.*y\.loc"):
        gw.C45Classifier().fit(X.sort_values("sky"), y)
    gw.C45Classifier().fit(X, y.set_axis(range(100, 112)))
    gw.C45Classifier().fit(X[::-1], y[::-1])
