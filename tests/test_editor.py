"""After random edits on random tables, a tree is right, and is an ordinary model."""

import json
import os
import subprocess
import sys
from dataclasses import fields
from functools import cache

import numpy as np
import polars as pl
import pytest
import test_agreement as agreement

import gainwood as gw
from gainwood.tree import model_file
from gainwood.tree.conditions import branch_conditions
from support import awkward, exports
from support.editing import edit_at_random

pytestmark = [
    pytest.mark.filterwarnings("ignore::gainwood.errors.IdentifierWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

SEEDS = range(int(os.environ.get("GAINWOOD_SEEDS", 3)))
CASES = [(name, seed) for name in agreement.ESTIMATORS for seed in SEEDS]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1]}")


@cache
def edited(name, seed):
    """A table, its model, an editor after random edits, and the model file after each edit."""
    table = awkward.Case(seed, "regression" if name.endswith("Regressor") else "classification")
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.5, 3, len(table.y)) if seed % 3 == 1 else np.ones(len(table.y))
    rows = table.X, table.y, weights if seed % 3 == 1 else None
    kind, *variants = name.split()
    options = {"divide_missing": True, "empty_branches": True} if variants else {}
    model = getattr(gw, kind)(categorical=table.categorical, max_depth=4, n_jobs=1, **options)
    model.fit(*rows)
    if seed % 3 == 2:  # Few enough rows to leave nodes empty.
        rows, weights = (table.X[:25], table.y[:25], None), weights[:25]
    editor = model.edit(*rows)
    files = [model_file.to_json(editor.tree)]
    for _ in edit_at_random(editor, rows[0], rng, 8):
        assert_counted(editor.tree, rows[0], rows[1], weights)
        files.append(model_file.to_json(editor.tree))
    return table, rows, model, editor, files


def assert_counted(tree, X, y, weights):
    """Each node's counts are those of the rows that meet the conditions which outputs print."""
    nodes, at_node = tree.nodes, {0: weights}
    for node in range(len(nodes)):
        here = at_node[node]
        if tree.is_regression:
            found = [here.sum()]
            if here.any():
                mean = np.average(y.to_numpy(), weights=here)
                assert nodes.mean[node] == pytest.approx(
                    mean, rel=1e-7, abs=1e-7 * nodes.deviation[0]
                )
        else:
            found = [here[(y == label).to_numpy()].sum() for label in tree.schema.classes]
        np.testing.assert_allclose(nodes.counts[node], found, rtol=1e-6, atol=1e-6)
        conditions = branch_conditions(tree, node)
        cells = X[conditions[0].column.name].to_list() if conditions else []
        parts = [here * [agreement.meets(cell, each) for cell in cells] for each in conditions]
        known = sum(part.sum() for part in parts)
        for child, part in zip(nodes.children(node), parts, strict=True):
            if tree.divides_rows:
                share = part.sum() / known if known else tree.share[child]
                part = part + here * [agreement.is_missing(cell) for cell in cells] * share
            at_node[child] = part


@each_case
def test_undo_and_redo_restore_each_tree_exactly(case):
    *_, editor, files = edited(*case)
    for file in files[-2::-1]:
        assert model_file.to_json(editor.undo().tree) == file
    for file in files[1:]:
        assert model_file.to_json(editor.redo().tree) == file


@each_case
def test_the_steps_go_through_json_and_give_the_same_tree(case):
    _, rows, model, editor, files = edited(*case)
    again = model.edit(*rows).replay(json.loads(json.dumps(editor.steps)))
    assert model_file.to_json(again.tree) == files[-1]
    assert again.steps == editor.steps


@cache
def fitted(name, seed):
    table, _, _, editor, _ = edited(name, seed)
    rows = table.rows_to_try(editor.tree)
    return editor.model(), rows, agreement.answers_of(editor.model(), rows)


@each_case
def test_every_output_agrees_with_predict(case, monkeypatch, tmp_path):
    monkeypatch.setattr(agreement, "fitted", fitted)
    agreement.test_predict_one(case)
    agreement.test_why(case)
    agreement.test_rules(case)
    agreement.test_reloaded_model(case, tmp_path)
    agreement.test_generated_python(case)
    agreement.test_onnx(case)


@each_case
def test_sql_agrees_with_predict(case, database):
    model, rows, expected = fitted(*case)
    exports.check_sql(model.tree_, rows, expected, database)


@each_case
def test_it_is_drawn_explained_and_reported(case):
    _, rows, _, editor, _ = edited(*case)
    model = editor.model()
    for text in (model.to_text(), model.to_svg(), model.segments(), model.explain(*rows)):
        assert "nan" not in str(text).split()
    assert "edited or recounted" in model.to_html(*rows)


@pytest.fixture
def weather():
    X, y = gw.example("weather")
    return gw.ID3Classifier().fit(X, y), X, y


@pytest.fixture
def steps():
    """Approved from an income of 52 up, and below that only in the north."""
    X = pl.DataFrame({"income": np.arange(200) // 2, "region": ["north", "south"] * 100})
    y = pl.Series("approved", (X["income"] >= 52) | (X["region"] == "north"))
    model = gw.CARTClassifier(max_depth=0).fit(X, y)
    return model.edit(X, y).split(0, "income").grow(1), X, y


def test_candidates_are_the_textbooks_gains_best_first(weather):
    model, X, y = weather
    candidates = model.edit(X, y).candidates(0)
    assert [round(each.gain, 3) for each in candidates] == [0.247, 0.152, 0.048, 0.029]
    assert [each.is_best for each in candidates] == [True, False, False, False]
    assert [branch.rows for branch in candidates[0].branches] == [4, 5, 5]
    assert candidates.to_frame()["column"].to_list()[:2] == ["outlook", "humidity"]
    assert "0.2467" in str(candidates)


@pytest.mark.parametrize(
    ("lang", "words"), [("en", "chosen by hand"), ("ru", "выбрано вручную"), ("zh", "手动选定")]
)
def test_a_split_by_hand_is_explained_beside_the_best(weather, lang, words):
    model, X, y = weather
    explanation = model.edit(X, y).split(0, "humidity").model().explain(X, y, node=0, lang=lang)
    text = " ".join(str(explanation).replace(",", ".").split())
    assert words in text
    assert text.rindex("0.1518") < text.rindex("0.2467")


def test_the_model_is_left_as_it_was_and_growing_the_root_gives_it_back(weather):
    model, X, y = weather
    before = model_file.to_json(model.tree_)
    editor = model.edit(X, y).prune(0)
    assert (type(editor.model()), editor.model().get_n_leaves()) == (gw.ID3Classifier, 1)
    assert model_file.to_json(model.tree_) == model_file.to_json(editor.grow(0).tree) == before


def test_an_edit_leaves_the_answers_of_other_nodes_alone():
    X, y = gw.example("loans")
    model = gw.TreeClassifier(class_weight="balanced").fit(X, y)
    leaf = int(np.bincount(model.apply(X)).argmax())
    editor, elsewhere = model.edit(X, y), model.apply(X) != leaf
    changed = editor.split(leaf, editor.candidates(leaf)[0].column).model()
    assert (changed.predict_proba(X) == model.predict_proba(X))[elsewhere].all()


def test_moving_a_threshold_keeps_the_tests_below_that_still_divide_rows(steps):
    editor, _, _ = steps
    editor.split(1, "region").split(2, "income", at=60)
    assert editor.move(0, at=50).tree.nodes.weight.tolist() == [200, 102, 98, 51, 51, 20, 78]
    assert editor.move(0, at=70).tree.nodes.weight.tolist() == [200, 142, 58, 71, 71]


def test_an_edited_tree_is_never_cross_validated(steps):
    editor, X, y = steps
    model = editor.model()
    with pytest.raises(gw.InputError, match="edited or recounted"):
        model.assess(X, y)
    assert model.assess(X, y, test=(X, y)).score("accuracy") is not None
    assert "cross-validat" not in model.to_html(X, y).partition("<script")[0].lower()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"action": "prune", "node": 9}, "no node 9"),
        ({"action": "split", "node": 0, "column": "age"}, "no column 'age'"),
        ({"action": "split", "node": 1, "column": "income", "at": 80}, "without rows"),
        ({"action": "split", "node": 0, "column": "region", "at": 1}, "give groups"),
        ({"action": "split", "node": 0, "column": "region", "groups": [["east"]]}, "'east' is not"),
        ({"action": "move", "node": 2, "at": 3}, "is a leaf"),
        ({"action": "redo"}, "no change to redo"),
        ({"action": "paint"}, "cannot be read"),
    ],
)
def test_a_refused_step_changes_nothing(steps, step, message):
    editor, _, _ = steps
    before = editor.tree, editor.steps
    with pytest.raises(gw.InputError, match=message):
        editor.replay([{"action": "prune", "node": 1}, step])
    assert editor.tree is before[0]
    assert editor.steps == before[1]


def test_recount_keeps_the_tests_and_takes_new_categories_and_empty_leaves(weather):
    model, X, y = weather
    assert model.recount(X, y).tree_ is model.tree_
    rows = (X["outlook"] != "overcast").arg_true()
    new = X[rows].with_columns(pl.col("outlook").replace({"sunny": "foggy"}))
    counted = model.recount(new, y[rows].reverse())
    assert (counted.apply(X) == model.apply(X)).all()
    assert counted.tree_.nodes.weight[:4].tolist() == [10, 0, 5, 0]
    assert counted.predict_proba(X[2:3]).tolist() == [[0.5, 0.5]]
    for name in {field.name for field in fields(model.tree_.nodes)} & {"test", "column", "cut"}:
        assert (getattr(counted.tree_.nodes, name) == getattr(model.tree_.nodes, name)).all()


def test_recount_keeps_the_positive_class_when_the_other_becomes_the_rarer(weather):
    model, X, y = weather
    assert model.recount(X, y.replace({"yes": "no", "no": "yes"})).tree_.positive == 0


def test_dask_is_refused(weather):
    dd = pytest.importorskip("dask.dataframe")
    model, X, y = weather
    for method in (model.edit, model.recount):
        with pytest.raises(gw.InputError, match="in memory"):
            method(dd.from_pandas(X.to_pandas(), 2), y)


def test_editing_imports_no_scikit_learn(weather, tmp_path):
    weather[0].save(tmp_path / "model.json")
    script = (
        "import sys, gainwood as gw; from gainwood.model import Model;"
        "from gainwood.tree.model_file import load;"
        "Model(load('model.json')).edit(*gw.example('weather')).prune(2).grow(2).model().to_text();"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
