"""Small tables, and their explanations."""

import numpy as np

import gainwood as gw
from gainwood import criteria
from gainwood.explain import explain
from gainwood.settings import Settings
from support.fitting import fit_tree
from support.trees import random_columns

LEARNERS = {
    "id3": {"algorithm": "id3"},
    "id3 with variants": {"algorithm": "id3", "divide_missing": True, "empty_branches": True},
    "c45": {"algorithm": "c45"},
    "greedy": {"search": "greedy", "prune": False},
    "default": {},
    "class weights": {"class_weight": "balanced"},
    "regression": {"task": "regression"},
}
CRITERIA = {
    name: {"algorithm": "cart", "criterion": name}
    | ({"task": "regression"} if criterion.is_regression else {})
    for name, criterion in criteria.CRITERIA.items()
}


TICKETS = {"ticket": [f"t{at}" for at in range(8)], "size": list("SSSSSLLL")}, list("nnnnyyyy")
XOR = {"a": list("ppqq") * 10, "b": list("uvuv") * 10}, list("nyyn") * 10
GAP = {"x": ["a", "a", "b", "b", None]}, list("nnyyy")
WEAK = {"x": ["a"] * 10 + ["b"] * 10}, list("yyyyyyyyyn" + "yyyyyyynnn")
NOISE = {"x": list("aaabbb")}, list("yynynn")


def example(examples, name):
    table = gw.read_table(examples / f"{name}.csv")
    return table[:, :-1], table[:, -1]


def explained(X, y, settings, weights=None, **options):
    return explain(fit_tree(X, y, Settings(**settings), weights), X, y, weights, **options)


def words(X, y, settings, **options):
    """The text on one line, so that a test need not know where lines break."""
    return " ".join(str(explained(X, y, settings, **options)).split())


def mixed_table(settings, n_rows=90):
    rng = np.random.default_rng(0)
    X = random_columns(rng, n_rows)
    cells = zip(X["tree"], X["count"], rng.random(n_rows) < 0.1, strict=True)
    y = [(tree in ("oak", "elm")) + ((count or 0) > 3) + int(noise) for tree, count, noise in cells]
    return X, y + rng.random(n_rows) if settings.get("task") else y
