"""An explanation as plain text for a terminal."""

import re
from collections.abc import Iterable, Iterator

from gainwood.explain.document import (
    Block,
    Derivation,
    Document,
    Equation,
    Factor,
    Fraction,
    Paragraph,
    Power,
    Table,
)
from gainwood.words.layout import aligned
from gainwood.words.values import LINE_WIDTH, display_width

# Lines break after a space, or after a Chinese character and the punctuation that clings to it.
_PIECE = re.compile(r"[「（]*[\u4e00-\u9fff][，。：；」）]* *|[「（]*[^ 「（\u4e00-\u9fff]+ *|. *")


def to_text(document: Document) -> str:
    """Lines are wrapped, except those of tables and of the outline."""
    parts = [_underlined(document.title, "="), *map(_block, document.introduction)]
    for section in document.sections:
        parts += ["\n" + _underlined(section.heading, "-"), *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"


def _underlined(heading: str, rule: str) -> str:
    lines = _filled(_PIECE.findall(heading))
    return "\n".join([*lines, rule * min(LINE_WIDTH, max(map(display_width, lines)))])


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return "\n".join(_filled(_PIECE.findall(block.text)))
    if isinstance(block, Derivation):
        return "\n".join(_derivation(block))
    if isinstance(block, Table):
        return "\n".join(_table(block))
    return "\n".join(block.outline)


def _filled(pieces: Iterable[str], first: str = "", later: str = "") -> list[str]:
    lines, is_empty = [first], True
    for piece in pieces:
        if not is_empty and display_width((lines[-1] + piece).rstrip()) > LINE_WIDTH:
            lines.append(later)
        lines[-1] += piece
        is_empty = False
    return [line.rstrip() for line in lines]


def _derivation(derivation: Derivation) -> Iterator[str]:
    indent = "  " if derivation.title else ""
    if derivation.title:
        yield derivation.title
    labelled = [equation for equation in derivation.equations if equation.label]
    label_width = max((display_width(equation.label) + 2 for equation in labelled), default=0)
    longest = max((display_width("".join(_pieces(each))) for each in labelled), default=0)
    fit_beside = len(indent) + label_width + longest <= LINE_WIDTH + 1
    for equation in derivation.equations:
        start = indent
        if equation.label and fit_beside:
            start += equation.label + " " * (label_width - display_width(equation.label))
        elif equation.label:
            yield from _filled(_PIECE.findall(equation.label), indent, indent)
            start += "  "
        hanging = " " * (display_width(start + equation.name) + 1)
        yield from _filled(_pieces(equation), start, hanging)


def _pieces(equation: Equation) -> Iterator[str]:
    yield equation.name + " "
    for term in equation.terms:
        space = "" if term.sign == "= -" else " "
        yield f"{term.sign}{space}{'·'.join(map(_factor, term.factors))} "
    if equation.note:
        yield f" ({equation.note})"


def _factor(factor: Factor) -> str:
    if isinstance(factor, str):
        return factor
    if isinstance(factor, Fraction):
        return f"{factor.numerator}/{factor.denominator}"
    if isinstance(factor, Power):
        base = _factor(factor.base)
        return f"{base}^{factor.exponent}" if base.isdigit() else f"({base})^{factor.exponent}"
    function = "ln" if factor.base == "e" else f"log{factor.base}"
    return f"{function}({_factor(factor.argument)})"


def _table(table: Table) -> Iterator[str]:
    columns = zip(table.header, *table.rows, strict=True)
    rule = ["-" * max(map(display_width, column)) for column in columns]
    left = [at for at, is_figure in enumerate(table.is_figures) if not is_figure]
    for at, line in enumerate(aligned([table.header, rule, *table.rows], left), -2):
        yield (("> " if at == table.chosen else "  ") + line).rstrip()
