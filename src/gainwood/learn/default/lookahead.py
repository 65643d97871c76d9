"""Growing a tree in which a split is judged by the subtrees that greedy growth puts under it."""

import heapq
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gainwood.criteria.base import NO_GAIN
from gainwood.engine.assembly import assemble, join_subtrees
from gainwood.engine.dataset import Dataset
from gainwood.engine.grower import ask_together, search_node
from gainwood.engine.plan import Plan
from gainwood.engine.shards import Divide, OpenNode, ThreadShards
from gainwood.engine.subtree import RawNodes, grow_subtree
from gainwood.learn.default.pruning import LEAF, profits, savings_of
from gainwood.runtime.memory import Floats, Ints
from gainwood.tree.tree import Nodes

_RIVALS = 6
_CELLS_A_TRIAL = 20_000
"""What a trial costs besides the cells that it visits."""


class _Trial(NamedTuple):
    """One way to split a node."""

    record: RawNodes
    children: RawNodes
    entries: list[Ints]


def look_ahead(dataset: Dataset, plan: Plan, price: float, most_cells: int) -> Nodes:
    """Grow by `plan`, but choose splits for what they save when each leaf costs `price`.

    The price is in the units of `plan.tolerated_error`. The nodes with the most error go first,
    until about `most_cells` cells have been visited; the rest are grown greedily.
    """
    search = _Search(dataset, plan, price)
    records = [search.root]
    waiting, subtrees = [(0.0, 0, dataset.entries())], {}
    rules = plan.params(dataset.scales, len(dataset.columns))
    while waiting:
        _, node, entries = heapq.heappop(waiting)
        depth = int(records[node].first.depth)
        trial = search.best_split(records[node], entries) if search.cells < most_cells else None
        if trial is None:
            subtrees[node] = grow_subtree(dataset.binned, rules, entries, depth)
            continue
        records[node] = trial.record
        trial.record.first.first_child = len(records)
        errors = search.errors(trial.children).tolist()
        for at, (error, part) in enumerate(zip(errors, trial.entries, strict=True)):
            heapq.heappush(waiting, (-error, len(records), part))
            records.append(trial.children.part(at, at + 1))
    sketch = join_subtrees(RawNodes.in_order(records), subtrees)
    return assemble(sketch, dataset.scales, dataset.training.schema, dataset.columns)


class _Search:
    """Tries splits at one node after another, and counts the work."""

    def __init__(self, dataset: Dataset, plan: Plan, price: float) -> None:
        self.binned, self.cells = dataset.binned, 0
        # A node whose whole error is under the price cannot pay for a split.
        self.rules = replace(plan, tolerated_error=price).params(
            dataset.scales, len(dataset.columns)
        )
        self.price = self.rules.tolerated_error
        entries = dataset.entries()
        self.source = ThreadShards(
            dataset.binned, self.rules._replace(every_column=True), entries, 1
        )
        self.shard = self.source.shards[0]
        self.root = self.shard.add_up([entries])

    def errors(self, records: RawNodes) -> Floats:
        """Each node's weight outside its top class, or its squared error."""
        totals = records.totals.astype(np.float64)
        if not self.rules.regression:
            outside: Floats = totals.sum(axis=1) - totals.max(axis=1)
            return outside
        sums, squares = totals[:, 1:].T / self.rules.sum_scale
        squared: Floats = squares - sums * sums / totals[:, 0]
        return squared

    def best_split(self, record: RawNodes, entries: Ints) -> _Trial | None:
        """Of the best splits of a few columns, the one that saves most; None if none pays."""
        error = self.errors(record)[0]
        if error <= 2 * self.price or record.first.depth >= self.rules.max_depth:
            return None
        best, least = None, error - self.price * 1e-9
        for trial in self._trials(record, entries):
            depth = int(record.first.depth) + 1
            cost = self.price + sum(self._greedy_cost(part, depth) for part in trial.entries)
            if cost < least:
                best, least = trial, cost - self.price * 1e-9
        return best

    def _trials(self, record: RawNodes, entries: Ints) -> list[_Trial]:
        source, shard = self.source, self.shard
        shard.entries_of = {0: entries}
        (searched,) = ask_together(source, [search_node(source, OpenNode(0, record, None))], 1)
        splits = searched.work.splits
        ranked = np.argsort(splits["penalty"] - splits["gain"], kind="stable")
        trials = []
        for column in ranked[splits["gain"][ranked] > NO_GAIN][:_RIVALS].tolist():
            split, branch_of = searched.split_by(column, self.binned, source.params)
            node, parts = Divide(0, split, branch_of).parts(shard, entries.copy())
            split.first.low, split.first.high = node.low, node.high
            children = shard.add_up(parts[:2])
            children.records["depth"] = record.first.depth + 1
            trials.append(_Trial(split, children, parts[:2]))
        return trials

    def _greedy_cost(self, entries: Ints, depth: int) -> float:
        """The error of the best pruning of the greedy tree, plus the price of its splits."""
        raw = grow_subtree(self.binned, self.rules, entries, depth)
        records = raw.records
        is_split = records["n_children"] > 0
        n_visits = int((records["end"] - records["start"]) @ is_split)
        self.cells += _CELLS_A_TRIAL + n_visits * self.binned.codes.shape[1]
        left, errors = np.where(is_split, records["first_child"], LEAF), self.errors(raw)
        return float(errors[0] - profits(left, savings_of(left, errors), self.price)[0])
