"""The arithmetic of C4.5's and CART's pruning."""

import numpy as np
import pytest
from msgspec.structs import replace

import gainwood as gw
from gainwood.explain.pruning.estimated_errors import Replay
from gainwood.learn import learn_tree
from gainwood.learn.c45.estimates import RAISE
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from support.explained import words
from support.trees import random_columns


def test_the_steps_shown_lead_to_the_learners_tree():
    n_raised = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        X = random_columns(rng, 80)
        y = [(tree == "oak") ^ (rng.random() < 0.3) for tree in X["tree"]]
        training = encode_training(X, y, rng.random(80) * 3 if seed % 3 == 0 else None)
        settings = Settings(algorithm="c45", min_samples_leaf=1 + seed % 2, confidence=0.4)
        replay = Replay(learn_tree(training, replace(settings, prune=False)), training)
        found, real = replay.pruned(), learn_tree(training, settings).nodes
        assert found.column[found.weight > 0].tolist() == real.column.tolist()
        assert found.counts[found.weight > 0] == pytest.approx(real.counts, abs=1e-4)
        n_raised += sum(step.choice == RAISE for step in replay.steps)
    assert n_raised > 3


def test_c45_shows_the_estimates_of_a_leaf_and_of_its_subtree():
    X, y = {"x": ["a"] * 6 + ["b"] * 9 + ["c"]}, ["d"] * 15 + ["r"]
    for options in ({}, {"node": 0}):
        text = words(X, y, {"algorithm": "c45"}, digits=3, **options)
        assert "estimate = 6·0.206 + 9·0.143 + 1·0.750 = 3.273" in text
        assert "(1/16) estimate = 16·0.155 = 2.476" in text
        assert "replaced by a leaf" in text
    assert "estimate" not in words(X, y, {"algorithm": "c45", "prune": False})


def test_cart_shows_each_alpha_and_the_tree_in_use():
    X, y = gw.example("weather")
    alphas = gw.CARTClassifier().cost_complexity_pruning_path(X, y).ccp_alphas
    text = words(X, y, {"algorithm": "cart", "ccp_alpha": float(alphas[1])})
    assert all(f") = {alpha:.4f}" in text for alpha in alphas[1:])
    assert alphas[1] == pytest.approx(alphas[2])
    assert "the tree is that of step 2." in text
    assert "by no more than alpha" in text


@pytest.mark.parametrize(("base", "shown"), [(2, "0.15"), (10, "0.0452")])
def test_alpha_and_min_gain_are_in_the_base_of_the_gains_beside_them(examples, base, shown):
    weather = gw.read_table(examples / "weather.csv")
    X, y = weather.drop("play"), weather["play"]
    cart = gw.CARTClassifier(criterion="entropy", ccp_alpha=0.15).fit(X, y)
    text = " ".join(str(cart.explain(X, y, base=base)).split())
    assert f"With alpha = {shown}, the tree is that of step 2." in text
    assert f"no more than alpha, {shown}, for" in text
    X = X.select("windy")
    text = " ".join(str(gw.ID3Classifier(min_gain=0.15).fit(X, y).explain(X, y, base=base)).split())
    assert f"more than min_gain, {shown}." in text
