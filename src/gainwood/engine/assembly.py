"""From the kernels' records to the tree's nodes."""

from collections.abc import Mapping

import numpy as np

from gainwood.engine.fixed_point import Scales
from gainwood.engine.midpoints import cuts_between
from gainwood.engine.subtree import RawNodes
from gainwood.runtime.memory import Ints
from gainwood.table.schema import Schema
from gainwood.tree.reshape import level_order, ranges
from gainwood.tree.tree import NO_BRANCH, Nodes, Test


def join_subtrees(top: RawNodes, subtrees: Mapping[int, RawNodes]) -> RawNodes:
    """Put each subtree in place of the node that it was grown from.

    That is a node of `top`, or of an earlier subtree, whose numbers follow on from those of `top`.
    """
    records, totals, _ = joined = RawNodes.joined([top, *subtrees.values()])
    n_nodes, n_pairs = len(top.records), len(top.pairs)
    for node, subtree in subtrees.items():
        own = records[n_nodes : n_nodes + len(subtree.records)]
        own["first_child"] += n_nodes
        own["first_listed"] += n_pairs
        records[node], totals[node] = own[0], totals[n_nodes]
        n_nodes, n_pairs = n_nodes + len(own), n_pairs + len(subtree.pairs)
    return joined


def assemble(
    raw: RawNodes, scales: Scales, schema: Schema, columns: Ints, exact_midpoints: bool = False
) -> Nodes:
    """Number the nodes level by level and put counts and cuts into the user's units."""
    records = raw.records
    order = level_order(records["first_child"], records["n_children"])

    def field(name: str) -> Ints:
        return records[name][order]

    test, n_listed = field("test"), field("n_listed")
    is_leaf, cuts_here = test == int(Test.LEAF), np.flatnonzero(test == int(Test.THRESHOLD))
    column = np.append(columns, -1)[np.where(is_leaf, -1, field("column"))]
    cut, cutting = np.zeros(len(order), np.int64), order[cuts_here]
    cut[cuts_here] = cuts_between(
        records["low"][cutting],
        records["high"][cutting],
        column[cuts_here],
        schema,
        exact_midpoints,
    )
    pairs = raw.pairs[ranges(field("first_listed"), n_listed)]
    is_pure = field("least_target") == field("most_target")
    counts, mean, deviation = scales.summarise(raw.totals[order], is_pure)
    return Nodes(
        n_children=field("n_children"),
        test=test,
        column=column,
        cut=cut,
        missing_branch=np.where(is_leaf, NO_BRANCH, field("missing_branch")),
        n_listed=n_listed,
        listed_category=pairs[:, 0].copy(),
        listed_branch=pairs[:, 1].copy(),
        counts=counts,
        mean=mean,
        deviation=deviation,
        outcome=field("outcome"),
        removed_leaves=np.zeros(len(order), np.int64),
        removed_column=np.full(len(order), -1, np.int64),
    )
