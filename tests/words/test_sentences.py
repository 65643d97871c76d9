"""What the outline, the rules and the reasons say about small tables."""

import datetime as dt

import numpy as np
import pytest

import gainwood as gw
from gainwood.errors import InputError
from gainwood.model import Model
from gainwood.settings import Settings
from gainwood.words.values import display_width
from gainwood.words.why import why_rows
from support.fitting import fit_tree

GREEDY = {"algorithm": "auto", "search": "greedy", "prune": False}


def fit(x, y, algorithm="id3", **settings):
    return Model(fit_tree({"x": x}, list(y), Settings(algorithm=algorithm, **settings)))


def test_the_weather_tree(examples):
    table = gw.read_table(examples / "weather.csv")
    model = Model(fit_tree(table.drop("play"), table["play"], Settings(algorithm="id3")))
    assert model.to_text().splitlines() == [
        "play  (14 rows: 5 no, 9 yes; else yes)",
        "├── outlook = overcast → yes  (4 rows)",
        "├── outlook = rain  (5 rows; else yes)",
        "│   ├── windy = false → yes  (3 rows)",
        "│   └── windy = true → no  (2 rows)",
        "└── outlook = sunny  (5 rows; else no)",
        "    ├── humidity = high → no  (3 rows)",
        "    └── humidity = normal → yes  (2 rows)",
        "",
        'A row that fits no branch (a missing or new value) gets the answer after "else".',
    ]
    assert "outlook = rain …  (5 rows; 2 leaves not shown)" in model.to_text(max_depth=1)
    assert model.rules().records()[2] == {
        "node": 5,
        "conditions": "outlook = rain and windy = true",
        "prediction": "no",
        "rows": 2,
        "support": pytest.approx(2 / 14),
        "confidence": 1,
        "lift": pytest.approx(14 / 5),
        "rate": 1,
    }
    assert model.rules().to_frame(fallbacks=True).height == 8
    assert model.why(table[0]) == (
        "play = no, because outlook is sunny and humidity is high. Its leaf holds 3 rows: 3 no."
    )


def test_repeated_tests_merge_into_a_range_with_exact_thresholds():
    model = fit([0.001, 0.002, 0.003, 0.004], "nyyn")
    conditions = [record["conditions"] for record in model.rules().records(fallbacks=True)]
    assert conditions == ["x ≤ 0.0015", "0.0015 < x ≤ 0.0035", "x > 0.0035", "x is missing"]
    assert "x is 0.002 (> 0.0015, ≤ 0.0035)" in model.why({"x": 0.002})


def test_the_rules_of_a_two_valued_column_say_where_other_values_go():
    model = fit([0, 1], "ny")
    assert "x = 1 → y" in model.to_text()
    assert "Any x up to 0.5 counts as 0, and any above as 1." in str(model.rules())
    assert "x is 0.7 (which goes with 1)" in model.why({"x": 0.7})


def test_gaps_and_new_values_are_named():
    model = fit(["oak"] * 2 + ["elm"] * 4, "nnyyyy")
    assert model.why({"x": "ash"}).endswith(
        "= y, because x is ash, which was not seen in training."
        " It stops at a node of 6 rows: 2 n, 4 y (33.3% n)."
    )
    assert "x is missing, for which there is no branch" in model.why({"x": None})
    assert "x is missing → y" in fit([1, 2, None, None], "nnyy").to_text()
    learnt = fit([1, 2, 3, 4, None], "nnyyy", **GREEDY)
    assert "x > 2.5 or missing → y" in learnt.to_text()
    assert "x is missing (which goes with > 2.5)" in learnt.why({"x": np.nan})


def test_c45_gives_the_blend():
    model = fit([1] * 12 + [2] * 8, "n" * 9 + "y" * 11, "c45")
    reason = model.why({"x": None})
    assert "60% goes where x = 1 (12 rows: 9 n, 3 y)" in reason
    assert reason.endswith("The blend is n 45%, y 55%.")


def test_a_time_with_a_zone_is_shown_in_utc_for_one_row_and_for_many():
    zone = dt.timezone(dt.timedelta(hours=8))
    times = [dt.datetime(2031, 5, 4, hour, tzinfo=zone) for hour in (10, 12)]
    model = fit(times, "ny")
    assert "x is 2031-05-04 02:00:00+00:00" in model.why(times[:1])
    assert why_rows(model.tree_, {"x": times[:1]}) == [model.why(times[:1])]


def test_a_single_leaf():
    model = fit(["a", "a"], "yn")
    assert model.to_text().endswith(" → n  (2 rows: 1 n, 1 y)")
    assert model.rules().records()[0]["conditions"] == "always"
    assert why_rows(model.tree_, {"x": ["b", None]}) == [model.why({"x": "a"})] * 2
    assert why_rows(model.tree_, {"x": []}) == []


def test_regression():
    model = fit([1, 1, 5, 5], [1.0, 3.0, 10.0, 12.0], task="regression", **GREEDY)
    assert "x = 1 → 2  (2 rows, ± 1)" in model.to_text()
    assert model.rules()[1].spread == pytest.approx(1)
    assert model.why([5]).endswith("2 rows: mean 11, standard deviation 1.")


def test_long_groups_are_wrapped_in_the_text_and_whole_in_the_rules():
    model = fit([f"город {at}" for at in range(100)] * 30, "ab" * 1500, **GREEDY)
    assert max(map(display_width, model.to_text().splitlines())) <= 120
    assert "… 44 more" in model.to_text()
    assert model.rules().records()[0]["conditions"].count("город") == 50


def test_a_tree_of_two_thousand_levels_prints_in_linear_space():
    model = fit(list(range(2001)), "ab" * 1000 + "a")
    assert max(map(len, model.to_text().splitlines())) < 200
    assert len(model.rules()) == 2001
    assert len(model.why({"x": 1999})) < 100


def test_else_is_shown_only_where_a_row_can_find_no_branch():
    # A gap stops at the first test of x, so none reaches the second.
    model = fit([1, 2, 3, 4], "nyyn")
    assert [rule.node for rule in model.rules().fallbacks] == [0]
    assert model.get_depth() == 2
    assert model.to_text().count("; else") == model.to_dot().count(", else") == 1


@pytest.mark.parametrize("max_depth", [-1, 1.5])
def test_the_outline_refuses_a_depth_that_is_no_count(max_depth):
    with pytest.raises(InputError, match="max_depth"):
        fit([1, 2], "ny").to_text(max_depth=max_depth)


def test_a_mean_gets_no_more_digits_for_lying_near_a_leafs():
    model = fit([1, 2, 3], [0.0, 100.001, 200.0], task="regression", algorithm="cart")
    assert "mean 100," in model.to_text()
