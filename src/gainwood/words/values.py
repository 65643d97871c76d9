"""Single values and figures as text."""

import datetime as dt
import math
import re
import unicodedata

import numpy as np

from gainwood.words.languages import localised

LINE_WIDTH = 100
"""Text for a terminal is wrapped at so many cells."""
ROUNDING_ERROR = 1e-12
"""A figure this close to a round one is taken to be it."""
_LEAST_GROUPED = 10_000
_LEAST_RATE = 1e-6  # Below it, two digits would need an exponent.

# Control characters, line separators, marks that reverse the direction of text, and code points
# that UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the characters that would be obeyed, or break a line, instead of being shown."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def show_value(value: object) -> str:
    """A cell, label or threshold on one line, exactly: read back, it is the same value.

    Text that is empty or padded is quoted, since it could not be seen otherwise.
    """
    if isinstance(value, str):
        shown = printable(value)
        return shown if shown and shown == shown.strip() else f'"{shown}"'
    if type(value) is int:
        return str(value)
    if isinstance(value, (float, np.floating)):
        return repr(float(value) + 0.0).removesuffix(".0")  # Adding 0 turns -0.0 into 0.0.
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, dt.timedelta) and value < dt.timedelta(0):
        return f"-{-value}"
    return printable(str(value))


def show_number(number: float, lang: str = "en") -> str:
    """A threshold or a measurement, exactly, with thousands marked unless it could be a year."""
    plain = show_value(number)
    if abs(number) >= _LEAST_GROUPED and "e" not in plain:
        plain = f"{number:,}".removesuffix(".0")
    return localised(plain, lang)


def show_count(weight: float, lang: str = "en") -> str:
    """A number of rows, which weights and C4.5's divided rows can make fractional."""
    if 0 < weight < 0.1:
        return localised(f"{weight:.2g}", lang)
    return localised(f"{weight:,.2f}".rstrip("0").rstrip("."), lang)


def show_share(share: float, lang: str = "en") -> str:
    """A percentage that reads 0% or 100% only if it is."""
    if ROUNDING_ERROR < share < 0.0005:
        return localised("<0.1%", lang)
    if 0.9995 <= share < 1 - ROUNDING_ERROR:
        return localised(">99.9%", lang)
    return localised(f"{100 * share:.1f}".removesuffix(".0") + "%", lang)


def show_rate(rate: float, lang: str = "en") -> str:
    """A percentage to compare with others: one decimal always, and two digits however small."""
    if _LEAST_RATE <= rate < 0.00995:
        return localised(f"{100 * rate:#.2g}%", lang)
    if 0.00995 <= rate < 0.9995:
        return localised(f"{100 * rate:.1f}%", lang)
    return show_share(rate, lang)


def show_estimate(number: float, spread: float = 0.0, lang: str = "en") -> str:
    """A mean or the like, to four significant digits, or more if `spread` is small beside it."""
    if number == 0 or not math.isfinite(number):
        return show_value(number)
    magnitude = math.floor(math.log10(abs(number)))
    digits = 4
    if 0 < spread < math.inf:
        digits = min(15, max(digits, magnitude - math.floor(math.log10(spread)) + 2))
    if not -5 <= magnitude < 15:
        return localised(f"{number:.{digits}g}", lang)
    shown = f"{number:,.{max(0, digits - 1 - magnitude)}f}"
    return localised(shown.rstrip("0").rstrip(".") if "." in shown else shown, lang)


def display_width(text: str) -> int:
    """How many cells of a terminal the text takes; a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )
