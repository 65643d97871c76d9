"""Giving each cell a one-byte code. Bins only speed the search up: they never change the tree."""

import functools
from collections.abc import Sequence

import numpy as np

from gainwood.engine.coding import (
    BLOCK_ROWS,
    MOST_CELLS,
    MOST_DISTINCT,
    Bins,
    Codes,
    Grid,
    Unsampled,
    choose_edges,
    code_rows,
    sample_rows,
)
from gainwood.engine.state import (
    FEW_CATEGORIES,
    MANY_CATEGORIES,
    N_CODES,
    ORDERED,
    Binned,
    BinnedColumn,
)
from gainwood.runtime import jit
from gainwood.runtime.memory import LARGEST_KEY, Floats, Ints, describe
from gainwood.runtime.threads import row_ranges, stop_if_cancelled, thread_map
from gainwood.table.schema import Column

_CELLS_BETWEEN_CHECKS = 30_000_000
_CELLS_WORTH_A_THREAD = 100_000
# A larger sample gives more even bins, but sorting it soon costs more than they save.
_ROWS_A_SAMPLED_ROW, _SMALLEST_SAMPLE, _LARGEST_SAMPLE = 32, 320, 8192


def bin_table(sources: Ints, columns: Sequence[Column], n_rows: int, n_threads: int) -> Binned:
    """Bin a table that is in memory."""
    jit.expect(n_rows * len(columns) * n_rows.bit_length())  # Growing a tree on it.
    n_parts = n_threads if n_rows * len(columns) >= _CELLS_WORTH_A_THREAD else 1
    size = min(max(n_rows // _ROWS_A_SAMPLED_ROW, _SMALLEST_SAMPLE), _LARGEST_SAMPLE)
    # Unordered categories need no bin edges, and a source of zeros is not read.
    to_sample = sources * np.array([column.has_order for column in columns], np.int64)[:, None]
    bins = choose_bins(sample_keys(to_sample, n_rows, size, n_parts), columns, n_parts)
    codes = new_codes(n_rows, len(columns))
    unsampled = thread_map(
        lambda rows: write_codes(sources, bins, codes, *rows), row_ranges(n_rows, n_parts), n_parts
    )
    return with_rows(complete(bins, unsampled), codes, sources)


def new_codes(n_rows: int, n_columns: int) -> Codes:
    return Codes(np.empty((n_rows, n_columns), np.uint8), np.empty((n_columns, n_rows), np.uint8))


def with_rows(binned: Binned, codes: Codes, sources: Ints) -> Binned:
    """The same bins over these rows."""
    return binned._replace(codes=codes.by_row, codes_by_column=codes.by_column, sources=sources)


def sample_keys(sources: Ints, n_rows: int, size: int, n_threads: int = 1) -> Ints:
    """(columns, at most `size`): the keys of evenly spread rows; 0 where there is no source."""
    sample = np.zeros((len(sources), min(size, n_rows)), np.int64)
    run = sample_rows.sized(sample.size)
    parts = row_ranges(sample.shape[1], n_threads)
    thread_map(lambda part: run(sources, n_rows, sample, *part), parts, n_threads)
    return sample


def choose_bins(sample: Ints, columns: Sequence[Column], n_threads: int = 1) -> Bins:
    """Give frequent values a code each, and the rest a code for each range."""
    coded = BinnedColumn.zeros(len(columns) + 1)
    for at, column in enumerate(columns):
        if not column.has_order:
            n_categories = len(column.categories)
            coded[at].kind = FEW_CATEGORIES if n_categories < N_CODES else MANY_CATEGORIES
            coded[at].last_code = coded[at].n_distinct = n_categories
    bins = Bins(
        coded,
        np.full((len(columns), N_CODES), LARGEST_KEY),
        Grid.zeros(len(columns)),
        np.empty((len(columns), min(4 * sample.shape[1] + 8, MOST_CELLS)), np.uint8),
    )

    def choose(part: tuple[int, int]) -> None:
        sample[slice(*part)].sort(axis=1)
        choose_edges.sized(2 * sample.size)(sample, bins, *part)

    thread_map(choose, row_ranges(len(columns), n_threads), n_threads)
    kinds, n_slots = coded["kind"][:-1], coded["last_code"][:-1] + 1
    # The padding keeps columns from landing on the same cache sets.
    np.cumsum(np.where(kinds == MANY_CATEGORIES, 2, n_slots + 4), out=coded["first_slot"][1:])
    np.cumsum(np.where(kinds == ORDERED, 0, n_slots), out=coded["first_group"][1:])
    return bins


def write_codes(sources: Ints, bins: Bins, codes: Codes, start: int, end: int) -> Unsampled:
    """Code the rows from `start` to `end`."""
    found = Unsampled(np.zeros(bins.edges.shape, np.int64), np.zeros(bins.edges.shape, np.int64))
    block = np.empty((2, BLOCK_ROWS), np.int64)
    step = max(BLOCK_ROWS, _CELLS_BETWEEN_CHECKS // max(len(sources), 1))
    run = code_rows.sized((end - start) * len(sources))
    for first in range(start, end, step):
        stop_if_cancelled()
        run(sources, bins, found, block, codes, first, min(first + step, end))
    return found


def complete(bins: Bins, unsampled: Sequence[Unsampled]) -> Binned:
    """What is known of the columns once every row is coded; `with_rows` adds the rows."""
    coded = bins.columns.copy()
    mixed = functools.reduce(np.bitwise_or, (found.mixed for found in unsampled)) != 0
    is_counting = (coded["kind"][:-1] == ORDERED) & (coded["n_distinct"][:-1] < MOST_DISTINCT)
    for column in np.flatnonzero(mixed.any(axis=1) & is_counting):
        lists = (found.strays[column] for found in unsampled)
        strays = {key for listed in lists for key in listed[1 : 1 + listed[0]].tolist()}
        coded[column].n_distinct = min(coded[column].n_distinct + len(strays), MOST_DISTINCT)
    mixed[:, 1:] |= ~is_counting[:, None] & (bins.edges[:, 1:] - 1 > bins.edges[:, :-1])
    values_before = np.zeros((len(mixed), N_CODES + 1), np.int64)
    np.cumsum(np.where(mixed, 2, bins.edges < LARGEST_KEY), axis=1, out=values_before[:, 1:])
    return Binned(
        *new_codes(0, len(mixed)), describe([]), coded, bins.edges, values_before, xlogx()
    )


@functools.cache
def xlogx() -> Floats:
    """x·ln(x) for the small whole numbers that most counts are."""
    counts = np.arange(2.0**16)
    return counts * np.log(np.maximum(counts, 1))
