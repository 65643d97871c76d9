"""The tables of every threshold and grouping."""

import numpy as np
import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.engine.plan import Plan
from gainwood.explain.arithmetic import work_out
from gainwood.explain.every_split import every_split
from gainwood.learn import learn_tree
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from support.explained import CRITERIA, LEARNERS, mixed_table, words

LEARNERS = CRITERIA | {name: LEARNERS[name] for name in ("id3", "id3 with variants", "c45")}


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_best_of_all_candidates_is_the_engines(learner):
    settings = Settings(**LEARNERS[learner], max_depth=2, min_samples_leaf=1, prune=False)
    X, y = mixed_table(LEARNERS[learner])
    training = encode_training(X, y, np.arange(len(y)) % 3 + 1, task=settings.task)
    plan, n_compared = Plan.of(settings), 0
    for working in work_out(learn_tree(training, settings), training):
        for best in working.splits:
            if not (plan.multiway and best.column.kind == "category"):
                at = training.schema.names.index(best.column.name)
                listed = every_split(training, plan, working, at)
                same = np.isclose(listed.gains, best.gain, atol=1e-6)
                assert listed.remainders[same][:1] == pytest.approx([best.remainder], abs=1e-6)
                # C4.5 allows only the cuts that leave enough rows on each side.
                assert learner == "c45" or same[listed.gains.argmax()]
                n_compared += 1
    assert n_compared > 3


def test_thresholds_are_listed_in_order_with_the_class_boundaries():
    X, y = {"t": [40, 48, 60, 72, 80, 90]}, list("nnyyyn")
    text = words(X, y, LEARNERS["id3"], node=0, candidates="t", digits=3)
    assert "Thresholds of t: 5" in text
    assert "0.191 > ≤ 54 n: 2 n: 1, y: 3 0.541 0.459 the class changes ≤ 66" in text


def test_long_lists_are_cut_and_say_so():
    X = {"t": np.arange(300) / 7, "c": [f"c{at % 13}" for at in range(300)]}
    text = words(X, np.arange(300) % 5 > 2, CRITERIA["gini"], node=0, candidates=True)
    assert "not in the table: 99." in text
    assert "too many groupings" in text


def test_an_unknown_column_is_refused():
    with pytest.raises(gw.InputError, match="no column 'z'"):
        words({"x": [1, 2]}, [0, 1], LEARNERS["id3"], candidates="z")


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_ordered_categories_offer_only_thresholds(algorithm, capsys):
    options = ["--ordered", "temperature=cool,mild,hot", "--candidates", "all", "--node", "0"]
    assert run(["explain", "example:weather", "-a", algorithm, *options]) == 0
    text = capsys.readouterr().out
    assert "Thresholds of temperature: 2" in text
    assert "> ≤ mild  no: 3, yes: 7" in text
