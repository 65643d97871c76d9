import numpy as np
import pytest

from gainwood.runtime.jit import forced
from gainwood.table.copies import find_copies, row_digests
from gainwood.table.encode import encode_training


def training_of(X, y, weights=None, task="classification"):
    return encode_training(X, y, weights, categorical=(), task=task)


def table(n_rows, n_values, n_columns=3):
    rng = np.random.default_rng(0)
    return rng.integers(n_values, size=(n_rows, n_columns)), rng.integers(2, size=n_rows)


def test_rows_share_a_group_exactly_when_they_are_equal():
    X, y = table(3000, 6, 4)
    X = np.where(X == 0, np.nan, X - 3.0)
    group = find_copies(training_of(X, y)).group
    rows = [repr(row) for row in np.column_stack([X, y]).tolist()]
    assert len(set(zip(rows, group, strict=True))) == len(set(rows)) == group.max() + 1


def test_digests_are_the_same_compiled_and_are_evenly_spread():
    training = training_of(*table(2000, 1000))
    with forced(compiled=False):
        plain = row_digests(training)
    with forced(compiled=True):
        assert row_digests(training).tolist() == plain.tolist()
    assert np.bincount((plain >> 62) + 2) == pytest.approx(500, abs=70)


@pytest.mark.parametrize("n_columns", [1, 3])
def test_copies_of_measurements_are_one_observation_as_rows_or_as_weights(n_columns):
    X, y = table(60, 100_000, n_columns)
    repeated = find_copies(training_of(X.repeat(4, axis=0), y.repeat(4)))
    weighted = find_copies(training_of(X, y, np.full(60, 4)))
    assert not repeated.are_evidence
    assert not weighted.weights_are_counts
    assert repeated.observations.sum() == weighted.observations.sum() == 60


def test_equal_rows_of_a_few_categories_are_evidence_as_rows_or_as_counts():
    X, y = table(2000, 3)
    cells, counts = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
    assert find_copies(training_of(X, y)).observations.sum() == 2000
    assert find_copies(training_of(cells[:, :3], cells[:, 3], counts)).observations.sum() == 2000


def test_measurements_that_many_rows_share_with_different_outcomes_are_evidence():
    stores, _ = table(50, 1000)
    y = np.random.default_rng(1).random(5000) < 0.2
    assert find_copies(training_of(stores.repeat(100, axis=0), y)).observations.sum() == 5000


def test_a_survey_of_a_few_categories_has_an_observation_for_each_row():
    X, y = table(2000, 3)
    weights = np.random.default_rng(1).integers(2000, 3000, len(y))
    assert find_copies(training_of(X, y, weights)).observations.sum() == 2000


def test_the_reading_can_be_overruled():
    training = training_of(*table(60, 1000), np.full(60, 4))
    assert find_copies(training, "evidence").observations.sum() == 240
    assert find_copies(training_of(*table(2000, 2, 2)), "once").observations.sum() == 8
