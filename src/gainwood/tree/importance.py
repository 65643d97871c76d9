"""How much of a tree's work each test and each column does."""

import numpy as np

from gainwood.runtime.memory import Floats
from gainwood.tree.tree import Tree


def node_gains(tree: Tree) -> Floats:
    """The impurity, by the tree's criterion, that each node's test removes; 0 at a leaf."""
    nodes = tree.nodes
    parent = nodes.parent[1:]
    # Each child's divergence from its parent: no term is a difference of two large sums.
    values = nodes.mean[:, None] if tree.is_regression else nodes.counts / nodes.weight[:, None]
    divergences = tree.criterion.divergence(values[1:], values[parent])
    return np.bincount(parent, tree.share[1:] * divergences, len(nodes)).astype(np.float64)


def risk_reductions(tree: Tree) -> Floats:
    """Each node's gain, weighted by its share of all the rows."""
    return node_gains(tree) * (tree.nodes.weight / tree.nodes.weight[0])


def column_importances(tree: Tree) -> Floats:
    """Each column's share of the impurity that the tree's tests remove.

    The shares add up to 1, or are all 0 if the tree gains nothing.
    """
    inner, gains = ~tree.nodes.is_leaf, np.zeros(len(tree.schema.columns))
    np.add.at(gains, tree.nodes.column[inner], risk_reductions(tree)[inner])
    return gains / (gains.sum() or 1)
