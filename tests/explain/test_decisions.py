import re

import numpy as np
import pytest

from gainwood.explain import explain
from gainwood.settings import Settings
from support.explained import (
    GAP,
    LEARNERS,
    NOISE,
    TICKETS,
    WEAK,
    XOR,
    words,
)
from support.fitting import fit_tree
from support.tables import load


@pytest.mark.parametrize(
    ("table", "settings", "sentence"),
    [
        (TICKETS, {"algorithm": "id3"}, "Beware: ticket looks like an identifier"),
        (TICKETS, LEARNERS["greedy"], "ticket is left out although its gain would be 1"),
        (TICKETS, {"algorithm": "c45"}, "gain ratio = 0.5488/0.9544 = 0.5750"),
        (XOR, {"algorithm": "id3"}, "kept because the splits below it do gain. It ties with b"),
        (XOR, {"algorithm": "id3", "min_gain": 0}, "because no split gains anything"),
        (XOR, {"algorithm": "id3", "max_depth": 1}, "because no split gains anything"),
        (WEAK, {"algorithm": "id3", "min_gain": 0.5}, "no split gains more than min_gain, 0.5"),
        (WEAK, {"algorithm": "id3", "max_depth": 1}, "the depth limit, 1, is reached"),
        (WEAK, {"algorithm": "id3", "min_samples_leaf": 11}, "two branches of at least 11"),
        (WEAK, {"algorithm": "c45"}, "A subtree on x (leaves: 2) was removed"),
        (WEAK, {**LEARNERS["greedy"], "costs": (("n", "y", 5),)}, "has the least expected cost"),
        (WEAK, {"search": "greedy"}, "Pruning removed a subtree on x (leaves: 2)"),
        (WEAK, {}, "found no split worth another leaf"),
        (NOISE, {"algorithm": "id3"}, "No column divides these rows"),
        (({"x": ["a", "a"]}, ["y", "n"]), {"algorithm": "id3"}, "The classes n, y tie"),
        (GAP, {"algorithm": "c45", "prune": False}, "gain ratio = 0.8000/1.5219 = 0.5256"),
        (GAP, {"algorithm": "c45", "prune": False}, "Rows: 2.5 (n: 2, y: 0.5)"),
    ],
)
def test_reasons(table, settings, sentence):
    assert sentence in words(*table, settings)


def test_a_split_that_is_no_candidate_shows_its_true_gain_beside_the_rivals():
    X = {"weak": list("aaabbbab"), "strong": list("ppppqqqq")}
    y = list("nnnnyyyy")
    # A tree that had only the weak column stands for one whose search preferred it.
    tree = fit_tree({**X, "strong": ["p"] * 8}, y, Settings(search="greedy", prune=False))
    tree = type(tree)(tree.schema, Settings(), tree.nodes, tree.value, tree.decision)
    text = " ".join(str(explain(tree, X, y, node=0)).split())
    assert "The tree splits on weak, with a gain of 0.1887." in text
    assert "strong would win, with a gain of 1." in text
    assert "ensemble" in text


def test_a_leaf_below_a_raised_branch_does_not_claim_its_old_reason(shared):
    X, y = load(shared, "labor")
    text = words(X, y, LEARNERS["c45"])
    assert "removed a test of longterm-disability-assistance here and raised" in text
    assert "Growth had ended here before pruning raised a branch above" in text
    assert "subtree on education-allowance (leaves: 6): at confidence 0.25" in text


def test_pruning_is_named_only_where_it_removed_something():
    X, y = {"town": [f"t{at}" for at in range(300)] * 3}, np.arange(900) % 5 * 1e-9
    assert "(leaves: 0)" not in words(X, y, LEARNERS["regression"], full=True)


def test_c45_says_when_the_best_ratio_is_below_the_average_gain():
    X = {
        "rare": list("r" * 6 + "s" * 34),
        "wide": list("aaaabbbbccccddddeeff" + "abeeeeffffgggghhhhcd"),
    }
    text = words(X, ["y"] * 20 + ["n"] * 20, {"algorithm": "c45", "prune": False}, node=0)
    assert "wide wins" in text
    assert re.search(r"rare has a larger ratio, \S+ but its gain of \S+ is below the average", text)


@pytest.mark.parametrize("steer", [{"costs": ((1, 0, 20),)}, {"class_weight": ((0, 1), (1, 20))}])
def test_with_costs_the_winner_is_the_one_that_the_learner_preferred(steer):
    # Unweighted, `pure` wins by setting half of the 1s apart. Weighted, missing any is too dear.
    X = {"pure": list("a" * 10 + "b" * 90), "wide": list("a" * 55 + "b" * 45)}
    y = [1] * 20 + [0] * 80
    assert "pure wins" in words(X, y, LEARNERS["greedy"], node=0)
    text = words(X, y, {**LEARNERS["greedy"], **steer}, node=0)
    assert "The tree splits on wide" in text
    assert "this split has the largest corrected gain" in text
    assert "would win" not in text


def test_where_the_search_passes_over_the_best_gain_its_own_figures_are_given():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 12_000))
    X = {"decoy": a ^ b ^ (rng.random(12_000) < 0.3), "a": a, "b": b}
    tree = fit_tree(X, a ^ b, Settings())
    saving = {rival.column: f"{rival.saving:.3%}" for rival in tree.nodes.rivals[0]}
    text = words(X, a ^ b, {}, node=0)
    assert "decoy would win" in text
    assert f"this split saves {saving[tree.nodes.column[0]]}" in text
    assert re.search(rf"decoy \S+ {saving[0]}", text)
