"""Reading the columns of a 2-D array of numbers together, not in one pass over memory each."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.jit import EntryPoint
from gainwood.runtime.memory import load_int64
from gainwood.runtime.threads import row_ranges, thread_map
from gainwood.table.distinct import FEW, number_together
from gainwood.table.raw import Raw, from_array, from_used_codes
from gainwood.table.values import exact_float_type

# Smaller matrices stay in the cache however they are read.
_FEWEST_ROWS = 4096
_ROWS_TO_GLANCE_AT = 64
_COLUMNS_A_GROUP = 256
# Converting a whole matrix of integers is quicker than converting one in so many of its columns.
_COLUMNS_FOR_THE_PRICE_OF_ONE = 8
# Hashing one cell takes about as long as scanning so many bytes.
_BYTES_A_HASH = 16
# Looking up what one code stands for takes about as long as hashing so many cells.
_ROWS_A_CODE = 64
_BYTES_A_BLOCK = 2**22


def read_matrix(
    matrix: NDArray[Any],
    wanted: Sequence[int],
    as_codes: Collection[int],
    n_threads: int,
    *,
    for_training: bool = False,
) -> dict[int, Raw]:
    """Those of the wanted columns that are quicker to read together, by position."""
    ordered = [at for at in wanted if at not in as_codes]
    if (
        matrix.dtype.kind in "iu"
        and _COLUMNS_FOR_THE_PRICE_OF_ONE * len(ordered) >= matrix.shape[1]
    ):
        matrix = _as_floats(matrix)
    raws: dict[int, Raw] = {}
    columns = matrix.T
    if matrix.dtype in (np.float32, np.float64):
        raws = {at: Raw("number", columns[at]) for at in ordered}
    if len(matrix) < _FEWEST_ROWS or matrix.dtype.kind not in "biuf":
        return raws
    coded = [at for at in wanted if at in as_codes or matrix.dtype.kind == "b"]
    is_worth_a_pass = _BYTES_A_HASH * len(coded) >= matrix.shape[1] * matrix.itemsize
    # Training must find out which categories occur; prediction need not.
    for width in (1, 2) if is_worth_a_pass and not for_training else ():
        if found := _as_codes(matrix, width, n_threads):
            return raws | {at: Raw("category", found[0][:, at], found[1]) for at in coded}
    if for_training and raws:
        head = matrix[:_ROWS_TO_GLANCE_AT]
        has_third = ((head > np.fmin.reduce(head)) & (head < np.fmax.reduce(head))).any(axis=0)
        coded += [at for at in raws if not has_third[at]]

    def read(part: tuple[int, int]) -> None:
        group = coded[slice(*part)]
        numberings = number_together([columns[at] for at in group], FEW)
        for at, numbering in zip(group, numberings, strict=True):
            if not numbering:
                continue
            distinct = columns[at][numbering.firsts]
            if at in raws:
                raws[at] = raws[at]._replace(distinct=distinct)
            else:
                labels = from_array(distinct, f"x{at}", exact=True).tolist()
                raws[at] = from_used_codes(numbering.codes, labels)

    n_groups = min(len(coded), max(n_threads, len(coded) // _COLUMNS_A_GROUP))
    thread_map(read, row_ranges(len(coded), n_groups), n_threads)
    return raws


def _as_codes(
    matrix: NDArray[Any], width: int, n_threads: int
) -> tuple[NDArray[Any], Sequence[int]] | None:
    """The cells as their own codes of `width` bytes, and the labels; None if some do not fit."""
    kind, dtype = matrix.dtype.kind, np.dtype(f"i{width}")
    limit = 1 if kind == "b" else min(np.iinfo(dtype).max, FEW + len(matrix) // _ROWS_A_CODE)
    is_view = matrix.dtype.isnative and kind != "f" and matrix.itemsize == width
    codes = matrix.view(dtype) if is_view else np.empty_like(matrix, dtype)

    def largest(part: tuple[int, int]) -> int:
        """Convert some rows, and check them while they are in the cache."""
        cells, own = matrix[slice(*part)], codes[slice(*part)]
        if width == 1 and matrix.dtype == np.int64 and matrix.flags.c_contiguous:
            return _narrow.sized(matrix.size)(cells.ctypes.data, own.reshape(-1))
        if not is_view:
            with np.errstate(invalid="ignore"):
                np.copyto(own, cells, casting="unsafe")
        if kind == "f":
            return int(own.view(f"u{width}").max()) if (own == cells).all() else limit + 1
        if kind == "i" and matrix.itemsize < width:  # Widened, a negative number is large.
            cells = own
        return int(cells.view(cells.dtype.str.replace("i", "u").replace("b", "u")).max())

    if largest((0, _ROWS_TO_GLANCE_AT)) > limit:
        return None
    parts = row_ranges(len(matrix), min(len(matrix), matrix.nbytes // _BYTES_A_BLOCK + 1))
    most = max(thread_map(largest, parts, n_threads))
    if most > limit:
        return None
    return codes, (False, True) if kind == "b" else range(most + 1)


@EntryPoint
def _narrow(address: int, codes: NDArray[np.int8]) -> int:
    """Copy int64 cells, the commonest type of codes, into bytes in one pass.

    Gives an upper bound on the cells, which is above FEW unless all are from 0 to FEW.
    """
    bits = 0
    for at in range(len(codes)):
        number = load_int64(address + 8 * at)
        bits, codes[at] = bits | number, number & FEW
    return bits if bits >= 0 else FEW + 1


def _as_floats(matrix: NDArray[Any]) -> NDArray[Any]:
    """Integers as floats if those hold them all exactly."""
    size = 0 if matrix.itemsize <= 2 else max(-int(matrix.min(initial=0)), matrix.max(initial=0))
    dtype = exact_float_type(size)
    return matrix if dtype is None else matrix.astype(dtype)
