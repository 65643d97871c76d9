"""Names and values as SQL that a database reads back exactly.

The quoting is not left to sqlglot: the release that Colab pins lets a name end its own quotes.
"""

import datetime as dt
import math
import re
import struct
from collections.abc import Sequence
from decimal import Context, Decimal
from typing import TypeVar

from gainwood.errors import InputError
from gainwood.export.dialects import Dialect
from gainwood.runtime.memory import LARGEST_KEY
from gainwood.settings import Label
from gainwood.table.values import as_float, microseconds

T = TypeVar("T")

_SURROGATE = "[\ud800-\udfff]"
_CONTROL = r"[\x00-\x1f\x7f]"
_NAME_OR_CONSTANT = re.compile(r"\[(?:[^]]|]])*]|'(?:[^']|'')*'|\b\d[\d.]*(?:e[-+]\d+)?")
"""As SQL Server spells them."""
_DECIMALS = Context()  # The caller's own context may be set to round or to trap.
_FLOAT32_DIGITS = 7
_CLEAR_OF_HALFWAY = 0.49
"""Digits within this part of the way to the next float survive a second rounding."""
# SQLite loses bits as it reads a number below _TINY, so that is written as a product.
_TINY, _TINY_SCALE = 1e-200, 2.0**-500


class Speller:
    """Writes names and values in one dialect, and refuses those that it has no way to write."""

    def __init__(self, dialect: Dialect, *, fold_names: bool = False) -> None:
        self.dialect = dialect
        self._stored = dialect.folded if fold_names else str
        self._not_in_names = _any_of(_SURROGATE, r"\x00", dialect.not_in_names)
        self._not_in_texts = _any_of(_SURROGATE, None if dialect.holds_nul else r"\x00")
        # Editors and terminals alter control characters, line ends above all.
        self._spelled_out = _any_of(_CONTROL, dialect.spelled_out)

    def refusal(self, reason: str, remedy: str) -> InputError:
        """The error for a tree that this database cannot run exactly."""
        return InputError(f"Cannot write SQL for {self.dialect.title}: {reason}. {remedy}.")

    def check_size(self, characters: int) -> None:
        if characters > self.dialect.most_characters:
            raise self._too_large(f"{self.dialect.most_characters:,} characters")

    def check_limits(self, sql: str) -> None:
        self.check_size(len(sql))
        most = self.dialect.most_names_and_constants
        if most and sum(1 for _ in _NAME_OR_CONSTANT.finditer(sql)) > most:
            raise self._too_large(f"{most:,} names and constants")

    def _too_large(self, limit: str) -> InputError:
        return self.refusal(
            f"it would pass the limit of {limit}",
            "Fit a smaller tree, with max_depth or max_leaves, or export it to ONNX",
        )

    def check_one_type(self, values: Sequence[Label], what: str) -> None:
        """Refuse values that one column of the database cannot hold together."""
        types = set(map(type, values))
        if types <= {int, float}:
            fit = all(map(_is_int64, values)) or all(map(_is_float64, values))
        else:
            fit = len(types) == 1
        if not (fit or self.dialect.mixes_types):
            raise self.refusal(f"no one type holds {what}", "Turn them into text and fit again")

    def can_name(self, name: str) -> bool:
        longest = self.dialect.longest_name or math.inf
        return 0 < len(name) <= longest and not self._not_in_names.search(name)

    def name_key(self, name: str) -> object:
        """Names with the same key are one column to the database."""
        return self.dialect.name_key(self._stored(name))

    def name(self, name: str) -> str:
        if not self.can_name(name):
            raise self.refusal(f"a column cannot be named {name!r}", "Rename it and fit again")
        opening, closing = self.dialect.name_quotes
        name = self._stored(name).replace(closing, 2 * closing)
        if self.dialect.escapes_controls_in_names:
            name = re.sub(_CONTROL, lambda found: f"\\x{ord(found[0]):02x}", name)
        return f"{opening}{name}{closing}"

    def value(self, value: Label) -> str:
        """A label or a category."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bool):
            return self.dialect.booleans[value]
        return str(value) if _is_int64(value) else self.double(value)

    def text(self, text: str) -> str:
        if self._not_in_texts.search(text):
            raise self.refusal(f"it cannot hold the text {text!r}", "Clean the value and fit again")
        pieces = [
            self.dialect.character.format(ord(piece)) if at % 2 else self._quoted(piece)
            for at, piece in enumerate(self._spelled_out.split(text))
            if piece or not text
        ]
        template, joint = self.dialect.concat
        return pieces[0] if len(pieces) == 1 else template.format(joint.join(pieces))

    def _quoted(self, text: str) -> str:
        if self.dialect.escapes_with_backslash:
            text = re.sub(r"[\\']", r"\\\g<0>", text)
        else:
            text = text.replace("'", "''")
        return f"{self.dialect.text_prefix}'{text}'"

    def double(self, number: float) -> str:
        """A number that has the type float64 and this very value."""
        is_in_range = number == 0 or self.dialect.smallest_double <= abs(number) < math.inf
        if not (is_in_range and _is_float64(number)):
            raise self.refusal(
                f"it has no number {number}",
                "Turn the column into text, or rescale it, and fit again",
            )
        digits = (_for_rounding_twice if self.dialect.rounds_twice else repr)(float(number))
        return self.dialect.double.format(digits, "" if "e" in digits else "e0")

    def threshold(self, number: float) -> str:
        """A number to compare a column with: plain digits wherever those are exact."""
        double, digits = self.double(number), repr(number).removesuffix(".0")
        is_plain = self.dialect.compares_decimals_exactly or _is_exact_in_any_type(number, digits)
        return digits if is_plain else double

    def temporal(self, value: dt.date | dt.time | dt.timedelta) -> str:
        """The text inside a temporal literal. A datetime with a zone is already in UTC."""
        timespec = self.dialect.timespec
        if isinstance(value, dt.timedelta):
            return _seconds(value)
        if isinstance(value, dt.datetime):
            return value.replace(tzinfo=None).isoformat(" ", timespec)
        return value.isoformat(timespec) if isinstance(value, dt.time) else value.isoformat()


def in_groups(items: list[T], size: int) -> list[list[T]]:
    """Runs of at most `size` items, for lists longer than a database takes."""
    return [items[at : at + size] for at in range(0, len(items), size)]


def _any_of(*patterns: str | None) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(filter(None, patterns))})")


def _is_int64(value: Label) -> bool:
    return isinstance(value, int) and -LARGEST_KEY - 1 <= value <= LARGEST_KEY


def _is_float64(value: Label) -> bool:
    return not isinstance(value, str) and as_float(value) == value


def _seconds(span: dt.timedelta) -> str:
    seconds = Decimal(microseconds(span)).scaleb(-6, _DECIMALS)
    return f"{seconds:f}".removesuffix(".000000")


def _is_exact_in_any_type(number: float, digits: str) -> bool:
    """Whether the digits mean this number as a decimal, a float32 and a float64 alike."""
    return (
        len(digits.strip("-").replace(".", "")) <= _FLOAT32_DIGITS
        and "e" not in digits
        and Decimal(digits) == Decimal.from_float(number)
        and struct.unpack("f", struct.pack("f", number))[0] == number
    )


def _for_rounding_twice(number: float) -> str:
    """SQLite rounds twice as it reads, and so misreads about one short decimal in 2,000."""
    if 0 < abs(number) < _TINY:
        return f"({number / _TINY_SCALE:.17e} * {_TINY_SCALE:.17e})"
    digits = repr(number)
    spacing = math.ulp(math.nextafter(number, 0))
    is_clear = (
        abs(float(_DECIMALS.subtract(Decimal(digits), Decimal.from_float(number))))
        <= _CLEAR_OF_HALFWAY * spacing
    )
    return digits if is_clear and "e" not in digits else f"{number:.17e}"
