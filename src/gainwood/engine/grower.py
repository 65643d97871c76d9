"""Growing a tree whose first nodes are too large for one thread, or for one machine.

Those nodes take the engine's steps one at a time, a level together, and get their counts by
asking `Shards`. Smaller ones are handed over whole.
"""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from gainwood.engine import steps
from gainwood.engine.assembly import assemble, join_subtrees
from gainwood.engine.dataset import Dataset
from gainwood.engine.plan import Plan
from gainwood.engine.shards import (
    AddUp,
    Count,
    Divide,
    Gather,
    OpenNode,
    Request,
    Shards,
    ShareMissing,
    ThreadShards,
)
from gainwood.engine.state import Params, new_work, with_room
from gainwood.engine.subtree import NO_PAIRS, NOTHING, RawNodes, Searched, grow_subtree, one_step
from gainwood.runtime.memory import Ints
from gainwood.runtime.threads import thread_map
from gainwood.tree.tree import Nodes, Outcome

Progress = Callable[[float], None]
Asking = Generator[Request, Any, Any]

_CELLS_WORTH_SHARING = 300_000


def grow(
    dataset: Dataset,
    plan: Plan,
    entries: Ints | None = None,
    n_threads: int = 1,
    progress: Progress | None = None,
    depth: int = 0,
) -> Nodes:
    """Grow a greedy tree on a table in memory, or on some `dataset.entries`, which it reorders.

    `depth` is that of its root in the tree that it will be grafted onto.
    """
    binned, params = dataset.binned, dataset.params(plan)
    if entries is None:
        entries = dataset.entries()
    if (
        n_threads == 1
        or len(entries) // params.stride * len(dataset.columns) < _CELLS_WORTH_SHARING
    ):
        raw = grow_subtree(binned, params, entries, depth, None, _meter(params, progress))
    else:
        shards = ThreadShards(binned, params, entries, n_threads)
        del entries  # So that their memory is freed once the subtrees have taken their own.
        raw = grow_shared(shards, n_threads, progress, depth)
    schema = dataset.training.schema
    return assemble(raw, dataset.scales, schema, dataset.columns, plan.exact_midpoints)


def grow_shared(
    shards: Shards, n_threads: int, progress: Progress | None = None, depth: int = 0
) -> RawNodes:
    """Grow a tree on rows in any number of shards."""
    top, on_done = _Top(shards), _meter(shards.params, progress)
    top.nodes[0].first.depth = depth
    level = [OpenNode(0, top.nodes[0], None)]
    small: list[OpenNode] = []
    while level:
        large: list[OpenNode] = []
        for node in level:
            if top.goes_on(node.raw):
                (large if node.raw.first.end > shards.most_entries_alone else small).append(node)
            else:
                on_done(top.weights(node.raw)[0])
        searches = ask_together(shards, [search_node(shards, node) for node in large], n_threads)
        divisions = [
            top.divide(node.number, searched)
            for node, searched in zip(large, searches, strict=True)
            if node.raw.first.outcome == Outcome.SPLIT
        ]
        level = [child for children in ask_together(shards, divisions, 1) for child in children]
    small.sort(key=lambda node: -node.raw.first.end)
    subtrees = zip((node.number for node in small), shards.finish(small, on_done), strict=True)
    return join_subtrees(RawNodes.in_order(top.nodes), dict(subtrees))


def search_node(shards: Shards, node: OpenNode) -> Asking:
    """Write a node's outcome and winning column into it; the result is a `Searched`."""
    binned, params, raw = shards.binned, shards.params, node.raw
    histogram = (yield Count(node.number)) if node.histogram is None else node.histogram
    work = new_work(binned, params, 0)
    search = work.search[0]
    one_step(steps.SCORE_COLUMNS, binned, params, work, raw, NOTHING, histogram)
    # The shards' parameters allow longer runs as the level's other nodes finish.
    while one_step(steps.NEXT_RUN, binned, shards.params, work, raw, NOTHING, histogram):
        keys, entries = yield Gather(
            node.number, search.run_column, search.run_low, search.run_high
        )
        roomy = with_room(work, params, len(keys))
        roomy.keys[: len(keys)], roomy.places[: len(keys)] = keys, np.arange(len(keys), dtype="i4")
        search.n_gathered = len(keys)
        one_step(steps.SEARCH_RUN, binned, params, roomy, raw, entries, histogram)
        del keys, entries, roomy
    one_step(steps.CHOOSE, binned, params, work, raw)
    return Searched(raw, work, histogram)


def ask_together(shards: Shards, askers: list[Asking], n_threads: int) -> list[Any]:
    """Run the askers side by side, so that each round of requests is one pass over the rows."""
    results: list[Any] = [None] * len(askers)

    def resume(turn: tuple[int, Any]) -> Request | None:
        try:
            return askers[turn[0]].send(turn[1])
        except StopIteration as stop:
            results[turn[0]] = stop.value
            return None

    turns: list[tuple[int, Any]] = [(at, None) for at in range(len(askers))]
    while turns:
        asked = zip(turns, thread_map(resume, turns, n_threads), strict=True)
        requests = {turn[0]: request for turn, request in asked if request is not None}
        answers = shards.ask(list(requests.values())) if requests else []
        turns = list(zip(requests, answers, strict=True))
    return results


class _Top:
    """The nodes above the subtrees."""

    def __init__(self, shards: Shards) -> None:
        self.shards, self.work = shards, new_work(shards.binned, shards.params, 0)
        self.nodes: list[RawNodes] = shards.ask([AddUp(0)])

    def goes_on(self, raw: RawNodes) -> bool:
        """Whether a node is to be searched. If not, its outcome now says why."""
        shards = self.shards
        raw.first.outcome = one_step(steps.WHY_STOP, shards.binned, shards.params, self.work, raw)
        return raw.first.outcome == Outcome.SPLIT

    def weights(self, raw: RawNodes) -> list[int]:
        return raw.totals[:, : 1 if self.shards.params.regression else None].sum(axis=1).tolist()

    def divide(self, number: int, searched: Searched) -> Asking:
        """Divide a searched node; the result is its children."""
        shards, first = self.shards, len(self.nodes)
        raw, branch_of = searched.split_by(searched.raw.first.column, shards.binned, shards.params)
        node, n_children = raw.first, int(raw.first.n_children)
        node.first_child, self.nodes[number] = first, raw
        self.nodes += [raw] * n_children  # Keeps their numbers while other nodes are divided.
        node.low, node.high, parts = yield Divide(number, raw._replace(pairs=NO_PAIRS), branch_of)
        is_shared = parts.records[-1].end > 0
        if is_shared:
            *weights, _ = self.weights(parts)
            known = sum(weights)
            parts = yield ShareMissing(number, first, tuple(own / known for own in weights))
        parts.records["depth"] = node.depth + 1
        children = [parts.part(at, at + 1) for at in range(n_children)]
        self.nodes[first : first + n_children] = children
        histograms: list[Ints | None] = [None] * n_children
        if n_children == 2 and not is_shared:
            small, whole = int(children[1].first.end < children[0].first.end), searched.histogram
            if self.goes_on(children[1 - small]):
                histograms[small] = counted = yield Count(first + small)
                histograms[1 - small] = np.subtract(whole, counted, out=whole)
        return [OpenNode(first + at, children[at], known) for at, known in enumerate(histograms)]


def _meter(params: Params, progress: Progress | None) -> Callable[[int], None]:
    """Turn reports of weight that has reached a leaf into the share of the work done."""
    done = 0

    def add(weight: int) -> None:
        nonlocal done
        done += weight
        if progress is not None:
            progress(min(1.0, done / params.table_weight))

    return add
