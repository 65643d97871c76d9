"""The records and arrays that the engine's kernels share.

All weights are in fixed point, `Params.unit` to a row, so that a sum is the same in any order: over
threads, partitions and shuffled rows. `criteria/base.py` says what a bucket and a table are. Gains
are in the units of the criterion's kernels, and are totals over a node rather than means.

A row takes part as an *entry* of `stride` words, and a node owns a slice of the entries:

    row | class << CLASS_SHIFT,   weight (if weighted),   target (if regression)

A row may have several entries, each with its own class and weight.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.criteria import weighted_impurity_by
from gainwood.criteria.base import Context
from gainwood.runtime.jit import by_reference, inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.records import Record, Records

Places = NDArray[np.int32]

N_CODES = 256
"""Codes in a binned column: 0 for a missing value, then ranges of values, or categories."""
ROW_MASK, CLASS_SHIFT = 2**31 - 1, 32
TARGET_UNIT = 2.0**52
"""A regression target is scaled into [-1, 1], and held in fixed point with this for 1."""
MOST_BUCKETS = 256
"""The most pieces into which one round of the exact search cuts a range of values."""
_MOST_PIECES = 10 * MOST_BUCKETS  # Each round takes 8 of a key's 64 bits, or makes fewer pieces.

# Params.missing: to the side that gains more, to a branch of their own, or shared among branches.
BEST_SIDE, OWN_BRANCH, FRACTIONAL = range(3)
# Params.penalty: none, what the best of a column's splits gains by chance, or the description
# length of a threshold (Quinlan, 1996).
NO_PENALTY, CHANCE, DESCRIPTION_LENGTH = range(3)


@by_reference
class Params(NamedTuple):
    """A `Plan` and a table's `Scales` as kernels read them. Weights are in fixed point."""

    criterion: int
    variance_power: int
    regression: bool
    weighted: bool
    width: int
    stride: int
    unit: float
    sum_scale: float
    """Multiplies weighted targets so that their sum over the table just fits an int64."""
    table_weight: float
    multiway: bool
    missing: int
    by_gain_ratio: bool
    penalty: int
    penalty_factor: float
    max_depth: int
    min_leaf: float
    min_split: float
    two_large_branches_suffice: bool
    side_share: float
    max_side: float
    slack: float
    min_gain: float
    min_decrease: float
    every_column: bool
    """Find each column's best split, not only the winner's."""
    columns_per_node: int
    seed: int
    max_run_weight: float
    """The exact search asks for raw values in runs of bins no heavier than this."""
    directions: Ints
    """For each column: 1 if a cut must not lower the second class's rate, or the mean, from its
    left to its right; -1 if it must not raise it; else 0."""


ORDERED, FEW_CATEGORIES, MANY_CATEGORIES = range(3)


class BinnedColumn(Record):
    """How one column is coded."""

    kind: int
    last_code: int
    n_distinct: int
    first_slot: int
    """Where its slots begin in a histogram."""
    first_group: int
    """Where its categories begin in `Work.present`, `branch_of` and `order`."""


@by_reference
class Binned(NamedTuple):
    """A table with a byte for each cell, and the way back to the exact values."""

    codes: NDArray[np.uint8]
    """(rows, columns). A column of MANY_CATEGORIES is read from its source instead."""
    codes_by_column: NDArray[np.uint8]
    """The same codes as (columns, rows), for reading one column of a large node."""
    sources: Ints
    columns: Records
    """A `BinnedColumn` for each column, and one more that marks where the last one ends."""
    edges: Ints
    """(columns, N_CODES): the greatest key of each code."""
    values_before: Ints
    """(columns, N_CODES + 1): a running count of 1 for a code of one value, 2 for more."""
    xlogx: Floats


class Node(Record):
    """A node while it grows. Its bucket of totals is held beside it, since the width varies."""

    parent: int
    depth: int
    outcome: int
    test: int
    column: int
    cut: int
    """Keys up to this one go left."""
    low: int
    """The greatest key that went left."""
    high: int
    """The least key that went right."""
    missing_branch: int
    n_children: int
    first_child: int
    first_listed: int
    n_listed: int
    start: int
    end: int
    top: int
    """Entries from here on are free."""
    shared_start: int
    """Where the entries begin that have no branch, and so are shared among the children."""
    histogram: int
    is_counted: int
    """Its histogram is already filled, at full resolution."""
    next: int
    """The node to grow after this one."""
    least_target: int
    most_target: int


class Slots(Record):
    """How one column's codes map to a histogram's slots at the current node."""

    shift: int
    add: int
    """A code's slot in the whole histogram is (code + add) >> shift."""
    low: int
    high: int
    """The first and last of the column's own slots that can hold a value."""


PRESENCE_SIDE, NO_SIDE_YET = -1, 2


class BestSplit(Record):
    """One column's best split so far."""

    gain: float
    penalty: float
    n_splits: float
    """How many splits the penalty charges for."""
    top_bound: float
    """No cut that is still to be searched gains more."""
    branch_terms: float
    """Σ w·ln(w) over the branches' weights, for the split information."""
    bonus: float
    min_side: float
    cut: int
    missing_side: int
    """0 or 1; PRESENCE_SIDE if the split only sets missing values apart."""
    n_present: int
    n_branches: int


class Search(Record):
    """The state of the search at the current node."""

    weight: float
    impurity: float
    mean: float
    nat: float
    """The gain that is worth one nat of log-likelihood for each row."""
    tolerance: float
    n_classes_present: int
    leader: int
    floor: float
    """The leader's gain less its penalty, which other columns have to beat."""
    average_gain: float
    first_refined: int
    run_turn: int
    run_slot: int
    run_column: int
    run_low: int
    run_high: int
    """The run of codes, in one column, whose raw values are wanted."""
    n_gathered: int


class Piece(Record):
    """A range of gathered values that waits to be searched."""

    start: int
    end: int
    bound: float


@by_reference
class Work(NamedTuple):
    """One thread's scratch space for searching and dividing one node."""

    search: Records
    """One `Search`."""
    slots: Records
    splits: Records
    before: Ints
    """The bucket of the rows below the values that are being scanned."""
    left: Ints
    span: Ints
    classes: Ints
    terms: Floats
    bounds: Floats
    """For each slot, then each bucket of `fine`: no cut inside it can gain more."""
    fine: Ints
    """A table for the exact search and for MANY_CATEGORIES. All zero between uses."""
    sizes: Ints
    pieces: Records
    before_pieces: Ints
    """A table of the rows below each piece."""
    present: Ints
    """For each category column, the slots that the node has rows in."""
    branch_of: Ints
    order: Ints
    rates: Floats
    keys: Ints
    places: Places
    """Where among the entries each of `keys` came from; or, when dividing, each one's branch."""
    spare: Ints


def new_work(binned: Binned, params: Params, n_entries: int) -> Work:
    """Scratch space for nodes of up to `n_entries` entries."""
    n_columns, width, ends = binned.codes.shape[1], params.width, binned.columns[-1]
    most = max(MOST_BUCKETS, int(binned.columns["last_code"].max())) + 4
    before, left, span, classes = np.zeros((4, width), np.int64)
    present, branch_of, order = np.empty((3, ends.first_group + 1), np.int64)
    return Work(
        search=Search.zeros(1),
        slots=Slots.zeros(n_columns),
        splits=BestSplit.zeros(n_columns),
        before=before,
        left=left,
        span=span,
        classes=classes,
        terms=np.empty(width),
        bounds=np.empty(ends.first_slot + MOST_BUCKETS),
        fine=np.zeros(most * width, np.int64),
        sizes=np.empty(most, np.int64),
        pieces=np.empty(_MOST_PIECES, Piece.DTYPE),
        before_pieces=np.empty(_MOST_PIECES * width, np.int64),
        present=present,
        branch_of=branch_of,
        order=order,
        rates=np.empty(most),
        **_entry_scratch(params, n_entries),
    )


def with_room(work: Work, params: Params, n_entries: int) -> Work:
    """The same scratch space, enlarged if need be for `n_entries` entries."""
    if len(work.keys) > n_entries:
        return work
    return work._replace(**_entry_scratch(params, n_entries))


def _entry_scratch(params: Params, n_entries: int) -> dict[str, Any]:
    return {
        "keys": np.empty(n_entries + 1, np.int64),
        "places": np.empty(n_entries + 1, np.int32),
        "spare": np.empty((n_entries + 1) * max(2, params.stride), np.int64),
    }


def histogram_size(binned: Binned, params: Params) -> int:
    """The length of one node's table of every column's slots."""
    return int(binned.columns[-1].first_slot) * params.width


@inline_kernel
def context_of(params: Params, search: Search, xlogx: Floats) -> Context:
    """How to read the current node's buckets."""
    return Context(params.regression, params.width, search.mean, params.sum_scale, xlogx)


@kernel
def weighted_impurity(criterion: int, table: Ints, bucket: int, context: Context) -> float:
    return weighted_impurity_by(criterion, table, bucket, context)


@inline_kernel
def needed(column: int, every_column: bool, split: BestSplit, search: Search) -> float:
    """The least gain at which another split of this column could matter."""
    own = split.gain - 1.5 * search.tolerance
    if every_column:
        return own
    # A tie goes to the first column, so one after the leader has to do better than it.
    margin = (0.5 if column > search.leader else -1.5) * search.tolerance
    return max(own, search.floor + split.penalty + margin)


@inline_kernel
def record_gain(column: int, gain: float, split: BestSplit, search: Search) -> None:
    """Note a column's best gain so far, which may make it the leader."""
    split.gain = gain
    if gain - split.penalty > search.floor:
        search.floor, search.leader = gain - split.penalty, column
