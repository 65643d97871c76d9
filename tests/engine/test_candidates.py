import numpy as np
import pytest

from gainwood.criteria.entropy import entropy_bits
from gainwood.engine import candidates
from gainwood.engine.assembly import assemble
from gainwood.engine.grower import grow
from gainwood.engine.plan import Plan
from gainwood.engine.subtree import grow_by_column, search_at_once
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.reshape import graft
from support.trees import random_columns

LEARNERS = [{"algorithm": "id3"}, {"algorithm": "c45"}, {}, {"task": "regression"}]


def finder(settings, n_rows, n_threads=1):
    rng = np.random.default_rng(n_rows)
    X, settings = random_columns(rng, n_rows), Settings(**settings)
    training = encode_training(X, rng.integers(0, 3, n_rows), task=settings.task)
    return candidates.SplitFinder(training, Plan.of(settings), n_threads)


def judged(settings, n_rows, n_threads=1):
    return finder(settings, n_rows, n_threads).search(np.arange(0, n_rows, 2))


@pytest.mark.parametrize("n_rows", [60, 20_000])
@pytest.mark.parametrize("settings", LEARNERS[2:])
def test_growing_by_a_column_is_splitting_by_it_and_then_growing_each_branch(settings, n_rows):
    found = finder(settings | {"max_depth": 4}, n_rows)
    dataset, plan = found.dataset, found.plan
    binned, params = dataset.binned, dataset.params(plan)
    searched = search_at_once(binned, params, dataset.entries())
    for each in filter(None, found.search().candidates):
        at = dataset.columns.tolist().index(each.column)
        raw = grow_by_column(binned, params, dataset.entries(), searched, at)
        grown = assemble(raw, dataset.scales, dataset.training.schema, dataset.columns)
        stump, branches = each.apply()
        below = {1 + at: grow(dataset, plan, part, depth=1) for at, part in enumerate(branches)}
        for name in ("column", "cut", "missing_branch", "listed_branch", "counts"):
            assert np.array_equal(getattr(grown, name), getattr(graft(stump, below), name))


@pytest.mark.parametrize("n_rows", [40, 3000])
@pytest.mark.parametrize("settings", LEARNERS)
def test_one_call_and_single_stumps_give_what_steps_and_a_batch_give(settings, n_rows):
    quick = judged(settings, n_rows)
    slow = judged(settings, n_rows, n_threads=2).with_every_stump()
    assert quick.winner == slow.winner
    assert any(slow.candidates)
    for found, expected in zip(quick.candidates, slow.candidates, strict=True):
        assert (found is None) == (expected is None)
        if found is not None:
            assert found[:6] == pytest.approx(expected[:6])
            assert found.threshold == expected.threshold
            assert np.array_equal(found.counts, expected.counts)


def test_the_gain_ratio_follows_from_the_counts():
    for each in filter(None, judged({"algorithm": "c45"}, 400).candidates):
        sizes = np.append(each.counts.sum(axis=1), each.stump.missing_counts.sum())
        expected = max(each.gain - each.correction, 0) / entropy_bits(sizes)
        assert each.gain_ratio == pytest.approx(expected)
