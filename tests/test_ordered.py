"""Ordered categories: cuts keep the order, and place the levels that training never saw."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gainwood as gw
from gainwood.table.bands import as_bands, in_natural_order
from support import exports
from support.partitions import assert_same_tree, in_partitions

LEVELS = ["XS", "S", "M", "L", "XL", "XXL"]
SIZES, FITS = ["S", "M", "L", "XXL"] * 10, ["yes", "yes", "no", "no"] * 10
LEARNERS = [gw.TreeClassifier, gw.ID3Classifier, gw.C45Classifier, gw.CARTClassifier]


def graded(n_rows, seed=0):
    """Twelve of fifteen grades, in no alphabetical order, whose rate rises and then falls."""
    rng = np.random.default_rng(seed)
    grades = list("qwertyuiopasdfg")
    rank = rng.choice([1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13], n_rows)
    frame = pd.DataFrame({"x": rng.normal(size=n_rows), "rank": rank.astype(float)})
    y = (abs(rank - 8) < 3) ^ (frame["x"] > 1) ^ (rng.random(n_rows) < 0.1)
    frame.loc[rng.random(n_rows) < 0.1, "rank"] = np.nan
    codes = frame["rank"].fillna(-1).astype(int)
    return frame, frame.assign(rank=pd.Categorical.from_codes(codes, grades, True)), y


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "typed",
    [
        pd.DataFrame({"size": pd.Categorical(SIZES, LEVELS, ordered=True)}),
        pl.DataFrame({"size": pl.Series(SIZES, dtype=pl.Enum(LEVELS))}),
        pa.table(pd.DataFrame({"size": pd.Categorical(SIZES, LEVELS, ordered=True)})),
        None,
    ],
    ids=["pandas", "polars", "arrow", "declared"],
)
def test_a_level_that_training_never_saw_goes_with_its_neighbours(learner, typed):
    model = learner(ordered={"size": LEVELS} if typed is None else None)
    model.fit({"size": SIZES} if typed is None else typed, FITS)
    assert list(model.predict({"size": LEVELS})) == ["yes"] * 3 + ["no"] * 3
    assert [rule["conditions"] for rule in model.rules().records()] == ["size ≤ M", "size ≥ L"]
    assert "size is XS (≤ M)" in model.why({"size": "XS"})


@pytest.mark.parametrize("learner", [gw.ID3Classifier, gw.C45Classifier, gw.CARTClassifier])
@pytest.mark.parametrize("n_rows", [300, 6000])
def test_the_tree_is_that_of_the_ranks_as_numbers(learner, n_rows):
    ranks, grades, y = graded(n_rows)
    one, other = (learner(max_depth=5).fit(X, y) for X in (ranks, grades))
    np.testing.assert_array_equal(one.tree_.nodes.counts, other.tree_.nodes.counts)
    np.testing.assert_array_equal(one.predict_proba(ranks), other.predict_proba(grades))


@pytest.mark.parametrize("learner", [*LEARNERS, gw.TreeRegressor])
def test_every_output_takes_ranges(learner, tmp_path, open_database):
    _, X, y = graded(600)
    y = y.astype(float) if learner is gw.TreeRegressor else y
    model = learner(max_depth=4).fit(X, y)
    model.save(tmp_path / "model.json")
    names = [*X["rank"].cat.categories, "new", None]
    rows = pl.DataFrame({"x": [0.0, 2.0] * 17, "rank": np.repeat(names, 2).tolist()})
    probabilities = None if learner is gw.TreeRegressor else model.predict_proba(rows)
    expected = exports.Answers(model.predict(rows).tolist(), probabilities, [*model.apply(rows)])
    tree = gw.load(tmp_path / "model.json").tree_
    assert tree.nodes.n_children[model.apply(rows[:30])].max() == 0
    exports.assert_same(exports.from_python(tree, rows.to_dicts()), expected)
    exports.assert_same(exports.from_onnx(tree, rows), expected)
    exports.check_sql(tree, rows, expected, open_database("sqlite"))
    explained = model.explain(X, y, depth=1, candidates="rank")
    for text in (model.to_text(), model.rules(), model.to_dot(), explained):
        assert "rank in {" not in str(text)
    assert "≤ rank ≤" in str(model.rules())
    assert "≤ rank ≤" in model.to_html(X, y, with_quality=False)


@pytest.mark.parametrize("learner", LEARNERS)
def test_partitions_give_the_same_tree(learner):
    _, X, y = graded(900)
    X = X.assign(band=[f"{at}0-{at}9" for at in np.digitize(X["x"], [-1, 0, 1]) + 1], y=y)
    X = X.assign(code=(X["x"] > 0.5) + 2 * (X["x"] > -0.5)).drop(columns="x").sort_values("band")
    options = {"search": "greedy"} if learner is gw.TreeClassifier else {}
    model = learner(ordered={"code": [3, 0, 1, 2]}, **options)
    whole = model.fit(X.drop(columns="y"), X["y"]).tree_
    assert_same_tree(model.fit(in_partitions(X, [200, 500]), "y").tree_, whole)


@pytest.mark.parametrize("freq", ["M", "Q", "Q-MAR", "Y", "W", "D", "h"])
def test_periods_between_and_after_the_training_ones_are_placed(freq):
    periods = pd.period_range("2021-01-01", periods=15, freq=freq)
    seen = np.repeat([0, 1, 2, 3, 4, 5, 7, 8, 10, 11], 4)
    model = gw.CARTClassifier().fit(pd.DataFrame({"when": periods[seen]}), seen > 7)
    assert model.predict(pd.DataFrame({"when": periods})).tolist() == [False] * 8 + [True] * 7
    assert model.predict_one({"when": periods[-1]})


def test_bands_are_ordered_unless_they_are_named_categorical_or_the_learner_is_quinlans():
    X, y = {"age": ["<=30", "31...40", ">40"] * 6}, ["no", "yes", "no"] * 6
    assert gw.CARTClassifier().fit(X, y).get_n_leaves() == 3
    assert gw.CARTClassifier(categorical="age").fit(X, y).get_n_leaves() == 2
    assert gw.ID3Classifier().fit(X, y).get_depth() == 1
    assert gw.ID3Classifier(ordered=["age"]).fit(X, y).get_depth() == 2


@pytest.mark.parametrize(
    "names",
    [
        ["<18", "18-24", "25-34", "35-64", "65+"],
        ["0", "1", "2-3", "4 or more"],
        ["Under $10,000", "$10,000 - $24,999", "$25,000 - $99,999", "Over $100,000"],
        ["5-10k", "10-50k", "50k-1M"],
        ["(-inf, -0.5]", "(-0.5, 2.5]", "(2.5, 10]", "(10, inf]"],
        ["1 year", "2-4 years", "5-10 years", "10+ years"],
        ["Jan", "Feb", "Dec"],
        ["low", "Medium", "HIGH"],
        ["a", "Q2", "q10"],
    ],
)
def test_natural_order(names):
    assert in_natural_order(sorted(names)) == names


@pytest.mark.parametrize(
    "names",
    [
        ["1-2 weeks", "3-6 months", "7-9 years"],
        ["2019-20", "2020-21", "2021-22"],
        ["1-2", "0-3", "2-2"],
        ["1", "2", "3"],
        ["10-19", "20-29", "30-39", "unknown"],
    ],
)
def test_text_that_only_looks_like_bands(names):
    assert as_bands(names) is None


def test_bands_of_one_width_are_filled_in_up_to_an_open_one():
    assert as_bands(["10-19", "40-49", "60+"]) == [
        *(f"{x}-{x + 9}" for x in range(0, 60, 10)),
        "60+",
    ]


@pytest.mark.parametrize(
    ("ordered", "message"),
    [
        ({"size": ["S", "M", "L"]}, "holds 'XXL', which is not among"),
        ({"size": [*LEVELS, "S"]}, "lists 'S' twice"),
        ({"sise": LEVELS}, "names the column 'sise'"),
        ({"size": "SML"}, "ordered must be"),
    ],
)
def test_a_wrong_order_is_refused(ordered, message):
    with pytest.raises(gw.InputError, match=message):
        gw.TreeClassifier(ordered=ordered).fit({"size": SIZES}, FITS)


def test_the_editor_cuts_at_a_level_and_refuses_groups_that_are_no_ranges():
    X = {"size": SIZES}
    editor = gw.CARTClassifier(ordered={"size": LEVELS}).fit(X, FITS).edit(X, FITS)
    assert editor.split(0, "size", at="XL").model().apply({"size": LEVELS}).tolist() == [1] * 5 + [
        2
    ]
    editor.split(0, "size", groups=[["XXL"], ["S"]])
    assert editor.model().apply({"size": LEVELS}).tolist() == [1, 1, 2, 2, 2, 3]
    with pytest.raises(gw.InputError, match="must be a range"):
        editor.split(0, "size", groups=[["S", "L"], ["M", "XXL"]])


def test_a_recount_places_a_new_band_and_refuses_a_new_word():
    bands = ["1-4", "5-19", "50-99", "100-999"] * 10
    model = gw.CARTClassifier().fit({"staff": bands}, FITS)
    counted = model.recount({"staff": [*bands, "1000+"]}, [*FITS, "no"])
    assert counted.tree_.nodes.weight.tolist() == [41, 20, 21]
    with pytest.raises(gw.InputError, match="'many', which is not among"):
        model.recount({"staff": [*bands, "many"]}, [*FITS, "no"])
