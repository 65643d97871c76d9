"""Reading a number as a student writes it, and deciding whether it is near enough."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from gainwood.words.catalogue import say
from gainwood.words.languages import LANGUAGES

_DECIMAL = r"(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d{1,2})?"
_NUMBER = re.compile(
    rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?(%?)(?:\.\.\.)?\(?(\D*?)[).。]*", re.ASCII
)
# In units of the last digit: what floating point may add to a figure that is exact on paper.
_NOISE = 1e-6


@dataclass(frozen=True)
class Written:
    """A number, and how many decimals it was given to. A fraction has None."""

    value: float
    decimals: int | None

    def decimals_for(self, digits: int) -> int:
        """Those that it has. Spreadsheets drop zeros at the end, so 1 stands for 1.00."""
        return digits if self.decimals is None else max(self.decimals, digits)

    def is_near(self, value: float, decimals: int, units: float = 0.5) -> bool:
        """Whether it is within so many units of that decimal place."""
        return abs(self.value - value) * 10.0**decimals <= units + _NOISE

    def stands_for(self, value: float, decimals: int) -> bool:
        """Whether it is `value` rounded, or cut off, to so many decimals."""
        cut = Rounding(decimals, cuts=True)(value)
        return self.is_near(value, decimals) or self.is_near(cut, decimals, 0)


@dataclass(frozen=True)
class Rounding:
    """How someone shortens the figures on the way to an answer.

    Each entropy and remainder is shortened, and with `every_term` each share and product too.
    """

    decimals: int
    cuts: bool = False
    every_term: bool = False

    def __call__(self, number: float) -> float:
        scale = 10.0**self.decimals
        units = math.floor(abs(number) * scale + (0 if self.cuts else 0.5) + _NOISE)
        return math.copysign(units / scale, number)

    def term(self, number: float) -> float:
        """A share or a product, as it is carried on."""
        return self(number) if self.every_term else number


def read_number(text: str) -> Written | None:
    """A decimal, a fraction or a percentage, perhaps after an equals sign and before a unit."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("⁄", "/")
    text = re.split("[=≈~]", text.removeprefix("'").replace(",", "."))[-1].strip()
    found = _NUMBER.fullmatch(re.sub(r"(?<!\d)\s+|\s+(?!\d)", "", text))
    if found is None:
        return None
    number, divisor, percent, unit = found.groups()
    units = {word for lang in LANGUAGES for word in say(lang, "marking.units").split()}
    if (unit and unit not in units) or (divisor and not float(divisor)):
        return None
    value = float(number) / float(divisor or 1) / (100 if percent else 1)
    decimals = 2 * len(percent) - int(Decimal(number).as_tuple().exponent)
    return Written(value, None if divisor else decimals)


def follows_from_rounded_steps(
    written: Written, by_hand: Callable[[Rounding], float], digits: int
) -> bool:
    """Whether working to `digits` decimals, or to one more, gives this very number."""
    decimals = written.decimals_for(digits)
    return any(written.stands_for(by_hand(each), decimals) for each in _roundings(digits))


def _roundings(digits: int) -> Iterator[Rounding]:
    for decimals in (digits, digits + 1):
        yield Rounding(decimals)
        yield Rounding(decimals, cuts=True)
        yield Rounding(decimals, every_term=True)
