"""An explanation as HTML, with its formulas in MathML and no script."""

from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from importlib.resources import files

from gainwood.draw.tex import NO_MATHJAX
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

_SIGNS = {
    "=": '<mo form="infix">=</mo>',
    "= -": '<mo form="infix">=</mo><mo form="prefix">−</mo>',
    "+": '<mo form="infix">+</mo>',
    "-": '<mo form="infix">−</mo>',
}


@cache
def stylesheet() -> str:
    """The styles of an explanation, all scoped under the class ``gainwood-explanation``."""
    return (files("gainwood.explain.printers") / "explanation.css").read_text("utf-8")


def to_html(document: Document) -> str:
    """A whole page."""
    return (
        f'<!doctype html>\n<html lang="{document.lang}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        f"<title>{escape(document.title)}</title>\n</head>\n"
        '<body style="max-width: 54rem; margin: 2rem auto; padding: 0 1rem">\n'
        f"{to_fragment(document)}\n</body>\n</html>\n"
    )


def to_fragment(document: Document) -> str:
    """An element with its own styles, for a notebook or another page."""
    parts = [
        f'<div class="gainwood-explanation {NO_MATHJAX}" lang="{document.lang}">',
        f"<style>\n{stylesheet()}</style>",
        f"<h1>{escape(document.title)}</h1>",
        blocks_to_html(document.introduction),
    ]
    for section in document.sections:
        heading = f"<h2>{escape(section.heading)}</h2>"
        parts.append(f"<section>\n{heading}\n{blocks_to_html(section.blocks)}\n</section>")
    return "\n".join([*parts, "</div>"])


def blocks_to_html(blocks: Iterable[Block]) -> str:
    """Blocks alone, for an element that has the class and the `stylesheet`."""
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        opening = '<p class="decision">' if block.is_decision else "<p>"
        return f"{opening}{escape(block.text)}</p>"
    if isinstance(block, Derivation):
        title = f"<h3>{escape(block.title)}</h3>" if block.title else ""
        return title + "".join(map(_equation, block.equations))
    if isinstance(block, Table):
        return "".join(_table(block))
    outline = "\n".join(block.outline)
    return f"<pre>{escape(outline)}</pre>"


def _equation(equation: Equation) -> str:
    label = f'<span class="label">{escape(equation.label)}</span> ' if equation.label else ""
    name = "<mi>H</mi>" if equation.name == "H" else f"<mtext>{escape(equation.name)}</mtext>"
    # Browsers do not break a line inside <math>, so each term has an element of its own. A side
    # that must break takes whole lines, or its last term would seem to equal the next side.
    sides: list[str] = []
    for term in equation.terms:
        if term.sign.startswith("=") or not sides:
            sides.append("")
        factors = "<mo>·</mo>".join(map(_factor, term.factors))
        sides[-1] += f"<math>{_SIGNS[term.sign]}{factors}</math>"
    body = "".join(f'<span class="side">{side}</span>' for side in sides)
    note = f" ({escape(equation.note)})" if equation.note else ""
    return f'<p class="step">{label}<math>{name}</math>{body}{note}</p>'


def _factor(factor: Factor) -> str:
    if isinstance(factor, str):
        return f"<mn>{factor.replace('-', '−')}</mn>"
    if isinstance(factor, Fraction):
        return f"<mfrac>{_factor(factor.numerator)}{_factor(factor.denominator)}</mfrac>"
    if isinstance(factor, Power):
        base = _factor(factor.base)
        if isinstance(factor.base, Fraction):
            base = f"<mrow><mo>(</mo>{base}<mo>)</mo></mrow>"
        return f"<msup>{base}<mn>{factor.exponent}</mn></msup>"
    if factor.base == "e":
        return f"<mi>ln</mi>{_factor(factor.argument)}"
    return f"<msub><mi>log</mi><mn>{factor.base}</mn></msub>{_factor(factor.argument)}"


def _table(table: Table) -> Iterator[str]:
    def cells(tag: str, row: tuple[str, ...]) -> str:
        return "".join(
            (f'<{tag} class="figure">' if is_figure else f"<{tag}>") + f"{escape(cell)}</{tag}>"
            for cell, is_figure in zip(row, table.is_figures, strict=True)
        )

    yield f'<div class="table"><table><thead><tr>{cells("th", table.header)}</tr></thead><tbody>'
    for at, row in enumerate(table.rows):
        yield ('<tr class="chosen">' if at == table.chosen else "<tr>") + f"{cells('td', row)}</tr>"
    yield "</tbody></table></div>"
