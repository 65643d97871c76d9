"""Intervals and folds take a weight for what it is: a count of rows, or one row's importance."""

import numpy as np
import pytest

import gainwood as gw


def widths(model):
    return [segment.training.rate.high - segment.training.rate.low for segment in model.segments()]


@pytest.mark.parametrize("weight", [40, 40.5])
def test_heavy_rows_make_a_saved_models_intervals_no_narrower(weight, tmp_path):
    X, y = gw.example("loans")
    plain = gw.TreeClassifier(max_leaves=2).fit(X, y)
    gw.TreeClassifier(max_leaves=2).fit(X, y, np.full(len(y), weight)).save(tmp_path / "m.json")
    heavy = gw.load(tmp_path / "m.json")
    assert widths(heavy) == pytest.approx(widths(plain))
    assert widths(heavy.recount(X, y)) == pytest.approx(widths(plain))
