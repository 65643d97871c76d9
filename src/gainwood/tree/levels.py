"""Tests of ordered categories. The engine cuts their ranks as it does numbers, and a finished tree
lists every level instead, so that all outputs treat such a test as any other of categories."""

from dataclasses import replace

import numpy as np

from gainwood.runtime.memory import Ints
from gainwood.table.schema import Schema
from gainwood.tree.reshape import ranges
from gainwood.tree.tree import Nodes, Test


def with_levels_listed(nodes: Nodes, schema: Schema) -> Nodes:
    """Give every level a branch, at each test of an ordered column of categories."""
    sizes = np.array([len(x.categories) * x.ordered for x in schema.columns] + [0])[nodes.column]
    is_short = sizes > nodes.n_listed
    if not is_short.any():
        return nodes
    n_listed = np.where(is_short, sizes, nodes.n_listed)
    first_listed = n_listed.cumsum() - n_listed
    categories, branches = np.empty((2, n_listed.sum()), np.int64)
    kept = ranges(first_listed, nodes.n_listed)
    categories[kept], branches[kept] = nodes.listed_category, nodes.listed_branch
    for node in np.flatnonzero(is_short).tolist():
        levels = np.arange(sizes[node])
        categories[first_listed[node] + levels] = levels
        branches[first_listed[node] + levels] = _branches(nodes, node, levels)
    return replace(
        nodes,
        test=np.where(is_short, Test.CATEGORIES, nodes.test),
        cut=np.where(is_short, 0, nodes.cut),
        n_listed=n_listed,
        listed_category=categories,
        listed_branch=branches,
    )


def _branches(nodes: Nodes, node: int, levels: Ints) -> Ints:
    """A level that a test of categories lacks goes with the nearest that it lists."""
    if nodes.test[node] != Test.CATEGORIES:
        is_cut = nodes.test[node] == Test.THRESHOLD
        return np.where(is_cut & (levels > nodes.cut[node]), 1, 0)
    listed = nodes.listed_category[nodes.listed(node)]
    nearest = np.searchsorted(listed[:-1] + listed[1:], 2 * levels)
    return nodes.listed_branch[nodes.listed(node)][nearest]
