"""No pair of rows breaks a monotonic constraint."""

import itertools
import os

import numpy as np
import pandas as pd
import pytest

import gainwood as gw
from gainwood.learn.monotonic.isotonic import isotonic
from gainwood.runtime import jit
from support.editing import edit_at_random
from support.partitions import assert_same_tree, in_partitions

SEEDS = range(int(os.environ.get("GAINWOOD_SEEDS", 2)))
GRADES = list("zebra")
# Every value that a test can tell apart, a new category and a missing value.
VALUES = {
    "a": [*range(8), np.nan],
    "b": [*range(6), np.nan],
    "grade": [*GRADES, "new", None],
    "flag": [False, True, None],
    "colour": [*"pqrs", "new", None],
}
N_ORDERED = {"a": 8, "b": 6, "grade": 5, "flag": 2}
GRID = pd.DataFrame(itertools.product(*VALUES.values()), columns=list(VALUES))
LEARNERS = {
    "cart": lambda **given: gw.CARTClassifier(**given),
    "entropy": lambda **given: gw.CARTClassifier(criterion="entropy", max_depth=5, **given),
    "default": lambda **given: gw.TreeClassifier(**given),
    "greedy": lambda **given: gw.TreeClassifier(search="greedy", **given),
    "unpruned": lambda **given: gw.TreeClassifier(prune=False, class_weight="balanced", **given),
    "regression": lambda **given: gw.TreeRegressor(**given),
    "poisson": lambda **given: gw.CARTRegressor(criterion="poisson", **given),
}


def table(seed, n_rows=600, is_regression=False):
    """Rows that follow the directions in part only, with missing values in some columns."""
    rng = np.random.default_rng(seed)
    sizes = N_ORDERED | {"colour": 4}
    codes = {name: rng.integers(size, size=n_rows) for name, size in sizes.items()}
    names = rng.choice(list(N_ORDERED), rng.integers(1, 5), replace=False).tolist()
    directions = {name: int(rng.choice([-1, 1])) for name in names}
    score = sum(way * codes[name] / sizes[name] * 3 for name, way in directions.items())
    score += sum(rng.normal(size=size)[codes[name]] for name, size in sizes.items())
    score += rng.normal(size=(8, 4))[codes["a"], codes["colour"]] + rng.normal(size=n_rows)
    X = pd.DataFrame({name: np.array(VALUES[name], object)[codes[name]] for name in VALUES})
    X = X.mask(rng.random(X.shape) < rng.choice([0, 0.1], X.shape[1]), None)
    X = X.astype({"a": float, "b": float, "flag": "boolean"})
    y = np.exp(score / 4) if is_regression else score > np.quantile(score, rng.uniform(0.2, 0.8))
    return X, y, directions


def worst_step(model, directions):
    """The least change in the stated direction, over all pairs of neighbouring rows."""
    tree = model.tree_
    if tree.is_regression:
        answers = model.predict(GRID)
    else:
        answers = model.predict_proba(GRID)[:, tree.positive]
        labels = model.predict(GRID) == tree.schema.classes[tree.positive]
        assert answers[labels].min(initial=1) >= answers[~labels].max(initial=0)
    answers = answers.reshape([len(values) for values in VALUES.values()])
    steps = []
    for name, way in directions.items():
        axis = list(VALUES).index(name)
        steps.append((way * np.diff(answers.take(range(N_ORDERED[name]), axis), axis=axis)).min())
    return min(steps)


def fitted(name, seed):
    X, y, directions = table(seed, is_regression=name in ("regression", "poisson"))
    model = LEARNERS[name](monotonic=directions, ordered={"grade": GRADES}, n_jobs=1)
    return model.fit(X, y), X, y, directions


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", LEARNERS)
def test_no_pair_of_rows_breaks_a_constraint_even_after_edits(name, seed, tmp_path):
    model, X, y, directions = fitted(name, seed)
    model.save(tmp_path / "model.json")
    assert worst_step(gw.load(tmp_path / "model.json"), directions) >= 0
    editor = model.edit(X[:400], y[:400]) if seed % 2 else model.edit(X, y)
    for _ in edit_at_random(
        editor, X.astype(object).to_dict("list"), np.random.default_rng(seed), 4
    ):
        assert worst_step(editor.model(), directions) >= 0


def test_without_the_constraints_those_tables_break_them():
    for seed in SEEDS:
        X, y, directions = table(seed)
        assert worst_step(gw.CARTClassifier(ordered={"grade": GRADES}).fit(X, y), directions) < 0


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("criterion", ["gini", "entropy", "error", "squared_error", "poisson"])
def test_the_splitter_finds_the_best_cut_that_keeps_the_direction(criterion, compiled):
    is_regression, n_rows = criterion in ("squared_error", "poisson"), 2000 if compiled else 90
    for seed, way in itertools.product(range(3), (1, -1)):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=n_rows)
        y = (np.sin(2 * x + seed) - x / 4 + rng.normal(size=n_rows) / 2 > 0).astype(int)
        y = y + rng.random(n_rows) if is_regression else y
        x[rng.random(n_rows) < 0.1 * (seed % 2)] = np.nan
        learner = gw.CARTRegressor if is_regression else gw.CARTClassifier
        model = learner(criterion=criterion, max_depth=1, monotonic={0: way})
        with jit.forced(compiled=compiled):
            tree = (
                model.set_params(**({} if is_regression else {"positive": 1}))
                .fit(x[:, None], y)
                .tree_
            )

        def loss(left, y=y, impurity=tree.criterion.impurity_of_rows):
            return sum(side.sum() * impurity(y[side]) for side in (left, ~left) if side.any())

        cuts = np.unique(x[x == x])[:-1]
        sides = [side for cut in cuts for side in ([x <= cut, ~(x > cut)][: 1 + seed % 2])]
        allowed = [left for left in sides if way * (y[~left].mean() - y[left].mean()) >= 0]
        best = min(map(loss, [*allowed, x == x]))
        assert loss(model.apply(x[:, None]) == 1) == pytest.approx(best)


def test_a_tree_that_keeps_the_constraint_for_every_pair_of_rows_is_left_alone():
    """Its left side is not wholly below its right side."""
    X = pd.DataFrame(itertools.product(range(2), repeat=2), columns=["a", "b"])
    X = X.loc[[0, 0, 0, 0, 1, 2, 3, 3, 3, 3]]
    y = 2 * X["a"] + 3 * X["b"]
    editor = gw.CARTRegressor(monotonic={"a": 1}).fit(X, y).edit(X, y).split(0, "a").grow(1).grow(2)
    assert editor.model().predict(X).tolist() == y.tolist()


def test_pooling_along_a_chain_is_exact():
    from sklearn.isotonic import isotonic_regression

    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=200) + np.arange(200) / 50, rng.uniform(1, 9, 200)
    pairs = np.stack([np.arange(199), np.arange(1, 200)], axis=1)
    expected = isotonic_regression(values, sample_weight=weights)
    np.testing.assert_allclose(isotonic(values, weights, pairs), expected)


@pytest.mark.parametrize("name", ["cart", "greedy"])
def test_partitions_give_the_same_tree(name):
    model, X, y, _ = fitted(name, 1)
    whole = model.tree_
    assert_same_tree(model.fit(in_partitions(X.assign(y=y), [150, 400]), "y").tree_, whole)


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_classes_that_weigh_the_same_the_later_is_positive_in_any_order_of_rows(step):
    """As floats, 0.3 + 0.2 + 0.1 is less than 0.1 + 0.2 + 0.3."""
    X, y = np.arange(6.0)[:, None], np.array(list("aaabbb"))
    weights = np.array([0.3, 0.2, 0.1, 0.1, 0.2, 0.3])
    model = gw.CARTClassifier(monotonic={0: 1}).fit(X[::step], y[::step], weights[::step])
    assert model.tree_.settings.positive == "b"
    assert model.predict(X).tolist() == y.tolist()


def test_an_edit_or_a_recount_against_the_direction_is_refused_with_both_rates():
    X, y = {"income": np.arange(100)}, np.arange(100) // 20 == 1
    model = gw.CARTClassifier(monotonic={"income": -1}).fit(X, y)
    with pytest.raises(
        gw.InputError, match=r"not rise with 'income'.* 0% where income ≤ 19 and 25"
    ):
        model.edit(X, y).split(0, "income", at=19)
    with pytest.raises(gw.InputError, match="prune node 0"):
        model.recount(X, y[::-1])
    assert "never rises with income" in model.to_text()


@pytest.mark.parametrize(
    ("monotonic", "n_classes", "message"),
    [
        ({"colour": 1}, 2, "categories have no order"),
        ({"a": 1}, 3, "needs two classes"),
        ({"a": 2}, 2, "monotonic must be"),
        ({"a": 1, 0: -1}, 2, "two directions"),
        ({"aa": 1}, 2, "names the column 'aa'"),
    ],
)
def test_a_constraint_that_cannot_be_kept_is_refused(monotonic, n_classes, message):
    with pytest.raises(gw.InputError, match=message):
        gw.TreeClassifier(monotonic=monotonic).fit(table(0)[0], np.arange(600) % n_classes)


def test_yes_comes_after_no():
    X, y = {"owner": ["Yes", "No"] * 20}, [1.0, 0.0] * 20
    assert gw.CARTRegressor(monotonic={"owner": 1}).fit(X, y).get_n_leaves() == 2
    assert gw.CARTRegressor(monotonic={"owner": -1}).fit(X, y).get_n_leaves() == 1


def test_constraints_that_the_data_follow_cost_the_default_tree_little():
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(7)
    X = rng.normal(size=(33_000, 6))
    y = X[:, 0] + X[:, 1] - X[:, 2] / 2 + X[:, 3] ** 2 + rng.logistic(size=len(X)) > 2.5
    free, held = (
        roc_auc_score(y[3000:], model.fit(X[:3000], y[:3000]).predict_proba(X[3000:])[:, 1])
        for model in (gw.TreeClassifier(), gw.TreeClassifier(monotonic={0: 1, 1: 1, 2: -1}))
    )
    assert held > free - 0.005


@pytest.mark.parametrize("limit", [{"max_leaves": 7}, {"max_depth": 3}, {"min_samples_leaf": 40}])
def test_the_default_tree_keeps_its_limits_under_constraints(limit):
    for seed in SEEDS:
        X, y, directions = table(seed)
        model = gw.TreeClassifier(monotonic=directions, ordered={"grade": GRADES}, **limit).fit(
            X, y
        )
        assert model.get_n_leaves() <= limit.get("max_leaves", np.inf)
        assert model.get_depth() <= limit.get("max_depth", np.inf)
        assert model.tree_.nodes.weight.min() >= limit.get("min_samples_leaf", 1)
        assert worst_step(model, directions) >= 0


def test_a_constraint_that_falls_on_the_class_0_is_pointed_out():
    X, y = {"x": [0.5] * 20 + [1.5] * 30}, [0] * 20 + [1] * 30
    with pytest.warns(UserWarning, match="positive=1"):
        assert gw.TreeClassifier(monotonic={"x": 1}).fit(X, y).get_n_leaves() == 1
    assert gw.TreeClassifier(monotonic={"x": 1}, positive=1).fit(X, y).get_n_leaves() == 2
