"""Reading a table's cells in place, whatever their dtype and layout, from one compiled kernel.

Kernels see a column as a row of `sources`: an address, a stride and a format. They read a cell
as a *key*: an int64 that sorts as the value does, with MISSING below all others.
"""

import ctypes
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import inline_kernel, intrinsic

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MISSING = -(2**63)
"""The key of a missing value. It is also the int64 form of NumPy's NaT."""
UNSEEN = -1
"""The key of a category that is not in the schema."""
LARGEST_KEY = 2**63 - 1
CACHE_LINE = 64

ADDRESS, STRIDE, FORMAT, RECODE = range(4)
FLOAT32, FLOAT64, INT64, CODE8, CODE16, CODE32 = range(6)
_FORMATS = {np.dtype(dtype): at for at, dtype in enumerate(("f4", "f8", "i8", "i1", "i2", "i4"))}


class Cells(NamedTuple):
    """One column: a 1-D array of any stride, in native byte order.

    Numbers are float32 or float64, with NaN for a missing value. Integers and times are int64, with
    MISSING. Categories are the table's own int8, int16 or int32 codes, with -1 for a missing value;
    the contiguous int64 array `recode[code + 1]` gives the position in the schema, UNSEEN or
    MISSING.
    """

    values: NDArray[Any]
    recode: Ints | None = None

    def keys(self) -> Ints:
        """Every cell's key."""
        if self.recode is not None:
            return self.recode[self.values.astype(np.intp) + 1]
        return float_keys(self.values) if self.values.dtype.kind == "f" else self.values

    def is_missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.values) if self.values.dtype.kind == "f" else self.keys() == MISSING


def describe(columns: Sequence[Cells | None]) -> Ints:
    """The `sources` array for these columns, valid for as long as the caller keeps them alive."""
    rows = [
        (0, 0, 0, 0)
        if cells is None
        else (
            cells.values.ctypes.data,
            cells.values.strides[0],
            _FORMATS[cells.values.dtype],
            0 if cells.recode is None else cells.recode.ctypes.data,
        )
        for cells in columns
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, 4)


def float_keys(values: NDArray[np.floating]) -> Ints:
    """The keys of an array of numbers."""
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)
    return np.where(np.isnan(values), MISSING, bits ^ ((bits >> 63) & LARGEST_KEY))


def key_floats(keys: Ints) -> Floats:
    """The numbers that have these keys."""
    return (keys ^ ((keys >> 63) & LARGEST_KEY)).view(np.float64)


@inline_kernel
def float_key(value: float) -> int:
    """The key of a number. Adding zero turns -0.0 into 0.0."""
    bits = float_bits(value + 0.0)
    return MISSING if value != value else bits ^ ((bits >> 63) & LARGEST_KEY)


@inline_kernel
def read_key(at: int, cell_format: int, recode: int) -> int:
    """The key of the cell at an address."""
    if cell_format == FLOAT32:
        return float_key(load_float32(at))
    if cell_format == FLOAT64:
        return float_key(load_float64(at))
    if cell_format == INT64:
        return load_int64(at)
    if cell_format == CODE8:
        code = load_int8(at)
    elif cell_format == CODE16:
        code = load_int16(at)
    else:
        code = load_int32(at)
    return load_int64(recode + 8 * (code + 1))


@inline_kernel
def cell_key(sources: Ints, column: int, row: int) -> int:
    """The key of one cell."""
    at = sources[column, ADDRESS] + row * sources[column, STRIDE]
    return read_key(at, sources[column, FORMAT], sources[column, RECODE])


@inline_kernel
def read_keys(source: Ints, first_row: int, keys: Ints) -> None:
    """The keys of consecutive rows. The common formats get loops that need no test of it."""
    stride, cell_format, recode = source[STRIDE], source[FORMAT], source[RECODE]
    address = source[ADDRESS] + first_row * stride
    if cell_format <= FLOAT64:
        for at in range(len(keys) if cell_format == FLOAT32 else 0):
            keys[at] = float_bits(load_float32(address + at * stride))
        for at in range(len(keys) if cell_format == FLOAT64 else 0):
            keys[at] = load_int64(address + at * stride)
        for at in range(len(keys)):
            keys[at] = float_key(bits_float(keys[at]))
    elif cell_format == CODE8:
        for at in range(len(keys)):
            keys[at] = read_key(address + at * stride, CODE8, recode)
    elif cell_format == CODE32:
        for at in range(len(keys)):
            keys[at] = read_key(address + at * stride, CODE32, recode)
    else:
        for at in range(len(keys)):
            keys[at] = read_key(address + at * stride, cell_format, recode)


# These serve uncompiled kernels; intrinsics.py gives each its machine instruction.


@intrinsic
def float_bits(value: float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0])


@intrinsic
def bits_float(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


@intrinsic
def bit_length(value: int) -> int:
    return int(value).bit_length()


@intrinsic
def unsigned(index: int) -> int:
    """Promise that an index is not negative, which saves numba's wrap-around test."""
    return int(index) % 2**64


@intrinsic
def load_float32(at: int) -> float:
    return ctypes.c_float.from_address(int(at)).value


@intrinsic
def load_float64(at: int) -> float:
    return ctypes.c_double.from_address(int(at)).value


@intrinsic
def load_int8(at: int) -> int:
    return ctypes.c_int8.from_address(int(at)).value


@intrinsic
def load_int16(at: int) -> int:
    return ctypes.c_int16.from_address(int(at)).value


@intrinsic
def load_int32(at: int) -> int:
    return ctypes.c_int32.from_address(int(at)).value


@intrinsic
def load_int64(at: int) -> int:
    return ctypes.c_int64.from_address(int(at)).value


@intrinsic
def prefetch(at: int) -> None:
    """Ask the processor to fetch an address that will be read soon."""


@intrinsic
def transpose_bytes(source: int, source_stride: int, target: int, target_stride: int) -> None:
    """Copy a square of eight by eight bytes, its rows becoming columns."""
    rows = [ctypes.string_at(int(source + at * source_stride), 8) for at in range(8)]
    for at, column in enumerate(zip(*rows, strict=True)):
        ctypes.memmove(int(target + at * target_stride), bytes(column), 8)


@intrinsic
def add_pair(at: int, first: float, second: float) -> None:
    """Add to the two float64 at an address, in one instruction."""
    pair = (ctypes.c_double * 2).from_address(int(at))
    pair[:] = [pair[0] + first, pair[1] + second]


@intrinsic
def address_of(array: NDArray[Any]) -> int:
    return array.ctypes.data


@intrinsic
def wide(value: Any) -> int:
    """A small NumPy integer as an int64; numba's own `int()` would keep its width and sign."""
    return int(value)
