"""Fitting a two-way tree that was grown on synthetic rows, or on a sample, to all the real rows."""

from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.counting import recount_over
from gainwood.engine.plan import ROW_SLACK
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema
from gainwood.tree.predict import route
from gainwood.tree.reshape import ranges, select
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test


def sums_through(nodes: Nodes, ends: Ints, amounts: Floats) -> Floats:
    """(nodes, k): the sum of `amounts`, (rows, k), over the rows that reach each node."""
    sums = np.stack([np.bincount(ends, column, len(nodes)) for column in amounts.T], axis=1)
    return _gathered_upward(nodes, sums.astype(np.float64))


def _gathered_upward(nodes: Nodes, amounts: NDArray[Any]) -> NDArray[Any]:
    for level in nodes.levels[:0:-1]:
        amounts[nodes.parent[level][::2]] += amounts[level][::2] + amounts[level][1::2]
    return amounts


def without_small_branches(nodes: Nodes, least: float) -> Nodes | None:
    """Replace each test whose lighter branch is empty or under `least` by its other branch.

    None if there is no such test. The counts are left as they were, and so are out of date.
    """
    pairs = nodes.weight[1:].reshape(-1, 2)
    lighter = 1 + 2 * np.arange(len(pairs)) + (pairs[:, 1] <= pairs[:, 0])
    is_small, stand_in = np.zeros(len(nodes), bool), np.arange(len(nodes))
    is_small[lighter] = nodes.weight[lighter] <= least * (1 - ROW_SLACK)
    if not is_small.any():
        return None
    for level in nodes.levels[:0:-1]:
        small = level.start + np.flatnonzero(is_small[level])
        parent = nodes.parent[small]
        stand_in[parent] = stand_in[2 * nodes.first_child[parent] + 1 - small]
    return _renumbered(nodes, stand_in, np.zeros(len(nodes), np.int64))


def counted_on(rows: Rows, nodes: Nodes, leaf_rows: float) -> Nodes:
    """The tree with the rows' counts, and a branch for just those values that rows bring to it."""
    nodes = _counted_once(rows, nodes)
    while (smaller := without_small_branches(nodes, leaf_rows)) is not None:
        nodes = _counted_once(rows, smaller)
    return nodes


def _counted_once(rows: Rows, nodes: Nodes) -> Nodes:
    schema, nodes = rows.schema, _with_every_value(nodes, rows.schema)
    if len(nodes) > 1:
        merge = partial(reduce, np.logical_or)
        seen = rows.combine(partial(_values_seen, nodes), merge)
        has_missing, is_listed = np.split(seen, [len(nodes)])
        owner = np.repeat(np.arange(len(nodes)), nodes.n_listed)
        nodes = replace(
            nodes,
            missing_branch=np.where(has_missing, nodes.missing_branch, NO_BRANCH),
            n_listed=np.bincount(owner[is_listed], minlength=len(nodes)),
            listed_category=nodes.listed_category[is_listed],
            listed_branch=nodes.listed_branch[is_listed],
        )
    nodes = recount_over(_first_category_left(nodes), rows.combine, len(schema.classes))
    # Why growth stopped on other rows says nothing of these.
    stands = np.isin(nodes.outcome, [Outcome.SPLIT, Outcome.MAX_DEPTH])
    outcome = np.where(stands, nodes.outcome, np.where(nodes.is_pure, Outcome.PURE, Outcome.PRUNED))
    return replace(nodes, outcome=outcome)


def _with_every_value(nodes: Nodes, schema: Schema) -> Nodes:
    """Send the categories and missing values that have no branch down the heavier one."""
    inner = np.flatnonzero(nodes.n_children)
    heavier = np.full(len(nodes), NO_BRANCH)
    heavier[inner] = nodes.weight[nodes.first_child[inner] + 1] > nodes.weight[inner] / 2
    sizes = np.array([len(column.categories) for column in schema.columns])
    n_listed = np.where(nodes.test == Test.CATEGORIES, sizes[nodes.column], 0)
    branch = heavier.repeat(n_listed)
    first = (n_listed.cumsum() - n_listed).repeat(nodes.n_listed)
    branch[first + nodes.listed_category] = nodes.listed_branch
    return replace(
        nodes,
        missing_branch=np.where(nodes.missing_branch == NO_BRANCH, heavier, nodes.missing_branch),
        n_listed=n_listed,
        listed_category=ranges(np.zeros(len(nodes), np.int64), n_listed),
        listed_branch=branch,
    )


def _values_seen(nodes: Nodes, part: Training) -> NDArray[np.bool_]:
    """For each node whether a missing value comes to it, and then for each category it lists."""
    ends = route(nodes, part.schema, part.table)
    has_missing, is_seen = np.zeros(len(nodes), bool), np.zeros(len(nodes.listed_category), bool)
    for column in np.unique(nodes.column[~nodes.is_leaf]).tolist():
        cells, testing = part.table.columns[column], np.flatnonzero(nodes.column == column)
        assert cells is not None
        n_categories = len(part.schema.columns[column].categories)
        seen = np.zeros((len(nodes), 1 + n_categories), bool)
        if n_categories:
            seen[ends, np.maximum(cells.keys(), -1) + 1] = True
        else:
            seen[ends[cells.is_missing()], 0] = True
        seen = _gathered_upward(nodes, seen)[testing]
        has_missing[testing] = seen[:, 0]
        listed = ranges(nodes.first_listed[testing], nodes.n_listed[testing])
        is_seen[listed] = seen[nodes.n_listed[testing] > 0, 1:].ravel()
    return np.append(has_missing, is_seen)


def _first_category_left(nodes: Nodes) -> Nodes:
    """The first branch of a category test is the one with the first category that it lists."""
    swaps, lists = np.zeros(len(nodes), np.int64), nodes.n_listed > 0
    swaps[lists] = nodes.listed_branch[nodes.first_listed[lists]]
    missing = nodes.missing_branch
    swapped = replace(
        nodes,
        missing_branch=np.where(missing == NO_BRANCH, missing, missing ^ swaps),
        listed_branch=nodes.listed_branch ^ np.repeat(swaps, nodes.n_listed),
    )
    return _renumbered(swapped, np.arange(len(nodes)), swaps)


def _renumbered(nodes: Nodes, stand_in: Ints, swaps: Ints) -> Nodes:
    """The tree in which each node is replaced by its stand-in, and some have children swapped."""
    children = nodes.first_child[:, None] + (swaps[:, None] ^ np.arange(2))
    levels = [stand_in[:1]]
    while len(inner := levels[-1][~nodes.is_leaf[levels[-1]]]):
        levels.append(stand_in[children[inner].ravel()])
    return select(nodes, np.concatenate(levels))
