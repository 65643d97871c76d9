"""Node operations on every learner's trees, checked against rows routed by hand."""

import pickle
from dataclasses import fields

import numpy as np
import pytest

from gainwood.engine.candidates import search_entries
from gainwood.engine.counting import recount, recount_over
from gainwood.engine.dataset import prepare
from gainwood.engine.grower import grow
from gainwood.engine.plan import Plan
from gainwood.errors import InputError
from gainwood.learn import learn_tree
from gainwood.learn.finishing import finish
from gainwood.learn.operations import NodeOperations
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree import model_file
from gainwood.tree.conditions import branch_conditions
from gainwood.tree.reshape import graft
from support.partitions import mixed_table

LEARNERS = {
    "id3": Settings(algorithm="id3", max_depth=3),
    "c45": Settings(algorithm="c45", max_depth=4),
    "gini": Settings(algorithm="cart", max_depth=5, ccp_alpha=0.003),
    "regression": Settings(algorithm="cart", task="regression", max_depth=4),
}
FRAME = mixed_table(600).drop(columns="town")
X = FRAME.drop(columns=["label", "amount"])


def fitted(name, weights=None):
    settings = LEARNERS[name]
    y = FRAME["amount" if settings.task == "regression" else "label"]
    training = encode_training(X, y, weights, task=settings.task)
    return learn_tree(training, settings).nodes, NodeOperations(training, settings)


def assert_close(one, other, but=()):
    for name in {field.name for field in fields(one)} - {"rivals", *but}:
        ours, theirs = getattr(one, name), getattr(other, name)
        np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-7, err_msg=name)


def weights_by_hand(tree):
    """Each node's weight, from the conditions that the outputs print."""
    weights = {0: np.ones(len(X))}
    for node in range(len(tree.nodes)):
        conditions = branch_conditions(tree, node)
        for child, condition in zip(tree.nodes.children(node), conditions, strict=True):
            cells = X[condition.column.name]
            passes = cells.notna() & condition.present
            if condition.categories:
                passes &= cells.isin(condition.categories)
            if condition.above is not None:
                passes &= cells > condition.above
            if condition.at_most is not None:
                passes &= cells <= condition.at_most
            share = weights[node] @ passes / (weights[node] @ cells.notna())
            missing = share if tree.divides_rows else condition.missing
            weights[child] = weights[node] * np.where(cells.isna(), missing, passes)
    return [weights[node].sum() for node in range(len(tree.nodes))]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", LEARNERS)
def test_counting_the_training_rows_in_parts_gives_the_trees_own_counts(name, weighted):
    nodes, operations = fitted(name, np.linspace(0.1, 1.2, len(X)) if weighted else None)
    training, divides = operations.training, name == "c45"
    parts = [training.take(rows) for rows in np.split(np.arange(len(X)), [7, 250])]
    few = recount(nodes, parts[0], divides)
    assert few.weight[0] < 8 and not few.weight.all()
    n_classes = len(training.schema.classes)
    again = recount_over(few, lambda ask, merge: merge([*map(ask, parts)]), n_classes, divides)
    assert_close(again, nodes)


@pytest.mark.parametrize("name", ["id3", "gini", "regression"])
def test_growing_a_pruned_node_gives_its_subtree_back(name):
    nodes, operations = fitted(name)
    for node in np.flatnonzero(nodes.n_children)[:4].tolist():
        smaller = operations.prune(nodes, node)
        assert smaller.is_leaf[node] and len(smaller) < len(nodes)
        assert_close(operations.grow(smaller, node), nodes, but=["outcome"])


@pytest.mark.parametrize("name", LEARNERS)
def test_random_edits_keep_the_counts_true_and_the_model_sound(name):
    (nodes, operations), rng, n_done = fitted(name), np.random.default_rng(0), 0
    edits = [
        lambda at: operations.split(nodes, at, int(rng.integers(X.shape[1]))),
        lambda at: operations.split(nodes, at, 0, at=rng.normal() / 2),
        lambda at: operations.split(nodes, at, 3, groups=[["a", "g"], "b"]),
        lambda at: operations.split(nodes, at, 4, at="2030-02-15"),
        lambda at: operations.grow(nodes, at),
    ]
    for turn in range(30):
        try:
            nodes = edits[turn % len(edits)](int(rng.integers(min(len(nodes), 12))))
        except InputError as error:
            assert "without rows" in str(error) or "offers no split" in str(error)
            continue
        n_done += 1
        tree = finish(operations.training.schema, operations.settings, nodes)
        assert_close(model_file.from_json(model_file.to_json(tree), "It").nodes, nodes)
        np.testing.assert_allclose(nodes.weight, weights_by_hand(tree), rtol=1e-7)
    assert n_done > 15


def test_the_best_threshold_given_by_hand_sends_missing_values_where_the_learner_does():
    nodes, operations = fitted("regression")
    for column in (0, 1):
        best = operations.candidates(nodes, 1).candidates[column]
        by_hand = operations.split(nodes, 1, column, at=best.threshold)
        assert_close(by_hand, operations.split(nodes, 1, column))


@pytest.mark.parametrize(
    ("column", "given", "message"),
    [
        (0, {"at": 99}, "without rows"),
        (0, {"at": float("inf")}, "must be finite"),
        (0, {"groups": [["a"]]}, "give a threshold"),
        (3, {"at": 1}, "give groups"),
        (3, {"groups": [["z"]]}, "not a category"),
        (3, {"groups": [["a"], ["a"]]}, "two groups"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(column, given, message):
    nodes, operations = fitted("gini")
    with pytest.raises(InputError, match=message):
        operations.split(nodes, 0, column, **given)


@pytest.mark.parametrize("n_threads", [1, 2])
def test_applying_the_winner_and_grafting_its_branches_is_greedy_growth(n_threads):
    dataset, plan = prepare(encode_training(X, FRAME["label"])), Plan(max_depth=3)
    search = search_entries(dataset, plan, dataset.entries(), n_threads)
    stump, parts = search.candidates[search.winner].apply()
    below = {1 + at: grow(dataset, plan, part, depth=1) for at, part in enumerate(parts)}
    assert_close(graft(stump, below), grow(dataset, plan))


def test_soft_labels_grow_the_tree_of_repeated_rows():
    rng, plan = np.random.default_rng(0), Plan(max_depth=4, leaf_rows=5)
    rows, target = np.arange(len(X)).repeat(2), np.tile(np.array([0, 1], np.int32), len(X))
    weights = rng.integers(1, 9, len(rows)) * np.where(target == (X["x"] > 0).iloc[rows], 3.0, 1)
    dataset = prepare(encode_training(X, np.arange(len(X)) % 2))
    soft, entries = dataset.relabelled(plan, rows, target, weights)
    expected = grow(prepare(encode_training(X.iloc[rows], target, weights)), plan)
    assert_close(grow(soft, plan, entries), expected)


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared_error", "poisson"])
def test_growth_stops_at_a_least_decrease(criterion):
    is_number = criterion in ("squared_error", "poisson")
    y = np.exp(FRAME["amount"]) if is_number else FRAME["label"]
    training = encode_training(X, y, task="regression" if is_number else "classification")
    plan = Plan(criterion=criterion, correction=0)
    dataset = prepare(training, plan)
    search = search_entries(dataset, plan, dataset.entries())
    limit = search.candidates[search.winner].gain * len(X)
    plans = [Plan(criterion=criterion, correction=0, min_decrease=limit * x) for x in (0.99, 1.01)]
    assert [grow(dataset, each).n_leaves > 1 for each in plans] == [True, False]


def test_a_fitted_trees_arrays_cannot_be_changed():
    nodes, operations = fitted("gini")
    tree = finish(operations.training.schema, operations.settings, nodes)
    for each in (tree, pickle.loads(pickle.dumps(tree))):
        for array in (each.nodes.column, each.nodes.first_child, each.value, each.decision):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1
