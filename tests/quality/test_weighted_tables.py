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


def test_line_numbers_do_not_change_the_scores_of_a_table_of_counts():
    rng = np.random.default_rng(0)
    cells = [(a, b, label) for a in "pqrs" for b in "tuvw" for label in (0, 1)]
    first, second, y = map(list, zip(*cells, strict=True))
    counts = [rng.poisson(40 if (a in "pq") == label else 10) for a, _, label in cells]
    X = {"first": first, "second": second}
    numbered = X | {"id": [f"line {at}" for at in range(len(y))]}

    def assessed(table):
        model = gw.TreeClassifier().fit(table, y, counts)
        return model.assess(table, y, counts).score("auc").tree.value, widths(model)

    assert assessed(numbered) == assessed(X)
    assert assessed(numbered)[0] > 0.75
