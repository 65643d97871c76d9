"""One answer everywhere: on random awkward tables, every output agrees with `predict`."""

import os
import pickle
import re
from functools import cache

import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.tree.conditions import Condition
from gainwood.words.values import show_value
from gainwood.words.why import why_rows
from support import awkward, exports, tables

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.errors.IdentifierWarning")

ESTIMATORS = ["TreeClassifier", "ID3Classifier", "C45Classifier", "TreeRegressor"]
ESTIMATORS += ["CARTClassifier", "CARTRegressor", "ID3Classifier with variants"]
SEEDS = range(int(os.environ.get("GAINWOOD_SEEDS", 8)))
CASES = [(name, seed) for name in ESTIMATORS for seed in SEEDS]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1]}")


@cache
def fitted(name, seed):
    """A model, rows to try on it, and what it answers for them."""
    is_regression = name.endswith("Regressor")
    table = awkward.Case(seed, "regression" if is_regression else "classification")
    options = {} if name.startswith(("ID3", "CART")) else {"prune": seed % 3 == 2}
    if name == "TreeClassifier" and seed % 2:
        first, second = table.y.unique().sort()[:2]
        options |= {"costs": {(first, second): 3}, "class_weight": {second: 2}}
    if name.endswith("variants"):
        name, options = "ID3Classifier", {"empty_branches": True, "divide_missing": seed % 3 > 0}
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(table.y)) if seed % 4 == 3 else None
    model = getattr(gw, name)(categorical=table.categorical, n_jobs=1, **options)
    model.fit(table.X, table.y, sample_weight=weights)
    rows = table.rows_to_try(model.tree_)
    return model, rows, answers_of(model, rows)


def answers_of(model, rows):
    probabilities = None if model.tree_.is_regression else model.predict_proba(rows)
    return exports.Answers(model.predict(rows).tolist(), probabilities, model.apply(rows).tolist())


def test_the_cases_test_every_kind_of_column_and_stop_rows_at_inner_nodes():
    kinds = {"category", "number", "integer", "date", "datetime", "time", "duration"}
    for name in ESTIMATORS:
        tested, stopped = set(), 0
        for seed in SEEDS:
            model, _, expected = fitted(name, seed)
            tree = model.tree_
            tested |= {tree.schema.columns[at].kind for at in tree.tested_columns}
            stopped += np.count_nonzero(tree.nodes.n_children[expected.nodes])
        assert tested == kinds
        assert stopped > 100


@each_case
def test_predict_one(case):
    model, rows, expected = fitted(*case)
    assert [model.predict_one(row) for row in rows.to_dicts()] == expected.predictions


@each_case
def test_the_same_rows_from_pandas(case):
    model, rows, expected = fitted(*case)
    frame = rows.to_pandas(use_pyarrow_extension_array=True)
    exports.assert_same(answers_of(model, frame), expected)
    exports.assert_same(exports.from_python(model.tree_, frame.to_dict("records")), expected)


@each_case
def test_the_same_rows_with_dates_and_times_as_iso_text(case):
    model, rows, expected = fitted(*case)
    records = [
        {n: cell.isoformat() if hasattr(cell, "isoformat") else cell for n, cell in row.items()}
        for row in rows.to_dicts()
    ]
    assert list(map(model.predict_one, records)) == expected.predictions
    exports.assert_same(exports.from_python(model.tree_, records), expected)


@each_case
def test_why(case):
    model, rows, expected = fitted(*case)
    of_table = zip(why_rows(model.tree_, rows), expected.predictions, strict=True)
    of_rows = zip(map(model.why, rows.to_dicts()[::10]), expected.predictions[::10], strict=True)
    for reason, prediction in [*of_table, *of_rows]:
        found = re.match("y = (.*?)(, because| for every row)", reason)
        said = (found or re.search(r"The prediction is (.*?)(; |\.$)", reason))[1]
        if model.tree_.is_regression:
            assert float(said.replace(",", "")) == pytest.approx(prediction, rel=1e-3, abs=0)
        else:
            assert said == show_value(prediction)


def is_missing(cell):
    return cell is None or cell != cell


def meets(cell, condition):
    """A rule's condition, applied as a reader would."""
    if is_missing(cell):
        return condition.missing
    if not isinstance(condition, Condition):
        return cell not in condition.categories
    return (
        condition.present
        and (condition.categories is None or cell in condition.categories)
        and (condition.above is None or cell > condition.above)
        and (condition.at_most is None or cell <= condition.at_most)
    )


@each_case
def test_rules(case):
    model, rows, expected = fitted(*case)
    tree, rules = model.tree_, model.rules()
    every_rule = [*rules, *rules.fallbacks]
    for row, prediction, node in zip(
        rows.to_dicts(), expected.predictions, expected.nodes, strict=True
    ):
        if tree.divides_rows:
            assert vote(tree, rules, row) == prediction
        else:
            (rule,) = (
                rule
                for rule in every_rule
                if all(meets(row[test.column.name], test) for test in rule.conditions)
            )
            assert (rule.prediction, rule.node) == (prediction, node)


def vote(tree, rules, row):
    """C4.5's rules, followed as the note below them says."""
    votes = np.zeros(len(tree.schema.classes))
    for rule in [*rules, *rules.fallbacks]:
        shares = rules.missing_shares(rule)
        factor = 1.0
        for test in rule.conditions:
            name = test.column.name
            # A fallback is for a value that has no branch, which a gap never is.
            is_last = rule.node in tree.nodes.parent and name == column_at(tree, rule.node)
            divides = is_missing(row[name]) and not is_last
            factor *= shares[name] if divides else meets(row[name], test)
        votes += factor * tree.value[rule.node]
    assert votes.sum() == pytest.approx(1)
    return tree.schema.classes[np.argmax(votes >= votes.max() - 1e-9)]


def column_at(tree, node):
    return tree.schema.names[tree.nodes.column[node]]


@each_case
def test_reloaded_model(case, tmp_path):
    model, rows, expected = fitted(*case)
    model.save(tmp_path / "model.json")
    for again in (gw.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        exports.assert_same(answers_of(again, rows), expected)
        assert again.to_python() == model.to_python()


@each_case
def test_generated_python(case):
    model, rows, expected = fitted(*case)
    exports.assert_same(exports.from_python(model.tree_, rows.to_dicts()), expected)


@each_case
def test_onnx(case):
    model, rows, expected = fitted(*case)
    exports.assert_same(exports.from_onnx(model.tree_, rows), expected)


@each_case
def test_sql(case, database):
    model, rows, expected = fitted(*case)
    exports.check_sql(model.tree_, rows, expected, database)


@cache
def fitted_on_real_table(shared, table, name):
    X, y = tables.load(shared, table)
    model = getattr(gw, name)(n_jobs=1).fit(X, y)
    rows = X.sample(100, seed=0, with_replacement=True)
    gaps = np.random.default_rng(0).random((rows.width, rows.height)) < 0.15
    rows = pl.DataFrame(
        [cells.set(pl.Series(at), None) for cells, at in zip(rows, gaps, strict=True)]
    )
    return model, rows, answers_of(model, rows)


@pytest.mark.parametrize("name", ["TreeClassifier", "C45Classifier"])
@pytest.mark.parametrize("table", os.environ.get("GAINWOOD_TABLES", "soybean").split())
def test_sql_on_real_tables_with_cells_taken_out(table, name, shared, database):
    model, rows, expected = fitted_on_real_table(shared, table, name)
    exports.check_sql(model.tree_, rows, expected, database)
