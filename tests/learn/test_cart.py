"""CART against scikit-learn, and against the textbooks' Gini figures."""

import dask
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gainwood as gw
from gainwood.cli import run
from gainwood.engine.candidates import candidate_splits
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from support.partitions import assert_same_tree, in_partitions, mixed_table
from support.trees import random_columns

CASES = [("gini", 2), ("gini", 5), ("entropy", 2), ("entropy", 3)]
CASES += [("squared_error", 0), ("poisson", 0)]


def both_learners(criterion, n_classes, seed, **parameters):
    """Our learner, scikit-learn's, and a table whose uneven weights leave no two splits tied."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=([400, 5000][seed % 2], 4)).astype(np.float32)
    signal = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + rng.normal(size=len(X))
    y = np.argsort(np.argsort(signal)) * n_classes // len(X) if n_classes else signal
    if criterion == "poisson":
        y = rng.poisson(np.exp(signal / 2)).astype(float)
    if seed >= 2:
        X[rng.random(X.shape) < 0.05] = np.nan
    kinds = (
        (gw.CARTClassifier, DecisionTreeClassifier)
        if n_classes
        else (gw.CARTRegressor, DecisionTreeRegressor)
    )
    weights = rng.uniform(1, 2, len(X))
    least = 30 / weights.sum()
    ours = kinds[0](criterion=criterion, min_samples_leaf=30, **parameters)
    theirs = kinds[1](criterion=criterion, min_weight_fraction_leaf=least, random_state=0)
    return ours, theirs.set_params(**parameters), (X, y, weights)


def groups_of(leaves):
    """Each row's leaf, numbered by its first row."""
    _, first, inverse = np.unique(leaves, return_index=True, return_inverse=True)
    return first[inverse]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("criterion", "n_classes"), CASES)
def test_the_tree_and_its_alpha_path_are_scikit_learns(criterion, n_classes, seed):
    ours, theirs, rows = both_learners(criterion, n_classes, seed, max_depth=6)
    X, path = rows[0], ours.cost_complexity_pruning_path(*rows)
    expected = theirs.cost_complexity_pruning_path(*rows)
    assert len(path.ccp_alphas) > 3
    assert path.ccp_alphas == approx(expected.ccp_alphas, rel=1e-6)
    assert path.impurities == approx(expected.impurities, rel=1e-6)
    middle = len(path.ccp_alphas) // 2
    for alpha in (0, path.ccp_alphas[middle : middle + 2].mean()):
        for model in (ours, theirs):
            model.set_params(ccp_alpha=alpha).fit(*rows)
        np.testing.assert_array_equal(groups_of(ours.apply(X)), groups_of(theirs.apply(X)))
        assert ours.predict(X) == approx(theirs.predict(X))
        assert ours.feature_importances_ == approx(theirs.feature_importances_)
        depths = [model.decision_path(X).sum(axis=1) for model in (ours, theirs)]
        np.testing.assert_array_equal(*depths)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_each_alpha_of_the_path_gives_that_steps_tree(criterion):
    rng = np.random.default_rng(0)
    X, y = random_columns(rng, 120), rng.integers(0, 3, 120)
    model = gw.CARTClassifier(criterion=criterion)
    path = model.cost_complexity_pruning_path(X, y)
    assert path.n_leaves[-1] == 1 < path.n_leaves[0]
    for alpha in path.ccp_alphas:
        step = np.searchsorted(path.ccp_alphas, alpha * (1 + 1e-10), side="right") - 1
        tree = clone(model).set_params(ccp_alpha=alpha).fit(X, y).tree_
        leaves = tree.nodes.counts[tree.nodes.is_leaf]
        assert len(leaves) == path.n_leaves[step]
        assert tree.criterion.remainder(leaves) == approx(path.impurities[step], abs=1e-12)


def gini_after_each_split(table):
    training = encode_training(table.iloc[:, 1:-1], table.iloc[:, -1])
    search = candidate_splits(training, Settings(algorithm="cart"))
    before = gw.gini(counts=search.counts)
    return {training.schema.names[x.column]: before - x.gain for x in search.candidates}


def test_the_figures_of_han_kamber_and_pei(shared):
    table = pd.read_csv(shared / "textbooks" / "han-computer.csv")
    expected = {"age": 0.357, "income": 0.443, "student": 0.367, "credit_rating": 0.429}
    assert gini_after_each_split(table) == approx(expected, abs=5e-4)


def test_the_figures_of_tan_steinbach_and_kumar(shared):
    table = pd.read_csv(shared / "textbooks" / "tan-loans.csv")
    table["Annual Income"] = table["Annual Income"].str.rstrip("K").astype(int)
    assert gini_after_each_split(table)["Annual Income"] == approx(0.3)
    model = gw.CARTClassifier().fit(table[["Annual Income"]], table["Defaulted"])
    assert model.tree_.threshold(0) == 97.5


def test_classification_error_stops_where_no_split_mends_a_label():
    x, y = np.arange(3000.0)[:, None], np.arange(3000) % 5 == 2
    assert gw.CARTClassifier(criterion="error").fit(x, y).get_n_leaves() == 1


def test_poisson_needs_counts_and_makes_no_leaf_of_zeros():
    x, model = np.arange(8.0)[:, None], gw.CARTRegressor(criterion="poisson")
    assert model.fit(x, [0, 0, 0, 0, 3, 0, 5, 0]).predict(x).min() > 0
    assert model.fit(x, np.zeros(8)).predict(x).tolist() == [0] * 8
    with pytest.raises(gw.InputError, match="negative value, -2"):
        model.fit(x, x[:, 0] - 2)


@pytest.mark.parametrize(
    "model", [gw.CARTClassifier(criterion="poisson"), gw.CARTRegressor(criterion="gini")]
)
def test_a_criterion_for_the_other_task_is_refused(model):
    with pytest.raises(gw.InputError, match="criterion must be"):
        model.fit([[0], [1]], [0, 1])


def test_a_divided_row_is_on_the_path_of_every_branch():
    model = gw.C45Classifier().fit({"x": [1, 2, 3, 7, 8, 9]}, list("aaabbb"))
    assert model.decision_path({"x": [2, None]}).toarray().tolist() == [[1, 1, 0], [1, 1, 1]]


def test_the_command_line_fits_the_estimators_tree(examples, tmp_path):
    loans, path = examples / "loans.csv", str(tmp_path / "model.json")
    options = ["-a", "cart", "--criterion", "entropy", "--ccp-alpha", "0.02", "--no-quality"]
    assert run(["fit", str(loans), "-o", path, *options]) == 0
    table, loaded = gw.read_table(loans), gw.load(path)
    assert (loaded.criterion, loaded.ccp_alpha) == ("entropy", 0.02)
    assert clone(loaded).fit(table.drop("outcome"), table["outcome"]).to_text() == loaded.to_text()


def test_partitions_give_the_same_poisson_tree_and_path():
    frame = mixed_table(2000).drop(columns="label")
    frame["amount"] = np.floor(np.exp(frame["amount"] - 1))
    X, y = frame.drop(columns="amount"), frame["amount"]
    model, parted = gw.CARTRegressor(criterion="poisson", max_depth=4), in_partitions(frame, [900])
    with dask.config.set({"gainwood.rows-in-memory": 700}):
        tree = clone(model).fit(parted, "amount").tree_
        path = model.cost_complexity_pruning_path(parted, "amount")
    assert_same_tree(tree, model.fit(X, y).tree_)
    assert path.impurities == approx(model.cost_complexity_pruning_path(X, y).impurities)
