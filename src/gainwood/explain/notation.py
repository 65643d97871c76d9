"""The language, base, digits and criterion in which an explanation is written."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from gainwood.criteria import CRITERIA
from gainwood.errors import InputError
from gainwood.explain.document import Fraction, Logarithm, Power
from gainwood.runtime.memory import Floats
from gainwood.settings import Label
from gainwood.tree.conditions import Condition
from gainwood.words.catalogue import say, with_commas
from gainwood.words.conditions import describe_all
from gainwood.words.languages import check_language, localised
from gainwood.words.nodes import show_classes
from gainwood.words.values import ROUNDING_ERROR, show_value

_UNITS = {2.0: "bits", math.e: "nats", 10.0: "hartleys"}
_MOST_DIGITS = 15
_MOST_NAMES, _MOST_VALUES = 8, 6
# Outside these sizes, fixed decimals would hide a figure's digits or pad it with noise.
_LEAST_FIXED, _MOST_FIXED = 0.1, 1e15
_LEAST_FIXED_COUNT = 0.01
_WHOLE_DIGITS, _LEAST_GROUPED = 3, 10_000


def parse_base(base: float | str) -> float:
    """A logarithm's base from a number, its text, or "e"."""
    try:
        number = math.e if base == "e" else float(base)
    except (TypeError, ValueError):
        number = math.nan
    if not 1 < number < math.inf:
        raise InputError(f"The base is {base!r}; it must be a number above 1, or e.")
    return number


@dataclass(frozen=True)
class Notation:
    """How to write figures. The engine counts in bits; `amount` converts them."""

    lang: str = "en"
    base: float = 2.0
    digits: int = 4
    criterion: str = "entropy"

    def __post_init__(self) -> None:
        check_language(self.lang)
        if not isinstance(self.digits, Integral) or not 1 <= self.digits <= _MOST_DIGITS:
            raise InputError(f"digits is {self.digits!r}; it must be from 1 to {_MOST_DIGITS}.")

    @property
    def is_regression(self) -> bool:
        return CRITERIA[self.criterion].is_regression

    @property
    def is_information(self) -> bool:
        """Whether impurities are in bits, and so depend on the base."""
        return self.criterion == "entropy"

    def name(self, quantity: str) -> str:
        """What a quantity is called."""
        is_own = quantity in ("impurity", "remainder")
        return self.say(f"criterion.{self.criterion}.{quantity}" if is_own else f"name.{quantity}")

    def fraction(self, part: float, whole: float) -> Fraction:
        """A share of some rows."""
        return Fraction(self.count(part), self.count(whole))

    def log(self, argument: Fraction | Power | str) -> Logarithm:
        return Logarithm(self.show_base(self.base), argument)

    def say(self, key: str, **values: object) -> str:
        """A message of the catalogue, filled in."""
        return say(self.lang, f"explain.{key}", **values)

    def names(self, names: Sequence[Label]) -> str:
        """The names of columns or classes, or the first of many."""
        shown = [show_value(name) for name in names[:_MOST_NAMES]]
        if len(names) > _MOST_NAMES:
            shown.append(self.say("node.more_names", count=len(names) - _MOST_NAMES))
        return with_commas(shown, self.lang)

    def path(self, conditions: Collection[Condition]) -> str:
        """The way to a node, with long groups of categories cut short; empty for the root."""
        phrases = describe_all(conditions, lang=self.lang, most_values=_MOST_VALUES)
        return self.say("sign.and").join(phrases)

    def classes(self, counts: Floats, classes: Sequence[Label], most: int | None) -> str:
        """Such as ``yes: 9, no: 5``, with the digits that the equations have."""
        return with_commas(show_classes(counts, classes, most, self.lang, self.count), self.lang)

    def sentences(self, sentences: Iterable[str]) -> str:
        """A paragraph; Chinese has no space between sentences."""
        return self.say("sign.space").join(sentences)

    @property
    def unit(self) -> str:
        """What an amount of information is measured in, such as bits."""
        return self.say(f"unit.{_UNITS.get(self.base, 'other')}", base=self.show_base(self.base))

    def convert(self, bits: float) -> float:
        """An amount of information in the chosen base. Another impurity stays as it is."""
        return bits / math.log2(self.base) if self.is_information else bits

    def amount(self, bits: float) -> str:
        """An impurity or a gain."""
        return self.figure(self.convert(bits))

    def figure(self, number: float) -> str:
        """A number to the chosen digits. One that needs none, such as 0 or 1, shows none."""
        return localised(self._figure(number), self.lang)

    def exact(self, number: float) -> str:
        """A setting or a cell, with all its digits."""
        return localised(show_value(number), self.lang)

    def given_amount(self, bits: float) -> str:
        """A setting that is compared with gains: as it was given, unless the base converts it."""
        return self.exact(bits) if self.convert(bits) == bits else self.amount(bits)

    def show_base(self, base: float) -> str:
        """A logarithm's base."""
        return "e" if base == math.e else self.exact(base)

    def count(self, weight: float) -> str:
        """A number of rows, with the decimals that weights or divided rows give it."""
        return localised(self._count(weight), self.lang)

    def _figure(self, number: float) -> str:
        if self.is_regression and not _LEAST_FIXED <= abs(number) < _MOST_FIXED:
            # Only a target's scale is the user's; information is always a few bits.
            return f"{number + 0.0:.{self.digits}g}"
        size = abs(number)
        # A salary's variance needs no decimals: each digit past the hundreds replaces one.
        decimals = max(0, self.digits - max(0, len(str(int(size))) - _WHOLE_DIGITS))
        if abs(number - round(number)) < ROUNDING_ERROR:
            number, decimals = round(number), 0
        return f"{number:{',' if size >= _LEAST_GROUPED else ''}.{decimals}f}"

    def _count(self, weight: float) -> str:
        if float(weight).is_integer():
            return str(int(weight))
        if 0 < weight < _LEAST_FIXED_COUNT:
            return f"{weight:.{self.digits}g}"
        return f"{weight:.{max(self.digits, 2)}f}".rstrip("0").rstrip(".")
