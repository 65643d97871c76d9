"""Rows that belong together stay together, and later rows are scored by earlier ones."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.quality.folds import divide_rows
from gainwood.quality.units import find_units, read_keys
from gainwood.table.encode import encode_training


def noise(n_rows=300):
    rng = np.random.default_rng(0)
    return pl.DataFrame({"u": rng.random(n_rows), "v": rng.random(n_rows)}), rng.random(
        n_rows
    ) < 0.4


def divided(X, y, weights=None, groups=None, time=None):
    keys = read_keys(X, groups, "groups", weights), read_keys(X, time, "time", weights)
    return divide_rows(encode_training(X, y, weights), 0, *keys)


def assert_kept_together(folds, labels):
    for fitted, scored in folds.splits:
        assert not set(labels[fitted]) & set(labels[scored])


def test_copies_and_groups_are_chained_together():
    X, y = noise(40)
    rows = np.arange(40).repeat(2)
    groups = np.append(np.arange(1, 41) // 2, np.arange(100, 140))  # Chains the first 20 rows.
    units, division = find_units(
        encode_training(X[rows], y[rows]), read_keys(X[rows], groups, "groups", None)
    )
    assert (division.copies, len(set(units[:40])), len(set(units))) == (40, 1, 21)


def test_equal_rows_of_a_few_categories_are_separate_observations():
    rng = np.random.default_rng(0)
    X = {"a": rng.choice(["p", "q"], 200), "b": rng.choice(["r", "s", "t"], 200)}
    quality = gw.ID3Classifier().fit(X, X["a"] == "p").assess(X, X["a"] == "p")
    assert (quality.division.copies, quality.score().tree.value) == (0, 1)


def test_a_table_of_counts_is_scored_as_its_rows_would_be():
    X, y, counts = {"a": list("ppqq")}, [0, 1, 0, 1], [90, 10, 20, 80]
    quality = gw.ID3Classifier().fit(X, y, counts).assess(X, y, counts)
    assert (quality.rows, quality.score().tree.value) == (200, pytest.approx(0.85))


@pytest.mark.parametrize("n_groups", [3, 60])
def test_named_groups_stay_in_one_fold_and_every_row_is_scored(n_groups):
    X, y = noise()
    groups = np.arange(300) % n_groups
    folds = divided(X, y, groups=groups)
    assert_kept_together(folds, groups)
    assert sorted(np.concatenate([scored for _, scored in folds.splits])) == list(range(300))
    assert (len(folds.splits), folds.division.groups) == (min(n_groups, 5), n_groups)


def test_groups_follow_the_rows_that_have_weight():
    X, y = noise()
    groups, weights = np.arange(300) // 10, (np.arange(300) % 3) / 2
    assert_kept_together(divided(X, y, weights, groups), groups[weights > 0])


def test_an_exact_income_keeps_a_customers_rows_together_though_it_may_be_tested():
    rng = np.random.default_rng(0)
    who = np.arange(200).repeat(5)
    X = {"income": rng.choice(90_000, 200, replace=False)[who], "spend": rng.random(1_000)}
    folds = divided(X, (rng.random(200) < 0.5)[who])
    assert not folds.training.schema.columns[0].identifier
    assert_kept_together(folds, who)


@pytest.mark.parametrize(
    ("spell", "first"),
    [
        (lambda month: month, "9"),
        (lambda month: dt.date(2031, month, 1), "2031-09-01"),
        (lambda month: f"2031-{month:02}", "2031-09"),
    ],
)
def test_the_latest_fifth_is_scored_and_equal_times_stay_on_one_side(spell, first):
    X, y = noise()
    months = np.random.default_rng(0).permutation(np.arange(300) % 10 + 1)
    folds = divided(X, y, time=[spell(int(month)) for month in months])
    ((fitted, scored),) = folds.splits
    assert (set(months[fitted]), set(months[scored])) == (set(range(1, 9)), {9, 10})
    assert (folds.method, folds.division.scored_from) == ("later rows", first)


def test_later_rows_of_a_group_are_scored_by_a_tree_that_has_not_met_it():
    X, y = noise()
    groups, months = np.divmod(np.arange(300), 10)
    folds = divided(X, y, groups=groups, time=months)
    assert_kept_together(folds, groups)
    assert all(months[fitted].max() < months[scored].min() for fitted, scored in folds.splits)
    assert sum(len(scored) for _, scored in folds.splits) == 60


def test_a_rule_that_has_stopped_holding_is_exposed_by_time():
    X, _ = noise()
    day = np.arange(300)
    y = (X["u"].to_numpy() > 0.5) != (day >= 240)
    model = gw.CARTClassifier(max_depth=1).fit(X, y)
    assert model.assess(X, y).verdict == "better"
    assert model.assess(X, y, time=day).verdict == "no better"


def test_a_test_table_scores_the_model_itself_and_its_seen_rows_are_counted():
    X, y = noise()
    model = gw.TreeClassifier(search="greedy").fit(X[:200], y[:200])
    quality = model.assess(X[:200], y[:200], test=(X[170:], y[170:]))
    assert quality.scores == model.evaluate(X[170:], y[170:]).scores
    assert (quality.division.seen_rows, len(quality.sizes)) == (30, 4)
    assert model.assess(X[:200], y[:200], test=(X[200:], y[200:])).division.seen_rows == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "w"}, "names the column 'w'"),
        ({"groups": [1] * 300}, "all rows in one group"),
        ({"groups": [1, 2]}, "300 rows, but groups has 2"),
        ({"time": [5] * 300}, "same in every row"),
        ({"time": [None, *range(299)]}, "missing in 1 of 300"),
        ({"time": ["May", "June"] * 150}, "order is not known"),
        ({"time": "u", "test": noise()}, "Give one of them"),
        ({"test": noise()[0]}, r"must be \(X, y\)"),
    ],
)
def test_what_cannot_divide_the_rows_is_refused(options, message):
    with pytest.raises(gw.InputError, match=message):
        gw.ID3Classifier(max_depth=1).fit(*noise()).assess(*noise(), **options)


def test_the_settings_overrule_the_reading_of_copies_and_choose_the_deciding_score():
    X, y = noise(50)
    rows = np.arange(50).repeat(2)
    for options, expected in [
        ({}, (50, "auc")),
        ({"copies": "evidence", "objective": "accuracy"}, (0, "accuracy")),
    ]:
        model = gw.TreeClassifier(max_depth=1, search="greedy", **options).fit(X[rows], y[rows])
        for quality in (model.assess(X[rows], y[rows]), model.evaluate(X[rows], y[rows])):
            assert (quality.division.copies, quality.aim) == expected
