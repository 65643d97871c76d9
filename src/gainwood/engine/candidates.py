"""Each column's best split at one node, from the steps that grow trees.

The search gives every column's gain. A split's threshold and branch counts take another pass over
the node's rows, so they are found only for the columns that are asked about.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gainwood.criteria.base import NO_GAIN
from gainwood.criteria.entropy import LN2
from gainwood.engine.assembly import assemble
from gainwood.engine.dataset import Dataset, prepare
from gainwood.engine.fixed_point import Scales, scales_of
from gainwood.engine.grower import ask_together, search_node
from gainwood.engine.plan import Plan
from gainwood.engine.shards import AddUp, Divide, OpenNode, Shards, ThreadShards
from gainwood.engine.splitter import has_few_values
from gainwood.engine.state import ORDERED
from gainwood.engine.subtree import RawNodes, Searched, search_at_once
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema, Threshold
from gainwood.tree.levels import with_levels_listed
from gainwood.tree.reshape import subtree_at
from gainwood.tree.tree import Nodes, Outcome, Test, threshold_of


class Stump(NamedTuple):
    """A split as the test of `node`, among `nodes` that may hold other splits too."""

    nodes: Nodes
    node: int
    branches: slice
    """Its children."""
    missing_counts: Floats
    """The rows with a missing value that are in no branch, because the plan shares them."""


@dataclass
class Trials:
    """Divides one searched node by one column after another, and keeps the stumps."""

    shards: Shards
    searched: Searched
    plan: Plan
    scales: Scales
    schema: Schema
    columns: Ints

    def __post_init__(self) -> None:
        self._stumps: dict[int, Stump] = {}

    def stumps(self, columns: Iterable[int]) -> list[Stump]:
        """The stumps of columns that offer a split. Several are much cheaper together."""
        columns = list(columns)
        if new := [column for column in dict.fromkeys(columns) if column not in self._stumps]:
            self._stumps.update(zip(new, self._divide(new), strict=True))
        return [self._stumps[column] for column in columns]

    def entries_by_branch(self, column: int) -> list[Ints]:
        """Fresh entries of each branch of a column's best split, for a search in memory."""
        assert isinstance(self.shards, ThreadShards)
        trial, shards = self._trial(column), self.shards.shards
        by_shard = [trial.parts(shard, shard.entries_of[0].copy())[1][:-1] for shard in shards]
        return [np.concatenate(parts) for parts in zip(*by_shard, strict=True)]

    def _trial(self, column: int) -> Divide:
        at, shards = int(self.columns.searchsorted(column)), self.shards
        return Divide(0, *self.searched.split_by(at, shards.binned, shards.params), is_trial=True)

    def _divide(self, columns: list[int]) -> list[Stump]:
        trials = [self._trial(column) for column in columns]
        lows, highs, parts = zip(*self.shards.ask(trials), strict=True)
        # The stumps hang from one placeholder leaf, so that they are assembled as one tree.
        root = RawNodes.blank(self.scales.width)
        root.first.n_children = len(trials)
        children = [part.part(0, -1) for part in parts]
        raw = RawNodes.in_order([root, *(trial.raw for trial in trials), *children])
        n_children = raw.records["n_children"]
        raw.records["first_child"] = first_child = n_children.cumsum() - n_children + 1
        tops = raw.records[1 : 1 + len(trials)]
        tops["low"], tops["high"] = lows, highs
        nodes = assemble(raw, self.scales, self.schema, self.columns, self.plan.exact_midpoints)
        nodes = with_levels_listed(nodes, self.schema)
        stumps, width = [], nodes.counts.shape[1]
        for node, part in enumerate(parts, start=1):
            branches = slice(int(first_child[node]), int(first_child[node] + n_children[node]))
            stumps.append(Stump(nodes, node, branches, part.totals[-1, :width] / self.scales.unit))
        return stumps


class ColumnSplit(NamedTuple):
    """One column's best split. Its gain is the fall in the criterion's impurity."""

    column: int
    gain: float
    correction: float
    n_splits: float
    """How many splits the correction charges for."""
    gain_ratio: float | None
    """Of the corrected gain, where the plan chooses by it."""
    counts_toward_average: bool
    trials: Trials

    @property
    def stump(self) -> Stump:
        return self.trials.stumps([self.column])[0]

    @property
    def counts(self) -> Floats:
        """(branches, classes); (branches, 1) in regression."""
        stump = self.stump
        return stump.nodes.counts[stump.branches]

    @property
    def threshold(self) -> Threshold | None:
        nodes, node, *_ = self.stump
        if nodes.test[node] != int(Test.THRESHOLD):
            return None
        return threshold_of(self.trials.schema.columns[self.column], nodes.cut[node])

    def apply(self) -> tuple[Nodes, list[Ints]]:
        """The split as a tree of one test, and the entries that take each of its branches."""
        nodes, node, *_ = self.stump
        return subtree_at(nodes, node), self.trials.entries_by_branch(self.column)


@dataclass(frozen=True)
class SplitSearch:
    """The candidate splits of one node."""

    counts: Floats
    winner: int | None
    average_gain: float
    """The gain that a column needs where the plan chooses by gain ratio."""
    candidates: tuple[ColumnSplit | None, ...]
    """One for each column of the schema; None where it offers no split."""
    trials: Trials

    def with_every_stump(self) -> "SplitSearch":
        """Find all the stumps in one pass, after which the rows are no longer needed."""
        self.trials.stumps(each.column for each in self.candidates if each is not None)
        return self


def search_entries(dataset: Dataset, plan: Plan, entries: Ints, n_threads: int = 1) -> SplitSearch:
    """Search the node that holds these entries, which it leaves as they are."""
    params = dataset.params(plan)._replace(every_column=True)
    shards = ThreadShards(dataset.binned, params, entries, n_threads)
    searched = search_at_once(dataset.binned, params, entries) if n_threads == 1 else None
    if searched is None or not searched.work.search[0].weight:
        searched = _search_in_steps(shards)
    schema = dataset.training.schema
    return _results(Trials(shards, searched, plan, dataset.scales, schema, dataset.columns))


class SplitFinder:
    """Searches any number of nodes of one table, which it bins once."""

    def __init__(self, training: Training, plan: Plan, n_threads: int = 1) -> None:
        self.plan, self.n_threads = plan, n_threads
        self.dataset = prepare(training, plan, n_threads)

    def entries(self, rows: Ints | None, fractions: Floats | None) -> tuple[Dataset, Ints]:
        """The entries of these rows, or of these fractions of them, and a dataset for those."""
        dataset = self.dataset
        if fractions is not None and not dataset.scales.weighted:
            dataset = replace(dataset, scales=scales_of(dataset.training, divides_rows=True))
        entries = dataset.entries(rows)
        if fractions is not None:
            entries[1::2] = np.maximum(np.rint(entries[1::2] * fractions), 1)
        return dataset, entries

    def search(self, rows: Ints | None = None, fractions: Floats | None = None) -> SplitSearch:
        """Search the node that holds these rows, or these fractions of them."""
        dataset, entries = self.entries(rows, fractions)
        return search_entries(dataset, self.plan, entries, self.n_threads)


def candidate_splits(training: Training, settings: Settings, n_threads: int = 1) -> SplitSearch:
    """Search a whole table as one node; for many nodes, keep a `SplitFinder`."""
    finder = SplitFinder(training, Plan.of(settings), n_threads)
    return finder.search().with_every_stump()


def search_root(
    shards: Shards, plan: Plan, scales: Scales, schema: Schema, columns: Ints
) -> SplitSearch:
    """Search node 0 of shards whose parameters ask for every column."""
    trials = Trials(shards, _search_in_steps(shards), plan, scales, schema, columns)
    return _results(trials).with_every_stump()


def _search_in_steps(shards: Shards) -> Searched:
    (root,) = shards.ask([AddUp(0)])
    return ask_together(shards, [search_node(shards, OpenNode(0, root, None))], 1)[0]


def _results(trials: Trials) -> SplitSearch:
    (root, work, _), params, schema = trials.searched, trials.shards.params, trials.schema
    search, columns, by_ratio = work.search[0], trials.columns.tolist(), params.by_gain_ratio
    weight, gain_unit = float(search.weight), trials.plan.gain_unit(trials.scales)

    def shown(name: str) -> list[float]:
        amounts = work.splits[name]
        return (np.where(amounts < search.tolerance, 0, amounts) / weight * gain_unit).tolist()

    has_few = [by_ratio and has_few_values(x, params) for x in trials.shards.binned.columns[:-1]]
    is_averaged = has_few if any(has_few) else [by_ratio] * len(columns)
    gains, corrections, n_splits = shown("gain"), shown("penalty"), work.splits["n_splits"].tolist()
    candidates: list[ColumnSplit | None] = [None] * len(schema.columns)
    for at in np.flatnonzero(work.splits["gain"] > NO_GAIN).tolist():
        column, gain, correction, ratio = columns[at], gains[at], corrections[at], None
        if by_ratio:
            information = float(math.log(weight) - work.splits[at].branch_terms / weight) / LN2
            ratio = max(0.0, gain - correction) / information if information > 0 else 0.0
        is_refused = trials.shards.binned.columns[at].kind == ORDERED and gain <= correction
        counts_toward_average = is_averaged[at] and not is_refused
        candidates[column] = ColumnSplit(
            column, gain, correction, n_splits[at], ratio, counts_toward_average, trials
        )
    return SplitSearch(
        counts=trials.scales.summarise(root.totals, np.zeros(1, bool))[0][0],
        winner=columns[root.first.column] if root.first.outcome == int(Outcome.SPLIT) else None,
        average_gain=float(search.average_gain / weight * gain_unit) if by_ratio else 0.0,
        candidates=tuple(candidates),
        trials=trials,
    )
