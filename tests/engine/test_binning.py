"""Codes follow the order of the values, however oddly those are spread."""

import numpy as np
import pytest

from gainwood.engine.dataset import prepare
from gainwood.engine.grower import grow
from gainwood.engine.plan import Plan
from gainwood.table.encode import encode_training
from gainwood.tree.predict import route

N_ROWS = 20_000


def odd_columns(rng):
    normal = rng.normal(size=N_ROWS)
    rare = rng.random(N_ROWS) < 0.002
    ends = [-np.inf, np.inf, np.finfo(float).max, np.finfo(float).min, 5e-324, -0.0, np.nan]
    return {
        "sorted": np.sort(normal),
        "negative": -np.exp(normal),
        "every size": normal * 10.0 ** rng.integers(-300, 300, N_ROWS),
        "huge": normal * 1e307 / 8,
        "tiny": normal * 1e-320,
        "rare extremes": np.where(rare, rng.choice(ends, N_ROWS), normal),
        "extremes": rng.choice(ends, N_ROWS),
        "rare values": np.where(rare, normal, 1.0),
        "rarely present": np.where(rare, normal, np.nan),
        "254 values": rng.integers(0, 254, N_ROWS),
        "256 values": rng.integers(0, 256, N_ROWS),
        "spikes": np.where(normal > 0, np.round(normal * 30), normal),
        "neighbours": 1 + rng.integers(0, 2000, N_ROWS) * 2.0**-52,
        "any integer": rng.integers(1 - 2**63, 2**63 - 1, N_ROWS),
        "end integers": rng.choice([1 - 2**63, 0, 2**63 - 2, 2**63 - 1], N_ROWS),
        "times": rng.integers(0, 10**15, N_ROWS).astype("datetime64[us]"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_each_code_is_the_one_that_a_search_of_the_edges_gives(seed):
    training = encode_training(odd_columns(np.random.default_rng(seed)), np.arange(N_ROWS) % 2)
    binned = prepare(training, n_threads=2).binned
    np.testing.assert_array_equal(binned.codes, binned.codes_by_column.T)
    for at, cells in enumerate(training.table.columns):
        keys, name = cells.keys(), training.schema.names[at]
        np.testing.assert_array_equal(
            binned.codes[:, at], binned.edges[at].searchsorted(keys), name
        )
        present = np.unique(keys[binned.codes[:, at] > 0])
        assert binned.columns[at].n_distinct == min(len(present), 254), name


@pytest.mark.parametrize("name", odd_columns(np.random.default_rng(0)))
def test_any_set_of_values_is_learnt_without_error(name):
    rng = np.random.default_rng(1)
    column = odd_columns(rng)[name]
    ranks = np.unique(column, return_inverse=True)[1]
    changes = rng.integers(0, ranks.max() + 1, 12)
    training = encode_training({name: column}, (ranks[:, None] > changes).sum(axis=1) % 3)
    nodes = grow(prepare(training), Plan())
    ends = route(nodes, training.schema, training.table)
    np.testing.assert_array_equal(nodes.counts.argmax(axis=1)[ends], training.target)
