"""With two classes, every output of the default tree counts the positive one."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from msgspec import structs

import gainwood as gw
from gainwood.draw.palette import SCALE, Palette
from gainwood.model import Model
from gainwood.tree.tree import decide
from support.english import visible_text

X = {"late": ["no"] * 75 + ["yes"] * 25}
Y = pl.Series("loan", ["good"] * 60 + ["bad"] * 15 + ["good"] + ["bad"] * 24)


def ranking(y=Y, weights=None, probabilities=None, decision=None, **settings):
    """One split with known counts, dressed as the default learner's."""
    tree = gw.ID3Classifier().fit(X, y, weights).tree_
    value = tree.value if probabilities is None else np.array([[p, 1 - p] for p in probabilities])
    settings = structs.replace(tree.settings, algorithm="auto", **settings)
    decision = decide(value) if decision is None else np.array(decision)
    return Model(replace(tree, settings=settings, value=value, decision=decision))


def everything(model):
    pictures = [visible_text(model.to_svg()), model.to_dot(), model.to_mermaid(), model.to_tikz()]
    texts = [model.to_text(), str(model.rules()), model.why({"late": "no"}), *pictures]
    return [text.replace("\\\\", " ").replace("\\%", "%").replace("#37;", "%") for text in texts]


def test_the_outline_leads_with_the_rate_and_the_share():
    assert ranking().to_text().splitlines() == [
        "Rate of loan = bad in 100 rows, with each leaf's prediction after the arrow",
        " rate  share     count",
        "39.0%   100%  39 / 100  loan",
        "20.0%  75.0%  15 /  75  ├── late = no → good",
        "96.0%  25.0%  24 /  25  └── late = yes → bad",
        "",
        "A row that fits no branch (a missing or new value) stops there and gets good.",
    ]


def test_rules_and_reasons_do_too():
    model = ranking()
    assert str(model.rules()).splitlines()[:2] == [
        "1. if late = no then the rate of loan = bad is 20.0%",
        "   15 of 75 rows, 75% of all rows, 0.51 × the overall rate, predicts good",
    ]
    assert [record["rate"] for record in model.rules().records()] == [0.2, 0.96]
    assert model.why({"late": "yes"}) == (
        "The rate of loan = bad is 96.0% (39.0% overall), because late is yes. That is 24 of 25 "
        "rows in its leaf, which holds 25% of all rows. The prediction is bad."
    )


@pytest.mark.parametrize(("positive", "rate"), [(None, "20.0%"), ("good", "80.0%")])
def test_every_output_gives_the_positive_rate_and_no_entropy(positive, rate):
    for text in everything(ranking(positive=positive)):
        assert rate in text
        assert "entropy" not in text


def test_a_textbook_tree_keeps_its_entropy_and_counts_one_class_in_every_leaf():
    model = gw.ID3Classifier().fit(X, Y)
    assert "→ good  (75 rows, 20.0% bad)" in model.to_text()
    assert "→ bad  (25 rows, 96.0% bad)" in model.to_text()
    assert "entropy 0.722" in model.to_svg()


@pytest.mark.parametrize(
    ("criterion", "root"),
    [("gini", "Gini 0.476, gain 0.217"), ("error", "error 0.390, gain 0.230")],
)
def test_a_cart_picture_gives_its_own_criterion(criterion, root):
    picture = gw.CARTClassifier(criterion=criterion).fit(X, Y).to_svg()
    assert root in picture
    assert "entropy" not in picture.lower()


def test_leaves_of_one_label_are_coloured_by_rate():
    y = pl.Series("loan", ["good"] * 75 + ["good"] * 20 + ["bad"] * 5)
    model = ranking(y)
    assert [Palette(model.tree_).of_node(node) for node in (1, 2)] == [SCALE[0], SCALE[-1]]
    assert "Every leaf predicts good." in model.to_svg()


def test_a_smoothed_probability_is_told_from_the_rate():
    model = ranking(probabilities=[0.39, 0.2, 0.883])
    assert model.why({"late": "yes"}).endswith("smoothed, the probability of loan = bad is 88.3%.")
    assert "smoothed" not in model.why({"late": "no"})
    assert "smoothed, by up to 7.7 points" in model.to_text()


def test_costs_are_stated_where_they_decide():
    model = ranking(costs=(("bad", "good", 5.0),), decision=[0, 0, 0])
    for text in everything(model):
        assert "predicting good for bad costs 5" in " ".join(text.split())
    assert "bad is predicted where its probability is above 16.7%" in model.to_text()
    assert "cost" not in model.why({"late": "yes"})


def test_weighted_rows_are_called_so():
    assert all("weighted" in text for text in everything(ranking(weights=[2.5] * 100)))
    assert not any("weighted" in text for text in everything(ranking()))


def test_a_label_that_is_a_number_stands_apart_from_its_rate():
    assert "96.0% are 1" in ranking((Y == "bad").cast(int)).to_svg()


@pytest.mark.parametrize("lengths", [(1000.25, 1000.45, 1000.05), (7.00001, 7.00002, 7.00003)])
def test_regression_leaves_get_the_digits_that_tell_them_apart(lengths):
    model = gw.TreeRegressor(search="greedy", prune=False)
    model.fit({"part": list("abc") * 5}, lengths * 5)
    for part, length in zip("abc", lengths, strict=True):
        reason = model.why({"part": part})
        for text in (model.to_text(), str(model.rules()), model.to_svg(), model.to_tikz(), reason):
            assert f"{length:,}" in text
        assert f"mean {length:,}" in reason
