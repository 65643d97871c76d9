"""How much room text needs, without knowing the reader's fonts.

The widths are those of DejaVu Sans, rounded up. It is the widest of the common sans-serif fonts,
so text that is given this much room fits in the others too.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

FONTS = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', sans-serif"
# Converters take the first font that exists and fall back on any other at all, so a line of
# Chinese, Japanese or Korean names its own.
_EAST_ASIAN_FONTS = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
EAST_ASIAN = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")

_LETTERS_BY_EMS = {
    0.32: " \xa0'IJijl.,·",
    0.4: "!()-/:;[\\]f|",
    0.48: '"rt',
    0.56: "*?L_`cszгзсэ",
    0.64: "$0123456789EFPSTYabdeghknopquvxy{}ГЕЗРТабвеклортухчья",
    0.72: "ABCKRVXZАБВКСУХЧЬЭЯдийнпцъ",
    0.8: "&DGHNOQUДИЙЛНОПЦмы",
    0.88: "#+<=>M^w~МФЪфю",
    0.96: "%Ыжшщ",
    1.2: "@WmЖШЮЩ",
}
_EMS = {letter: ems for ems, letters in _LETTERS_BY_EMS.items() for letter in letters}
_OTHER_EMS, _PICTOGRAPH_EMS = 1.02, 1.4
_BOLD_FACTOR = 1.16
# A line ends after a comma if it can; else after a space, or a Chinese or Japanese character; else
# after a separator inside a name; else anywhere.
_PIECES = (
    re.compile(r".+?(?:, |$)"),
    re.compile(r".+?(?:[^\S\xa0]+|(?<=[\u2e80-\u9fff，；：）])(?![\s,，。；：）」])|$)"),
    re.compile(r".+?(?:(?<=[-_/])(?![\s,])|$)"),
    re.compile("."),
)


def own_fonts(text: str) -> str:
    """The fonts for a line that FONTS does not cover; nothing otherwise."""
    return _EAST_ASIAN_FONTS if EAST_ASIAN.search(text) else ""


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, *, bold: bool = False) -> float:
    """An upper estimate, in pixels."""
    return sum(map(_ems, text)) * size * (_BOLD_FACTOR if bold else 1)


def wrap(text: str, room: float, size: float, *, bold: bool = False, most: int = 6) -> list[str]:
    """Break text into lines no wider than `room`; past `most` lines it ends in an ellipsis."""
    if text_width(text, size, bold=bold) <= room:
        return [text]
    room /= size * (_BOLD_FACTOR if bold else 1)
    lines, used = [""], 0.0
    for piece in _pieces(text, room):
        if lines[-1] and used + text_width(piece.rstrip(), 1) > room:
            if len(lines) == most:
                while lines[-1] and text_width(lines[-1] + "…", 1) > room:
                    lines[-1] = lines[-1][:-1]
                lines[-1] += "…"
                break
            lines.append("")
            used = 0
        lines[-1] += piece
        used += text_width(piece, 1)
    return [line.rstrip() for line in lines]


def _pieces(text: str, ems: float, level: int = 0) -> Iterator[str]:
    """The coarsest pieces of a text that each fit on a line."""
    if level == len(_PIECES) or text_width(text.rstrip(), 1) <= ems:
        yield text
    else:
        for piece in _PIECES[level].findall(text):
            yield from _pieces(piece, ems, level + 1)


@cache
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.category(letter) == "So":
        return _PICTOGRAPH_EMS
    unaccented = unicodedata.normalize("NFD", letter)[0]
    return _EMS.get(unaccented, _OTHER_EMS)
