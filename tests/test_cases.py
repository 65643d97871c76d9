"""Ordinary inputs that decision-tree tools tend to get wrong, through the public interface."""

import datetime as dt
import json
import os
import pickle
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import gainwood as gw

ID3 = gw.ID3Classifier
FULL_TREE = partial(gw.TreeClassifier, prune=False)
FULL_C45 = partial(gw.C45Classifier, prune=False, min_samples_leaf=1)

# C4.5 keeps J48's refusals to split, so some cases are not for it.
exact = pytest.mark.parametrize("learner", [ID3, FULL_TREE], ids=["id3", "tree"])
every = pytest.mark.parametrize("learner", [ID3, FULL_TREE, FULL_C45], ids=["id3", "tree", "c45"])


def table(*rows, name="x"):
    """X and y from (value, label) or (value, label, times)."""
    pairs = [row[:2] for row in rows for _ in range(row[2] if len(row) > 2 else 1)]
    return {name: [value for value, _ in pairs]}, [label for _, label in pairs]


def learns(learner, X, y):
    model = learner().fit(X, y)
    assert model.predict(X).tolist() == list(y)
    return model


def words_of(svg):
    return " ".join(ET.fromstring(svg).itertext())


def outputs(model, X, y):
    """Text, rules, explanation, the picture's words, and SQL."""
    printed = model.to_text(), model.rules(), model.explain(X, y)
    return [*map(str, printed), words_of(model.to_svg()), model.to_sql()]


def run_sql(model, X):
    with duckdb.connect() as database:
        database.register("cases", pl.DataFrame(X).to_arrow())
        return [row[0] for row in database.sql(f"SELECT {model.to_sql()} FROM cases").fetchall()]


def root_column(model):
    return model.feature_names_in_[model.tree_.nodes.column[0]]


def run_python(code, *, cwd=None, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


# Arithmetic


@exact
def test_the_explanation_shows_the_numbers_and_their_unit(learner):
    X, y = table(("sun", "yes", 2), ("fog", "yes"), ("fog", "no", 2), name="sky")
    assert gw.entropy(y) == approx(0.971, abs=5e-4)
    assert gw.information_gain(X["sky"], y) == approx(0.420, abs=5e-4)
    text = str(learner().fit(X, y).explain(X, y, digits=3))
    assert all(shown in text for shown in ("0.971", "0.918", "0.551", "0.420", "bits"))


@every
def test_a_constant_column_gains_exactly_nothing(learner):
    X, y = table((5, "no", 2), (5, "yes", 4))
    score = gw.rank_columns(X, y)[0]
    gains = gw.information_gain(X["x"], y), gw.gain_ratio(X["x"], y)
    assert {repr(gain) for gain in (*gains, score.information_gain, score.gain_ratio)} == {"0.0"}
    model = learner().fit(X, y)
    assert model.get_n_leaves() == 1
    assert model.predict_proba(X)[0] == approx([1 / 3, 2 / 3])


def test_only_id3_takes_an_identifier_and_it_warns():
    X = {"ticket": [f"t{at}" for at in range(1, 9)], "size": list("SSSSSLLL")}
    y = ["no"] * 4 + ["yes"] * 4
    scores = [(score.information_gain, score.gain_ratio) for score in gw.rank_columns(X, y)]
    np.testing.assert_allclose(scores, [(1, 0.333), (0.549, 0.575)], atol=5e-4)
    for learner in (gw.C45Classifier, FULL_C45, gw.TreeClassifier, FULL_TREE):
        assert root_column(learner().fit(X, y)) == "size"
    with pytest.warns(gw.IdentifierWarning, match="'ticket'.*identifier"):
        assert root_column(ID3().fit(X, y)) == "ticket"


XOR = {"a": list("ppqq") * 10, "b": list("uvuv") * 10}, ["no", "yes", "yes", "no"] * 10


@exact
def test_xor_is_learnt_though_no_column_gains_alone(learner):
    assert [score.information_gain for score in gw.rank_columns(*XOR)] == [0, 0]
    assert learns(learner, *XOR).get_n_leaves() == 4


def test_stopping_at_zero_gain_is_explained():
    model = ID3(min_gain=0).fit(*XOR)
    assert model.get_n_leaves() == 1
    assert "no split gains" in " ".join(str(model.explain(*XOR)).split())


TWINS = {"left": list("aabbbccc"), "right": list("aabbbccc")}, list("nnyyynny")


@every
def test_a_tie_goes_to_the_first_column_in_any_row_order(learner):
    X, y = pl.DataFrame(TWINS[0]), np.array(TWINS[1])
    model = learner().fit(X, y)
    assert root_column(model) == "left"
    assert re.search(r"\btie", str(model.explain(X, y)), re.IGNORECASE)
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(y))
        assert learner().fit(X[order], y[order]).to_text() == model.to_text()


def test_the_hash_seed_makes_no_difference():
    code = f"""if True:
        from support.fitting import fit_tree
        from gainwood.settings import Settings
        from gainwood.tree.model_file import to_json
        for algorithm in ("id3", "c45", "auto"):
            print(to_json(fit_tree(*{TWINS!r}, Settings(algorithm=algorithm, prune=False))))"""
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


@every
def test_contradictory_rows_give_the_first_class(learner):
    X, y = table(("a", "yes"), ("a", "no"))
    model = learner().fit(X, y)
    assert model.get_n_leaves() == 1
    assert model.predict_proba(X).tolist() == [[0.5, 0.5]] * 2
    assert model.predict(X).tolist() == run_sql(model, X) == [model.classes_[0]] * 2 == ["no"] * 2
    assert model.predict_one({"x": "a"}) == model.rules().records()[0]["prediction"] == "no"


@every
def test_one_class_one_row_and_no_rows(learner):
    for X, y in (table(*((at, "yes") for at in range(6))), table((1, "yes"))):
        model = learns(learner, X, y)
        assert (model.get_n_leaves(), model.get_depth(), gw.entropy(y)) == (1, 0, 0)
        assert model.predict_proba(X).tolist() == [[1]] * len(y)
    with pytest.raises(gw.InputError, match="no rows"):
        learner().fit({"x": []}, [])


@pytest.mark.parametrize("learner", [gw.C45Classifier, gw.TreeClassifier])
def test_pruning_leaves_no_test_whose_branches_agree(learner):
    X, y = table(("a", "yes", 9), ("a", "no"), ("b", "yes", 7), ("b", "no", 3))
    assert learner().fit(X, y).get_n_leaves() == 1


# Missing values

GAPPED = table(("a", "no", 2), ("b", "yes", 2), (None, "yes"))


def test_c45_divides_a_row_with_a_gap():
    model = FULL_C45().fit(*GAPPED)
    assert model.tree_.nodes.weight == approx([5, 2.5, 2.5])
    text = str(model.explain(*GAPPED, digits=3))
    assert all(shown in text for shown in ("0.800", "1.522", "0.526"))


@every
@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        *((["a", "a", "b", "b", gap], object) for gap in (None, np.nan, pd.NA)),
        *((["a", "a", "b", "b", None], dtype) for dtype in ("str", "string", "category")),
        *(([1, 1, 2, 2, None], dtype) for dtype in ("Int64", "float32")),
        ([False, False, True, True, None], "boolean"),
    ],
)
def test_every_spelling_of_a_gap_gives_the_same_tree(learner, values, dtype):
    expected, y = learner().fit(*GAPPED), GAPPED[1]
    X = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
    before = X.copy(deep=True)
    model = learner().fit(X, y)
    np.testing.assert_array_equal(model.tree_.nodes.counts, expected.tree_.nodes.counts)
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(GAPPED[0]))
    pd.testing.assert_frame_equal(X, before)


@every
def test_a_gap_that_training_never_had(learner):
    model = learner().fit(*table((1, "no", 2), (2, "yes", 4)))
    assert model.predict({"x": [None, 1]}).tolist() == ["yes", "no"]
    assert model.predict_proba({"x": [None]})[0] == approx([1 / 3, 2 / 3])
    assert all(word in model.why({"x": None}) for word in ("missing", "yes"))


@every
def test_text_that_looks_like_a_gap_is_text(learner):
    values = ["NA", "None", "nan", "", "EU"]
    model = learns(learner, pd.DataFrame({"x": values}), list("abcde"))
    assert model.tree_.schema.columns[0].categories == tuple(sorted(values))


@every
@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pd.Categorical])
def test_a_missing_label_is_refused_with_the_count(learner, column):
    with pytest.raises(gw.InputError, match=r"missing .* 1 of 4 rows"):
        learner().fit({"x": [1, 2, 3, 4]}, column(["yes", "no", None, "yes"]))


@exact
def test_gaps_alone_can_make_a_split(learner):
    X, y = table((1, "no"), (2, "no"), (None, "yes", 2))
    model = learns(learner, {"void": [None] * 4} | X, y)
    for text in (model.to_text(), str(model.rules())):
        assert "missing" in text
        assert not re.search(r"\binf|∞|void", text)


# Categories and labels


@every
@pytest.mark.parametrize(("rare", "common"), [("oak", "elm"), ("elm", "oak")])
def test_an_unseen_category_gets_the_nodes_own_counts(learner, rare, common):
    model = learner().fit(*table((rare, "no", 2), (common, "yes", 4)))
    X = {"x": ["ash", rare]}
    assert model.predict(X).tolist() == run_sql(model, X) == ["yes", "no"]
    assert model.predict_proba(X)[0] == approx([1 / 3, 2 / 3])
    assert re.search("ash.*(not|never) seen", model.why({"x": "ash"}))


@every
def test_codes_keep_their_zeros(learner):
    X, y = table(("007", "a"), ("07", "b"), ("7", "c"))
    for text in outputs(learns(learner, X, y), X, y):
        assert {"007", "07", "7"} <= set(re.findall(r"\d+", text))


@every
def test_numbers_among_text_are_categories(learner):
    X = pd.DataFrame({"x": [1, "two", 3, "four"]})
    assert learns(learner, X, ["no", "yes", "yes", "no"]).predict_one({"x": 3}) == "yes"
    with pytest.raises(gw.InputError, match="'x' holds both 1 and the text '1'"):
        learner().fit({"x": [1, "1"]}, ["no", "yes"])


@every
def test_booleans_read_as_true_and_false(learner):
    X, y = {"x": np.array([False, True])}, ["no", "yes"]
    for text in outputs(learns(learner, X, y), X, y):
        assert re.search("true|false", text, re.IGNORECASE)
        assert not re.search(r"(<=|≤) 0\.5", text)


@exact
def test_three_hundred_categories(learner):
    classes = np.random.default_rng(0).integers(0, 4, 300)
    learns(learner, {"town": [f"town {at}" for at in range(300)] * 3}, np.tile(classes, 3))


@every
@pytest.mark.parametrize("y", [[7, 3], [True, False]])
def test_labels_keep_their_type(learner, y):
    X = {"x": ["a", "b"]}
    model = learns(learner, X, y)
    assert repr(model.predict(X).tolist()) == repr(run_sql(model, X)) == repr(y)
    assert repr(model.predict_one({"x": "a"})) == repr(y[0])
    assert model.classes_.tolist() == sorted(y)
    assert model.predict_proba(X).tolist() == [[0, 1], [1, 0]]
    for text in outputs(model, X, y):
        assert all(str(label).lower() in text.lower() for label in y)


# Numbers and dates


@every
@pytest.mark.parametrize(
    "pair",
    [
        (1700000001, 1700000002),
        (9007199254740992, 9007199254740993),
        (1.0000000000000002, 1.0000000000000004),
        (1e-9, 5e-9),
    ],
)
def test_close_numbers_are_not_merged(learner, pair):
    X, y = {"x": np.repeat(pair, 4)}, ["no"] * 4 + ["yes"] * 4
    model = learns(learner, X, y)
    assert pair[0] <= model.tree_.threshold(0) < pair[1]
    assert [model.predict_one({"x": value}) for value in pair] == ["no", "yes"]
    assert run_sql(model, X) == y


@exact
def test_infinity_is_a_number(learner):
    model = learns(learner, *table((-np.inf, "yes"), (1, "no"), (2, "no"), (np.inf, "yes")))
    inner = np.flatnonzero(~model.tree_.nodes.is_leaf)
    assert np.isfinite([model.tree_.threshold(node) for node in inner]).tolist() == [True, True]


@exact
def test_thresholds_are_printed_in_full_and_their_own_value_goes_left(learner):
    X, y = {"dose": [0.001, 0.002, 0.003, 0.004]}, ["no", "yes", "yes", "no"]
    model = learns(learner, X, y)
    inner = np.flatnonzero(~model.tree_.nodes.is_leaf)
    cuts = sorted(model.tree_.threshold(node) for node in inner)
    for text in (model.to_text(), str(model.rules()), words_of(model.to_svg())):
        assert set(map(float, re.findall(r"0\.00\d+", text))) == set(cuts)
    assert model.predict({"dose": cuts}).tolist() == run_sql(model, {"dose": cuts}) == ["no", "yes"]
    assert [model.predict_one([cut]) for cut in cuts] == ["no", "yes"]


@every
def test_times_are_cut_in_order(learner):
    moments = pd.to_datetime(["2031-05-04 10:00:00", "2031-05-04 10:00:01"] * 4 + [None])
    X, y = pd.DataFrame({"at": moments}), ["no", "yes"] * 4 + ["yes"]
    model = learns(learner, X, y)
    assert "2031-05-04 10:00:00" in model.to_text()
    assert [model.predict_one([dt.datetime(year, 1, 1)]) for year in (2031, 2032)] == ["no", "yes"]
    assert "missing" in model.why({"at": pd.NaT})


@every
def test_a_date_may_come_as_iso_text(learner):
    days = [dt.date(2031, 5, 4), dt.date(2031, 5, 5)] * 4
    model = learns(learner, {"opened": days}, ["no", "yes"] * 4)
    rows = [{"opened": "2031-05-04"}, {"opened": "2031-05-05"}]
    assert list(map(model.predict_one, rows)) == model.predict(rows).tolist() == ["no", "yes"]
    assert model.why(rows[1]) == model.why({"opened": days[1]})


# Prediction and export


@every
def test_columns_are_matched_by_name(learner):
    X, y = pd.DataFrame({"a": [1, 1, 2, 2], "b": [2, 2, 1, 1]}), ["no", "no", "yes", "yes"]
    model = learns(learner, X, y)
    assert model.predict(X.assign(extra="x")[["extra", "b", "a"]]).tolist() == y
    for rows in (X, X[:1]):
        with pytest.raises(gw.InputError, match="column 'a'"):
            model.predict(rows[["b"]])


@every
@pytest.mark.parametrize("name", ["order", 'R&D <"x">', "net\nweight", "возраст"])
def test_awkward_names_and_values_stay_as_they_are(learner, name):
    values = ["O'Hara", '6" pipe', "a,b", "C:\\new", "晴れ"]
    X, y = {name: values}, list("abcde")
    model = learns(learner, X, y)
    assert run_sql(model, X) == y
    for text in outputs(model, X, y)[:-1]:
        assert all(part in text for part in (*values, *name.split("\n")))


@every
def test_sql_gives_a_gap_the_class_that_predict_does(learner):
    model = learner().fit(*table((1, "no", 9), (1, "yes", 3), (2, "yes", 8)))
    X = {"x": [1, 2, None]}
    assert run_sql(model, X) == model.predict(X).tolist() == ["no", "yes", "yes"]
    assert model.predict_proba(X)[2, 1] == approx(11 / 20)


@exact
def test_two_thousand_levels(learner, tmp_path):
    X, y = {"x": np.arange(2001)}, (np.arange(2001) % 2).tolist()
    model = learns(learner, X, y)
    assert model.get_depth() > sys.getrecursionlimit()
    model.save(tmp_path / "deep.json")
    for copy in (pickle.loads(pickle.dumps(model)), gw.load(tmp_path / "deep.json")):
        assert copy.predict(X).tolist() == y
        assert copy.predict_one([1999]) == 1
    assert model.to_text().count("\n") >= 2001
    assert len(model.rules().records()) == 2001
    # The outputs read only the tree, so one learner's will do for the slow ones.
    for output in (model.to_svg, model.to_sql) if learner is ID3 else ():
        try:
            assert "1999.5" in output()
        except gw.InputError as error:
            assert re.search("deep|large|levels|leaves", str(error))


def test_a_bare_machine_fits_silently_and_another_process_loads_the_model(tmp_path):
    folder, path = tmp_path / "read-only", tmp_path / "model.json"
    folder.mkdir(mode=0o555)
    code = f"""if True:
        import gainwood as gw
        X, y = {{"небо": ["晴れ", "晴れ", "fog", "fog"]}}, [1, 1, 2, 2]
        first, second = gw.ID3Classifier().fit(X, y), gw.TreeClassifier().fit(X, y[::-1])
        assert "<svg" in first.to_svg()
        first.save({str(path)!r})""".encode("ascii", "backslashreplace").decode()
    bare = {"PATH": "", "DISPLAY": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run_python(code, cwd=folder, **bare) == ""
    assert list(folder.iterdir()) == []
    assert gw.load(path).predict({"небо": ["fog", "晴れ"]}).tolist() == [2, 1]
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 99}))
    with pytest.raises(gw.InputError, match="format version 99"):
        gw.load(path)
