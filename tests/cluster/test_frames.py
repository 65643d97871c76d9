"""Dask DataFrames as users pass them."""

import gc
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import gainwood as gw
from gainwood.cluster.stored import Stored
from gainwood.errors import InputError
from support.partitions import assert_same_tree, in_partitions, mixed_table


@pytest.fixture(scope="module")
def frame():
    return mixed_table(400).drop(columns="amount")


@pytest.fixture(scope="module")
def model(frame):
    return gw.C45Classifier().fit(frame.drop(columns="label"), frame["label"])


def test_y_may_be_a_series_of_a_table_read_from_parquet(frame, model, tmp_path):
    dd.from_pandas(frame, npartitions=5).to_parquet(tmp_path)
    table = dd.read_parquet(tmp_path)
    fitted = gw.C45Classifier().fit(table.drop(columns="label"), table["label"])
    assert_same_tree(fitted.tree_, model.tree_)
    assert fitted.feature_names_in_.tolist() == model.feature_names_in_.tolist()


def test_predictions_are_lazy_and_keep_the_rows_order(frame, model):
    rows = frame.sample(frac=1, random_state=0)
    table = in_partitions(rows, [0, 1, 150])
    labels = model.predict(table)
    assert isinstance(labels, dd.Series)
    assert labels.compute().index.equals(rows.index)
    assert labels.compute().tolist() == model.predict(rows).tolist()
    probabilities = model.predict_proba(table).compute()
    assert probabilities.columns.tolist() == model.classes_.tolist()
    np.testing.assert_allclose(probabilities, model.predict_proba(rows))
    np.testing.assert_array_equal(model.apply(table).compute(), model.apply(rows))


def test_an_absent_column_is_named_before_any_work(frame):
    model = gw.ID3Classifier().fit(frame[["colour"]], frame["label"])
    with pytest.raises(InputError, match="'colour'"):
        model.predict(in_partitions(frame.drop(columns="colour"), []))


@pytest.mark.parametrize(
    ("y", "message"), [("nothing", "names the column 'nothing'"), ([1, 2], "Dask Series")]
)
def test_a_target_that_is_not_in_partitions_is_refused(frame, y, message):
    with pytest.raises(InputError, match=message):
        gw.ID3Classifier().fit(in_partitions(frame, [9]), y)


def test_errors_name_the_partition(frame):
    unlabelled = frame.assign(label=frame["label"].mask(frame.index == 300))
    with pytest.raises(InputError, match=r"partition 1.*missing"):
        gw.ID3Classifier().fit(in_partitions(unlabelled, [200]), "label")
    with pytest.raises(InputError, match="no rows"):
        gw.ID3Classifier().fit(in_partitions(frame.iloc[:0], [0]), "label")


def test_too_many_categories_are_an_identifier_or_refused(monkeypatch):
    monkeypatch.setattr("gainwood.cluster.summaries.MAX_PARTITIONED_CATEGORIES", 50)
    frame = pd.DataFrame({"name": [f"n{at}" for at in range(200)], "x": range(200)})
    table = in_partitions(frame.assign(label=frame["x"] > 99), [40, 80])
    tree = gw.TreeClassifier().fit(table, "label").tree_
    assert tree.schema.columns[0].identifier
    assert tree.tested_columns == [1]
    with pytest.raises(InputError, match=r"'name'.*limit of 50"):
        gw.ID3Classifier().fit(table, "label")


def test_stored_arrays_travel_never_change_and_leave_no_file(tmp_path):
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        first = Stored({"a": np.arange(50_000), "empty": np.empty((0, 3), "u1")})
        copy = pickle.loads(pickle.dumps(Stored({"b": np.ones(3)}, base=first)))
    first.open()["a"][:] = 0
    assert first.open()["a"][-1] == copy.open()["a"][-1] == 49_999
    assert len(list(tmp_path.iterdir())) == 2
    del first, copy
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_fit_leaves_no_file(tmp_path):
    table = in_partitions(mixed_table(8000).drop(columns="amount"), [4000])
    gc.disable()
    try:
        with dask.config.set(
            {"temporary-directory": str(tmp_path), "gainwood.rows-in-memory": 5000}
        ):
            gw.C45Classifier(max_depth=2).fit(table, "label")
        assert not list(tmp_path.iterdir())
    finally:
        gc.enable()
