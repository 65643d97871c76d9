"""The rows that C4.5's pruning asks for, at nodes whose rows do not fit in one task.

Such a node adds up counts over the pieces; the subtrees below it are pruned in memory as usual.
"""

from functools import partial

import numpy as np

from gainwood.cluster import passes
from gainwood.cluster.dataset import PartitionedDataset
from gainwood.cluster.handover import hand_over
from gainwood.cluster.passes import PerPartition
from gainwood.cluster.stored import Arrays, Stored
from gainwood.cluster.table import encoded
from gainwood.engine.subtree import NOTHING
from gainwood.learn.c45.error_based import Pruning, pruning_loop, push
from gainwood.learn.c45.estimates import expected_errors, outweighs
from gainwood.learn.c45.linked_tree import (
    MISSING_KEY,
    UNLISTED,
    BranchCounts,
    link,
    put_back,
    subtree,
    unlink,
)
from gainwood.learn.c45.pruning import Pruner, as_one_leaf, weighted_entries
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.records import Records
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes


def prune(nodes: Nodes, pruner: Pruner, dataset: PartitionedDataset) -> Nodes:
    """Prune a tree that has more than a root and was grown from all of a dataset."""
    rows = _Partitions(pruner, dataset)
    pruning = Pruning.of(link(nodes), pruner.n_classes, pruner.pessimism)
    pruning_loop(_enter, _errors_if_raised)(pruning, rows)
    if pruning.linked[0].n_children == 0:
        return as_one_leaf(nodes)
    _, linked = subtree(pruning.linked, 0)
    return unlink(linked, rows.count(linked, 0, 0), pruner.pessimism.unit)


class _Partitions:
    def __init__(self, pruner: Pruner, dataset: PartitionedDataset) -> None:
        self.pruner, self.most_rows = pruner, dataset.table.rows_in_memory
        self.pieces, self.schema = dataset.table.pieces, dataset.table.schema
        weighted = partial(_weighted, dataset.scales.stride)
        self.holdings: list[PerPartition] = [passes.keep(weighted, dataset.entries())]
        """For each frame of the stack, what lists its node's entries."""

    def count(self, linked: Records, at: int, node: int) -> BranchCounts:
        """Send a frame's rows through a tree. Each pass settles the shares of one more level."""
        shares = np.zeros(len(linked))
        while True:
            count = partial(_count, self.pruner, self.schema, linked, shares, node)
            counts = passes.combine(count, BranchCounts.merged, self.pieces, self.holdings[at])
            branches, found = counts.shared_out()
            matters = np.isin(branches.node, counts.node[counts.key == MISSING_KEY])
            matters &= branches.leads_on(linked)
            if np.array_equal(shares[branches.child[matters]], found[matters]):
                return counts
            shares = shares.copy()
            shares[branches.child[matters]] = found[matters]

    def errors_of_leaves(self, branches: BranchCounts, linked: Records) -> float:
        leaves = branches.weights[~branches.leads_on(linked)].tolist()
        return sum(expected_errors(weights, self.pruner.pessimism) for weights in leaves)


def _enter(pruning: Pruning, rows: _Partitions, at: int) -> tuple[int, float]:
    linked, node, unit = pruning.linked, int(pruning.stack[at].node), pruning.pessimism.unit
    ids, stump = subtree(linked, node, most_levels=2)
    counts = rows.count(stump, at, node)
    counts = counts._replace(child=np.append(ids, UNLISTED)[counts.child])
    branches, shares = counts.shared_out()
    largest, sizes = 0, counts.weights[counts.key != MISSING_KEY].sum(axis=1).tolist()
    for branch, size in enumerate(sizes):
        largest = branch if outweighs(size, branch, sizes[largest], largest, unit) else largest
    pruning.counts[node] = counts.weights.sum(axis=0)
    pruning.notes[node].largest = branches.child[largest]
    errors = rows.errors_of_leaves(branches, linked)
    inner = np.flatnonzero(branches.leads_on(linked))
    del rows.holdings[at + 1 :]
    if not len(inner):
        return at + 1, errors
    children = {int(branches.child[x]): (int(branches.key[x]), float(shares[x])) for x in inner}
    divide = partial(_divide, rows.pruner, rows.schema, stump, children, node)
    holdings = passes.keep(divide, rows.pieces, rows.holdings[at])
    jobs, ids_of = {}, {}
    for child, size in zip(children, passes.add_up(passes.facts_of, holdings), strict=True):
        if size <= rows.most_rows:
            ids_of[child], below = subtree(linked, child)
            jobs[child] = size, partial(_prune, rows.pruner, rows.schema, below)
        else:
            push(pruning.stack, len(rows.holdings), child, node, 0, 0, 0)
            rows.holdings.append(holdings)
    for child, (pruned, more) in hand_over(rows.pieces, holdings, 2, jobs, rows.most_rows):
        put_back(linked, ids_of[child], pruned)
        errors += more
    return len(rows.holdings), errors


def _errors_if_raised(pruning: Pruning, rows: _Partitions, at: int) -> float:
    node = int(pruning.stack[at].node)
    _, below = subtree(pruning.linked, pruning.notes[node].largest)
    return rows.errors_of_leaves(rows.count(below, at, node).shared_out()[0], below)


def _weighted(stride: int, holding: Stored) -> Stored:
    return Stored({0: weighted_entries(holding.open()[0], stride)})


def _count(
    pruner: Pruner,
    schema: Schema,
    linked: Records,
    shares: Floats,
    node: int,
    piece: Stored,
    holding: Stored,
) -> BranchCounts:
    return pruner.count(linked, encoded(piece.open(), schema), holding.open()[node], shares)


def _divide(
    pruner: Pruner,
    schema: Schema,
    stump: Records,
    children: dict[int, tuple[int, float]],
    node: int,
    piece: Stored,
    holding: Stored,
) -> Stored:
    """The entries of each child, given its key and its share of missing values; and how many."""
    by_key = pruner.divide(stump, encoded(piece.open(), schema), holding.open()[node])
    held: Arrays = {}
    for child, (key, share) in children.items():
        shared = by_key.get(MISSING_KEY, NOTHING).reshape(-1, 2).copy()
        shared[:, 1] = shared[:, 1] * share + 0.5
        held[child] = np.append(by_key.get(key, NOTHING), shared[shared[:, 1] > 0])
    return Stored(held, np.array([len(own) // 2 for own in held.values()]))


def _prune(
    pruner: Pruner, schema: Schema, linked: Records, arrays: Arrays, entries: Ints
) -> tuple[Records, float]:
    return pruner.prune(linked, encoded(arrays, schema), entries)
