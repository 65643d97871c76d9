"""Every node's split has the gain that trying all splits finds."""

import dataclasses

import numpy as np
import pytest

from gainwood.engine import grower
from gainwood.engine.candidates import candidate_splits
from gainwood.engine.dataset import prepare
from gainwood.engine.plan import Plan
from gainwood.runtime import jit
from gainwood.runtime.memory import key_floats
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.tree import Outcome
from support import brute_force

LEARNERS = {
    "id3": {"algorithm": "id3"},
    "c45": {"algorithm": "c45"},
    "auto": {},
    "gini": {"algorithm": "cart"},
    "error": {"algorithm": "cart", "criterion": "error"},
    "regression": {"task": "regression"},
    "poisson": {"task": "regression", "criterion": "poisson"},
}
CRITERIA = [("squared_error", 0), ("poisson", 0)] + [
    (name, n_classes) for name in ("entropy", "gini", "error") for n_classes in (2, 3, 11)
]


def plan_of(learner, **options):
    return dataclasses.replace(Plan.of(Settings(**LEARNERS[learner])), **options)


def random_table(seed, n_rows, n_classes, *, gaps=False, dtype=np.float64):
    """Columns that are smooth, skewed, coarse, mostly zero, far from zero, and pure noise."""
    rng = np.random.default_rng(seed)
    base = rng.normal(size=(6, n_rows))
    X = np.stack(
        [
            base[0],
            np.exp(4 * base[1]),
            np.round(2 * base[2]),
            np.where(base[3] > 0.8, base[3], 0),
            1e5 + np.round(300 * base[4]),
            base[5],
        ],
        axis=1,
    ).astype(dtype)
    signal = base[0] * base[1] + np.sin(3 * base[4]) + base[2] + base[3]
    signal += rng.normal(size=n_rows) * rng.choice([0.3, 3, 30])
    if gaps:
        X[rng.random(X.shape) < 0.1] = np.nan
        X[(signal > 1) & (rng.random(n_rows) < 0.3), 1] = np.nan
    if n_classes == 0:
        return X, signal + 500
    return X, np.argsort(np.argsort(signal)) * n_classes // n_rows


def grow(X, y, w, plan, regression=False, n_threads=1, **options):
    task = "regression" if regression else "classification"
    training = encode_training(X, y, w, task=task, **options)
    return grower.grow(prepare(training, plan, n_threads), plan, n_threads=n_threads)


def assert_same_nodes(one, other):
    for field in dataclasses.fields(one):
        np.testing.assert_array_equal(
            getattr(one, field.name), getattr(other, field.name), field.name
        )


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@pytest.mark.parametrize("seed", range(12))
def test_each_threshold_is_the_best_there_is(seed, criterion, n_classes):
    regression, n_rows = n_classes == 0, [60, 700, 12_000][seed % 3]
    dtype = np.float32 if seed % 4 < 2 else np.float64
    X, y = random_table(seed, n_rows, n_classes, gaps=seed % 2, dtype=dtype)
    w = np.random.default_rng(seed).uniform(0.2, 3, n_rows) if seed >= 6 else None
    if criterion == "poisson" and seed % 4:
        y = np.floor(np.exp((y - y.mean()) / y.std() - seed % 4 + 1))
    learner = "id3" if seed % 5 == 0 and not regression else "auto"
    plan = plan_of(
        learner,
        criterion=criterion,
        max_depth=5,
        leaf_rows=[1, 7][seed // 3 % 2],
        correction=0,
    )
    nodes = grow(X, y, w, plan, regression)
    X, w = X.astype(float), np.ones(n_rows) if w is None else w
    rows_of = {0: np.arange(n_rows)}
    for node in range(len(nodes)):
        rows = rows_of[node]
        assert nodes.weight[node] == pytest.approx(w[rows].sum())
        if regression:
            assert nodes.mean[node] == pytest.approx(np.average(y[rows], weights=w[rows]))
        if nodes.outcome[node] not in (Outcome.SPLIT, Outcome.NO_SPLIT):
            continue
        gaps = "own" if learner == "id3" else "side"
        gains = [
            brute_force.best_cut(
                x, y[rows], w[rows], criterion=criterion, least=plan.leaf_rows, gaps=gaps
            )
            for x in X[rows].T
        ]
        if nodes.is_leaf[node]:
            assert max(gains) == -np.inf
            continue
        x = X[rows, nodes.column[node]]
        above = x > key_floats(nodes.cut[node : node + 1]) if nodes.test[node] == 1 else 0
        branches = np.where(np.isnan(x), nodes.missing_branch[node], above)
        gain = brute_force.gain_of(branches, y[rows], w[rows], criterion)
        assert gain == pytest.approx(max(gains), rel=1e-8, abs=2e-10)
        if not regression:
            assert nodes.column[node] == np.argmax(np.array(gains) > max(gains) - 1e-10)
        for branch, child in enumerate(nodes.children(node)):
            rows_of[child] = rows[branches == branch]


@pytest.mark.parametrize("criterion", ["entropy", "gini", "error", "squared_error", "poisson"])
@pytest.mark.parametrize("seed", range(6))
def test_groups_of_categories_are_the_best_there_are(seed, criterion):
    n_classes = 0 if criterion in ("squared_error", "poisson") else [2, 5][seed % 2]
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 7 if n_classes == 5 else 9, 300)
    y = rng.normal(size=9)[codes] + rng.normal(size=300)
    y = np.digitize(y, np.linspace(-1, 1, n_classes - 1)) if n_classes else np.exp(y)
    X = [[None if code == 0 else f"v{code}"] for code in codes]
    task = "classification" if n_classes else "regression"
    settings = Settings(algorithm="cart", task=task, criterion=criterion)
    (found,) = candidate_splits(encode_training(X, y, task=settings.task), settings).candidates
    expected = brute_force.best_grouping(codes, y, np.ones(300), criterion)
    assert found.gain == pytest.approx(expected)


def test_many_categories_are_grouped_by_their_class():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3000, 20_000)
    nodes = grow(codes[:, None], codes * 7919 % 4, None, Plan(), categorical=[0])
    assert nodes.n_leaves == 4
    assert (nodes.outcome[nodes.is_leaf] == Outcome.PURE).all()


@pytest.mark.parametrize("seed", range(4))
def test_c45_charges_for_each_allowed_cut(seed):
    X, y = random_table(seed, 3000, 2, gaps=seed % 2)
    search = candidate_splits(encode_training(X, y), Settings(algorithm="c45"))
    for x, candidate in zip(X.T, search.candidates, strict=True):
        known = ~np.isnan(x)
        on_left = np.cumsum(np.unique(x[known], return_counts=True)[1])
        assert candidate.n_splits == np.sum((on_left >= 25) & (known.sum() - on_left >= 25))
        gain = brute_force.best_cut(x[known], y[known], np.ones(known.sum()), least=25)
        assert candidate.gain == pytest.approx(gain * known.mean(), abs=1e-10)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sharp_boundary_and_a_sliver_are_found_in_a_million_rows(dtype):
    X = np.random.default_rng(0).random((1_000_000, 2)).astype(dtype)
    for y, n_leaves in [(X[:, 1] > 0.123456789, 2), (abs(X[:, 0] - 0.4) < 2e-5, 3)]:
        nodes = grow(X, y, None, Plan(), n_threads=2)
        assert nodes.n_leaves == n_leaves
        assert (nodes.outcome[nodes.is_leaf] == Outcome.PURE).all()


def with_categories(X):
    columns = {f"x{at}": column for at, column in enumerate(X.T)}
    return columns | {"few": np.round(X[:, 0] + X[:, 5]), "many": np.round(90 * X[:, 5])}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("weighted", [False, True])
def test_threads_and_row_order_do_not_change_the_tree(learner, weighted, monkeypatch):
    monkeypatch.setattr(grower, "_CELLS_WORTH_SHARING", 0)
    regression, n_rows = "task" in LEARNERS[learner], 20_000
    X, y = random_table(3, n_rows, 0 if regression else 3, gaps=True)
    rng = np.random.default_rng(0)
    w = rng.random(n_rows) if weighted else np.ones(n_rows)
    plan = plan_of(learner, max_depth=7, leaf_rows=3)
    trees = [
        grow(
            with_categories(X[rows]),
            y[rows],
            w[rows] if weighted else None,
            plan,
            regression,
            n_threads,
            categorical=["few", "many"],
        )
        for n_threads, rows in [(1, slice(None)), (2, slice(None)), (5, rng.permutation(n_rows))]
    ]
    assert trees[0].n_leaves > 5
    assert_same_nodes(trees[0], trees[1])
    assert_same_nodes(trees[0], trees[2])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_uncompiled_kernels_grow_the_same_tree(learner, n_classes):
    regression = "task" in LEARNERS[learner]
    X, y = random_table(1, 400, 0 if regression else n_classes, gaps=True)
    w = np.linspace(0.5, 2, 400) if n_classes == 4 else None
    plan = plan_of(learner, max_depth=3)
    trees = []
    for compiled in (True, False):
        with jit.forced(compiled=compiled):
            trees.append(grow(with_categories(X), y, w, plan, regression, categorical=["few"]))
    assert trees[0].n_leaves > 1
    assert_same_nodes(*trees)


@pytest.mark.parametrize("learner", ["id3", "c45", "auto", "gini"])
def test_whole_weights_are_repeated_rows(learner):
    X, y = random_table(2, 500, 3, gaps=True)
    w = np.random.default_rng(0).integers(1, 5, 500)
    weighted = grow(X, y, w, plan_of(learner, leaf_rows=2))
    repeated = grow(X.repeat(w, axis=0), y.repeat(w), None, plan_of(learner, leaf_rows=2))
    np.testing.assert_array_equal(weighted.cut, repeated.cut)
    np.testing.assert_allclose(weighted.counts, repeated.counts, atol=1e-6)


@pytest.mark.parametrize("n_threads", [1, 2])
def test_a_table_with_no_usable_column_gives_one_leaf(n_threads):
    training = encode_training([[f"name {row}"] for row in range(200)], np.arange(200) % 2)
    with jit.forced(compiled=True):
        assert grower.grow(prepare(training), Plan(), n_threads=n_threads).n_leaves == 1
        assert candidate_splits(training, Settings()).candidates == (None,)


@pytest.mark.parametrize("n_categories", [30, 300, 1500])
def test_chance_alone_does_not_favour_many_categories(n_categories):
    rng, left_over = np.random.default_rng(n_categories), []
    for _ in range(30):
        X, y = rng.integers(0, n_categories, (1000, 1)), rng.integers(0, 2, 1000)
        (found,) = candidate_splits(encode_training(X, y, categorical=[0]), Settings()).candidates
        left_over.append(1000 * (found.gain - found.correction))
    # A single fair split of noise gains 0.72 bits over the whole table, on average.
    assert np.mean(left_over) < 0.72 + 3 * np.std(left_over) / np.sqrt(len(left_over))
