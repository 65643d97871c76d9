"""Telling rows that chance repeated from copies of one observation.

In a table of a few categories equal rows are expected, and each is evidence. Chance cannot repeat
a row of measurements, so its copies, or its whole-number weight, are one observation that matters
more. A whole weight is judged as so many equal rows would be.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gainwood.runtime.jit import EntryPoint, inline_kernel
from gainwood.runtime.memory import MISSING, Floats, Ints, describe, float_keys, read_keys
from gainwood.settings import CopiesReading
from gainwood.table.encoded import Training
from gainwood.table.schema import CopiesTaken

_MIXED_SHARE = 0.1
"""Copies agree on the class. Where this share of the distinct inputs do not, rows are no copies."""
_FEWEST_MEASUREMENTS, _MEASURED_SHARE = 16, 0.6
"""A column of measurements has so many values, and one for this share of the distinct rows."""
_REPEATS_THAT_MATTER = 1.1
_SURVEY_ROWS, _SURVEY_WEIGHT, _SURVEY_RELISTED = 200, 10, 1.05
_FEW_COPIES, _LEAST_EXPECTED = 3, 0.05
_BLOCK_ROWS = 256
_LOW_BITS = 2**32 - 1


@dataclass(frozen=True)
class Copies:
    """The distinct rows of a table, in an order that depends only on their contents."""

    first: Ints
    """One row of the table for each distinct row."""
    group: Ints
    """For each row of the table, the number of its distinct row."""
    weights: Floats
    """Each distinct row's total weight."""
    observations: Floats
    """How many observations each distinct row stands for."""
    are_evidence: bool
    """Whether equal rows are separate observations throughout the table."""
    weights_are_counts: bool
    """Whether a weight of 3 is three observations."""
    taken: CopiesTaken | None
    """The reading, for telling the user; None if there are too few repeats for it to matter."""

    @property
    def units(self) -> Ints:
        """For each row a number from 0, which it shares with the rows of the same observation."""
        is_apart = (self.observations > 1)[self.group]
        apart = len(self.first) + np.arange(len(self.group))
        return np.unique(np.where(is_apart, apart, self.group), return_inverse=True)[1]


def find_copies(
    training: Training, reading: CopiesReading = "auto", n_listed: Floats | None = None
) -> Copies:
    """Group equal rows, identifiers aside, and decide whether chance could have repeated them.

    Where equal rows were merged beforehand, `n_listed` says how many each row was made of.
    """
    inputs = input_digests(training)
    _, first, group = np.unique(row_digests(training, inputs), True, True)
    given = np.ones(len(group)) if training.weights is None else training.weights
    order = slice(None) if training.weights is None else np.argsort(given)  # For equal rounding.
    weights = np.bincount(group[order], given[order]).astype(np.float64)
    listed = np.bincount(group, n_listed).astype(np.float64)
    is_whole = may_count = np.array_equal(given, np.rint(given))
    are_evidence = reading == "evidence"
    if reading == "auto":
        # A table of counts lists each row once. A survey lists equal rows apart, weighted heavily.
        may_count &= not (
            listed.sum() >= max(_SURVEY_ROWS, _SURVEY_RELISTED * len(first))
            and weights.sum() >= _SURVEY_WEIGHT * listed.sum()
        )
        repeats = weights if may_count else listed
        are_evidence = bool(
            repeats.max() == 1 or _are_by_chance(training, first, inputs[first], repeats)
        )
    are_counts = are_evidence and may_count
    observations = weights if are_counts else listed if are_evidence else np.ones(len(first))
    if reading == "auto" and not are_evidence and np.median(repeats) <= _FEW_COPIES:
        common = _common_rows(training.take(first), np.flatnonzero(repeats > _FEW_COPIES))
        observations[common] = repeats[common]
    taken: CopiesTaken | None = None
    if (weights if is_whole else listed).sum() >= _REPEATS_THAT_MATTER * len(first):
        taken = "evidence" if (are_counts if is_whole else are_evidence) else "once"
    return Copies(first, group, weights, observations, are_evidence, are_counts, taken)


def _are_by_chance(training: Training, first: Ints, inputs: Ints, repeats: Floats) -> bool:
    """Whether independent columns would repeat rows about as often, on a logarithmic scale."""
    n_classes = np.unique(inputs, return_counts=True)[1]
    if training.schema.classes and np.mean(n_classes > 1) >= _MIXED_SHARE:
        return True
    distinct, n_rows, chance_of_match = training.take(first), repeats.sum(), 1.0
    columns = [(_target_keys(distinct), not training.schema.classes)] + [
        (cells.keys(), column.kind != "category")
        for column, cells in zip(training.schema.columns, distinct.table.columns, strict=True)
        if cells is not None and not column.identifier
    ]
    fewest_values = max(_FEWEST_MEASUREMENTS, _MEASURED_SHARE * len(first))
    for keys, is_ordered in columns:
        shares = np.bincount(np.unique(keys, return_inverse=True)[1], repeats) / n_rows
        is_measured = is_ordered and len(shares) >= fewest_values
        chance_of_match *= shares @ shares
        if is_measured or chance_of_match * n_rows < 1e-6:
            return False
    n_distinct = (1 - (1 - min(chance_of_match, 1)) ** n_rows) / chance_of_match
    return 2 * math.log(n_rows / n_distinct) >= math.log(n_rows / len(first))


def _common_rows(distinct: Training, repeated: Ints) -> Ints:
    """Those of the repeated rows that hold no measurement, only zero, missing or common values.

    Many customers who have done nothing yet are equal by nature, even in a table of measurements.
    """
    expected = np.full(len(repeated), float(distinct.table.n_rows))
    for column, cells in zip(distinct.schema.columns, distinct.table.columns, strict=True):
        if len(repeated) and cells is not None and not column.identifier:
            keys = cells.keys()
            own, ascending = keys[repeated], np.sort(keys)
            n_others = ascending.searchsorted(own, "right") - ascending.searchsorted(own) - 1
            is_blank = ((own == MISSING) | (own == 0)) & (column.kind != "category")
            expected *= np.where(is_blank, 1, n_others / len(keys))
            is_common = expected >= _LEAST_EXPECTED
            repeated, expected = repeated[is_common], expected[is_common]
    return repeated


def input_digests(training: Training) -> Ints:
    """A 64-bit hash of each row's cells, without identifiers and the target."""
    pairs = zip(training.schema.columns, training.table.columns, strict=True)
    sources = describe([cells for column, cells in pairs if cells and not column.identifier])
    digests = np.zeros(training.table.n_rows, np.int64)
    _add_cells.sized(len(digests) * len(sources))(sources, np.empty(_BLOCK_ROWS, np.int64), digests)
    return digests


def row_digests(training: Training, inputs: Ints | None = None) -> Ints:
    """A 64-bit hash of each row and its target, spread evenly over the integers."""
    inputs = input_digests(training) if inputs is None else inputs
    return _mixed(_mixed(inputs, _target_keys(training)), 0)


def _target_keys(training: Training) -> Ints:
    return float_keys(training.target.astype(np.float64))


@inline_kernel
def _mixed(digest: Any, key: Any) -> Any:
    """Two Feistel rounds, whose products never overflow. Takes numbers or arrays."""
    high, low = (digest ^ key) >> 32, (digest ^ key) & _LOW_BITS
    product = (low + 0x3C6EF372) * 0x5BD1E995
    high ^= ((product ^ product >> 29) & _LOW_BITS) - 2**31
    product = (high + 0x510E527F) * 0x27D4EB2F
    return high * 2**32 + (low ^ ((product ^ product >> 29) & _LOW_BITS))


@EntryPoint
def _add_cells(sources: Ints, block: Ints, digests: Ints) -> None:
    for first in range(0, len(digests), len(block)):
        own = digests[first : first + len(block)]
        for column in range(len(sources)):
            read_keys(sources[column], first, block[: len(own)])
            for at in range(len(own)):
                own[at] = _mixed(own[at], block[at])
