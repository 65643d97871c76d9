"""A partitioned table as the `Rows` that the learners and the ranking ask their questions of."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from gainwood.cluster import pruning
from gainwood.cluster.dataset import PartitionedDataset, prepare
from gainwood.cluster.source import DaskSource
from gainwood.cluster.table import PartitionedTable
from gainwood.engine.assembly import assemble
from gainwood.engine.candidates import SplitSearch, search_root
from gainwood.engine.fixed_point import Scales
from gainwood.engine.grower import Progress, grow_shared
from gainwood.engine.plan import Plan
from gainwood.learn import learn_from
from gainwood.learn.c45.pruning import Pruner
from gainwood.learn.rows import BinnedRows, Rows, RowsInMemory
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.encoded import Merge, Training
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes, Tree

T = TypeVar("T")


def rows_of(table: PartitionedTable, n_threads: int) -> Rows:
    """The table's rows. If one task could take them on, they are simply brought into memory."""
    if table.n_rows <= table.rows_in_memory:
        return RowsInMemory(table.sample(table.n_rows), n_threads)
    return _PartitionedRows(table, n_threads)


def learn_partitioned(
    table: PartitionedTable, settings: Settings, n_threads: int, progress: Progress | None = None
) -> Tree:
    """Learn a tree."""
    return learn_from(rows_of(table, n_threads), settings, progress)


def root_candidates(table: PartitionedTable, settings: Settings) -> SplitSearch:
    """Each column's best split of the whole table."""
    plan = Plan.of(settings)
    dataset = prepare(table, plan)
    columns = dataset.layout.columns
    params = plan.params(dataset.scales, table.schema, columns)._replace(every_column=True)
    return search_root(DaskSource(dataset, params), plan, dataset.scales, table.schema, columns)


@dataclass(frozen=True)
class _PartitionedRows:
    table: PartitionedTable
    n_threads: int

    @property
    def schema(self) -> Schema:
        return self.table.schema

    def combine(self, function: Callable[[Training], T], merge: Merge) -> T:
        return self.table.combine(function, merge)

    def reweighed(self, weigh: Callable[[Training], Floats]) -> Self:
        return replace(self, table=self.table.reweighed(weigh))

    def binned(self, plan: Plan) -> BinnedRows:
        return _BinnedPartitions(prepare(self.table, plan), self.n_threads)


@dataclass(frozen=True)
class _BinnedPartitions:
    dataset: PartitionedDataset
    n_threads: int

    @property
    def scales(self) -> Scales:
        return self.dataset.scales

    def grow(self, plan: Plan, progress: Progress | None) -> Nodes:
        layout = self.dataset.layout
        source = DaskSource(self.dataset, plan.params(self.scales, layout.schema, layout.columns))
        raw = grow_shared(source, self.n_threads, progress)
        return assemble(raw, self.scales, layout.schema, layout.columns, plan.exact_midpoints)

    def prune(self, nodes: Nodes, pruner: Pruner) -> Nodes:
        return pruning.prune(nodes, pruner, self.dataset)
