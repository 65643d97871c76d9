"""Columns that are filled in after the outcome are named, and honest strong ones are not."""

import numpy as np
import pytest

import gainwood as gw

RNG = np.random.default_rng(0)
LEFT = RNG.random(600) < 0.25
MARKED = LEFT & (RNG.random(600) < 0.7)
AMOUNT = RNG.random(600) + 1


def leaks(column, y=LEFT):
    X = {"noise": AMOUNT[::-1][: len(y)], "x": column}
    return gw.CARTClassifier(max_depth=2).fit(X, y).assess(X, y).leaks


@pytest.mark.parametrize(
    ("column", "sign", "value"),
    [
        (np.where(MARKED, AMOUNT, np.nan), "filled", None),
        (np.where(MARKED, np.nan, AMOUNT), "missing", None),
        (np.where(MARKED, AMOUNT, 0), "unequal", 0),
        (np.where(MARKED, "closed", np.where(AMOUNT > 1.5, "new", "old")), "equal", "closed"),
    ],
)
def test_a_mark_that_only_one_class_has_is_a_partial_leak(column, sign, value):
    (leak,) = leaks(column)
    assert (leak.column, leak.sign, leak.value, leak.label) == ("x", sign, value, True)
    assert (leak.share, leak.share_of_others) == pytest.approx((MARKED.sum() / LEFT.sum(), 0))


@pytest.mark.parametrize(
    "column",
    [
        AMOUNT + 0.8 * LEFT,
        np.where(MARKED | (AMOUNT > 1.9), AMOUNT, np.nan),
        np.where(~LEFT & (AMOUNT > 1.5), "two years", "monthly"),
    ],
)
def test_a_column_that_is_only_strong_is_no_leak(column):
    assert leaks(column) == []


def test_a_few_rows_prove_no_leak():
    assert leaks(np.where(MARKED, AMOUNT, np.nan)[:25], LEFT[:25]) == []
