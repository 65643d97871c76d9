"""Numbering the distinct cells of a column; in long arrays, by hashing their bytes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import EntryPoint, inline_kernel
from gainwood.runtime.memory import (
    LARGEST_KEY,
    Ints,
    load_int8,
    load_int16,
    load_int32,
    load_int64,
    unsigned,
    wide,
)

# Below this, setting up the kernel takes longer than sorting.
_FEWEST_ROWS_TO_HASH = 200
# So many codes fit in int8.
FEW = 127
# Past this, the hash table outgrows the cache.
MANY = 2**16

_ADDRESS, _STRIDE, _WIDTH = range(3)
_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplicative hashing.
_ROWS_A_BLOCK = 256
_ROWS_A_CALL = 2**20  # Ctrl-C is noticed between calls.


class Numbering(NamedTuple):
    """A code for each row, counting from 0."""

    codes: NDArray[Any]
    firsts: Ints
    """For each code, the first row that has it."""


class _Table(NamedTuple):
    slots: NDArray[np.int32]
    keys: Ints
    shift: int
    mask: int


def number_cells(array: NDArray[Any]) -> Numbering | None:
    """Number a long array's distinct cells, unless there are more than MANY.

    Equal values with different bytes, such as 0.0 and -0.0, get different codes. Objects are told
    apart by identity.
    """
    if len(array) < _FEWEST_ROWS_TO_HASH:
        return None
    return number_together([array], FEW)[0] or number_together([array], min(MANY, len(array)))[0]


def factorize(array: NDArray[Any]) -> Numbering:
    """Number the distinct cells of an array of numbers, however many."""
    if numbering := number_cells(array):
        return numbering
    _, firsts, codes = np.unique(array, return_index=True, return_inverse=True)
    return Numbering(codes.astype(np.int32), firsts)


def count_distinct(array: NDArray[Any]) -> int:
    """By sorting, which is several times as fast as the hashing of a bare `np.unique`."""
    return len(np.unique(array, return_counts=True)[0])


def number_values(values: Sequence[Any]) -> tuple[NDArray[np.int32], list[Any]]:
    """Codes for Python objects, and the distinct ones that they point to."""
    positions: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    return codes, list(positions)


def number_together(arrays: Sequence[NDArray[Any]], most: int) -> list[Numbering | None]:
    """Number each of some equally long arrays; None for those with over `most` distinct cells.

    They are read block by block, so that a row-major matrix passes through the cache only once.
    """
    n_rows = len(arrays[0])
    layouts = np.array([(a.ctypes.data, a.strides[0], a.itemsize) for a in arrays], dtype=np.int64)
    is_narrow = most <= FEW
    narrow = np.empty((len(arrays), n_rows * is_narrow), dtype=np.int8)
    broad = np.empty((len(arrays), n_rows * (not is_narrow)), dtype=np.int32)
    slot_bits = most.bit_length() + (4 if is_narrow else 1)
    slots = np.zeros((len(arrays), 2**slot_bits), dtype=np.int32)
    keys, firsts = np.empty((2, len(arrays), most + 1), dtype=np.int64)
    counts = np.zeros(len(arrays), dtype=np.int64)
    number = _number.sized(n_rows * len(arrays) // 4)
    for start in range(0, n_rows, _ROWS_A_CALL):
        end = min(start + _ROWS_A_CALL, n_rows)
        number(layouts, start, end, slot_bits, slots, keys, firsts, counts, narrow, broad)
    return [
        Numbering((narrow if is_narrow else broad)[at], firsts[at, 1 : n_found + 1])
        if n_found <= most
        else None
        for at, n_found in enumerate(counts.tolist())
    ]


@EntryPoint
def _number(
    layouts: Ints,
    start: int,
    end: int,
    slot_bits: int,
    slots: NDArray[np.int32],
    keys: Ints,
    firsts: Ints,
    counts: Ints,
    narrow: NDArray[np.int8],
    broad: NDArray[np.int32],
) -> None:
    """A slot holds a code plus one, or 0 if free; `keys` and `firsts` are indexed the same way."""
    most = keys.shape[1] - 1
    for block in range(start, end, _ROWS_A_BLOCK):
        stop = min(block + _ROWS_A_BLOCK, end)
        for column in range(len(layouts)):
            address, stride = wide(layouts[column, _ADDRESS]), wide(layouts[column, _STRIDE])
            width, row = wide(layouts[column, _WIDTH]), block
            table = _Table(slots[column], keys[column], 64 - slot_bits, (1 << slot_bits) - 1)
            while row < stop and counts[column] <= most:
                if most <= FEW and width == 8:
                    row = _number_known(table, address, stride, 8, row, stop, narrow[column])
                elif most <= FEW and width <= 4:
                    row = _number_known(table, address, stride, width, row, stop, narrow[column])
                if row == stop:
                    break
                at = address + row * stride
                key = _key(at, width)
                slot = _slot(table, key)
                found = wide(table.slots[slot])
                while found and (
                    table.keys[found] != key
                    or (width > 8 and _differ(at, address + firsts[column, found] * stride, width))
                ):
                    slot = (slot + 1) & table.mask
                    found = wide(table.slots[slot])
                if not found:
                    found = counts[column] = counts[column] + 1
                    if found > most:
                        break
                    table.slots[slot], table.keys[found], firsts[column, found] = found, key, row
                if most <= FEW:
                    narrow[column, row] = found - 1
                else:
                    broad[column, row] = found - 1
                row += 1


@inline_kernel
def _number_known(
    table: _Table, address: int, stride: int, width: int, row: int, stop: int, codes: Any
) -> int:
    """The usual case, in a tight loop: go on until a cell is not in the first slot tried."""
    while row < stop:
        key = _key(address + row * stride, width)
        found = wide(table.slots[unsigned(_slot(table, key))])
        if not found or table.keys[unsigned(found)] != key:
            break
        codes[unsigned(row)] = found - 1
        row += 1
    return row


@inline_kernel
def _slot(table: _Table, key: int) -> int:
    return ((key * _GOLDEN_RATIO) >> table.shift) & table.mask


@inline_kernel
def _key(at: int, width: int) -> int:
    """A cell's bytes or, if it is wider than 8 (and so a multiple of 4), a hash of them."""
    if width == 8:
        return load_int64(at)
    if width == 4:
        return load_int32(at)
    if width <= 2:
        return load_int8(at) if width == 1 else load_int16(at)
    key = 0
    for offset in range(0, width, 4):
        key = (key * 1_000_003 + load_int32(at + offset)) & LARGEST_KEY
    return key


@inline_kernel
def _differ(one: int, other: int, width: int) -> bool:
    difference = 0
    for offset in range(0, width, 4):
        difference |= load_int32(one + offset) ^ load_int32(other + offset)
    return difference != 0
