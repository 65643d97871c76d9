"""An explanation as headings, sentences, formulas and tables, in no format yet.

Every string here is plain text, with users' words in it as they are; each printer escapes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class Fraction:
    numerator: str
    denominator: str


@dataclass(frozen=True)
class Power:
    base: Fraction | str
    exponent: str


@dataclass(frozen=True)
class Logarithm:
    base: str
    """A number, or "e"."""
    argument: Fraction | Power | str


Factor = str | Fraction | Power | Logarithm
"""A plain string is a number."""


@dataclass(frozen=True)
class Term:
    """A product, and the sign that joins it to what comes before: "=", "= -", "+" or "-"."""

    sign: str
    factors: tuple[Factor, ...]


def sum_of(products: Sequence[tuple[Factor, ...]], n_terms: int, sign: str) -> list[Term]:
    """One side of an equation: the first of `n_terms` products, each added or each subtracted."""
    first, *others = [*products, ("…",)] if len(products) < n_terms else products
    return [Term("=" if sign == "+" else "= -", first), *(Term(sign, each) for each in others)]


@dataclass(frozen=True)
class Equation:
    """A named quantity, its terms, and last its value. Lines may break between terms."""

    name: str
    terms: tuple[Term, ...]
    label: str = ""
    """What the equation is about, such as a branch and its counts."""
    note: str = ""
    """A remark to follow it."""


@dataclass(frozen=True)
class Derivation:
    """Equations that belong together, such as all those of one candidate split."""

    title: str
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_decision: bool = False


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    is_figures: tuple[bool, ...]
    """For each column, whether it is set flush right."""
    chosen: int | None = None
    """The row to draw the eye to."""


@dataclass(frozen=True)
class Picture:
    """The tree down to some depth, and its outline for formats that cannot draw."""

    tree: Tree
    max_depth: int
    outline: tuple[str, ...]
    is_numbered: bool = True


Block = Paragraph | Derivation | Table | Picture


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: tuple[Block, ...]
    node: int | None = None
    """The node that it is about, if it is about one."""


@dataclass(frozen=True)
class Document:
    title: str
    lang: str
    introduction: tuple[Block, ...]
    sections: tuple[Section, ...]
