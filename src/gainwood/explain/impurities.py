"""Each criterion's formula, with a group of rows put in.

A new criterion needs its messages, ``explain.criterion.NAME`` and ``marking.quantity.NAME``.
Without an entry in `_FORMULAS` it is shown by its value alone.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from gainwood.explain.document import Fraction, Logarithm, Power, Term, sum_of
from gainwood.explain.notation import Notation
from gainwood.runtime.memory import Floats
from gainwood.words.nodes import listed_classes


class Group(NamedTuple):
    """The rows of a node or a branch. In regression `counts` has one entry, and there is a mean."""

    counts: Floats
    impurity: float
    mean: float = 0.0


def impurity_terms(group: Group, notation: Notation, most: int | None) -> tuple[Term, ...]:
    """The formula, with at most so many classes written out, and then its value."""
    formula = _FORMULAS.get(notation.criterion)
    terms = formula(group, notation, most) if formula else []
    return (*terms, Term("=", (notation.amount(group.impurity),)))


def entropy_terms(group: Group, notation: Notation, most: int | None) -> list[Term]:
    """-Σ p·log p"""
    shares, n_terms = _shares(group, notation, most)
    return sum_of([(share, notation.log(share)) for share in shares], n_terms, "-")


def _gini_terms(group: Group, notation: Notation, most: int | None) -> list[Term]:
    """1 - Σ p²"""
    shares, n_terms = _shares(group, notation, most)
    squares = sum_of([(Power(share, "2"),) for share in shares], n_terms, "-")
    return [Term("=", ("1",)), *(Term("-", term.factors) for term in squares)]


def _error_terms(group: Group, notation: Notation, most: int | None) -> list[Term]:
    """1 - max p"""
    largest = notation.fraction(group.counts.max(), group.counts.sum())
    return [Term("=", ("1",)), Term("-", (largest,))]


def _variance_terms(group: Group, notation: Notation, most: int | None) -> list[Term]:
    """Σ (y - mean)² / n"""
    rows = group.counts.sum()
    return [Term("=", (Fraction(notation.figure(group.impurity * rows), notation.count(rows)),))]


def _deviance_terms(group: Group, notation: Notation, most: int | None) -> list[Term]:
    """Σ y·ln y / n - mean·ln mean"""
    if group.mean <= 0:
        return []
    rows, mean = group.counts.sum(), notation.figure(group.mean)
    total = rows * (group.impurity + group.mean * math.log(group.mean))
    average = Fraction(notation.figure(total), notation.count(rows))
    return [Term("=", (average,)), Term("-", (mean, Logarithm("e", mean)))]


def _shares(group: Group, notation: Notation, most: int | None) -> tuple[list[Fraction], int]:
    counts = group.counts
    listed, _ = listed_classes(counts, most)
    return [notation.fraction(counts[at], counts.sum()) for at in listed], int((counts > 0).sum())


_FORMULAS: dict[str, Callable[[Group, Notation, int | None], list[Term]]] = {
    "entropy": entropy_terms,
    "gini": _gini_terms,
    "error": _error_terms,
    "squared_error": _variance_terms,
    "poisson": _deviance_terms,
}
