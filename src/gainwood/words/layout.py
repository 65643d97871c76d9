"""Tables and paragraphs for a terminal, where a Chinese character takes two cells."""

import re
from collections.abc import Collection, Iterable, Sequence

from gainwood.words.values import LINE_WIDTH, display_width

# A word with the space after it, or one Chinese character with any marks that cannot start a line.
_UNBROKEN = re.compile(r"“?(?:[\u4e00-\u9fff]|[^ \u4e00-\u9fff]+)[，。：；）”]* *| +")


def aligned(rows: Iterable[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    """Lay out a table: the columns at `left` flush left, the others (figures) flush right."""
    rows = list(rows)
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

    def padded(position: int, cell: str) -> str:
        padding = " " * (widths[position] - display_width(cell))
        return cell + padding if position in left else padding + cell

    return ["  ".join(map(padded, range(len(row)), row)).rstrip() for row in rows]


def wrapped(text: str, indent: str = "") -> list[str]:
    """Break a paragraph into indented lines; none if it is empty."""
    return filled(_UNBROKEN.findall(text), indent)


def filled(pieces: Iterable[str], indent: str = "") -> list[str]:
    """Put pieces end to end, and start a new line where the next would not fit."""
    lines: list[str] = []
    for piece in pieces:
        if lines and display_width(lines[-1] + piece.rstrip()) <= LINE_WIDTH:
            lines[-1] += piece
        else:
            lines.append(indent + piece.lstrip(" "))
    return [line.rstrip(" ") for line in lines]
