"""Where rows go at one node, and where they end when C4.5 divides them."""

from dataclasses import replace

import numpy as np

from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Encoded
from gainwood.tree.predict import apply, route
from gainwood.tree.reshape import select
from gainwood.tree.tree import Test, Tree


def branches_taken(tree: Tree, node: int, table: Encoded) -> Ints:
    """Give the branch of an inner node's test that each row takes, or -1 if it has none."""
    stump = select(tree.nodes, np.array([node, *tree.nodes.children(node)]))
    is_root = np.arange(len(stump)) == 0
    stump = replace(
        stump,
        n_children=stump.n_children * is_root,
        test=np.where(is_root, stump.test, Test.LEAF),
        column=np.where(is_root, stump.column, -1),
    )
    return route(stump, tree.schema, table) - 1


def row_ends(tree: Tree, table: Encoded, n_threads: int = 1) -> tuple[Ints, Ints, Floats]:
    """Give rows, the nodes where they end, and the fraction of the row that ends there."""
    nodes, ends = tree.nodes, apply(tree, table, n_threads)
    is_divided = (nodes.n_children[ends] > 0) & tree.blends_gaps
    whole, divided = np.flatnonzero(~is_divided), np.flatnonzero(is_divided)
    parts = [(whole, ends[whole], np.ones(len(whole)))]
    waiting = [(0, divided, np.ones(len(divided)))]
    while waiting:
        node, rows, fractions = waiting.pop()
        stops = np.ones(len(rows), bool)
        if len(rows) and nodes.n_children[node]:
            here = table.take(rows)
            branches, cells = branches_taken(tree, node, here), here.columns[nodes.column[node]]
            assert cells is not None
            is_gap = (branches < 0) & (cells.keys() == MISSING)
            stops = (branches < 0) & ~is_gap
            for branch, child in enumerate(nodes.children(node)):
                goes = is_gap | (branches == branch)
                shares = np.where(is_gap[goes], tree.share[child], 1)
                waiting.append((child, rows[goes], fractions[goes] * shares))
        parts.append((rows[stops], np.full(stops.sum(), node), fractions[stops]))
    rows, ends, fractions = map(np.concatenate, zip(*parts, strict=True))
    return rows, ends, fractions
