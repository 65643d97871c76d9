import datetime as dt

import numpy as np
import pytest

import gainwood as gw


def threshold(x, y):
    return gw.TreeClassifier(max_leaves=2).fit({"x": x}, y).tree_.threshold(0)


def test_a_count_is_cut_at_a_whole_number():
    late = np.arange(600) % 6
    assert threshold(late, (late > 1) ^ (np.random.default_rng(0).random(600) < 0.1)) == 1


@pytest.mark.parametrize("unit", [1, 1e-9, -1e6])
def test_a_noisy_step_is_cut_at_the_round_value_beside_it(unit):
    rng = np.random.default_rng(0)
    income = rng.uniform(20_000, 90_000, 500)
    y = (income > 55_000) ^ (rng.random(500) < 0.15)
    assert threshold(income * unit, y) == float(f"{55_000 * unit:.1e}")


def test_an_exact_step_keeps_every_row_on_its_side():
    x = np.random.default_rng(0).random(5000)
    cut = threshold(x, x > 0.31234)
    assert ((x > cut) == (x > 0.31234)).all()
    assert cut == round(cut, 5)


def test_a_wide_gap_is_cut_well_inside():
    assert threshold([100, 99] * 20 + [190, 191] * 20, [0] * 40 + [1] * 40) == 150


def test_dates_are_cut_at_the_end_of_a_year():
    days = [dt.date(1950, 1, 1) + dt.timedelta(days=13 * at) for at in range(900)]
    assert threshold(days, [day.year > 1961 for day in days]) == dt.date(1961, 12, 31)
    times = np.array(days, "M8[us]")
    assert threshold(times, [day.year > 1961 for day in days]) == dt.datetime(1961, 12, 31)
