"""Keeping users' text from being read as TeX."""

import re

NO_MATHJAX = "tex2jax_ignore mathjax_ignore"
"""The classes under which a notebook's MathJax, old or new, leaves dollar signs alone."""

_SPELLINGS = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        # After \\ these would be read as its option or its star.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # pdflatex's default encoding has no \textquotedbl, but its typewriter font has the mark.
        '"': r"\texttt{\char34}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "≤": r"\ensuremath{\le}",
        "≥": r"\ensuremath{\ge}",
        "√": r"\ensuremath{\surd}",
        "→": r"\ensuremath{\rightarrow}",
        "\xa0": "~",
        "…": r"\ldots{}",
    }
)
# Two hyphens would join into a dash, and two commas into a quotation mark.
_LIGATURE = re.compile(r"([-,])(?=\1)")


def escape(text: str) -> str:
    """Spell out what LaTeX would obey. The text must hold no control characters."""
    return _LIGATURE.sub(r"\1\\kern0pt", text.translate(_SPELLINGS))
