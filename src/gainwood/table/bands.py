"""Text that has an order of its own: bands such as `700-719`, names of months, numbered words."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from gainwood.limits import MAX_FILLED_LEVELS

_NUMBER = r"[$€£¥₹₽]?-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:[kKM](?![^\W\d]))?%?"
_UNIT = r"(?: ?(?P<unit>[^\W\d]+))??"
_LOW, _HIGH = rf"(?P<low>{_NUMBER})", rf"(?P<high>{_NUMBER})"
_FORMS = [
    rf"{_LOW} ?(?:[-–—~]|\.{{2,3}}|…|to) ?{_HIGH}{_UNIT}",
    rf"[(\[](?:{_LOW}|-inf), ?(?:{_HIGH}|inf)[)\]]{_UNIT}",
    rf"(?:<=?|≤|[Uu]nder|[Bb]elow|[Ll]ess than|[Uu]p to) ?{_HIGH}{_UNIT}",
    rf"{_HIGH}{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)",
    rf"(?:>=?|≥|[Oo]ver|[Aa]bove|[Mm]ore than) ?{_LOW}{_UNIT}",
    rf"{_LOW}{_UNIT} (?:or|and) (?:more|over|above|older)",
    rf"{_LOW}\+{_UNIT}",
    rf"(?P<high>{_LOW}){_UNIT}",
]
_WHOLE_BAND = re.compile(r"(\D*)([1-9]\d*|0)(\D+)([1-9]\d*)(\D*)")
_MULTIPLIERS = {"k": 1e3, "K": 1e3, "M": 1e6}
# Two categories can be parted in one way only, whatever their order.
_FEWEST_BANDS = 3
_FEWEST_LEVELS_BEYOND = 5
_SCALES = [
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "monday tuesday wednesday thursday friday saturday sunday",
    "mon tue wed thu fri sat sun",
    "none low medium high",
    "small medium large",
    "xxs xs s m l xl xxl",
]


class _Band(NamedTuple):
    low: float
    high: float
    unit: str


def as_bands(names: Sequence[str]) -> list[str] | None:
    """The names in order, if they are bands of one unit that do not overlap; else None.

    Bands of one width are joined by those that would lie between them, and by some beyond.
    """
    bands: dict[str, _Band] = {}
    for name in names:
        band = _read_band(name)
        if band is None or band.low > band.high:
            return None
        bands[name] = band
    in_order = sorted(bands, key=bands.__getitem__)
    is_scale = (
        len(bands) >= _FEWEST_BANDS
        and len({band.unit for band in bands.values()}) == 1
        and any(band.low < band.high for band in bands.values())
        and all(bands[one].high <= bands[other].low for one, other in pairwise(in_order))
    )
    if not is_scale:
        return None
    bands = _bands_of_same_width(bands) | bands
    return sorted(bands, key=bands.__getitem__)


def in_natural_order(names: Sequence[str]) -> list[str]:
    """Bands by their ends, well-known scales in their order, and other text with Q2 before Q10."""
    if bands := as_bands(names):
        return bands
    for scale in map(str.split, _SCALES):
        if all(name.lower() in scale for name in names):
            return sorted(names, key=lambda name: scale.index(name.lower()))
    return sorted(names, key=_text_and_numbers)


def around(first: int, last: int) -> range:
    """These steps of a regular scale, and as many beyond as new rows may well reach.

    It is empty if that would be too many to list.
    """
    beyond = max(_FEWEST_LEVELS_BEYOND, (last - first) // 2)
    steps = range(first - beyond, last + beyond + 1)
    return steps if last - first + 2 * beyond < MAX_FILLED_LEVELS else range(0)


def _read_band(name: str) -> _Band | None:
    found = next(filter(None, (re.fullmatch(form, name.strip()) for form in _FORMS)), None)
    if found is None:
        return None
    parts = found.groupdict()
    low, low_multiplier = _read_number(parts.get("low"), -math.inf)
    high, multiplier = _read_number(parts.get("high"), math.inf)
    if low_multiplier == 1 and low < high:  # As in 10-20k.
        low_multiplier = multiplier
    unit = (parts["unit"] or "").lower().removesuffix("s")
    return _Band(low * low_multiplier, high * multiplier, unit)


def _read_number(text: str | None, default: float) -> tuple[float, float]:
    if text is None:
        return default, 1
    return float(re.sub(r"[^-.\d]", "", text)), _MULTIPLIERS.get(text[-1], 1)


def _bands_of_same_width(bands: dict[str, _Band]) -> dict[str, _Band]:
    """If the closed bands are steps of one size, the other steps that overlap no open band."""
    closed = {name: band for name, band in bands.items() if 0 < band.high - band.low < math.inf}
    parts = [found for name in closed if (found := _WHOLE_BAND.fullmatch(name))]
    forms = {(part[1], part[3], part[5], int(part[4]) - int(part[2])) for part in parts}
    if len(parts) < max(len(closed), 2) or len(forms) > 1:
        return {}
    ((before, between, after, width),), lows = forms, sorted(int(part[2]) for part in parts)
    step = math.gcd(*(low - lows[0] for low in lows))
    # Bands meet, as 10-20 and 20-30 do, or leave one number out, as 10-19 and 20-29 do.
    step = next((size for size in (width, width + 1) if size > 0 and step % size == 0), 0)
    lows = [lows[0] + at * step for at in around(0, (lows[-1] - lows[0]) // step)] if step else []
    others = [band for name, band in bands.items() if name not in closed]
    added = {}
    for name in (f"{before}{low}{between}{low + width}{after}" for low in lows if low >= 0):
        band = _read_band(name)
        if band and all(band.high <= x.low or x.high <= band.low for x in others):
            added[name] = band
    return added


def _text_and_numbers(name: str) -> list[Any]:
    pieces = re.split(r"(\d{1,100})", name.casefold())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]
