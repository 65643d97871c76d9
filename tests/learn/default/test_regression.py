import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.cli import run

SEARCHES = pytest.mark.parametrize("search", ["auto", "greedy"])


def rents(n_rows, rng):
    X = {"rooms": rng.integers(1, 7, n_rows), "zone": rng.choice(list("abc"), n_rows)}
    X["age"] = rng.integers(40, size=n_rows)
    return X, 100.0 * X["rooms"] + 150 * (X["zone"] == "a") + 20 * rng.normal(size=n_rows)


@SEARCHES
@pytest.mark.parametrize("seed", range(3))
def test_noisy_steps_give_a_leaf_for_each_level(search, seed):
    x = np.arange(100)
    y = 100.0 * (x > 30) + 100 * (x > 68) + 5 * np.random.default_rng(seed).normal(size=100)
    model = gw.TreeRegressor(search=search).fit(x[:, None], y)
    assert model.get_n_leaves() == 3
    assert model.predict([[30], [31], [68], [69]]) == pytest.approx([0, 100, 100, 200], abs=3)


@pytest.mark.parametrize(("n_rows", "n_typos", "factor"), [(150, 1, 100), (2000, 3, -1e6)])
def test_mistyped_targets_do_not_spoil_the_tree(n_rows, n_typos, factor):
    rng = np.random.default_rng(0)
    (X, y), new = rents(n_rows, rng), rents(2000, rng)
    y[:n_typos] *= factor
    with pytest.warns(gw.OutlierWarning, match="at position 0"):
        model = gw.TreeRegressor().fit(X, y)
    assert model.tree_.tested_columns == [0, 1]
    assert model.score(*new) > 0.95


def test_the_command_names_the_line_of_a_mistyped_target(tmp_path, capsys):
    X, y = rents(150, np.random.default_rng(0))
    y[17] = 97_000
    pl.DataFrame(X | {"rent": y}).write_csv(tmp_path / "rents.csv")
    assert run(["fit", str(tmp_path / "rents.csv"), "--no-quality"]) == 0
    assert "97,000 at line 19" in " ".join(capsys.readouterr().err.split())


@pytest.mark.filterwarnings("error::gainwood.OutlierWarning")
def test_a_heavy_tail_gives_no_leaf_of_one_row_and_a_fair_fit():
    rng = np.random.default_rng(0)
    X = rng.random((3000, 4))
    expected = np.exp(1.5 * (X[:, 0] > 0.5) + (X[:, 1] > 0.5))
    model = gw.TreeRegressor().fit(X, expected * rng.lognormal(-1.125, 1.5, 3000))
    assert model.tree_.nodes.weight.min() >= 3
    assert model.score(X, expected) > 0.8


def test_a_small_group_that_is_really_far_out_keeps_its_mean():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(3000) < 20, rng.random(3000)])
    y = np.where(X[:, 0], 5000, 50) * rng.uniform(0.7, 1.3, 3000)
    assert gw.TreeRegressor().fit(X, y).predict(X[:1])[0] == pytest.approx(y[:20].mean(), rel=0.02)


@SEARCHES
def test_poisson_finds_rates_from_counts_and_exposures(search):
    rng = np.random.default_rng(0)
    X, exposure = rng.random((8000, 4)), rng.uniform(0.02, 1, 8000)
    rate = np.where(X[:, 0] > 0.7, 0.6, 0.1)
    observed = rng.poisson(rate * exposure) / exposure
    model = gw.TreeRegressor(criterion="poisson", search=search).fit(X, observed, exposure)
    assert model.get_n_leaves() <= 4
    assert np.abs(model.predict(X) - rate).mean() < 0.02


@SEARCHES
def test_poisson_sets_apart_the_rows_that_have_no_events(search):
    rng = np.random.default_rng(0)
    X = rng.random((500, 4))
    rate = 2.0 * (X[:, 0] > 0.5)
    model = gw.TreeRegressor(criterion="poisson", search=search).fit(X, rng.poisson(rate))
    assert model.score(X, rate) > 0.95
    assert model.predict(X).min() > 0


def test_five_rows_that_alone_are_not_zero_are_found():
    X = np.random.default_rng(0).random((500, 4))
    y = 100.0 * (X[:, 0] >= np.sort(X[:, 0])[-5])
    assert gw.TreeRegressor().fit(X, y).score(X, y) > 0.9


def test_poisson_refuses_a_negative_target():
    with pytest.raises(gw.InputError, match="negative"):
        gw.TreeRegressor(criterion="poisson").fit([[1], [2], [3]], [1, -2, 3])
