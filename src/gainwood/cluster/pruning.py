"""C4.5's pruning for nodes whose rows do not fit in one task.

Such a node adds up flows over the pieces; the subtrees below it are pruned in memory as usual.
"""

from collections.abc import Generator, Sequence
from functools import partial

import numpy as np

from gainwood.cluster import passes
from gainwood.cluster.dataset import PartitionedDataset
from gainwood.cluster.handover import hand_over
from gainwood.cluster.passes import Spread
from gainwood.cluster.stored import Arrays, Stored
from gainwood.cluster.table import encoded
from gainwood.engine.state import ROW_MASK
from gainwood.learn.c45 import draft as d
from gainwood.learn.c45.estimates import CUT_OFF, RAISE, expected_errors, outweighs, verdict
from gainwood.learn.c45.pruning import Pruner, as_one_leaf, weighted_entries
from gainwood.runtime.memory import MISSING, Cells, Floats, Ints
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes, Test

Rows = tuple[Spread, int]
"""Holdings, and the node under which they list the rows that are meant."""
Settling = Generator["Settling", float, float]


def prune(nodes: Nodes, pruner: Pruner, dataset: PartitionedDataset) -> Nodes:
    """Prune a tree that has more than a root and was grown from all of a dataset."""
    top = _Top(d.draft_of(nodes), pruner, dataset)
    rows = passes.keep(partial(_weighted, dataset.scales.stride), dataset.entries()), 0
    # Generators on a list stand in for recursion, which a deep tree would overrun.
    waiting, errors = [top.settle(0, rows)], None
    while waiting:
        try:
            waiting.append(waiting[-1].send(errors))  # type: ignore[arg-type]
            errors = None
        except StopIteration as stop:
            waiting.pop()
            errors = stop.value
    if top.records[0, d.N_CHILDREN] == 0:
        return as_one_leaf(nodes)
    _, records = d.subtree(top.records, 0)
    return d.finished(records, top.flows(records, rows), pruner.pessimism.unit)


class _Top:
    def __init__(self, records: Ints, pruner: Pruner, dataset: PartitionedDataset) -> None:
        self.records, self.pruner = records, pruner
        self.pieces, self.schema = dataset.table.pieces, dataset.table.schema
        self.most_rows = dataset.table.rows_in_memory

    def settle(self, node: int, rows: Rows) -> Settling:
        """Prune a subtree, yielding the same work for large children; the errors expected of it."""
        records, pessimism = self.records, self.pruner.pessimism
        while True:
            ids, stump = d.subtree(records, node, most_levels=2)
            flows = self.flows(stump, rows)
            branches, shares = d.share_out(flows)
            children = np.append(ids, d.STRAY)[branches[:, d.TO_NODE]]
            is_inner = (children != d.STRAY) & (records[children, d.N_CHILDREN] > 0)
            errors = self._errors(branches[~is_inner])
            inner = dict(zip(children[is_inner].tolist(), shares[is_inner].tolist(), strict=True))
            errors += yield from self._settle_children(node, rows, inner)
            as_leaf = as_raised = expected_errors(flows[:, d.WEIGHTS :].sum(axis=0), pessimism)
            largest = int(children[_largest(flows[flows[:, d.BY_KEY] != d.GAP], pessimism.unit)])
            if largest != d.STRAY and records[largest, d.N_CHILDREN]:
                as_raised = self._errors_below(largest, rows)
            choice = verdict(as_leaf, errors, as_raised)
            if choice == CUT_OFF:
                d.make_leaf(records[node])
                return as_leaf
            if choice != RAISE:
                return errors
            d.raise_branch(records[node], records[largest])

    def flows(self, records: Ints, rows: Rows) -> Ints:
        """Pour rows through a draft. With gaps, each pass settles the shares of one more level."""
        shares = np.zeros(len(records))
        while True:
            pour = partial(_flows, self.pruner, self.schema, records, shares, rows[1])
            flows = passes.combine(pour, _merge_flows, self.pieces, rows[0])
            branches, found = d.share_out(flows)
            children = branches[:, d.TO_NODE]
            matters = np.isin(branches[:, d.FROM_NODE], flows[flows[:, d.BY_KEY] == d.GAP, 0])
            matters &= (children != d.STRAY) & (records[children, d.N_CHILDREN] > 0)
            if np.array_equal(shares[children[matters]], found[matters]):
                return flows
            shares = shares.copy()
            shares[children[matters]] = found[matters]

    def _settle_children(self, node: int, rows: Rows, shares: dict[int, float]) -> Settling:
        if not shares:
            return 0.0
        records, errors = self.records, 0.0
        branches = {child: (int(records[child, d.KEY]), share) for child, share in shares.items()}
        divide = partial(_divide, self.schema, records[node].copy(), branches, rows[1])
        holdings = passes.keep(divide, self.pieces, rows[0])
        sizes = dict(zip(shares, passes.add_up(passes.facts_of, holdings), strict=True))
        small = {c: d.subtree(records, c) for c, size in sizes.items() if size <= self.most_rows}
        jobs = {
            child: (sizes[child], partial(_prune, self.pruner, self.schema, draft))
            for child, (_, draft) in small.items()
        }
        for child, (draft, more) in hand_over(self.pieces, holdings, 2, jobs, self.most_rows):
            d.put_back(records, small[child][0], draft)
            errors += more
        for child in sizes.keys() - small.keys():
            errors += yield self.settle(child, (holdings, child))
        return errors

    def _errors_below(self, node: int, rows: Rows) -> float:
        _, draft = d.subtree(self.records, node)
        branches, _ = d.share_out(self.flows(draft, rows))
        children = branches[:, d.TO_NODE]
        return self._errors(branches[(children == d.STRAY) | (draft[children, d.N_CHILDREN] == 0)])

    def _errors(self, leaves: Ints) -> float:
        pessimism = self.pruner.pessimism
        return sum(
            expected_errors(weights, pessimism) for weights in leaves[:, d.WEIGHTS :].tolist()
        )


def _largest(branches: Ints, unit: float) -> int:
    largest, weights = 0, branches[:, d.WEIGHTS :].sum(axis=1).tolist()
    for at, weight in enumerate(weights):
        largest = at if outweighs(weight, at, weights[largest], largest, unit) else largest
    return largest


def _weighted(stride: int, holding: Stored) -> Stored:
    return Stored({0: weighted_entries(holding.open()[0], stride)})


def _flows(
    pruner: Pruner,
    schema: Schema,
    records: Ints,
    shares: Floats,
    node: int,
    piece: Stored,
    holding: Stored,
) -> Ints:
    return pruner.flows(records, encoded(piece.open(), schema), holding.open()[node], shares)


def _merge_flows(flows: Sequence[Ints]) -> Ints:
    return d.merge_flows(np.concatenate(flows))


def _divide(
    schema: Schema,
    record: Ints,
    branches: dict[int, tuple[int, float]],
    node: int,
    piece: Stored,
    holding: Stored,
) -> Stored:
    """The entries of each child, given its key and its share of the gaps; and their numbers."""
    entries = holding.open()[node].reshape(-1, 2)
    cells = encoded(piece.open(), schema).columns[record[d.COLUMN]]
    assert cells is not None
    keys = Cells(cells.values[entries[:, 0] & ROW_MASK], cells.recode).keys()
    if record[d.TEST] == Test.THRESHOLD:
        keys = np.where(keys == MISSING, MISSING, keys > record[d.CUT])
    keys = np.maximum(keys, d.GAP)
    order = np.argsort(keys.astype(np.min_scalar_type(-keys.max(initial=0) - 1)), kind="stable")
    keys, entries = keys[order], entries[order]
    held: Arrays = {}
    for child, (key, share) in branches.items():
        start, end, n_gaps = np.searchsorted(keys, [key, key + 1, 0])
        gaps = entries[:n_gaps].copy()
        gaps[:, 1] = gaps[:, 1] * share + 0.5
        held[child] = np.concatenate([entries[start:end], gaps[gaps[:, 1] > 0]]).reshape(-1)
    return Stored(held, np.array([len(own) // 2 for own in held.values()]))


def _prune(
    pruner: Pruner, schema: Schema, records: Ints, arrays: Arrays, entries: Ints
) -> tuple[Ints, float]:
    return pruner.prune(records, encoded(arrays, schema), entries)
