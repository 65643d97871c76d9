"""An explanation as a whole LaTeX document."""

import re
from collections.abc import Iterator

from gainwood.draw.metrics import EAST_ASIAN
from gainwood.draw.tex import escape
from gainwood.draw.tikz import to_tikz
from gainwood.explain.document import Block, Derivation, Document, Paragraph, Picture, Table
from gainwood.explain.printers.formulas import formula
from gainwood.words.values import display_width

# In characters: a line, the space between columns, a cell not worth wrapping, the widest column.
_LINE_CHARACTERS, _BETWEEN, _SHORT_CELL, _WIDEST_COLUMN = 86, 3, 20, 40
_BEYOND_LATIN_1 = re.compile("[^\x00-\xff]")

_OPENING = r"""\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{iftex,amsmath,array,booktabs,longtable,graphicx,tikz}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else\usepackage{fontspec}\fi"""

_NOT_FOR_PDFTEX = r"\ifPDFTeX\errmessage{This document needs xelatex}\fi"

# TeX's own fonts have neither Cyrillic nor Greek, so the first of these that is installed is used.
_WIDER_FONT = r"""\IfFontExistsTF{cmunrm.otf}{\setmainfont{cmunrm.otf}[BoldFont=cmunbx.otf]}{
  \IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.88]}{
    \IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{}}}"""

_EAST_ASIAN_FONT = r"""\usepackage[scheme=plain,fontset=none]{ctex}
\IfFontExistsTF{Noto Serif CJK SC}{\setCJKmainfont{Noto Serif CJK SC}}{
  \setCJKmainfont{FandolSong-Regular.otf}[BoldFont=FandolSong-Bold.otf]}"""

_LAYOUT = r"""\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\LTleft}{1em}
\setlength{\LTpre}{6pt}
\setlength{\LTpost}{2pt}
\raggedright
% One line of arithmetic, which may break after any sign.
\newcommand{\step}[1]{{\setlength{\parskip}{3pt}\setlength{\lineskip}{3pt}\leftskip=1em
  \hangindent=2em\leavevmode#1\par}}"""


def to_latex(document: Document) -> str:
    """A document that loads only the fonts that its text needs."""
    lang = document.lang
    parts = [rf"{{\LARGE\bfseries {escape(document.title)}\par}}"]
    parts += [_block(block, lang) for block in document.introduction]
    for section in document.sections:
        parts.append(rf"\subsection*{{{escape(section.heading)}}}")
        parts += [_block(block, lang) for block in section.blocks]
    body = "\n\n".join(parts)
    preamble = ["% !TEX program = xelatex", _OPENING]
    if _BEYOND_LATIN_1.search(body):
        preamble.append(_NOT_FOR_PDFTEX)
    if _BEYOND_LATIN_1.search(EAST_ASIAN.sub("", body)):
        preamble.append(_WIDER_FONT)
    if EAST_ASIAN.search(body):
        preamble.append(_EAST_ASIAN_FONT)
    return "\n".join([*preamble, _LAYOUT, r"\begin{document}", body, r"\end{document}", ""])


def _block(block: Block, lang: str) -> str:
    if isinstance(block, Paragraph):
        return rf"\textbf{{{escape(block.text)}}}" if block.is_decision else escape(block.text)
    if isinstance(block, Derivation):
        return "\n".join(_derivation(block))
    if isinstance(block, Table):
        return "\n".join(_table(block))
    return _picture(block, lang)


def _derivation(derivation: Derivation) -> Iterator[str]:
    if derivation.title:
        yield rf"\textbf{{{escape(derivation.title)}}}\par\nopagebreak"
    for equation in derivation.equations:
        label = rf"{escape(equation.label)}\quad " if equation.label else ""
        note = rf"\quad({escape(equation.note)})" if equation.note else ""
        yield rf"\step{{{label}${formula(equation)}${note}}}"


def _table(table: Table) -> Iterator[str]:
    """A table that is too wide for the page gets wrapping columns and, if need be, smaller type."""
    columns = list(zip(table.header, *table.rows, strict=True))
    types = ["r" if is_figure else "l" for is_figure in table.is_figures]
    yield r"\begingroup"
    if sum(max(map(display_width, column)) + _BETWEEN for column in columns) > _LINE_CHARACTERS:
        needs = [_least_width(header, cells) for header, *cells in columns]
        points = 10 * max(0.5, min(1, _LINE_CHARACTERS / sum(needs)))
        yield rf"\fontsize{{{points:.1f}}}{{{1.2 * points:.1f}}}\selectfont\tabcolsep=0.4em"
        types = [
            rf">{{\{'raggedleft' if kind == 'r' else 'raggedright'}\arraybackslash}}"
            rf"p{{\dimexpr{0.97 * need / sum(needs):.3f}\linewidth-2\tabcolsep}}"
            for need, kind in zip(needs, types, strict=True)
        ]
    yield rf"\begin{{longtable}}{{{''.join(types)}}}"
    yield rf"\toprule {' & '.join(map(escape, table.header))} \\ \midrule \endhead"
    for at, row in enumerate(table.rows):
        weight = r"\bfseries " if at == table.chosen else ""
        yield " & ".join(f"{{{weight}{escape(cell)}}}" for cell in row) + r" \\"
    yield r"\bottomrule\end{longtable}\endgroup"


def _least_width(header: str, cells: list[str]) -> int:
    """Room, in characters, for a column's longest word and for its short cells whole."""
    words = " ".join([header, *cells]).split()
    longest_word = max(map(display_width, words), default=0)
    longest_cell = max(map(display_width, cells))
    return _BETWEEN + min(_WIDEST_COLUMN, max(longest_word, min(_SHORT_CELL, longest_cell)))


def _picture(picture: Picture, lang: str) -> str:
    drawing = to_tikz(
        picture.tree, max_depth=picture.max_depth, lang=lang, numbered=picture.is_numbered
    )
    return f"\\begin{{center}}\n{drawing}\\end{{center}}"
