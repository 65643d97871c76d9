"""A partitioned table as the grower's `Shards`: each piece is one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gainwood.cluster import passes
from gainwood.cluster.dataset import CODES, CODES_BY_COLUMN, Layout, PartitionedDataset
from gainwood.cluster.handover import hand_over
from gainwood.cluster.stored import Arrays, Stored
from gainwood.engine.binning import Codes, with_rows, xlogx
from gainwood.engine.shards import Divide, Gather, OpenNode, Request, Shard, ShareMissing
from gainwood.engine.state import CLASS_SHIFT, Binned, Params
from gainwood.engine.subtree import NOTHING, RawNodes, grow_subtree
from gainwood.runtime.memory import Ints
from gainwood.table.encoded import Encoded

# The values fetched in one pass, as a multiple of the rows that one task takes on.
_FETCHED_AT_ONCE = 24
# Adding up ties takes a sort, which pays only if enough of the first keys repeat.
_KEYS_PROBED_FOR_TIES, _LEAST_TIED_SHARE = 2048, 0.02


@dataclass(frozen=True)
class _Reader:
    """What a task needs to run the engine on some rows."""

    layout: Layout
    binned: Binned
    """Without its table of logarithms, which each process has."""
    params: Params

    def open(self, arrays: Arrays) -> tuple[Encoded, Binned]:
        """The table, which must outlive its binned form, and that form."""
        table, sources = self.layout.cells(arrays)
        if CODES_BY_COLUMN not in arrays:  # Rows that were handed over bring their codes once.
            arrays[CODES_BY_COLUMN] = arrays[CODES].T.copy()
        codes = Codes(arrays[CODES], arrays[CODES_BY_COLUMN])
        return table, with_rows(self.binned._replace(xlogx=xlogx()), codes, sources)


class DaskSource:
    """Asks its requests in tasks. A request that moves rows makes new holdings of them."""

    def __init__(self, dataset: PartitionedDataset, params: Params) -> None:
        self.binned, self.most_entries_alone = dataset.binned, dataset.table.rows_in_memory
        self._reader = _Reader(dataset.layout, self.binned._replace(xlogx=np.empty(0)), params)
        self._pieces, self._holdings = dataset.pieces, dataset.entries()
        self._row_weight = params.table_weight / dataset.table.n_rows
        self.params = params if params.regression else params._replace(weighted=True, stride=2)
        """For the search, where fetched values come with a weight so that ties travel once."""
        self._share_fetches(1)

    def ask(self, requests: Sequence[Request]) -> list[Any]:
        merge = partial(_merge_answers, requests)
        if n_fetching := sum(isinstance(request, Gather) for request in requests):
            self._share_fetches(n_fetching)
        if not any(map(_moves_rows, requests)):
            answer = partial(_answer, self._reader, requests)
            return passes.combine(answer, merge, self._pieces, self._holdings)
        move = partial(_answer_and_move, self._reader, requests)
        self._holdings = passes.keep(move, self._pieces, self._holdings)
        answers: list[Any] = passes.combine(passes.facts_of, merge, self._holdings)
        if divided := [request.raw.first for request in requests if isinstance(request, Divide)]:
            self._share_fetches(sum(int(node.n_children) for node in divided))
        return answers

    def finish(self, nodes: Sequence[OpenNode], on_done: Callable[[int], None]) -> list[RawNodes]:
        jobs = {
            number: (int(raw.first.end), partial(_grow, self._reader, int(raw.first.depth)))
            for number, raw, _ in nodes
        }
        stride, subtrees = self._reader.params.stride, []
        for _, (raw, weight) in hand_over(
            self._pieces, self._holdings, stride, jobs, self.most_entries_alone
        ):
            on_done(weight)
            subtrees.append(raw.copy())  # Sent ones are read-only.
        return subtrees

    def _share_fetches(self, n_nodes: int) -> None:
        """The nodes that may fetch values in the next pass share one allowance."""
        allowance = _FETCHED_AT_ONCE * self.most_entries_alone * self._row_weight
        self.params = self.params._replace(max_run_weight=allowance / n_nodes)


def _moves_rows(request: Request) -> bool:
    return isinstance(request, ShareMissing) or (
        isinstance(request, Divide) and not request.is_trial
    )


def _ask_piece(
    reader: _Reader, requests: Sequence[Request], piece: Stored, holding: Stored
) -> tuple[list[Any], Arrays]:
    _table, binned = reader.open(piece.open())
    held = defaultdict(lambda: NOTHING, holding.open())
    shard = Shard(binned, reader.params, max(held.values(), key=len, default=NOTHING))
    for request in requests:
        if isinstance(request, ShareMissing):
            held.setdefault(request.node, NOTHING)
    shard.entries_of = held
    answers = [request.answer(shard) for request in requests]
    for at, request in enumerate(requests):
        if isinstance(request, Gather) and not reader.params.regression:
            keys, entries = answers[at]
            answers[at] = _ties_added_up(keys, entries, reader.params)
    return answers, held


def _answer(
    reader: _Reader, requests: Sequence[Request], piece: Stored, holding: Stored
) -> list[Any]:
    return _ask_piece(reader, requests, piece, holding)[0]


def _answer_and_move(
    reader: _Reader, requests: Sequence[Request], piece: Stored, holding: Stored
) -> Stored:
    answers, held = _ask_piece(reader, requests, piece, holding)
    return Stored({node: entries for node, entries in held.items() if len(entries)}, answers)


def _merge_answers(requests: Sequence[Request], answers: Sequence[list[Any]]) -> list[Any]:
    by_request = zip(requests, zip(*answers, strict=True), strict=True)
    return [request.merge(own) for request, own in by_request]


def _ties_added_up(keys: Ints, entries: Ints, params: Params) -> tuple[Ints, Ints]:
    """Fetched values with weighted entries; where many repeat, one for each value and class."""
    pairs = np.ones((len(keys), 2), np.int64)
    pairs[:, : params.stride] = entries.reshape(-1, params.stride)
    probe = np.sort(keys[:_KEYS_PROBED_FOR_TIES])
    if len(probe) == _KEYS_PROBED_FOR_TIES and (probe[1:] == probe[:-1]).mean() > _LEAST_TIED_SHARE:
        distinct, value_of = np.unique(keys, return_inverse=True)
        kinds, kind_of = np.unique(
            value_of * params.width + (pairs[:, 0] >> CLASS_SHIFT), return_inverse=True
        )
        weights = np.bincount(kind_of, pairs[:, 1]).astype(np.int64)  # Exact below 2**53.
        keys = distinct[kinds // params.width]
        pairs = np.c_[kinds % params.width << CLASS_SHIFT, weights]
    return keys, pairs.reshape(-1)


def _grow(reader: _Reader, depth: int, arrays: Arrays, entries: Ints) -> tuple[RawNodes, int]:
    _table, binned = reader.open(arrays)
    weights: list[int] = []
    raw = grow_subtree(binned, reader.params, entries, depth, None, weights.append)
    return raw.copy(), sum(weights)
