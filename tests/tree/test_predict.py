import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gainwood import TreeClassifier
from gainwood.errors import InputError
from gainwood.model import Model
from gainwood.runtime.jit import forced
from gainwood.table.encode import encode_for
from gainwood.tree.batch import build_machine
from gainwood.tree.routing import NO_VALUE, NOT_LISTED
from gainwood.tree.single_row import Walker
from gainwood.tree.tree import decide
from support.trees import follow_by_hand, random_columns, random_tree

KINDS = [{"algorithm": "auto"}, {"algorithm": "c45"}, {"task": "regression"}]


def by_hand(tree, rows):
    ends, values = zip(*(follow_by_hand(tree, row) for row in rows), strict=True)
    values = np.array(values)
    if tree.is_regression:
        return np.array(ends), values, values[:, 0]
    return np.array(ends), values, np.array(tree.schema.classes)[decide(values)]


def assert_predicts(tree, X, expected, repeats=1):
    ends, values, answers = (np.concatenate([part] * repeats) for part in expected)
    model = Model(tree, n_jobs=2)
    np.testing.assert_array_equal(model.apply(X), ends)
    np.testing.assert_array_equal(model.predict(X), answers)
    if not tree.is_regression:
        np.testing.assert_allclose(model.predict_proba(X), values, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_every_way_of_predicting_follows_the_conditions(kind, seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, random_columns(rng, 200), **kind)
    frame = pl.DataFrame(random_columns(rng, 100, unseen=True))
    rows = frame.to_dicts()
    expected = by_hand(tree, rows)
    for compiled in (False, True):
        with forced(compiled=compiled):
            assert_predicts(tree, frame, expected)
    many = pl.concat([frame] * 700)
    assert build_machine(tree.nodes, tree.schema, encode_for(tree.schema, many))
    assert_predicts(tree, many, expected, repeats=700)
    walker = Walker(tree)
    assert [walker.apply(row) for row in rows] == expected[0].tolist()
    np.testing.assert_allclose([walker.values(row) for row in rows], expected[1], atol=1e-12)
    assert [walker.predict(row) for row in rows] == expected[2].tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", ["rows", "columns", "reversed", "sliced"])
def test_arrays_are_read_in_place_in_any_layout(dtype, layout):
    rng = np.random.default_rng(1)
    tree = random_tree(rng, rng.integers(-5, 5, (100, 6)) / 10, n_splits=60)
    pool = np.array([*(np.arange(-5, 5) / 10), -0.0, np.nan, np.inf, -np.inf], dtype=dtype)
    X = rng.choice(pool, (300, 6))
    rows = [{f"x{at}": None if x != x else x for at, x in enumerate(row)} for row in X.tolist()]
    expected = by_hand(tree, rows)
    assert [Walker(tree).predict(row) for row in X] == expected[2].tolist()
    X = np.tile(X, (15, 1))
    X = {
        "rows": X,
        "columns": np.asfortranarray(X),
        "reversed": X[::-1, ::-1].copy()[::-1, ::-1],
        "sliced": X.repeat(2, axis=1)[:, ::2],
    }[layout]
    assert_predicts(tree, X, expected, repeats=15)


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_a_table_of_categories_alone_is_read_in_place(algorithm):
    rng = np.random.default_rng(7)
    known, new = (random_columns(rng, 100, unseen=unseen) for unseen in (False, True))
    tree = random_tree(rng, {name: known[name] for name in ("tree", "flag")}, algorithm=algorithm)
    frame = pl.DataFrame(new)
    assert_predicts(tree, pl.concat([frame] * 50), by_hand(tree, frame.to_dicts()), repeats=50)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", ">u2", "i4", "i8", ">i8", "f4", "f8"])
@pytest.mark.parametrize("last_cell", [3, 7, 127, 131, 259, 65_539, -253, -1, 2.5, np.nan])
def test_an_array_of_codes_is_answered_as_its_rows_are(dtype, last_cell):
    rng = np.random.default_rng(8)
    codes = rng.integers(0, 6, (400, 4))
    codes[:200:2, 0] += 128 * (last_cell == 131)
    settings = {"search": "greedy", "prune": False, "categorical": range(4)}
    model = TreeClassifier(**settings).fit(codes, rng.integers(0, 3, 400))
    X = np.tile(codes, (20, 1)).astype(dtype)
    with np.errstate(invalid="ignore"):
        X[-1] = np.array(last_cell).astype(dtype)
    walker = Walker(model.tree_)
    assert model.apply(X)[-400:].tolist() == [walker.apply(row) for row in X[-400:].tolist()]


def test_the_uncompiled_batch_router_agrees():
    rng = np.random.default_rng(2)
    for X in (pl.DataFrame(random_columns(rng, 4100)), rng.random((4100, 3), dtype=np.float32)):
        model = Model(random_tree(rng, X, n_splits=8))
        with forced(compiled=True):
            expected = model.apply(X)
        with forced(compiled=False):
            np.testing.assert_array_equal(model.apply(X), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_one_row_in_any_form_gets_the_same_answer(kind):
    rng = np.random.default_rng(3)
    model = Model(random_tree(rng, random_columns(rng, 200), n_splits=60, **kind))
    frame = pl.DataFrame(random_columns(rng, 30, unseen=True))
    pandas = frame.to_pandas(use_pyarrow_extension_array=True)
    for at, expected in enumerate(model.predict(frame).tolist()):
        one = frame[at : at + 1]
        tables = one, one[:, ::-1], one.to_arrow(), one.to_pandas(), pandas[at : at + 1]
        for row in (*tables, frame.row(at), pandas.iloc[at], next(pandas[at:].itertuples())):
            assert model.predict_one(row) == expected
        for table in (*tables, one.to_dicts(), one.rows(), one.to_dict(as_series=False)):
            assert model.predict(table).tolist() == [expected]


def test_no_rows_give_no_answers():
    rng = np.random.default_rng(4)
    columns = random_columns(rng, 50)
    model = Model(random_tree(rng, columns))
    for empty in (pl.DataFrame(columns)[:0], pd.DataFrame(columns)[:0], pa.table(columns)[:0], []):
        assert model.predict(empty).shape == (0,)
        assert model.predict_proba(empty).shape == (0, 3)


def test_a_walker_says_why_there_is_no_branch():
    rng = np.random.default_rng(5)
    walker = Walker(random_tree(rng, {"tree": ["oak", "elm", "oak"]}, algorithm="c45", n_splits=1))
    assert {walker.branch(0, "oak"), walker.branch(0, np.str_("elm"))} == {0, 1}
    assert walker.branch(0, "ash") == NOT_LISTED
    assert [walker.branch(0, gap) for gap in (None, np.nan, pd.NA, pd.NaT)] == [NO_VALUE] * 4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"a": 1.0}, "column 'b'"),
        ({}, "'a', 'b'"),
        ([1.0], "1 features"),
        ({"a": "1", "b": "2"}, "holds '.', but the model was fitted on numbers"),
        ("ab", "cannot be a str"),
        (pl.DataFrame({"a": [1, 2], "b": [1, 2]}), "one row, not 2"),
    ],
)
def test_a_bad_row_gets_a_clear_error(row, message):
    tree = random_tree(np.random.default_rng(0), {"a": [1, 2, 3], "b": [4, 5, 6]})
    with pytest.raises(InputError, match=message):
        Model(tree).predict_one(row)


def test_a_model_pickles_without_its_caches():
    rng = np.random.default_rng(6)
    X = rng.random((50, 3))
    model = Model(random_tree(rng, X))
    before = pickle.dumps(model)
    model.predict_one(X[0])
    assert pickle.dumps(model) == before
    np.testing.assert_array_equal(pickle.loads(before).predict(X), model.predict(X))
