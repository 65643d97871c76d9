import numpy as np
import pytest

from gainwood.errors import InputError
from gainwood.explain import explain
from gainwood.explain.arithmetic import work_out
from gainwood.model import Model
from gainwood.settings import Settings
from gainwood.table.encode import encode_training_for
from gainwood.tree.membership import rows_by_node
from support.explained import LEARNERS, example, mixed_table
from support.fitting import fit_tree

BY_HAND = {
    "liangshan": {
        0: (0.721928, {"Buddhist": 0.446439, "Shandong": 0.721928}),
        1: (0, None),
        2: (0, None),
    },
    "weather": {
        0: (
            0.940286,
            {"outlook": 0.246750, "temperature": 0.029223, "humidity": 0.151836, "windy": 0.048127},
        ),
        2: (0.970951, {"temperature": 0.019973, "humidity": 0.019973, "windy": 0.970951}),
        3: (0.970951, {"temperature": 0.570951, "humidity": 0.970951, "windy": 0.019973}),
        **dict.fromkeys([1, 4, 5, 6, 7], (0, None)),
    },
}


@pytest.mark.parametrize("name", BY_HAND)
def test_the_examples_match_hand_arithmetic_at_every_node(examples, name):
    X, y = example(examples, name)
    tree = fit_tree(X, y, Settings(algorithm="id3"))
    assert len(tree.nodes) == len(BY_HAND[name])
    for working in work_out(tree, encode_training_for(tree.schema, X, y)):
        entropy, gains = BY_HAND[name][working.node]
        assert working.impurity == pytest.approx(entropy, abs=1e-6)
        if gains:
            found = {split.column.name: split.gain for split in working.splits}
            assert found == pytest.approx(gains, abs=1e-6)


@pytest.mark.parametrize("learner", ["id3", "greedy"])
def test_a_greedy_tree_takes_the_winner_at_every_node(learner):
    X, y = mixed_table({})
    tree = fit_tree(X, y, Settings(**LEARNERS[learner]))
    workings = list(work_out(tree, encode_training_for(tree.schema, X, y)))
    assert sum(working.taken is not None for working in workings) > 5
    assert all(working.taken in (None, working.winner) for working in workings)


def test_the_rows_at_a_leaf_are_those_that_apply_sends_there():
    X, y = mixed_table({})
    tree = fit_tree(X, y, Settings(algorithm="id3"))
    ends, leaves = Model(tree).apply(X), np.flatnonzero(tree.nodes.is_leaf)
    found = rows_by_node(tree, encode_training_for(tree.schema, X, y), leaves)
    assert {node: rows.tolist() for node, rows, _ in found} == {
        leaf: np.flatnonzero(ends == leaf).tolist() for leaf in leaves
    }


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_another_table_is_refused(task):
    X, y = {"x": [1, 2, 3, 4]}, [0, 0, 1, 1]
    tree = fit_tree(X, y, Settings(task=task, search="greedy", prune=False))
    for other in [(X, y[::-1]), ({"x": X["x"] * 2}, y * 2), (X, y, [1, 1, 1, 5])]:
        with pytest.raises(InputError, match="same table"):
            explain(tree, *other)


def test_every_split_of_a_greedy_tree_with_class_weights_is_the_weighed_winner():
    X, y = mixed_table({})
    tree = fit_tree(X, y, Settings(**LEARNERS["greedy"], class_weight="balanced"))
    workings = work_out(tree, encode_training_for(tree.schema, X, y))
    assert {each.is_weighed_winner for each in workings if each.taken} == {True}


def test_c45_shows_a_rival_at_the_threshold_that_its_tree_would_have():
    X = {
        "sure": list("aaaabbbb") * 5,
        "x": [1.5, 1.5, 1.5, 163_579, 163_579, 163_580, 9e5, 9e5] * 5,
    }
    y = list("nnnnyyyy") * 5
    alone = fit_tree({"x": X["x"]}, y, Settings(algorithm="c45"))
    tree = fit_tree(X, y, Settings(algorithm="c45"))
    (root,) = work_out(tree, encode_training_for(tree.schema, X, y), [0])
    assert root.taken.column.name == "sure"
    assert root.splits[1].conditions[0].at_most == alone.threshold(0) == 1.5


@pytest.mark.parametrize("settings", LEARNERS.values(), ids=LEARNERS)
def test_a_minor_node_has_the_decision_of_a_full_one(settings):
    X, y = mixed_table(settings)
    tree = fit_tree(X, y, Settings(**settings))
    training = encode_training_for(tree.schema, X, y)
    pairs = zip(work_out(tree, training), work_out(tree, training, minor_share=2), strict=True)
    for full, minor in ((full, minor) for full, minor in pairs if full.taken):
        assert minor.is_minor
        assert minor.taken.gain == pytest.approx(full.taken.gain)
        is_tied = full.winner and full.winner.column.name == full.taken.column.name
        is_tied = is_tied and full.winner.gain == pytest.approx(full.taken.gain)
        assert (minor.taken is minor.winner) == bool(is_tied)
