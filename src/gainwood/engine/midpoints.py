"""Where a threshold goes between the two values that it separates: low <= threshold < high."""

import numpy as np

from gainwood.runtime.memory import Floats, Ints, float_keys, key_floats
from gainwood.table.schema import Schema

_DIGITS = (np.arange(6, 9), np.arange(9, 16))
_DIGITS_OF_A_DECIMAL = (np.arange(14, 16),)  # Undoes binary rounding, as of (0.1 + 0.7) / 2.
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_ROUND_MICROSECONDS = (1_000, 1_000_000, 60_000_000, 3_600_000_000, 86_400_000_000)


def cuts_between(low: Ints, high: Ints, columns: Ints, schema: Schema, exact: bool = False) -> Ints:
    """The key of a threshold for each pair of keys, in the schema's column at that position.

    It is a round value near the middle or, if `exact`, the middle itself.
    """
    kinds = np.array([column.kind for column in schema.columns])[columns]
    is_number = kinds == "number"
    if is_number.all():
        return float_keys(_between_numbers(key_floats(low), key_floats(high), exact))
    cuts = (low >> 1) + (high >> 1) + (low & high & 1)
    is_clock = np.isin(kinds, ("datetime", "time", "duration"))
    middle = cuts
    for span in () if exact else _ROUND_MICROSECONDS:
        rounded = middle - middle % span
        cuts = np.where(is_clock & (rounded >= low) & (rounded <= middle), rounded, cuts)
    cuts[is_number] = cuts_between(
        low[is_number], high[is_number], columns[is_number], schema, exact
    )
    return cuts


def _between_numbers(low: Floats, high: Floats, exact: bool) -> Floats:
    """The midpoint, cut to six digits or to as many more as keep it near the middle."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        if not np.isfinite(middle).all():
            below = np.maximum(high - np.maximum(1, np.abs(high)), np.finfo(float).min)
            beside_infinity = np.where(np.isfinite(low), low, np.where(high < np.inf, below, 0))
            middle = np.where(np.isfinite(middle), middle, beside_infinity)
        # Between neighbouring floats the midpoint can round up to the higher.
        middle = np.where((low <= middle) & (middle < high), middle, low)
        leeway = np.minimum(middle - low, high - middle) / 2
        waiting = np.flatnonzero((middle != 0) & np.isfinite(leeway))
        for digits in _DIGITS_OF_A_DECIMAL if exact else _DIGITS:
            if len(waiting) == 0:
                break
            value = middle[waiting]
            decimals = digits[:, None] - 1 - np.floor(np.log10(np.abs(value))).astype(np.int64)
            power = _EXACT_POWERS[np.minimum(np.abs(decimals), 22)]
            short = np.where(
                decimals >= 0, np.rint(value * power) / power, np.rint(value / power) * power
            )
            is_near = (np.abs(short - value) <= leeway[waiting]) & (np.abs(decimals) <= 22)
            found = is_near.any(axis=0)
            middle[waiting[found]] = short[is_near.argmax(axis=0), np.arange(len(value))][found]
            waiting = waiting[~found]
    return middle
