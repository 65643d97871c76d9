"""The kernel for many rows: a block of them goes down the tree together, a level at a time.

A row's step depends on no other row's and holds no branch instruction, so the processor overlaps
many. The tree becomes a machine whose every state has a run of entries in `jumps`:

    ordered column:   [missing, up to the cut, above the cut]
    categories:       [missing, first category, ..., last category, unseen]

State 4i is node i, and state 4(n + i) is "stopped at node i"; those and the leaves jump to
themselves. A state's number is its place in `states` and, unless it tests categories, in `jumps`.

Two kinds of table get a shorter step. If all columns are floats, each state holds its own jumps. If
all are one-byte codes, every state has a jump for each of the table's own codes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import EntryPoint, by_reference, inline_kernel
from gainwood.runtime.memory import (
    ADDRESS,
    CACHE_LINE,
    CODE8,
    FLOAT32,
    FLOAT64,
    FORMAT,
    INT64,
    LARGEST_KEY,
    MISSING,
    RECODE,
    STRIDE,
    UNSEEN,
    Cells,
    Ints,
    address_of,
    describe,
    key_floats,
    load_float32,
    load_float64,
    load_int8,
    load_int64,
    prefetch,
    read_key,
    unsigned,
    wide,
)
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema
from gainwood.tree.tree import NO_BRANCH, Nodes, Test

_BLOCK = 128
# For long rows of a row-major array, so that a level prefetches only a few lines.
_SHORT_BLOCK = 32
_WHERE, _CUT, _MASK, _FIRST_JUMP = range(4)
_OWN_JUMPS = 4  # In a float state, counted in int32. They replace the mask and the first jump.
_CODE_LEVELS = 2  # Such a step is so short that storing its result would be much of it.
# Rows that have arrived are set aside between rounds of this many levels.
_LEVELS_A_ROUND = 3
# So few rows would leave the processor idle; they wait for the next block's rows that go deep.
_MOST_WAITING = 32
# Past these sizes, preparing costs more than following each row would.
_MOST_JUMPS_A_ROW = 16
_MOST_COLUMNS_A_LEVEL = 12


@by_reference
class Machine(NamedTuple):
    """A tree, bound to the cells of one table."""

    states: Ints
    """Four numbers a state: where its column is, its cut, a mask for its key, its first jump."""
    jumps: NDArray[np.int32]
    end_node: NDArray[np.int32]
    """By a quarter of the state: the node where its rows have ended, or -1 if they go on."""
    sources: Ints
    """The tested columns."""
    cell_format: int
    """FLOAT32, FLOAT64 or CODE8 if all are alike and read in place; else INT64, for copied keys."""
    first_levels: int
    """How many steps most rows take."""
    first_row: int
    """The address of the first row, if rows are short runs of memory; else 0."""


def build_machine(
    nodes: Nodes, schema: Schema, table: Encoded
) -> tuple[Machine, list[Cells]] | None:
    """The machine and the cells that it points to, or None where it would not pay."""
    inner = np.flatnonzero(nodes.n_children)
    tested, slots = np.unique(nodes.column[inner], return_inverse=True)
    n_categories = np.array([len(schema.columns[at].categories) for at in tested.tolist()])
    is_category = nodes.test[inner] == Test.CATEGORIES
    if n_categories[slots][~is_category].any():
        return None  # A learner's cuts of ordered categories, before their levels are listed.
    n_jumps = np.where(is_category, n_categories[slots] + 2, 0)
    if n_jumps.sum() + 32 * len(nodes) > min(_MOST_JUMPS_A_ROW * table.n_rows, 2**26):
        return None
    columns = [
        _with_unseen_last(table.columns[at], n) for at, n in zip(tested, n_categories, strict=True)
    ]
    sources = describe(columns)
    levels = max(1, round(nodes.weight[inner].sum() / nodes.weight[0]))
    cell_format = int(sources[0, FORMAT])
    cuts = np.where(nodes.test[inner] == Test.THRESHOLD, nodes.cut[inner], LARGEST_KEY)
    are_alike = (sources[:, [STRIDE, FORMAT]] == sources[0, [STRIDE, FORMAT]]).all()
    n_codes = max(0 if cells.recode is None else len(cells.recode) for cells in columns)
    has_few_codes = cell_format == CODE8 and n_codes * len(nodes) <= 2 * table.n_rows
    if are_alike and (has_few_codes or cell_format in (FLOAT32, FLOAT64)):
        where = sources[slots, ADDRESS]
    elif len(tested) <= _MOST_COLUMNS_A_LEVEL * levels:
        where, cell_format = slots * _BLOCK * 8, INT64
    else:
        return None
    states = np.zeros((2 * len(nodes), 4), dtype=np.int64)
    first_jumps = np.where(is_category, states.size + np.cumsum(n_jumps) - n_jumps, 4 * inner)
    states[:, _WHERE], states[:, _FIRST_JUMP] = where[0], np.arange(0, states.size, 4)
    states[inner] = np.column_stack([where, cuts, is_category * LARGEST_KEY, first_jumps])
    end_node = np.tile(np.arange(len(nodes), dtype=np.int32), 2)
    end_node[inner] = -1
    low, high = sources[:, ADDRESS].min(), sources[:, ADDRESS].max()
    is_row_major = cell_format != INT64 and high - low < sources[0, STRIDE] <= CACHE_LINE * levels
    jumps = _jumps(nodes, inner, first_jumps, n_jumps)
    if cell_format == CODE8:
        jumps = _jumps_by_code(jumps, states, inner, _places(columns, n_codes)[slots])
        levels = -(-levels // _CODE_LEVELS)
    elif cell_format != INT64:
        jumps = _as_float_states(states, jumps, cell_format)
    machine = Machine(
        states=states.ravel(),
        jumps=jumps,
        end_node=end_node,
        sources=sources,
        cell_format=cell_format,
        first_levels=levels,
        first_row=int(low) if is_row_major else 0,
    )
    return machine, columns


def _with_unseen_last(cells: Cells | None, n_categories: int) -> Cells:
    assert cells is not None
    if cells.recode is None:
        return cells
    keys = np.where(cells.recode == UNSEEN, n_categories, cells.recode)
    return Cells(cells.values, np.minimum(keys, n_categories))


def _jumps(nodes: Nodes, inner: Ints, first: Ints, n_jumps: Ints) -> NDArray[np.int32]:
    stopped = np.arange(2 * len(nodes), dtype=np.int32)
    stopped[inner] += len(nodes)
    jumps = np.concatenate([stopped.repeat(4), stopped[inner].repeat(n_jumps)])
    child, missing_branch = nodes.first_child[inner], nodes.missing_branch[inner]
    takes_missing = missing_branch != NO_BRANCH
    jumps[first[takes_missing]] = (child + missing_branch)[takes_missing]
    is_ordered = nodes.test[inner] != Test.CATEGORIES
    jumps[first[is_ordered] + 1] = child[is_ordered]
    jumps[first[is_ordered] + 2] = child[is_ordered] + 1
    n_listed = nodes.n_listed[inner]
    listed = first.repeat(n_listed) + 1 + nodes.listed_category
    jumps[listed] = child.repeat(n_listed) + nodes.listed_branch
    return 4 * jumps


def _as_float_states(states: Ints, jumps: NDArray[np.int32], cell_format: int) -> NDArray[np.int32]:
    """Give the states cuts of the cells' own type, and their jumps. The result views them."""
    exact = key_floats(states[:, _CUT])  # LARGEST_KEY turns into NaN, which no value exceeds.
    if cell_format == FLOAT64:
        states.view(np.float64)[:, _CUT] = exact
    else:
        with np.errstate(all="ignore"):
            near = exact.astype(np.float32)
            rounded_down = np.where(near > exact, np.nextafter(near, -np.inf), near)
        states.view(np.float32)[:, 2 * _CUT] = rounded_down
    states.view(np.int32)[:, _OWN_JUMPS:] = jumps.reshape(-1, 4)
    return states.ravel().view(np.int32)


def _places(columns: list[Cells], n_codes: int) -> Ints:
    """For each column, and each of its codes from -1 on, the place in a state's run of jumps."""
    places = np.zeros((len(columns), -(-n_codes // 4) * 4), np.int64)
    for own, cells in zip(places, columns, strict=True):
        assert cells.recode is not None
        own[: len(cells.recode)] = np.maximum(cells.recode, -1) + 1
    return places


def _jumps_by_code(
    jumps: NDArray[np.int32], states: Ints, inner: Ints, places: Ints
) -> NDArray[np.int32]:
    by_code = jumps[: states.size : 4, None].repeat(places.shape[1], axis=1)
    by_code[inner] = jumps[states[inner, _FIRST_JUMP, None] + places]
    return by_code.ravel()


def route_batch(machine: Machine, start: int, ends: Ints) -> None:
    """Set `ends[i]` to the last node that row `start + i` reaches undivided."""
    keys = np.empty(len(machine.sources) * _BLOCK * (machine.cell_format == INT64), dtype=np.int64)
    rows, offsets, current = np.empty((3, _BLOCK + _MOST_WAITING), dtype=np.int64)
    work = len(ends) * machine.first_levels
    _route_blocks.sized(work)(machine, start, ends, keys, rows, offsets, current)


@EntryPoint
def _route_blocks(
    machine: Machine, start: int, ends: Ints, keys: Ints, rows: Ints, offsets: Ints, current: Ints
) -> None:
    sources, stride = machine.sources, machine.sources[0, STRIDE]
    block = _SHORT_BLOCK if machine.first_row and 2 * stride > CACHE_LINE else _BLOCK
    lines_a_level = block * stride // CACHE_LINE // machine.first_levels + 1
    n_active = 0
    for first in range(0, len(ends), block):
        n_new = min(block, len(ends) - first)
        origin, step = (start + first) * stride, stride
        ahead = machine.first_row + origin + 2 * block * stride
        if machine.cell_format == INT64:
            _copy_keys(sources, start + first, n_new, keys)
            origin, step = address_of(keys), 8
        elif not machine.first_row and len(sources) <= _MOST_COLUMNS_A_LEVEL * machine.first_levels:
            for slot in range(len(sources)):
                _prefetch_block(sources[slot, ADDRESS] + origin + block * stride, stride)
        for at in range(n_new):
            to = unsigned(n_active + at)
            rows[to], offsets[to], current[to] = first + at, origin + at * step, 0
        low, n_active = n_active, n_active + n_new
        can_wait = machine.cell_format != INT64 and first + block < len(ends)
        n_levels, n_lines = machine.first_levels, lines_a_level if machine.first_row else 0
        while True:
            for _ in range(n_levels):
                for _ in range(n_lines):
                    prefetch(ahead)
                    ahead += CACHE_LINE
                _step(machine, n_active - low, offsets[low:], current[low:])
            n_active = _set_aside(machine, low, n_active, rows, offsets, current, ends)
            if n_active <= _MOST_WAITING * can_wait:
                break
            low, n_levels, n_lines = 0, _LEVELS_A_ROUND, 0


@inline_kernel
def _step(machine: Machine, n_active: int, offsets: Ints, current: Ints) -> None:
    """Move each active row down one level; by one-byte codes, down _CODE_LEVELS."""
    states = machine.states
    if machine.cell_format == INT64:
        for at in range(n_active):
            state = current[at]
            key = load_int64(states[unsigned(state + _WHERE)] + offsets[at])
            jump = states[unsigned(state + _FIRST_JUMP)] + (key & states[unsigned(state + _MASK)])
            jump += wide(key != MISSING) + wide(key > states[unsigned(state + _CUT)])
            current[at] = machine.jumps[unsigned(jump)]
    elif machine.cell_format == CODE8:
        spacing = len(machine.jumps) // len(states)
        for at in range(n_active):
            state = current[at]
            for _ in range(_CODE_LEVELS):
                code = load_int8(states[unsigned(state + _WHERE)] + offsets[at])
                state = wide(machine.jumps[unsigned(state * spacing + code + 1)])
            current[at] = state
    elif machine.cell_format == FLOAT32:
        for at in range(n_active):
            value = load_float32(states[unsigned(current[at] + _WHERE)] + offsets[at])
            cut = load_float32(address_of(states) + 8 * (current[at] + _CUT))
            current[at] = _jump_by_value(machine, current[at], value, cut)
    else:
        for at in range(n_active):
            value = load_float64(states[unsigned(current[at] + _WHERE)] + offsets[at])
            cut = load_float64(address_of(states) + 8 * (current[at] + _CUT))
            current[at] = _jump_by_value(machine, current[at], value, cut)


@inline_kernel
def _jump_by_value(machine: Machine, state: int, value: float, cut: float) -> int:
    branch = wide(value == value) + wide(value > cut)
    return wide(machine.jumps[unsigned(2 * state + _OWN_JUMPS + branch)])


@inline_kernel
def _set_aside(
    machine: Machine, low: int, high: int, rows: Ints, offsets: Ints, current: Ints, ends: Ints
) -> int:
    """Note where these rows are, close up those still on their way, and give where they end."""
    n_kept = low
    for at in range(unsigned(low), unsigned(high)):
        state, to = current[at], unsigned(n_kept)
        end = wide(machine.end_node[unsigned(state >> 2)])
        ends[unsigned(rows[at])] = end
        rows[to], offsets[to], current[to] = rows[at], offsets[at], state
        n_kept += wide(end < 0)
    return n_kept


@inline_kernel
def _copy_keys(sources: Ints, first_row: int, n_rows: int, keys: Ints) -> None:
    for slot in range(len(sources)):
        stride, cell_format = sources[slot, STRIDE], sources[slot, FORMAT]
        first, recode = sources[slot, ADDRESS] + first_row * stride, sources[slot, RECODE]
        _prefetch_block(first + _BLOCK * stride, stride)
        column = keys[slot * _BLOCK : slot * _BLOCK + n_rows]
        # With constants for the commonest layouts, the compiler makes a tight loop of each.
        if cell_format == FLOAT32 and stride == 4:
            _copy_column(first, 4, FLOAT32, recode, column)
        elif cell_format == FLOAT64 and stride == 8:
            _copy_column(first, 8, FLOAT64, recode, column)
        elif cell_format == CODE8:
            _copy_column(first, stride, CODE8, recode, column)
        else:
            _copy_column(first, stride, cell_format, recode, column)


@inline_kernel
def _copy_column(first: int, stride: int, cell_format: int, recode: int, keys: Ints) -> None:
    for at in range(len(keys)):
        keys[at] = read_key(first + at * stride, cell_format, recode)


@inline_kernel
def _prefetch_block(first: int, stride: int) -> None:
    """The processor follows only a few columns by itself."""
    if stride <= 8:
        for line in range(_BLOCK * stride // CACHE_LINE):
            prefetch(first + line * CACHE_LINE)
