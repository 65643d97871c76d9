"""Equations in TeX's notation, for LaTeX and the mathematics of Markdown."""

import re

from gainwood.explain.document import Equation, Factor, Fraction, Power


def formula(equation: Equation) -> str:
    """An equation, to go between dollar signs. It holds none of the user's text."""
    parts = ["H" if equation.name == "H" else rf"\text{{{equation.name}}}"]
    for term in equation.terms:
        parts += [term.sign, r" \cdot ".join(map(_factor, term.factors))]
    return " ".join(parts)


def _factor(factor: Factor) -> str:
    if isinstance(factor, str):
        factor = factor.replace(",", "{,}")  # or TeX would space it as in a list
        factor = factor.replace("\N{NO-BREAK SPACE}", r"\,")
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", factor).replace("…", r"\cdots")
    if isinstance(factor, Fraction):
        return rf"\frac{{{_factor(factor.numerator)}}}{{{_factor(factor.denominator)}}}"
    if isinstance(factor, Power):
        base = _factor(factor.base)
        base = rf"\left({base}\right)" if isinstance(factor.base, Fraction) else base
        return f"{base}^{{{factor.exponent}}}"
    if factor.base == "e":
        return rf"\ln {_factor(factor.argument)}"
    base = factor.base if len(factor.base) == 1 else f"{{{_factor(factor.base)}}}"
    return rf"\log_{base} {_factor(factor.argument)}"
