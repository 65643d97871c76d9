import json
import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import mutual_info_score

import gainwood as gw
from support import tables


def test_the_heroes_of_liangshan(examples):
    buddhist, shandong, scallions = pl.read_csv(examples / "liangshan.csv")
    assert gw.entropy(scallions) == approx(0.721928, abs=5e-7)
    assert gw.conditional_entropy(buddhist, scallions) == approx(0.275489, abs=5e-7)
    assert gw.information_gain(buddhist, scallions) == approx(0.446439, abs=5e-7)
    assert gw.information_gain(shandong, scallions) == approx(0.721928, abs=5e-7)
    assert gw.conditional_entropy(shandong, scallions) == 0


def test_textbook_values(examples):
    weather = pl.read_csv(examples / "weather.csv")
    assert gw.information_gain(weather["outlook"], weather["play"]) == approx(0.246750, abs=5e-7)
    assert gw.entropy(range(32)) == gw.self_information(1 / 32) == 5
    assert repr(gw.entropy(["yes", "yes"])) == repr(gw.self_information(1)) == "0.0"
    assert gw.entropy(["yes", "yes", "no"]) == approx(0.918296, abs=5e-7)
    assert gw.self_information([0, 0.5]).tolist() == [math.inf, 1]


def test_the_information_of_independent_events_adds():
    assert gw.self_information(0.3 * 0.2) == approx(sum(gw.self_information([0.3, 0.2])))
    pairs = [coin + die for coin in "hht" for die in "123456"]
    assert gw.entropy(pairs) == approx(gw.entropy(list("hht")) + gw.entropy(list("123456")))


def test_a_base_is_the_size_of_the_codes_alphabet():
    assert gw.entropy(range(27), base=3) == approx(3)
    assert gw.entropy(range(100), 10) == approx(2)
    assert gw.self_information(1 / math.e, base=math.e) == approx(1)


def test_counts_in_any_form():
    expected = approx(gw.entropy(list("aaaab")))
    for counts in (
        [8, 2, 0],
        [0.8, 0.2],
        Counter("aaaab"),
        pd.Series(list("aaaab")).value_counts(),
    ):
        assert gw.entropy(counts=counts) == expected


@pytest.mark.parametrize(
    "counts", [[9, 5], (2, 2), [1, 2], [4, 0], [3, 3, 3], [5, 4, 5], np.array([9, 5]), [2.5, 1.5]]
)
@pytest.mark.parametrize("measure", [gw.entropy, gw.gini])
def test_numbers_that_could_be_counts_or_labels_must_be_named(measure, counts):
    name = measure.__name__
    with pytest.raises(gw.InputError, match=rf"{name}\(counts=.*{name}\(labels="):
        measure(counts)
    assert measure(labels=counts) == measure([str(count) for count in counts])


@pytest.mark.parametrize(
    "values",
    [
        [0.5, 0.5],
        np.array([0.5, 0.5, 0.0]),
        {"yes": 7, "no": 7},
        pd.Series(list("abab")).value_counts(),
        [0, 1],
        [True, False],
        [10, 20, 10, 20],
        np.array([1, 2]),
        pl.Series([9, 5]),
    ],
)
def test_what_is_plainly_counts_or_plainly_labels_needs_no_name(values):
    assert (gw.entropy(values), gw.gini(values)) == (1, 0.5)


def test_measurements_are_cut_or_called_categories():
    degrees, play = [40, 48, 60, 72, 80, 90, None], list("nnyyynn")
    with pytest.raises(gw.InputError, match=r'threshold="best".*categorical=True'):
        gw.information_gain(degrees, play)
    score = gw.rank_columns({"degrees": degrees}, play)[0]
    for cut in ("best", 54):
        assert gw.information_gain(degrees, play, threshold=cut) == approx(score.information_gain)
        assert gw.gain_ratio(degrees, play, threshold=cut) == approx(score.gain_ratio)
    assert gw.split_information(degrees, threshold=48) == approx(gw.entropy(counts=[2, 4, 1]))
    assert gw.conditional_entropy(degrees, play, categorical=True) == 0


ROWS = st.tuples(st.sampled_from([None, 1, 2.5, "a", ""]), st.integers(0, 3), st.integers(0, 4))


@given(st.lists(ROWS, min_size=1).filter(lambda rows: any(row[2] for row in rows)))
def test_measures_agree_with_scipy_and_weights_repeat_rows(rows):
    column, labels, weights = zip(*rows, strict=True)
    texts, repeated = np.repeat(list(map(repr, column)), weights), np.repeat(labels, weights)
    before, split = (stats.entropy(list(Counter(x).values())) for x in (repeated, texts))
    gain = mutual_info_score(texts, repeated)
    options = {"base": math.e, "sample_weight": weights}
    assert gw.entropy(labels, **options) == approx(before)
    pairs = repeated[:, None] != repeated
    assert gw.gini(labels, sample_weight=weights) == approx(pairs.mean())
    assert gw.split_information(column, **options) == approx(split)
    assert gw.information_gain(column, labels, **options) == approx(gain)
    assert gw.conditional_entropy(column, labels, **options) == approx(before - gain)
    assert gw.gain_ratio(column, labels, **options) == approx(split and gain / split)


def test_many_values_on_both_sides_need_no_square_table():
    values = np.arange(200_000)
    assert gw.information_gain(values, values // 2, categorical=True) == approx(math.log2(100_000))


def test_gains_and_ratios_are_wekas(shared):
    reference = json.loads((shared / "reference" / "attribute_scores.json").read_text())
    for name, columns in reference.items():
        X, y = tables.load(shared, name)
        ranking = gw.rank_columns(X, y)
        for column, scores in columns.items():
            expected = approx((scores["info_gain"], scores["gain_ratio"]), abs=1e-9)
            assert (gw.information_gain(X[column], y), gw.gain_ratio(X[column], y)) == expected
            assert (ranking[column].information_gain, ranking[column].gain_ratio) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gw.entropy(), "either labels"),
        (lambda: gw.entropy([1], counts=[1]), "either labels"),
        (lambda: gw.information_gain(["a"], [1], threshold=1), "column of numbers"),
        (lambda: gw.split_information([1, 2], threshold="best"), "with labels"),
        (lambda: gw.entropy([]), "no values"),
        (lambda: gw.entropy(["a", None]), "missing .* 1 of 2"),
        (lambda: gw.entropy([1], base=1), "base must be"),
        (lambda: gw.entropy(counts=[1, -1]), "not -1"),
        (lambda: gw.entropy(counts=[0, 0]), "not all 0"),
        (lambda: gw.self_information(1.5), "probability"),
        (lambda: gw.self_information("half"), "probability"),
        (lambda: gw.information_gain([1, 2], [1]), "2 rows, but labels has 1"),
        (lambda: gw.information_gain([1, 2], None), "labels must be"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(gw.InputError, match=message):
        call()
