"""Branches for the categories that no training row brought to a node, as textbooks draw them."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Ints
from gainwood.table.schema import Schema
from gainwood.tree.reshape import ranges
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test


def count_with_empty_branches(nodes: Nodes, schema: Schema) -> int:
    """How many nodes `with_empty_branches` would give."""
    return len(nodes) + int((_n_categories(nodes, schema) - nodes.n_listed).sum())


def with_empty_branches(nodes: Nodes, schema: Schema) -> Nodes:
    """Give each unlisted category a leaf with no rows, in a tree that has a branch a category."""
    n_listed = _n_categories(nodes, schema)
    n_children = nodes.n_children + n_listed - nodes.n_listed
    first_child, size = n_children.cumsum() - n_children + 1, 1 + int(n_children.sum())
    # Each old node keeps its place among its siblings: that of its category, or else from the end.
    parent = nodes.parent[1:]
    branch = (
        np.arange(1, len(nodes)) - nodes.first_child[parent] + (n_listed - nodes.n_listed)[parent]
    )
    is_multiway = _is_multiway(nodes, schema)
    own = np.repeat(is_multiway, nodes.n_listed)
    children = np.repeat(nodes.first_child - 1, nodes.n_listed) + nodes.listed_branch
    branch[children[own]] = nodes.listed_category[own]
    places = np.append(0, first_child[parent] + branch)
    categories = ranges(np.zeros_like(n_listed), n_listed)
    branches = categories.copy()
    branches[~np.repeat(is_multiway, n_listed)] = nodes.listed_branch[~own]
    has_own_branch = is_multiway & (nodes.missing_branch != NO_BRANCH)
    known = replace(
        nodes,
        n_children=n_children,
        n_listed=n_listed,
        missing_branch=np.where(has_own_branch, n_listed, nodes.missing_branch),
    )
    at_empty = {
        "column": -1,
        "removed_column": -1,
        "missing_branch": NO_BRANCH,
        "outcome": Outcome.NO_ROWS,
    }
    arrays: dict[str, Any] = {"listed_category": categories, "listed_branch": branches}
    for name in (field.name for field in fields(Nodes) if field.name not in arrays):
        old = getattr(known, name)
        arrays[name] = np.full((size, *old.shape[1:]), at_empty.get(name, 0), old.dtype)
        arrays[name][places] = old
    return Nodes(**arrays)


def _is_multiway(nodes: Nodes, schema: Schema) -> NDArray[np.bool_]:
    """Ordered categories are cut in two instead, and all listed."""
    is_ordered = np.array([column.ordered for column in schema.columns])
    return np.logical_and(nodes.test == Test.CATEGORIES, ~is_ordered[nodes.column])


def _n_categories(nodes: Nodes, schema: Schema) -> Ints:
    sizes = np.array([len(column.categories) for column in schema.columns])
    return np.where(nodes.test == Test.CATEGORIES, sizes[nodes.column], 0)
