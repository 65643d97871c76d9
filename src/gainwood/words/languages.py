"""The languages, and what Babel knows of each: its plural forms and how it writes numbers.

English needs no Babel, which is imported only for the others, so that commands start quickly.
"""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

from gainwood.errors import InputError

if TYPE_CHECKING:
    from babel import Locale

Language = Literal["en", "ru", "zh"]
LANGUAGES = get_args(Language)


def check_language(lang: str) -> None:
    """Refuse a language that has no catalogue."""
    if lang not in LANGUAGES:
        raise InputError(f"There is no language {lang!r}. Choose from {', '.join(LANGUAGES)}.")


def localised(figure: str, lang: str) -> str:
    """A figure in English notation, such as ``1,234.5`` or ``12.5%``, in that of the language."""
    return figure if lang == "en" else figure.translate(_number_signs(lang))


def plural_form(figure: str, lang: str) -> str:
    """The plural category, as Unicode's CLDR names it, of a noun after a figure such as 1,001.5."""
    if lang == "en":
        return "one" if figure == "1" else "other"
    return _locale(lang).plural_form(Decimal(figure.replace(",", "")))


@cache
def _locale(lang: str) -> "Locale":
    from babel import Locale

    check_language(lang)
    return Locale(lang)


@cache
def _number_signs(lang: str) -> dict[int, str]:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = _locale(lang)
    return {
        ord("."): get_decimal_symbol(locale),
        ord(","): get_group_symbol(locale),
        ord("%"): locale.percent_formats[None].suffix[0],
    }
