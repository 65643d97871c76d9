import numpy as np
import pytest

from gainwood.explain import explain
from gainwood.settings import Settings
from support.explained import (
    LEARNERS,
    words,
)
from support.fitting import fit_tree


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_a_brief_large_tree_gives_small_nodes_rivals_by_score(algorithm, monkeypatch):
    monkeypatch.setattr("gainwood.explain.detail._MANY_INNER_NODES", 0)
    rng = np.random.default_rng(0)
    X = rng.random((300, 3))
    y = (np.sin(30 * X[:, 0]) + X[:, 1] + X[:, 2] > 1).astype(int)
    tree = fit_tree(X, y, Settings(algorithm=algorithm, prune=False))
    last = int(np.where(tree.nodes.is_leaf, np.inf, tree.nodes.weight).argmin())
    parts = explain(tree, X, y, node=[0, last], brief=True).html_by_node()
    assert "<th>split</th>" in parts[0]
    assert "<th>split</th>" not in parts[last]
    assert "<th>column</th>" in parts[last]
    assert "Split on" in parts[last]


def test_a_split_too_long_for_the_table_is_given_by_its_shorter_branch():
    towns = ["Ur", "Llanfairpwllgwyngyll", "Chargoggagoggmanchauggagogg"] * 10
    X, y = {"town": towns, "other": list("ab") * 15}, list("ynn") * 10
    assert "town Ur | the rest" in words(X, y, LEARNERS["greedy"], node=0)
