"""A threshold or groups of categories, as a person gives them, checked and made into a test."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from gainwood.engine.state import BEST_SIDE, FRACTIONAL, OWN_BRANCH
from gainwood.errors import InputError
from gainwood.runtime.memory import LARGEST_KEY, MISSING, Ints, float_key
from gainwood.table import values as cell
from gainwood.table.containers import first_few
from gainwood.table.schema import Category, Column
from gainwood.tree.reshape import stump
from gainwood.tree.tree import NO_BRANCH, Nodes, Test


def given_stumps(
    column: Column, position: int, keys: Ints, at: Any, groups: Any, missing: int
) -> list[Nodes]:
    """A given test, with each place for missing values that a `Plan.missing` allows."""
    is_category = column.kind == "category"
    if column.ordered and groups is None:
        last = _position_of(column, at, column.positions())
        groups, at = [column.categories[: last + 1]], None
    if (at is not None, groups is not None) != (not is_category, is_category):
        holds, give = ("categories", "groups") if is_category else ("ordered values", "a threshold")
        raise InputError(f"{column.name!r} holds {holds}. To split it, give {give}.")
    test, cut, branch_of, known = Test.CATEGORIES, 0, {}, keys[keys != MISSING]
    if is_category:
        present = np.flatnonzero(np.bincount(known)).tolist()
        branch_of = _branches_of(column, groups, present)
        n_groups = max(2, len(groups), 1 + max(branch_of.values(), default=0))
        sizes = np.bincount([branch_of[x] for x in present], minlength=n_groups)
    else:
        test, cut = Test.THRESHOLD, threshold_key(column, at)
        sizes = np.bincount(known > cut, minlength=2)
    if not sizes.all():
        raise InputError(
            f"That split of {column.name!r} leaves a branch without rows. Choose one that "
            "divides the node's values."
        )
    n_branches = len(sizes)
    by_rule = {BEST_SIDE: range(n_branches), OWN_BRANCH: [n_branches], FRACTIONAL: [NO_BRANCH]}
    places = by_rule[missing] if (keys == MISSING).any() else [NO_BRANCH]
    return [
        stump(test, position, max(n_branches, place + 1), cut, branch_of, place) for place in places
    ]


def threshold_key(column: Column, threshold: Any) -> int:
    """The cut of a test at this value; the reverse of `tree.threshold_of`."""
    value = cell.plain(threshold, column.name)
    number = math.nan if value is None else cell.comparable(value, column)
    if not math.isfinite(number):
        raise InputError(f"The threshold for {column.name!r} must be finite, not {threshold!r}.")
    if column.kind == "number":
        return float_key(float(number))
    return min(max(math.floor(number), MISSING + 1), LARGEST_KEY)


def _branches_of(
    column: Column, groups: Sequence[Iterable[Any]], present: list[int]
) -> dict[int, int]:
    """The branch of each category that is present at the node, by its position in the column.

    An ordered column's groups must be ranges. They take the branches in its order.
    """
    positions, named = column.positions(), dict[int, int]()
    for branch, group in enumerate(groups):
        for given in [group] if isinstance(group, str) else group:
            if (position := _position_of(column, given, positions)) in named:
                raise InputError(f"{given!r} is in two groups of {column.name!r}. Correct them.")
            named[position] = branch
    listed = sorted({*present, *named}) if column.ordered else present
    branches = [named.get(position, len(groups)) for position in listed]
    if column.ordered:
        runs = [branch for branch, _ in groupby(branches)]
        if len(set(runs)) < len(runs):
            raise InputError(
                f"{column.name!r} is ordered, so each group must be a range of its levels, "
                f"{first_few(column.categories)}. Correct the groups, or fit with the column in "
                "`categorical`."
            )
        branches = [runs.index(branch) for branch in branches]
    return dict(zip(listed, branches, strict=True))


def _position_of(column: Column, given: Any, positions: dict[Category, int]) -> int:
    value = cell.plain(given, column.name)
    if value is None or (category := cell.as_category(value)) not in positions:
        raise InputError(
            f"{given!r} is not a category of {column.name!r}, which has "
            f"{first_few(column.categories)}."
        )
    return positions[category]
