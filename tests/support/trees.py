"""Random trees over random tables, built by no learner, and an obvious way to follow them."""

import datetime as dt

import numpy as np

from gainwood.runtime.memory import MISSING
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.conditions import branch_conditions
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Tree, decide
from gainwood.tree.tree import Test as Kind


def random_columns(rng, n_rows, *, unseen=False):
    """A dict of columns of every kind, with gaps."""
    start = dt.datetime(2031, 5, 4)
    pools = {
        "tree": ["oak", "elm", "fir", "yew", "晴れ", ""] + ["ash"] * unseen,
        "flag": [False, True],
        "dose": [-1e300, -1.5, -0.0, 0.0, 1e-9, 0.1, 2.0, 1e300] + [np.inf, -np.inf] * unseen,
        "count": list(range(-3, 9)),
        "big": [2**53 + at for at in range(5)],
        "day": [start.date() + dt.timedelta(at) for at in range(5)],
        "moment": [start + dt.timedelta(microseconds=at) for at in range(5)],
        "clock": [dt.time(at, 30) for at in range(5)],
        "span": [dt.timedelta(seconds=at) for at in range(-2, 3)],
    }
    return {
        name: [[*pool, None][at] for at in rng.integers(0, len(pool) + 1, n_rows)]
        for name, pool in pools.items()
    }


def random_tree(rng, X, *, algorithm="auto", task="classification", n_splits=25):
    """A valid tree with arbitrary tests on the columns of X, and arbitrary counts."""
    n_rows = len(next(iter(X.values()))) if isinstance(X, dict) else len(X)
    is_regression = task == "regression"
    y = rng.random(n_rows) if is_regression else np.array(["a", "b", "c"])[np.arange(n_rows) % 3]
    training = encode_training(X, y, task=task)
    tests, listed, n_nodes = [], [], 1
    while len(tests) < n_nodes:
        is_last = len(tests) == n_nodes - 1
        if n_splits and (is_last or rng.random() < 0.7):
            n_splits -= 1
            tests.append(_random_test(rng, training, listed, algorithm))
            n_nodes += tests[-1][0]
        else:
            tests.append((0, Kind.LEAF, -1, 0, NO_BRANCH, 0))
    n_children, test, column, cut, missing_branch, n_listed = np.array(tests).T.copy()
    category, branch = np.array(listed, dtype=np.int64).reshape(-1, 2).T.copy()
    counts = rng.integers(1, 9, (n_nodes, 1 if is_regression else 3)).astype(float)
    nodes = Nodes(
        *(n_children, test, column, cut, missing_branch, n_listed, category, branch),
        counts=counts,
        mean=rng.random(n_nodes) * is_regression,
        deviation=rng.random(n_nodes) * is_regression,
        outcome=np.where(n_children, Outcome.SPLIT, Outcome.NO_GAIN),
        removed_leaves=np.zeros(n_nodes, dtype=np.int64),
        removed_column=np.full(n_nodes, -1),
    )
    counts[:] = nodes.sum_over_leaves(counts)
    value = nodes.mean[:, None] if is_regression else counts / counts.sum(axis=1, keepdims=True)
    return Tree(
        training.schema, Settings(algorithm=algorithm, task=task), nodes, value, decide(value)
    )


def _random_test(rng, training, listed, algorithm):
    at = int(rng.integers(len(training.schema.columns)))
    n_categories = len(training.schema.columns[at].categories)
    cut, n_listed = 0, 0
    if n_categories:
        n_listed = int(rng.integers(2, n_categories + 1))
        test, n_branches = Kind.CATEGORIES, int(rng.integers(2, min(n_listed, 4) + 1))
        codes = np.sort(rng.permutation(n_categories)[:n_listed])
        listed.extend(zip(codes, rng.permutation(n_listed) % n_branches, strict=True))
    elif algorithm != "c45" and rng.random() < 0.1:
        return 2, Kind.PRESENCE, at, 0, 1, 0
    else:
        keys = training.table.columns[at].keys()
        test, n_branches, cut = Kind.THRESHOLD, 2, int(rng.choice(keys[keys != MISSING]))
    missing = NO_BRANCH if algorithm == "c45" else int(rng.integers(-1, n_branches + 1))
    return n_branches + (missing == n_branches), test, at, cut, missing, n_listed


def follow_by_hand(tree, row, node=0):
    """(end node, value) for a dict of plain values, from the conditions that outputs print."""
    conditions = branch_conditions(tree, node)
    children = tree.nodes.children(node)
    for condition, child in zip(conditions, children, strict=True):
        if _passes(condition, row[condition.column.name]):
            return follow_by_hand(tree, row, child)
    if conditions and tree.divides_rows and row[conditions[0].column.name] is None:
        return node, sum(tree.share[at] * follow_by_hand(tree, row, at)[1] for at in children)
    return node, tree.value[node]


def _passes(condition, value):
    if value is None:
        return condition.missing
    if condition.categories is not None:
        return value in condition.categories
    is_above = condition.above is None or value > condition.above
    return (
        condition.present and is_above and (condition.at_most is None or value <= condition.at_most)
    )
