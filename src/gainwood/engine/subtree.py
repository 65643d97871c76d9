"""Growing a whole subtree on one thread."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.engine import steps
from gainwood.engine.state import ORDERED, Binned, Node, Params, Work, histogram_size, new_work
from gainwood.engine.steps import Cursor, Growth, take_step
from gainwood.runtime.memory import Ints
from gainwood.runtime.records import Records
from gainwood.runtime.threads import stop_if_cancelled
from gainwood.tree.tree import Outcome

_MOST_HISTOGRAM_WORDS = 2**25
_MOST_NODES_AT_FIRST = 8192
NO_PAIRS = np.empty((0, 2), np.int64)
NOTHING = np.empty(0, np.int64)
_NO_CURSOR = Cursor.zeros(0)


class RawNodes(NamedTuple):
    """Nodes as the kernels hold them. In a tree, the root is first."""

    records: Records
    totals: Ints
    pairs: Ints = NO_PAIRS
    """(category, branch) for each category that a test lists."""

    @classmethod
    def blank(cls, width: int, n_nodes: int = 1) -> "RawNodes":
        return cls(Node.zeros(n_nodes), np.zeros((n_nodes, width), np.int64))

    @classmethod
    def joined(cls, parts: Iterable["RawNodes"]) -> "RawNodes":
        """The parts end to end. Links between nodes are left as they are."""
        records, totals, pairs = zip(*parts, strict=True)
        # As bytes, since NumPy would compare every part's dtype field by field.
        joined = np.frombuffer(
            bytearray().join(part.view(np.uint8).data for part in records), Node.DTYPE
        )
        return cls(joined, np.concatenate(totals), np.concatenate(pairs))

    @classmethod
    def in_order(cls, nodes: Iterable["RawNodes"]) -> "RawNodes":
        """Join nodes that each bring their own pairs, and say where those now begin."""
        joined = cls.joined(nodes)
        n_listed = joined.records["n_listed"]
        joined.records["first_listed"] = n_listed.cumsum() - n_listed
        return joined

    @property
    def first(self) -> Node:
        return self.records[0]

    def part(self, start: int, end: int) -> "RawNodes":
        """A view of some nodes, without their categories."""
        return RawNodes(self.records[start:end], self.totals[start:end])

    def copy(self) -> "RawNodes":
        records = self.records.take(np.arange(len(self.records)))  # `copy` goes field by field.
        return RawNodes(records, self.totals.copy(), self.pairs.copy())


class Searched(NamedTuple):
    """What the split search leaves of a node."""

    raw: RawNodes
    work: Work
    histogram: Ints

    def split_by(self, column: int, binned: Binned, params: Params) -> tuple[RawNodes, Ints]:
        """The node with a binned column's best split as its test, and each slot's branch."""
        raw, work = self.raw.part(0, 1).copy(), self.work
        raw.first.column, raw.first.n_listed, raw.first.outcome = column, 0, int(Outcome.SPLIT)
        one_step(steps.SET_TEST, binned, params, work, raw, NOTHING, self.histogram)
        if binned.columns[column].kind == ORDERED:
            return raw, NOTHING
        first, end = binned.columns["first_group"][column : column + 2]
        slots = work.present[first : first + work.splits[column].n_present]
        slots, branch_of = slots[slots > 0], work.branch_of[first:end]
        return raw._replace(pairs=np.stack([slots - 1, branch_of[slots]], axis=1)), branch_of


def one_step(
    step: int,
    binned: Binned,
    params: Params,
    work: Work,
    node: RawNodes,
    entries: Ints = NOTHING,
    histogram: Ints = NOTHING,
) -> int:
    """Take a single step for one node."""
    growth = Growth(entries, node.records, node.totals, NO_PAIRS, histogram[None], _NO_CURSOR)
    cells = (len(entries) + len(histogram)) * (1 + (step == steps.COUNT) * binned.codes.shape[1])
    return take_step.sized(cells // 8)(step, binned, params, work, growth)


def _new_growth(binned: Binned, params: Params, work: Work, entries: Ints, depth: int) -> Growth:
    """A root that holds `entries`, with room to divide it at least once."""
    n_entries, size = len(entries) // params.stride, histogram_size(binned, params)
    n_histograms = (n_entries // steps.DENSE_ROWS_PER_CLASS).bit_length()
    n_histograms = 1 + min(n_histograms, _MOST_HISTOGRAM_WORDS // (size + 1))
    n_nodes = 2 * min(len(work.sizes), len(work.keys)) + min(n_entries // 8, _MOST_NODES_AT_FIRST)
    growth = Growth(
        entries=entries,
        nodes=Node.zeros(n_nodes),
        totals=np.empty((n_nodes, params.width), np.int64),
        pairs=np.empty((4 * len(work.sizes), 2), np.int64),
        histograms=np.empty((n_histograms, size), np.int64),
        cursor=Cursor.zeros(1),
    )
    root = growth.nodes[0]
    root.depth, root.end, root.top, root.next = depth, n_entries, n_entries, -1
    return growth


def grow_subtree(
    binned: Binned,
    params: Params,
    entries: Ints,
    depth: int = 0,
    histogram: Ints | None = None,
    on_weight_done: Callable[[int], None] | None = None,
) -> RawNodes:
    """Grow from `entries`, which it reorders. `histogram` is their full count, if known."""
    work = new_work(binned, params, len(entries) // params.stride)
    growth = _new_growth(binned, params, work, entries, depth)
    if histogram is not None:
        growth.histograms[0], growth.nodes[0].is_counted = histogram, 1
    return _grow(binned, params, work, growth, on_weight_done)


def search_at_once(binned: Binned, params: Params, entries: Ints, depth: int = 0) -> Searched:
    """Find every column's best split of the node that holds `entries`, in a single call.

    If growth would not look at the node's columns, the search's weight is 0.
    """
    params = params._replace(max_depth=min(params.max_depth, depth + 1), every_column=True)
    work = new_work(binned, params, len(entries) // params.stride)
    growth = _new_growth(binned, params, work, entries.copy(), depth)
    return Searched(_grow(binned, params, work, growth).part(0, 1), work, growth.histograms[0])


def grow_by_column(
    binned: Binned, params: Params, entries: Ints, searched: Searched, column: int
) -> RawNodes:
    """As `grow_subtree`, but the root is searched already, and is split by this column."""
    found, node = searched.work, searched.raw.first
    work = new_work(binned, params, len(entries) // params.stride)
    for name in ("slots", "splits", "present", "branch_of"):
        getattr(work, name).view(np.int64)[:] = getattr(found, name).view(np.int64)
    growth = _new_growth(binned, params, work, entries, int(node.depth))
    growth.histograms[0], root = searched.histogram, growth.nodes[0]
    root.column, root.is_counted, growth.cursor[0].n_searched = column, node.is_counted, 1
    return _grow(binned, params, work, growth)


def _grow(
    binned: Binned,
    params: Params,
    work: Work,
    growth: Growth,
    on_weight_done: Callable[[int], None] | None = None,
) -> RawNodes:
    cursor, n_entries = growth.cursor[0], len(growth.entries) // params.stride
    n_levels = min(n_entries.bit_length(), params.max_depth - int(growth.nodes[0].depth))
    run = take_step.sized(n_entries * (binned.codes.shape[1] + 1) * n_levels)
    while True:
        status = run(steps.GROW, binned, params, work, growth)
        if on_weight_done is not None:
            on_weight_done(int(cursor.weight_done))
            cursor.weight_done = 0
        if status == steps.FINISHED:
            used = slice(cursor.n_nodes)
            return RawNodes(growth.nodes[used], growth.totals[used], growth.pairs[: cursor.n_pairs])
        stop_if_cancelled()
        if status == steps.NEEDS_NODES:
            growth = growth._replace(nodes=_doubled(growth.nodes), totals=_doubled(growth.totals))
        elif status == steps.NEEDS_PAIRS:
            growth = growth._replace(pairs=_doubled(growth.pairs))
        elif status == steps.NEEDS_ENTRIES:
            growth = growth._replace(entries=_doubled(growth.entries))


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    larger = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.int64)[:] = array.view(np.int64)
    return larger
