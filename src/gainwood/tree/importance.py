"""How much of a tree's work each test and each column does."""

import numpy as np

from gainwood.criteria.base import Criterion, shares_of
from gainwood.runtime.memory import Floats
from gainwood.tree.tree import Nodes, Tree


def node_gains(tree: Tree) -> Floats:
    """The impurity, by the tree's criterion, that each node's test removes; 0 at a leaf."""
    return gains_of(tree.nodes, tree.criterion)


def gains_of(nodes: Nodes, criterion: Criterion) -> Floats:
    """The impurity that each node's test removes."""
    parent = nodes.parent[1:]
    # Each child's divergence from its parent: no term is a difference of two large sums.
    values = nodes.mean[:, None] if criterion.is_regression else shares_of(nodes.counts)
    divergences = criterion.divergence(values[1:], values[parent])
    return np.bincount(parent, nodes.share[1:] * divergences, len(nodes)).astype(np.float64)


def risk_reductions(nodes: Nodes, criterion: Criterion) -> Floats:
    """Each node's gain, weighted by its share of all the rows."""
    return gains_of(nodes, criterion) * (nodes.weight / nodes.weight[0])


def column_importances(tree: Tree) -> Floats:
    """Each column's share of the impurity that the tree's tests remove.

    The shares add up to 1, or are all 0 if the tree gains nothing.
    """
    inner, gains = ~tree.nodes.is_leaf, np.zeros(len(tree.schema.columns))
    np.add.at(gains, tree.nodes.column[inner], risk_reductions(tree.nodes, tree.criterion)[inner])
    return gains / (gains.sum() or 1)
