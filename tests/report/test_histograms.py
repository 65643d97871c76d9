import datetime as dt

import numpy as np
import pytest

from gainwood.report import to_html
from support.fitting import fit_tree
from support.pictured import LEARNERS, unpacked


@pytest.mark.parametrize("learner", ["id3", "c45"])
@pytest.mark.parametrize(
    "values",
    [
        [1.0, 2.0, 3.0, 4.5],
        [1.0000000000000002, 1.0000000000000002, 1.0000000000000004, 1.0000000000000004],
        [-np.inf, -1.7e308, 1.7e308, np.inf],
        [0, 0, 5e-324, 5e-324],
        [-(2**63) + 1, 2**53, 2**53 + 1, 2**63 - 1],
        [dt.date.min, dt.date(2031, 5, 4), dt.date(2031, 5, 5), dt.date.max],
        [dt.time(0), dt.time(1), dt.time(23), dt.time.max],
    ],
)
def test_the_bars_on_each_side_of_the_threshold_hold_its_branchs_rows(learner, values):
    X, y = {"x": values * 5}, ["a", "a", "b", "b"] * 5
    weights = [1, 2, 3, 4] * 5
    tree = fit_tree(X, y, LEARNERS[learner], weights)
    histogram = unpacked(to_html(tree, X, y, weights, with_quality=False))["histograms"]["0"]
    bars, cut = histogram["bars"], histogram["cut"]
    assert len(bars) <= 12
    for side, rows in ((bars[:cut], 15), (bars[cut:], 35)):
        parts = [part for bar in side for part in bar]
        assert sum(weight for _, weight in parts) == pytest.approx(rows)
        assert len({colour for colour, _ in parts}) == 1
