import numpy as np
import pytest

from gainwood.criteria.entropy import entropy_bits
from gainwood.engine import candidates
from gainwood.engine.plan import Plan
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from support.trees import random_columns

LEARNERS = [{"algorithm": "id3"}, {"algorithm": "c45"}, {}, {"task": "regression"}]


def judged(settings, n_rows):
    rng = np.random.default_rng(n_rows)
    X, settings = random_columns(rng, n_rows), Settings(**settings)
    training = encode_training(X, rng.integers(0, 3, n_rows), task=settings.task)
    return candidates.SplitFinder(training, Plan.of(settings)).search(np.arange(0, n_rows, 2))


@pytest.mark.parametrize("n_rows", [40, 3000])
@pytest.mark.parametrize("settings", LEARNERS)
def test_one_call_and_single_stumps_give_what_steps_and_a_batch_give(settings, n_rows, monkeypatch):
    quick = judged(settings, n_rows)
    monkeypatch.setattr(candidates, "_search_at_once", lambda *arguments: None)
    slow = judged(settings, n_rows).with_every_stump()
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
