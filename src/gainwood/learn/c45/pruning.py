"""Error-based pruning with subtree raising, for rows that are in memory."""

from dataclasses import dataclass

import numpy as np

from gainwood.engine.dataset import Dataset
from gainwood.learn.c45 import draft as d
from gainwood.learn.c45 import pouring as p
from gainwood.learn.c45.estimates import Pessimism
from gainwood.runtime.memory import Floats, Ints, describe
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome

_ROOM_FOR_GAPS = 4


@dataclass(frozen=True)
class Pruner:
    """Pours rows through drafts that have more than a root.

    Entries are (row | class << CLASS_SHIFT, ticks) pairs, end to end.
    """

    pessimism: Pessimism
    n_classes: int
    most_categories: int

    @classmethod
    def of(cls, schema: Schema, confidence: float, unit: float) -> "Pruner":
        most_categories = max(len(column.categories) for column in schema.columns)
        return cls(Pessimism.of(confidence, unit), len(schema.classes), max(most_categories, 2))

    def prune_dataset(self, nodes: Nodes, dataset: Dataset) -> Nodes:
        """Prune a tree that was grown from all of a dataset."""
        table = dataset.training.table
        entries = weighted_entries(dataset.entries(), dataset.scales.stride)
        records, _ = self.prune(d.draft_of(nodes), table, entries)
        if records[0, d.N_CHILDREN] == 0:
            return as_one_leaf(nodes)
        flows = d.merge_flows(self.flows(records, table, entries))
        return d.finished(records, flows, self.pessimism.unit)

    def prune(self, records: Ints, table: Encoded, entries: Ints) -> tuple[Ints, float]:
        """The pruned draft, and the errors now expected of it."""
        pour = self._run(p.PRUNE, records, table, entries, None)
        return pour.records, float(pour.errors[0])

    def flows(
        self, records: Ints, table: Encoded, entries: Ints, shares: Floats | None = None
    ) -> Ints:
        """Where the rows go. A partition needs each node's `shares` of gaps."""
        purpose = p.REPORT if shares is None else p.REPORT_PART
        pour = self._run(purpose, records, table, entries, shares)
        return pour.flows[: pour.status[p.N_FLOWS]].copy()

    def _run(
        self,
        purpose: int,
        records: Ints,
        table: Encoded,
        entries: Ints,
        shares: Floats | None,
    ) -> p.Pour:
        n_entries, n_nodes, n_slots = len(entries) // 2, len(records), self.most_categories + 2
        room, n_flows = _ROOM_FOR_GAPS * len(entries), 2 * n_nodes + n_slots
        run = p.pour_rows.sized(n_entries * n_nodes.bit_length() * 2)
        while True:
            pour = p.Pour(
                records=records.copy(),
                sources=describe(table.columns),
                entries=np.empty(room, np.int64),
                shares=np.zeros(n_nodes) if shares is None else shares.copy(),
                counts=np.empty((n_nodes, self.n_classes), np.int64),
                errors=np.empty(n_nodes),
                notes=np.zeros((n_nodes, p.N_NOTES), np.int64),
                stack=np.empty((n_nodes + 2, p.N_FRAME_FIELDS), np.int64),
                flows=np.empty((n_flows, d.WEIGHTS + self.n_classes), np.int64),
                status=np.zeros(2, np.int64),
                table=np.zeros((n_slots, self.n_classes), np.int64),
                ends=np.zeros(n_slots, np.int64),
                present=np.empty(n_slots, np.int64),
                slots=np.empty(n_entries, np.int64),
                spare=np.empty(len(entries), np.int64),
            )
            pour.entries[: len(entries)] = entries
            run(pour, self.pessimism, purpose, n_entries)
            if pour.status[p.TROUBLE] == p.FINE:
                return pour
            if pour.status[p.TROUBLE] == p.NEEDS_FLOWS:
                n_flows *= 4
            else:
                room *= 4


def weighted_entries(entries: Ints, stride: int) -> Ints:
    """The engine's entries in the form that pruning takes."""
    return entries if stride == 2 else np.stack([entries, np.ones_like(entries)], axis=1).ravel()


def as_one_leaf(nodes: Nodes) -> Nodes:
    """What is left of a tree whose root was pruned."""
    return cut_off(nodes, np.arange(len(nodes)) == 0, Outcome.PRUNED)
