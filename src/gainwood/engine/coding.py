"""The kernels that choose where codes end and give each cell its code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.state import MANY_CATEGORIES, N_CODES, ORDERED
from gainwood.runtime.jit import EntryPoint, inline_kernel
from gainwood.runtime.memory import (
    ADDRESS,
    CACHE_LINE,
    LARGEST_KEY,
    MISSING,
    STRIDE,
    Ints,
    address_of,
    bit_length,
    cell_key,
    prefetch,
    read_keys,
    transpose_bytes,
    unsigned,
    wide,
)
from gainwood.runtime.records import Record, Records

MOST_DISTINCT = N_CODES - 2
"""Distinct values are counted up to here; the last code is kept for keys above the sample."""
BLOCK_ROWS = 256
MOST_CELLS = 4096
_LONGEST_PREFETCHED_ROW = 512
_BINADE = 2**52  # The keys between a float and its double.
_SAFE_KEY = 2**63 - 2**58  # Rounding a smaller key up to the end of its cell cannot overflow.
_FREQUENT_IN = 128
"""A value that is one in so many of the sample gets a code to itself."""
_CROWDED_IN = 64
"""A cell that holds one in so many of the sample is too coarse to end codes by."""


class Grid(Record):
    """Equal cells over one column's keys; see `_cell_of`."""

    hole: int
    shift: int
    offset: int
    first_step: int
    """Of the binary search among a cell's codes; 0 if a cell alone gives the code."""


class Bins(NamedTuple):
    """Where the codes of each column end, chosen from a sample, and an index to find them by."""

    columns: Records
    edges: Ints
    grids: Records
    first_codes: NDArray[np.uint8]
    """(columns, cells): the least code in each cell."""


class Unsampled(NamedTuple):
    """What coding some rows found that the sample had not shown."""

    mixed: Ints
    """(columns, N_CODES): in a column of few values, 1 where a code holds one besides its edge."""
    strays: Ints
    """(columns, N_CODES): how many distinct such keys are listed, then those keys."""


class Codes(NamedTuple):
    by_row: NDArray[np.uint8]
    by_column: NDArray[np.uint8]


@EntryPoint
def sample_rows(sources: Ints, n_rows: int, sample: Ints, start: int, end: int) -> None:
    """Fill places `start` to `end` of each column's sample, a few rows at a time for the cache."""
    for first in range(start, end, 64):
        for column in range(len(sources)):
            for at in range(first, min(first + 64, end) if sources[column, ADDRESS] else first):
                sample[column, at] = cell_key(sources, column, at * n_rows // sample.shape[1])


@inline_kernel
def _cell_of(key: int, hole: int, shift: int, offset: int, last_cell: int) -> int:
    """A key's cell. Half of all floats lie near zero, so keys within `hole` of it share a cell."""
    closed_up = key - max(-hole, min(key, hole))
    return min(max(closed_up >> shift, offset), offset + last_cell) - offset


@inline_kernel
def _quantile(mark: int) -> float:
    """Where a code ends. Codes narrow toward both ends, where a few rows can make a large gain."""
    along = mark / MOST_DISTINCT
    return along * along * (3 - 2 * along)


@EntryPoint
def choose_edges(sample: Ints, bins: Bins, first_column: int, end_column: int) -> None:
    """Fill in `bins` for these columns, from their sorted samples. Overwrites the samples."""
    columns, n_cells = bins.columns, bins.first_codes.shape[1]
    for column in range(first_column, end_column):
        if columns[column].kind != ORDERED:
            continue
        n_distinct, n_missing, previous = 0, 0, MISSING
        for key in sample[column]:
            n_distinct += key != previous
            n_missing += key == MISSING
            previous = key
        keys, grid, edges = sample[column, n_missing:], bins.grids[column], bins.edges[column]
        _lay_grid(keys, n_cells, grid)
        has_many = n_distinct > MOST_DISTINCT
        is_smooth = has_many and _round_to_cells(keys, grid, n_cells)
        last_code = _place_edges(keys, has_many, has_many and not is_smooth, edges)
        columns[column].last_code = last_code
        columns[column].n_distinct = min(n_distinct, MOST_DISTINCT)
        most_in_cell = _index_cells(edges, last_code, grid, bins.first_codes[column])
        grid.first_step = 0 if is_smooth else 1 << (bit_length(most_in_cell) - 1)


@inline_kernel
def _lay_grid(keys: Ints, n_cells: int, grid: Grid) -> None:
    """Choose the finest grid of under `n_cells` cells that covers the sorted keys."""
    hole = LARGEST_KEY
    for key in keys:
        hole = min(hole, abs(key)) if key else hole
    hole = max(0, hole - _BINADE)
    least, most = (keys[0], keys[len(keys) - 1]) if len(keys) else (0, 0)
    low, high = least - max(-hole, min(least, hole)), most - max(-hole, min(most, hole))
    shift = shift_to_fit(low, high, n_cells - 1)
    grid.hole, grid.shift, grid.offset = hole, shift, low >> shift


@inline_kernel
def shift_to_fit(low: int, high: int, n_cells: int) -> int:
    """The least shift that leaves the keys from `low` to `high` at most `n_cells` values."""
    # Halved first, because the distance between two keys need not fit an int64.
    shift = max(0, bit_length((high >> 1) - (low >> 1)) - bit_length(n_cells))
    while (high >> shift) - (low >> shift) >= n_cells:
        shift += 1
    return shift


@inline_kernel
def _round_to_cells(keys: Ints, grid: Grid, n_cells: int) -> bool:
    """If no cell is crowded, move keys to their cells' ends, so that a cell alone gives a code."""
    hole, shift, offset, size = grid.hole, grid.shift, grid.offset, len(keys)
    if max(keys[size - 1], -keys[0]) >= _SAFE_KEY:
        return False
    crowd = size // _CROWDED_IN + 4
    for at in range(size - crowd):
        cell = _cell_of(keys[at], hole, shift, offset, n_cells)
        if cell == _cell_of(keys[at + crowd], hole, shift, offset, n_cells):
            return False
    for at in range(size):
        end = ((_cell_of(keys[at], hole, shift, offset, n_cells) + offset + 1) << shift) - 1
        keys[at] = end + hole if end >= 0 else end - hole
    return True


@inline_kernel
def _place_edges(keys: Ints, by_quantile: bool, isolates_frequent: bool, edges: Ints) -> int:
    """End a code at each distinct key, or at each quantile. The result is the last code."""
    edges[0] = MISSING
    size, code, mark = len(keys), 1, 1
    placed = start = 0
    while start < size and code < N_CODES - 1:
        end = start + 1
        while end < size and keys[end] == keys[start]:
            end += 1
        is_frequent = _FREQUENT_IN * (end - start - 1) >= size
        if isolates_frequent and is_frequent and placed < start and code < mark:
            edges[code] = keys[start] - 1
            code += 1
        if not by_quantile or end >= size * _quantile(mark):
            edges[code] = keys[start]
            code += keys[start] < LARGEST_KEY
            placed = end
            while mark < MOST_DISTINCT and end >= size * _quantile(mark):
                mark += 1
        start = end
    return code


@inline_kernel
def _index_cells(edges: Ints, last_code: int, grid: Grid, first_codes: NDArray[np.uint8]) -> int:
    """Write each cell's least code. The result is the most codes that end in one cell."""
    last_cell, cell, n_in_cell, most_in_cell = len(first_codes) - 1, 0, 0, 1
    for code in range(1, last_code + 1):
        reach = _cell_of(edges[code], grid.hole, grid.shift, grid.offset, last_cell)
        n_in_cell = n_in_cell + 1 if reach < cell else 1
        most_in_cell = max(most_in_cell, n_in_cell)
        while cell <= (reach if code < last_code else last_cell):
            first_codes[cell] = code
            cell += 1
    return most_in_cell


@EntryPoint
def code_rows(
    sources: Ints, bins: Bins, found: Unsampled, block: Ints, codes: Codes, start: int, end: int
) -> None:
    """Write the codes of these rows, and add to `found`. `block` is (2, BLOCK_ROWS) scratch."""
    keys, cells, last_cell = block[0], block[1], bins.first_codes.shape[1] - 1
    for first in range(start, end, BLOCK_ROWS):
        size = min(BLOCK_ROWS, end - first)
        for column in range(len(sources)):
            coded = codes.by_column[column, first:]
            _prefetch_share(sources[column], first + BLOCK_ROWS, column, len(sources))
            read_keys(sources[column], first, keys[:size])
            if bins.columns[column].kind != ORDERED:
                most = 1 if bins.columns[column].kind == MANY_CATEGORIES else N_CODES
                for at in range(size):
                    coded[at] = min(max(keys[at], -1) + 1, most)
                continue
            grid, first_codes = bins.grids[column], bins.first_codes[column]
            hole, shift, offset = grid.hole, grid.shift & 63, grid.offset
            for at in range(size):
                cells[at] = _cell_of(keys[at], hole, shift, offset, last_cell)
            if grid.first_step == 0:
                for at in range(size):
                    code = wide(first_codes[unsigned(cells[at])]) * (keys[at] != MISSING)
                    coded[at] = code
                continue
            edges, step = bins.edges[column], grid.first_step
            n_unknown = 0
            for at in range(size):
                code = wide(first_codes[unsigned(cells[at])]) * (keys[at] != MISSING)
                coded[at] = cells[at] = code
                n_unknown += keys[at] != edges[unsigned(code)]
            if n_unknown == 0:  # As in most columns of few values, each has a cell to itself.
                continue
            while step:
                for at in range(size):
                    edge = edges[unsigned(min(cells[at] + step, N_CODES) - 1)]
                    coded[at] = cells[at] = cells[at] + step * (keys[at] > edge)
                step >>= 1
            if bins.columns[column].n_distinct < MOST_DISTINCT:
                _note_strays(keys[:size], cells, edges, found.mixed[column], found.strays[column])
        _transpose(codes, first, size)


@inline_kernel
def _prefetch_share(source: Ints, first_row: int, column: int, n_columns: int) -> None:
    """Ask for a column's share of a later block of short rows, which would stall its first."""
    if 8 < source[STRIDE] <= _LONGEST_PREFETCHED_ROW:
        for line in range(column, BLOCK_ROWS * source[STRIDE] // CACHE_LINE, n_columns):
            prefetch(source[ADDRESS] + first_row * source[STRIDE] + line * CACHE_LINE)


@inline_kernel
def _note_strays(keys: Ints, codes: Ints, edges: Ints, mixed: Ints, strays: Ints) -> None:
    """In a column of few values, list those that the sample lacked."""
    for at in range(len(keys)):
        if keys[at] != edges[unsigned(codes[at])]:
            mixed[codes[at]] = 1
            place = 1
            while place <= strays[0] < MOST_DISTINCT and strays[place] != keys[at]:
                place += 1
            if strays[0] < MOST_DISTINCT:
                strays[place], strays[0] = keys[at], max(strays[0], place)


@inline_kernel
def _transpose(codes: Codes, first: int, size: int) -> None:
    """Copy some rows' codes from `by_column` to `by_row`, a square of eight at a time."""
    n_rows, n_columns = codes.by_row.shape
    whole_rows = size & ~7 if n_columns >= 8 else 0
    for wanted in range(0, n_columns if whole_rows else 0, 8):
        column = min(wanted, n_columns - 8)
        for row in range(first, first + whole_rows, 8):
            source = address_of(codes.by_column) + column * n_rows + row
            target = address_of(codes.by_row) + row * n_columns + column
            transpose_bytes(source, n_rows, target, n_columns)
    for row in range(first + whole_rows, first + size):
        for column in range(n_columns):
            codes.by_row[unsigned(row), column] = codes.by_column[column, unsigned(row)]
