from functools import cache

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import gainwood as gw
from gainwood.learn.default import distillation, ensemble
from gainwood.settings import Settings
from gainwood.tree.model_file import from_json, to_json
from gainwood.tree.tree import NO_BRANCH, Outcome
from support.fitting import fit_tree
from support.trees import follow_by_hand

SEARCHES = pytest.mark.parametrize("search", ["auto", "greedy"])
TASKS = pytest.mark.parametrize("task", ["classification", "regression"])


@cache
def noisy_table(task="classification", n_rows=200, seed=0):
    """Numbers and categories with gaps, rare categories, and a column of noise."""
    rng = np.random.default_rng(seed)
    size, age, noise = rng.normal(size=(3, n_rows)).round(2)
    town, kind = np.minimum(rng.geometric(0.25, n_rows), 12), rng.integers(3, size=n_rows)
    signal = size + (town % 2) * (1 + age) + (kind == 1) + 0.5 * rng.normal(size=n_rows)
    X = pl.DataFrame(
        {
            "size": size,
            "age": [None if rng.random() < 0.1 else value for value in age.tolist()],
            "town": [None if rng.random() < 0.1 else f"t{code}" for code in town],
            "kind": [f"k{code}" for code in kind],
            "noise": noise,
        }
    )
    return X, signal if task == "regression" else np.digitize(signal, [0.2, 1.5])


def fit(X, y, weights=None, n_jobs=1, **settings):
    return fit_tree(X, y, Settings(**settings), weights, n_jobs=n_jobs)


def ends_of(tree, X):
    return np.array([follow_by_hand(tree, row)[0] for row in X.iter_rows(named=True)])


def answers(tree, X):
    return np.array([tree.answer(node) for node in ends_of(tree, X)])


def column(*runs):
    """A one-column table from (value, label, times)."""
    rows = [(value, label) for value, label, times in runs for _ in range(times)]
    return pl.DataFrame({"x": [value for value, _ in rows]}), [label for _, label in rows]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"task": "regression"},
        {"max_leaves": 60},
        {"min_samples_leaf": 12},
        {"class_weight": ((0, 7.0),), "min_samples_leaf": 5},
        {"class_weight": ((0, 0.0),), "search": "greedy"},
        {"costs": ((0, 1, 9.0),), "search": "greedy", "min_samples_leaf": 5},
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(2))
def test_nodes_describe_the_real_rows_and_no_others(settings, seed):
    X, y = noisy_table(settings.get("task", "classification"), seed=seed)
    tree = fit(X, y, **settings)
    nodes, ends = tree.nodes, ends_of(tree, X)
    assert nodes.n_leaves > 2
    assert nodes.is_leaf[ends].all()
    assert nodes.weight.min() >= settings.get("min_samples_leaf", 1)
    paths = [nodes.path(end) for end in ends]
    for node in range(len(nodes)):
        here = np.array([node in path for path in paths])
        if tree.is_regression:
            found = nodes.weight[node], nodes.mean[node], nodes.deviation[node]
            assert found == pytest.approx((here.sum(), y[here].mean(), y[here].std()), abs=1e-6)
        else:
            assert nodes.counts[node].tolist() == np.bincount(y[here], minlength=3).tolist()
        if nodes.outcome[node] == Outcome.PURE:
            assert len(set(y[here])) == 1
        if not nodes.is_leaf[node]:
            tested = tree.schema.columns[nodes.column[node]]
            values = set(X[tested.name].filter(here))
            assert (nodes.missing_branch[node] != NO_BRANCH) == (None in values)
            if tested.kind == "category":
                listed = nodes.listed_category[nodes.listed(node)]
                assert {tested.categories[at] for at in listed} == values - {None}
    assert to_json(from_json(to_json(tree))) == to_json(tree)


@TASKS
def test_row_order_and_threads_do_not_change_the_tree(task):
    X, y = noisy_table(task)
    weights = np.random.default_rng(0).uniform(0.3, 2.6, len(y))
    order = np.random.default_rng(1).permutation(len(y))
    shuffled = fit(X[order], y[order], weights[order], n_jobs=3, task=task)
    assert to_json(shuffled) == to_json(fit(X, y, weights, task=task))


@TASKS
def test_whole_weights_act_as_repeated_rows(task):
    X, y = noisy_table(task, 80)
    weights = np.random.default_rng(0).integers(4, size=len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted, repeated = fit(X, y, weights, task=task), fit(X[rows], y[rows], task=task)
    assert weighted.nodes.cut.tolist() == repeated.nodes.cut.tolist()
    assert weighted.value == pytest.approx(repeated.value)


def test_the_search_ranks_new_rows_better_than_greedy_growth_and_labels_them_well():
    def table(n_rows, seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows, 10))
        return X, X[:, :5] @ [1, 0.8, 0.6, 0.5, 0.4] + rng.logistic(size=n_rows) > 1.5

    (X_new, y_new), auc, right = table(4000, 99), {}, {}
    for search in ("auto", "greedy"):
        models = [gw.TreeClassifier(search=search).fit(*table(600, seed)) for seed in range(4)]
        auc[search] = np.mean([roc_auc_score(y_new, m.predict_proba(X_new)[:, 1]) for m in models])
        right[search] = np.mean([model.score(X_new, y_new) for model in models])
    assert auc["auto"] > max(auc["greedy"] + 0.01, 0.73)
    assert right["auto"] > max(right["greedy"], 1 - y_new.mean() + 0.01)


def test_looking_ahead_finds_the_small_tree_that_the_best_gain_misses(monkeypatch):
    """The decoy has the best gain, but says nothing once the other two are known."""
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 12_000))
    y = a ^ b
    X = np.column_stack([y ^ (rng.random(len(y)) < 0.3), a, b])
    assert fit(X, y).tested_columns == [1, 2]
    monkeypatch.setattr(distillation, "_MEDIUM", distillation.GREEDY)
    assert fit(X, y).nodes.n_leaves > 4


@SEARCHES
def test_xor_is_found_among_noise(search):
    bits = np.random.default_rng(0).integers(2, size=(400, 2 if search == "greedy" else 5))
    tree = fit(bits, bits[:, 0] ^ bits[:, 1], search=search)
    assert (tree.nodes.n_leaves, tree.tested_columns) == (4, [0, 1])


@TASKS
@pytest.mark.parametrize(("search", "threshold"), [("auto", 36), ("greedy", 36.5)])
def test_a_clean_step_gives_two_leaves(task, search, threshold):
    x = np.arange(100.0)[:, None]
    tree = fit(x, (x[:, 0] > 36).astype(int), task=task, search=search)
    assert (tree.nodes.n_leaves, tree.threshold(0)) == (2, threshold)


@SEARCHES
@TASKS
@pytest.mark.parametrize("prune", [True, False])
def test_limits_on_size_are_kept(task, search, prune):
    X, y = noisy_table(task)
    settings = {"task": task, "search": search, "prune": prune}
    assert fit(X, y, max_leaves=1, **settings).nodes.n_leaves == 1
    assert 3 <= fit(X, y, max_leaves=5, **settings).nodes.n_leaves <= 5
    assert fit(X, y, max_depth=2, **settings).nodes.depth.max() == 2


@pytest.mark.parametrize("settings", [{}, {"class_weight": ((0, 100.0), (1, 0.0))}], ids=str)
def test_the_unpruned_tree_has_pure_leaves_and_raw_frequencies(settings):
    tree = fit(*noisy_table(), prune=False, **settings)
    assert set(tree.value[tree.nodes.is_leaf].ravel()) == {0, 1}


@SEARCHES
def test_branches_of_one_label_are_kept_only_where_their_rates_really_differ(search):
    near = column(("a", "yes", 9), ("a", "no", 1), ("b", "yes", 7), ("b", "no", 3))
    apart = column(("a", "yes", 90), ("a", "no", 10), ("b", "yes", 70), ("b", "no", 30))
    assert fit(*near, search=search).nodes.n_leaves == 1
    assert fit(*apart, search=search).nodes.n_leaves == 2
    assert fit(*apart, search=search, objective="accuracy").nodes.n_leaves == 1


def test_a_small_leaf_claims_less_than_a_large_one():
    small, large = (fit(*column(("a", "no", n), ("b", "yes", n))).value[1, 0] for n in (4, 40))
    assert 0.5 < small < large < 1


@SEARCHES
def test_smoothing_never_overrules_the_counts(search):
    tree = fit(*noisy_table(), search=search, max_leaves=60)
    counts = tree.nodes.counts
    assert (counts[np.arange(len(counts)), tree.decision] == counts.max(axis=1)).all()
    assert (tree.decision == tree.value.argmax(axis=1)).all()
    assert tree.value.min() > 0
    assert tree.value.sum(axis=1) == pytest.approx(1)


@SEARCHES
@pytest.mark.parametrize(
    "steering",
    [
        {"costs": (("bad", "good", 5.0),)},
        {"class_weight": (("bad", 5.0),)},
        {"class_weight": "balanced"},
    ],
    ids=str,
)
def test_costs_keep_a_split_that_errors_alone_would_not(steering, search):
    X, y = column(("a", "good", 97), ("a", "bad", 3), ("b", "good", 65), ("b", "bad", 35))
    assert fit(X, y, search=search, objective="accuracy").nodes.n_leaves == 1
    tree = fit(X, y, search=search, objective="accuracy", **steering)
    assert [tree.answer(leaf) for leaf in (1, 2)] == ["good", "bad"]
    assert tree.nodes.counts[2].tolist() == [35, 65]
    weight = {"balanced": 162 / 38, None: 1}.get(steering.get("class_weight"), 5)
    assert tree.value[2, 0] == pytest.approx(35 * weight / (35 * weight + 65), abs=0.02)


@SEARCHES
def test_the_unit_of_costs_does_not_matter(search):
    X, y = column(("a", 0, 97), ("a", 1, 3), ("b", 0, 65), ("b", 1, 35))
    for unit in (1e-9, 1e9):
        tree = fit(X, y, search=search, costs=((1, 0, 5 * unit), (0, 1, unit)))
        assert tree.decision[1:].tolist() == [0, 1]


@SEARCHES
@pytest.mark.parametrize("unit", [2.0**-450, 2.0**450])
def test_the_unit_of_the_target_does_not_matter(unit, search):
    X, y = noisy_table("regression", 80)
    plain, scaled = (fit(X, y * by, task="regression", search=search) for by in (1, unit))
    assert (scaled.value / unit).ravel() == pytest.approx(plain.value.ravel())


@pytest.mark.parametrize(
    ("y", "settings"),
    [
        ([1] * 60, {}),
        ([2.5] * 60, {"task": "regression"}),
        ([0, 1] * 30, {"class_weight": ((0, 0.0), (1, 0.0)), "objective": "accuracy"}),
        ([0, 1] * 30, {"min_samples_leaf": 31}),
        ([0, 1] * 30, {"max_depth": 0}),
    ],
    ids=["one class", "one value", "free mistakes", "large leaves", "no depth"],
)
@SEARCHES
def test_nothing_to_learn_gives_one_leaf(y, settings, search):
    X = np.array(y, float)[:, None] + np.linspace(0, 0.1, 60)[:, None]
    assert fit(X, y, search=search, **settings).nodes.n_leaves == 1


def test_an_identifier_changes_nothing():
    X, y = noisy_table()
    named = X.with_columns(ticket=pl.Series([f"n{at}" for at in np.argsort(np.argsort(y))]))
    assert answers(fit(named, y), named).tolist() == answers(fit(X, y), X).tolist()
    assert fit(named.select("ticket"), y).nodes.n_leaves == 1


@TASKS
def test_a_column_of_names_is_not_memorised(task):
    X, y = noisy_table(task)
    names = pl.Series([f"n{code}" for code in np.random.default_rng(5).integers(150, size=len(y))])
    tree = fit(X.with_columns(name=names), y, task=task)
    assert not tree.schema.columns[-1].identifier
    assert {0, 3} <= set(tree.tested_columns) <= {0, 1, 2, 3}


@TASKS
@pytest.mark.parametrize("n_shops", [40, 150])
def test_categories_that_say_nothing_cost_almost_nothing(task, n_shops):
    rng = np.random.default_rng(0)
    x = rng.normal(size=12_000)
    X = pl.DataFrame({"x": x, "shop": rng.integers(n_shops, size=len(x)).astype(str)})
    signal = x + 1.5 * rng.normal(size=len(x))
    y = signal if task == "regression" else 1.0 * (signal > 0)

    def loss_on_new_rows(X):
        tree = fit(X[:2000], y[:2000], task=task)
        return np.mean((answers(tree, X[2000:]) - y[2000:]) ** 2)

    assert loss_on_new_rows(X) < 1.04 * loss_on_new_rows(X.select("x"))


@SEARCHES
def test_the_tree_of_a_large_table_pays_for_its_size(search):
    """With enough rows, hundreds of slight steps along a slope are each more than chance."""
    rng = np.random.default_rng(0)
    X = rng.random((80_000, 3))
    y = X.sum(axis=1) + 0.5 * rng.normal(size=len(X)) > 1.5
    assert 20 < fit(X, y, search=search).nodes.n_leaves < 100


def test_many_small_categories_that_decide_the_class_are_used():
    town = np.arange(300) % 60
    noise = np.random.default_rng(0).random(300)
    tree = fit(pl.DataFrame({"noise": noise, "town": town.astype(str)}), town % 2)
    assert (tree.nodes.n_leaves, tree.tested_columns) == (2, [1])


@pytest.mark.parametrize("search", ["auto", "greedy"])
@pytest.mark.parametrize("most_weight", [3, 2000])
def test_survey_weights_do_not_make_the_tree_fit_noise(most_weight, search):
    rng = np.random.default_rng(0)
    X = rng.random((400, 6))
    y = ((X[:, 0] > 0.4) & (X[:, 1] > 0.3)) ^ (rng.random(400) < 0.07)
    weights = most_weight * rng.uniform(0.1, 1, 400)
    tree = fit_tree(X, y, Settings(search=search), weights)
    assert tree.nodes.n_leaves <= 6
    assert tree.nodes.weight[0] == pytest.approx(weights.sum())


def test_a_forest_that_is_sure_of_too_small_a_share_of_noise_leaves_one_leaf(monkeypatch):
    monkeypatch.setattr(ensemble, "_stack", lambda *arguments: (0.1, 5.0))
    rng = np.random.default_rng(0)
    assert fit(rng.random((300, 3)), rng.integers(2, size=300)).nodes.n_leaves == 1


def test_a_target_that_is_constant_but_for_an_outlier_gives_one_leaf():
    X, y = np.random.default_rng(0).random((300, 3)), np.append(np.zeros(299), 1e9)
    assert fit(X, y, task="regression").nodes.n_leaves == 1
