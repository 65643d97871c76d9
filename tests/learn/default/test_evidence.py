"""The default tree finds what is there, at any size of table, and nothing else."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import BaggingClassifier, VotingClassifier

import gainwood as gw

SEARCHES = pytest.mark.parametrize("search", ["auto", "greedy"])


def noise_of(kind, rng, n_rows):
    return {
        "even": lambda: rng.random(n_rows) < 0.5,
        "rare": lambda: rng.random(n_rows) < 0.08,
        "four classes": lambda: rng.integers(4, size=n_rows),
        "normal": lambda: rng.normal(size=n_rows),
        "heavy tail": lambda: rng.lognormal(0, 1.5, n_rows),
    }[kind]()


def leaves(X, y, weights=None, **options):
    kind = gw.TreeRegressor if np.asarray(y).dtype.kind == "f" else gw.TreeClassifier
    return kind(**options).fit(X, y, weights).get_n_leaves()


@SEARCHES
def test_pure_noise_nearly_always_gives_one_leaf(search):
    rng, sizes = np.random.default_rng(0), []
    for shape in [(20, 2), (49, 10), (30, 500), (300, 5), (1000, 40)] * 3:
        for kind in ("even", "rare", "four classes", "normal", "heavy tail"):
            sizes.append(leaves(rng.random(shape), noise_of(kind, rng, shape[0]), search=search))
    assert np.mean(np.equal(sizes, 1)) >= 0.95


@SEARCHES
@pytest.mark.parametrize("shape", [(2000, 600), (60_001, 20)])
@pytest.mark.parametrize("kind", ["even", "normal"])
def test_wide_or_long_noise_gives_one_leaf(shape, kind, search):
    rng = np.random.default_rng(1)
    assert leaves(rng.random(shape), noise_of(kind, rng, shape[0]), search=search) == 1


@SEARCHES
def test_one_true_split_among_many_columns_gives_two_leaves(search):
    rng = np.random.default_rng(0)
    X = rng.random((3600, 600))
    y = (X[:, 7] > 0.5) ^ (rng.random(3600) < 0.3)
    model = gw.TreeClassifier(search=search).fit(X[:1800], y[:1800])
    assert model.get_n_leaves() == 2
    assert model.score(X[1800:], y[1800:]) > 0.67


@SEARCHES
def test_a_rate_that_changes_no_label_is_found(search):
    rng = np.random.default_rng(0)
    X = {"paid_late": np.arange(300) < 60, "age": rng.integers(18, 80, 300)}
    y = (np.arange(300) < 21) | (np.arange(300) >= 298)
    assert gw.TreeClassifier(search=search).fit(X, y).tree_.tested_columns == [0]


@SEARCHES
def test_a_rare_class_of_a_long_table_is_predicted(search):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random((70_000, 3)), np.arange(70_000) < 170])
    y = np.where(X[:, 3], 2, rng.random(70_000) < 0.3 + 0.4 * X[:, 0])
    model = gw.TreeClassifier(search=search).fit(X, y)
    assert (model.predict(X[:170]) == 2).all()
    assert model.tree_.nodes.counts[0].tolist() == np.bincount(y).tolist()


@SEARCHES
def test_copies_of_noise_are_no_evidence_unless_the_user_says_so(search):
    rng = np.random.default_rng(1)
    X, y = rng.integers(100, size=(60, 3)).repeat(8, axis=0), (rng.random(60) < 0.5).repeat(8)
    model = gw.TreeClassifier(search=search).fit(X, y)
    assert model.get_n_leaves() == 1
    assert "one observation" in model.to_text()
    assert leaves(X, y, search=search, copies="evidence") > 4


@SEARCHES
def test_a_table_of_counts_is_as_much_evidence_as_its_rows(search):
    X, y, counts = {"group": list("aabb")}, [0, 1, 0, 1], [900, 100, 800, 200]
    model = gw.TreeClassifier(search=search).fit(X, y, counts)
    assert model.get_n_leaves() == 2
    assert "separate observations" in model.to_text()
    assert leaves(X, y, counts, search=search, copies="once") == 1


@SEARCHES
def test_whole_survey_weights_act_as_fractional_ones(search):
    rng = np.random.default_rng(0)
    X, weights = rng.integers(18, 80, (200, 3)), rng.integers(1000, 4000, 200)
    y = (X[:, 0] > 50) ^ (rng.random(200) < 0.2)
    nudged = weights + 0.001 * (np.arange(200) == 0)
    assert leaves(X, y, weights, search=search) == leaves(X, y, nudged, search=search) == 2


@SEARCHES
@pytest.mark.parametrize("effect", [0, 0.4])
def test_customers_with_several_rows_are_not_learnt_by_heart_through_their_ages(search, effect):
    rng = np.random.default_rng(0)
    age, income = rng.integers(18, 80, 400), rng.integers(20, 200, 400)
    X = {"customer_id": np.arange(400), "age": age, "income": income}
    X = {name: values.repeat(6) for name, values in X.items()} | {"spend": rng.random(2400)}
    y = (rng.random(400) < 0.3 + effect * (age > 50)).repeat(6)
    assert leaves(X, y, search=search) in ((2, 3, 4) if effect else (1,))


def test_a_rule_with_a_few_wrong_labels_is_not_decorated_with_them():
    sizes = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.random((400, 6))
        y = np.where(X[:, 0] > 0.8, X[:, 1] < 0.7, (X[:, 2] > 0.7) & (X[:, 3] > 0.6))
        sizes.append(leaves(X, y ^ (rng.random(400) < 0.06)))
    assert 5 <= np.median(sizes) <= 7


@pytest.mark.parametrize("blank", [0, np.nan])
def test_rows_that_are_equal_because_they_are_blank_are_each_evidence(blank):
    rng = np.random.default_rng(0)
    X = np.where(np.arange(1000)[:, None] < 400, blank, 1 + rng.random((1000, 4)))
    y = rng.random(1000) < np.where(np.arange(1000) < 400, 0.4, 0.1 + 0.4 * (X[:, 0] > 1.8))
    model = gw.TreeClassifier().fit(X, y)
    assert model.predict_proba([[blank] * 4, [1.5] * 4, [1.9] * 4])[:, 1] == pytest.approx(
        [0.4, 0.1, 0.5], abs=0.1
    )


def test_an_oversampled_class_of_noise_is_no_evidence():
    X = np.random.default_rng(0).integers(30, size=(520, 6))
    rows = np.append(np.arange(500), np.arange(500, 520).repeat(25))
    assert leaves(X[rows], rows >= 500) == 1


def test_a_lone_leaf_says_why_and_how_to_see_the_splits():
    model = gw.TreeClassifier().fit({"x": list("aaaabbbb")}, [0, 0, 0, 1, 0, 1, 1, 1])
    assert "better than chance" in model.to_text()
    assert "--no-prune" in model.to_text()


def test_a_thousand_classes_without_noise_lose_little_to_pruning():
    X = np.random.default_rng(0).random((6000, 5))
    y = (X[:, :3] * 10).astype(int) @ [1, 10, 100]
    pruned, whole = (
        gw.TreeClassifier(prune=prune).fit(X[:3000], y[:3000]).score(X[3000:], y[3000:])
        for prune in (True, False)
    )
    assert pruned > whole - 0.01


def test_alternating_labels_are_not_peeled_off_a_row_at_a_time():
    model = gw.TreeClassifier(search="greedy").fit(np.arange(4000)[:, None] / 2, [0, 1] * 2000)
    assert model.get_n_leaves() == 1
    assert model.tree_.nodes.removed_leaves[0] <= 101


@pytest.mark.parametrize("ensemble", ["bagging", "voting"])
def test_balanced_weights_find_the_rare_class_inside_an_ensemble(ensemble):
    rng = np.random.default_rng(0)
    X = rng.random((1000, 3))
    y = rng.random(1000) < np.where(X[:, 0] > 0.8, 0.3, 0.01)
    tree = gw.TreeClassifier(class_weight="balanced")
    model = VotingClassifier([("tree", tree)], voting="soft")
    if ensemble == "bagging":
        model = BaggingClassifier(tree, 5, random_state=0)
    assert model.fit(X, y).predict(X[y]).mean() > 0.7


def test_shuffling_a_table_that_is_sampled_does_not_change_the_tree():
    rng = np.random.default_rng(0)
    X = pl.DataFrame(rng.random((70_000, 2)).round(3)).with_columns(
        kind=rng.integers(3, size=70_000)
    )
    X = pl.concat([X, X[:1].sample(9000, with_replacement=True)])
    y = (X[:, 0].to_numpy() + 0.2 * X["kind"].to_numpy() > rng.random(len(X)) * 2).astype(int)
    order = rng.permutation(len(y))
    one, other = gw.TreeClassifier().fit(X, y), gw.TreeClassifier().fit(X[order], y[order])
    assert one.get_n_leaves() > 4
    assert one.to_text() == other.to_text()


@pytest.mark.parametrize("seed", range(4))
def test_a_few_large_groups_leave_the_signal_of_the_small_ones(seed):
    rng = np.random.default_rng(seed)
    customer, size = np.append(np.repeat([0, 1], 24), 2 + np.arange(120) // 2), np.arange(62) % 2
    own = np.append([-2, 2], rng.normal(size=60))
    y = (1.5 * size + own)[customer] + 0.1 * rng.normal(size=168)
    X = {"customer_id": customer, "size": size[customer], "hour": rng.random(168)}
    tree = gw.TreeRegressor().fit(X, y).tree_
    assert tree.schema.columns[0].identifier
    assert tree.nodes.column[0] == 1


@pytest.mark.parametrize("seed", range(4))
def test_chance_events_of_a_rare_class_get_no_tiny_leaves(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(8000, 30)).round(1)
    y = rng.random(8000) < 0.003 * np.exp(0.8 * (X[:, :4] > 1).sum(axis=1))
    nodes = gw.TreeClassifier().fit(X, y).tree_.nodes
    assert nodes.n_leaves > 4
    assert nodes.weight.min() >= 10
