import datetime as dt

import numpy as np
import polars as pl
import pytest
from pytest import approx

import gainwood as gw

WEATHER = """\
Entropy of play: 0.9403 bits. Gini impurity: 0.4592.

column         gain  gain ratio  remainder  split information    Gini  split
outlook      0.2467      0.1564     0.6935             1.5774  0.3429  3 branches
humidity     0.1518      0.1518     0.7885             1.0000  0.3673  2 branches
windy        0.0481      0.0488     0.8922             0.9852  0.4286  2 branches
temperature  0.0292      0.0188     0.9111             1.5567  0.4405  3 branches"""


def test_the_weather_table(examples):
    weather = pl.read_csv(examples / "weather.csv")
    ranking = gw.rank_columns(weather.drop("play"), weather["play"])
    assert str(ranking) == WEATHER
    assert ranking[0] == ranking["outlook"]
    assert ranking.to_frame().to_dicts() == ranking.records()


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_those_of_the_single_measures_at_the_best_cut(seed):
    rng = np.random.default_rng(seed)
    X = {
        "text": rng.choice(["a", "b", "c", None], 60),
        "number": rng.choice([*rng.random(12), np.nan], 60),
        "constant": np.ones(60),
    }
    y = rng.integers(0, 3, 60)
    options = {"base": 10, "sample_weight": rng.random(60) ** 4 * 9}
    ranking = gw.rank_columns(X, y, **options)

    def cut(threshold):
        return np.where(np.isnan(X["number"]), np.nan, X["number"] > threshold)

    best = max(gw.information_gain(cut(value), y, **options) for value in X["number"])
    assert ranking["number"].information_gain == approx(best)
    for name, column in (X | {"number": cut(ranking["number"].threshold)}).items():
        for measure in ("information_gain", "gain_ratio", "conditional_entropy"):
            expected = getattr(gw, measure)(column, y, **options)
            assert getattr(ranking[name], measure) == approx(expected)
        assert ranking[name].split_information == approx(gw.split_information(column, **options))
    assert ranking.entropy == approx(gw.entropy(y, **options))


def test_a_column_with_too_many_categories_to_tabulate_goes_to_the_engine():
    rng = np.random.default_rng(0)
    codes, y = rng.integers(0, 3000, 6000), rng.integers(0, 40, 6000)
    score = gw.rank_columns({"code": codes}, y, categorical="code")[0]
    assert score.information_gain == approx(gw.information_gain(codes, y, categorical=True))


def test_ties_keep_table_order_and_names_stay_text():
    days = [dt.date(2031, 5, day) for day in (1, 2, 3, 4)]
    ranking = gw.rank_columns({"z\x1b": [1, 2, 3, 4], "<b>": days}, list("nnyy"))
    assert [score.column for score in ranking] == ["z\x1b", "<b>"]
    assert ranking.to_frame()["threshold"].to_list() == ["2.5", "2031-05-02"]
    assert "\x1b" not in str(ranking)
    assert "&lt;b&gt;" in ranking._repr_html_()


def test_numbers_can_be_ranked_as_categories():
    X, y = {"code": [1, 2, 3] * 2}, list("nyn") * 2
    assert gw.rank_columns(X, y)[0].branches == 2
    assert gw.rank_columns(X, y, categorical="code")[0].conditional_entropy == 0
