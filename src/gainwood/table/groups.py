"""Recognising an identifier that repeats, such as a customer's number on each of their purchases.

A test of such a column learns the training customers by heart. A state or a product has many rows
for each value, and what a tree learns of it carries over. docs/quality.md lists the rules.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from gainwood.runtime.memory import MISSING, Floats, Ints, float_keys, key_floats
from gainwood.table.encoded import Combine, Training
from gainwood.table.identifiers import is_identifier_name
from gainwood.table.schema import Schema

_FEWEST_VALUES = 20
# For each value, as a typical row finds it.
_VERY_FEW_ROWS, _FEW_ROWS = 10, 20
# How far beyond chance the rows that share a value agree on something that the value fixes, or
# on something that it only sways.
_FIXED, _SWAYED = 0.9, 0.25
_LEAST_CODE = 100_000
# Values alone cannot tell a village that decides the outcome from a customer who does.
_PLACE_OR_KIND = re.compile(
    "town|village|city|county|district|region|country|zip|post.?code|product|brand|categor|type",
    re.IGNORECASE,
)
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _GLANCE_ROWS = 6_000, 64, 64


def with_repeated_identifiers(
    schema: Schema, n_rows: int, combine: Combine, exempt: Collection[int] = ()
) -> Schema:
    """Mark the repeated identifiers. The order and the parts of the rows make no difference."""
    if n_rows < 2 * _FEWEST_VALUES:
        return schema
    positions = sorted(combine(partial(_candidates, n_rows), _union) - set(exempt))
    candidates = (_Candidate(schema, at, n_rows, combine) for at in positions)
    found = [
        candidate for candidate in candidates if candidate.is_label and candidate.groups_rows()
    ]
    if not found:
        return schema
    # A customer's income has one value a customer too, so bare numbers count only for want of more.
    marked = [each.at for each in found if not each.is_bare_number]
    marked = marked or [max(found, key=lambda each: each.density).at]
    columns = list(schema.columns)
    for at in marked:
        columns[at] = replace(columns[at], identifier=True)
    return replace(schema, columns=tuple(columns))


def grouping_column(training: Training) -> int | None:
    """Find the identifier that has the fewest values if some repeat, or a number that acts so."""
    found, fewest = None, training.table.n_rows
    for at, cells in enumerate(training.table.columns):
        if training.schema.columns[at].identifier and cells is not None:
            n_values = int(number_groups(cells.keys()).max()) + 1
            found, fewest = (at, n_values) if n_values < fewest else (found, fewest)
    return _grouping_number(training) if found is None else found


def number_groups(keys: Ints) -> Ints:
    """Number the distinct keys from 0. A row with a missing key belongs with no other."""
    is_missing = keys == MISSING
    distinct, numbers = np.unique(keys[~is_missing], return_inverse=True)
    labels = len(distinct) + is_missing.cumsum() - 1
    labels[~is_missing] = numbers
    return labels


def design_effect(training: Training, groups: Ints) -> float:
    """How many of the rows are worth one independent row, since a group's are alike (Kish, 1965).

    It is the ratio of the variance of the groups' sums of the target to what single rows give.
    """
    target = training.target
    if training.schema.classes:  # The commonest class stands for all.
        values = 1.0 * (target == np.bincount(target).argmax())
    else:  # Ranks, so that no outlier decides.
        values = np.unique(target, return_inverse=True)[1].astype(np.float64)
    values -= values.mean()
    sums = np.bincount(groups, values)
    return max(1.0, float(sums @ sums / (values @ values or 1)))


def _grouping_number(training: Training) -> int | None:
    """Find a number, such as an exact income, that groups rows as an identifier would.

    It may be a real quantity, so the tree may test it, but its rows must stay in one fold.
    """
    schema, n_rows = training.schema, training.table.n_rows
    for at in sorted(_candidates(n_rows, training)):
        if schema.columns[at].kind != "category":
            candidate = _Candidate(schema, at, n_rows, training.combine)
            if candidate.groups_rows():
                return at
    return None


def _candidates(n_rows: int, part: Training) -> set[int]:
    """The columns that a glance at one part cannot rule out."""
    found, n_own = set(), part.table.n_rows
    for at, (column, cells) in enumerate(zip(part.schema.columns, part.table.columns, strict=True)):
        if cells is None or column.identifier or column.two_values:
            continue
        if column.kind == "integer" or len(column.categories) >= max(_FEWEST_VALUES, n_rows**0.5):
            found.add(at)
        elif column.kind == "number" and not float(cells.values[0]) % 1 > 0:
            glance = cells.values[:: max(n_own // _GLANCE_ROWS, 1)]
            span = float(np.fmax.reduce(glance)) - float(np.fmin.reduce(glance))
            is_wide = 2 * span >= max(_FEWEST_VALUES, n_own / _FEW_ROWS) or (
                2 * span >= n_own**0.5 and is_identifier_name(column.name)
            )
            if is_wide and not (glance > np.floor(glance)).any():
                found.add(at)
    return found


def _union(sets: Sequence[set[int]]) -> set[int]:
    return set().union(*sets)


def _sample(at: int, every: int, columns: Sequence[int], part: Training) -> Ints:
    """The keys of the target and of `columns`, in all rows of one in `every` values of `at`."""
    cells = part.table.columns[at]
    assert cells is not None
    # Each category is drawn once, not once a row. The roll puts the key of code -1 last.
    keys = cells.keys() if cells.recode is None else np.roll(cells.recode, -1)
    is_chosen = keys != MISSING
    if every > 1:  # Fibonacci hashing, so that values in regular steps are drawn evenly.
        is_chosen &= ((keys ^ keys >> 32) * -0x61C8864680B583EB >> 40) % every == 0
    rows = np.flatnonzero(is_chosen if cells.recode is None else is_chosen.take(cells.values))
    chosen = (part.table.columns[column] for column in columns)
    return np.array(
        [
            float_keys(part.target[rows].astype(np.float64)),
            *(each._replace(values=each.values[rows]).keys() for each in chosen if each),
        ]
    )


class _Candidate:
    """One column, judged on all the rows of a sample of its values."""

    def __init__(self, schema: Schema, at: int, n_rows: int, combine: Combine) -> None:
        self.at, self._schema, self._combine = at, schema, combine
        self._column, self._every = schema.columns[at], -(-n_rows // _SAMPLE_ROWS)
        self._target, keys = self._fetch([at])
        self._distinct, self._group, self._sizes = np.unique(
            keys, return_inverse=True, return_counts=True
        )

    def groups_rows(self) -> bool:
        """Whether each value seems to stand for one subject, who has a few rows."""
        sizes, n_rows = self._sizes, len(self._group)
        if not _FEWEST_VALUES <= len(sizes) < n_rows or n_rows < 2 * _FEWEST_VALUES:
            return False
        # The mean over the rows, which a few large values raise, as they do in real categories.
        rows_each, n_values = sizes @ sizes / n_rows, len(sizes) * self._every
        is_text, is_named = self._column.kind == "category", is_identifier_name(self._column.name)
        is_kind = is_text and not is_named and _PLACE_OR_KIND.search(self._column.name)
        if rows_each > n_values or is_kind or len(self._schema.columns) == 1:
            return False
        if rows_each > min(_FEW_ROWS, n_values / 5):
            is_fixed = (is_text or is_named) and self._outcome_agreement > 0.99
            return is_fixed and (is_named or self._is_described)
        n_repeats = n_rows - len(sizes)
        if is_named or n_repeats < max(_FEWEST_VALUES, n_rows / 10):
            return is_named
        has_very_few = rows_each <= min(_VERY_FEW_ROWS, n_values / 10)
        least = max(_SWAYED, 4 / n_repeats**0.5) if has_very_few else _FIXED
        is_alike = self._outcome_agreement >= least
        if is_text or not (is_alike or self._is_described):
            return is_alike or self._is_described
        # Where the value fixes every column, the rows are copies and any column would seem to.
        if min(_agreement(self._group, keys) for keys in self._others) > 0.5:
            return False
        return not self._order_matters or (is_alike and self._is_described and self.density > 0.9)

    @property
    def is_bare_number(self) -> bool:
        return self._column.kind != "category" and not is_identifier_name(self._column.name)

    @cached_property
    def density(self) -> float:
        """The share of the whole numbers in their range that the values take up."""
        numbers = self._numbers
        return float(len(numbers) * self._every / (numbers[-1] - numbers[0] + 1))

    @property
    def is_label(self) -> bool:
        """Whether the values are text, or whole numbers: named so, serial, or all long."""
        if self._column.kind == "category":
            return True
        numbers = self._numbers
        if not len(numbers) or not np.isfinite(numbers).all() or (numbers % 1).any():
            return False
        is_long = numbers[0] >= _LEAST_CODE and numbers[-1] / 10 < numbers[0]
        return bool(not self.is_bare_number or is_long or self.density >= 0.5)

    def _fetch(self, columns: Sequence[int]) -> Ints:
        return self._combine(partial(_sample, self.at, self._every, columns), np.hstack)

    @cached_property
    def _others(self) -> Ints:
        positions = [at for at in range(len(self._schema.columns)) if at != self.at]
        return self._fetch(positions[:_SAMPLE_COLUMNS])[1:]

    @cached_property
    def _numbers(self) -> Floats:
        keys = self._distinct
        return key_floats(keys) if self._column.kind == "number" else keys.astype(np.float64)

    @cached_property
    def _outcome_ranks(self) -> Floats:
        """The rank of each row's target, so that no outlier decides."""
        _, level, counts = np.unique(self._target, return_inverse=True, return_counts=True)
        return (counts.cumsum() - counts / 2)[level]

    @cached_property
    def _outcome_agreement(self) -> float:
        """Cohen's kappa, or the intraclass correlation, between rows that share a value."""
        if self._target.min() == self._target.max():
            return 0.0
        if self._schema.classes:
            return _agreement(self._group, self._target)
        ranks = self._outcome_ranks
        within = ranks - (np.bincount(self._group, ranks) / self._sizes)[self._group]
        return float(1 - within @ within / (len(ranks) - len(self._sizes)) / ranks.var())

    @cached_property
    def _is_described(self) -> bool:
        """Whether the columns that the value fixes, such as age and income, tell values apart."""
        order = self._group.argsort()
        paired = np.flatnonzero(np.diff(self._group[order]) == 0)
        others = self._others
        # Most columns fail a comparison of neighbours, which is much quicker.
        is_likely = (others[:, order[paired]] == others[:, order[paired + 1]]).mean(axis=1) > 0.5
        least = 1 + self.is_bare_number
        if is_likely.sum() < least:
            return False
        fixed = [
            keys
            for keys in others[is_likely]
            if keys.min() < keys.max() and _agreement(self._group, keys) >= _FIXED
        ]
        return len(fixed) >= least and 2 * np.unique(fixed, axis=1).shape[1] >= len(self._sizes)

    @property
    def _order_matters(self) -> bool:
        """Whether the outcome follows the number, by a trend or from one value to the next."""
        means = np.bincount(self._group, self._outcome_ranks) / self._sizes
        means -= means.mean()
        ranks = np.linspace(-1, 1, len(means))
        trend = abs(means @ ranks) * np.sqrt((means @ means) / (ranks @ ranks))
        return bool(max(trend, abs(means[1:] @ means[:-1])) * len(means) ** 0.5 > 3 * means @ means)


def _agreement(group: Ints, keys: Ints) -> float:
    """How far beyond chance two rows of a group have the same key; 1 if all rows have."""
    _, level, counts = np.unique(keys, return_inverse=True, return_counts=True)
    cells = np.unique(group * len(counts) + level, return_counts=True)[1]
    sizes, n_rows = np.bincount(group), len(keys)
    by_chance = counts @ (counts - 1) / (n_rows * (n_rows - 1))
    observed = cells @ (cells - 1) / (sizes @ (sizes - 1))
    return float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else 1.0
