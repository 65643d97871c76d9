"""The explanation that users ask for, and hold."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from gainwood.errors import InputError
from gainwood.explain.candidate_tables import asked_columns
from gainwood.explain.detail import choose_detail, choose_nodes
from gainwood.explain.document import Document
from gainwood.explain.narrative import Narrator
from gainwood.explain.notation import Notation, parse_base
from gainwood.explain.printers import html, latex, markdown, text
from gainwood.explain.pruning import own_pruning_sections
from gainwood.explain.pruning.validation import validation_sections
from gainwood.learn.reduced_error import HeldOutRows
from gainwood.table.encode import encode_training_for
from gainwood.table.encoded import Training
from gainwood.table.infer import two_values
from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class Explanation:
    """A tree's arithmetic, node by node. Print it, show it in a notebook, or convert it."""

    document: Document

    def to_text(self) -> str:
        """Plain text for a terminal."""
        return text.to_text(self.document)

    def to_markdown(self) -> str:
        """Markdown, with formulas between dollar signs."""
        return markdown.to_markdown(self.document)

    def to_latex(self) -> str:
        """A whole LaTeX document with a TikZ tree, for xelatex."""
        return latex.to_latex(self.document)

    def to_html(self) -> str:
        """A whole page, with formulas in MathML; it needs no script and no network."""
        return html.to_html(self.document)

    def html_by_node(self) -> dict[int, str]:
        """Each node's part of the page, without its heading and styles."""
        sections = self.document.sections
        return {x.node: html.blocks_to_html(x.blocks) for x in sections if x.node is not None}

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html.to_fragment(self.document)


def explain(
    tree: Tree,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    node: int | Iterable[int] | None = None,
    *,
    depth: int | None = None,
    base: float | str = 2,
    digits: int = 4,
    rows: bool = False,
    lang: str = "en",
    full: bool = False,
    brief: bool = False,
    candidates: bool | str | Iterable[str] = False,
    validation: tuple[Any, ...] | None = None,
) -> Explanation:
    """The arithmetic by which a tree came from its table. `WordMethods.explain` has the options.

    `detail.py` says what `full` and `brief` show of each node. `brief` also leaves out pruning.
    """
    notation = Notation(lang, parse_base(base), digits, tree.settings.criterion_name)
    nodes = choose_nodes(tree, node, depth, full=full)
    detail = choose_detail(tree, nodes, full=full, brief=brief)
    remarks = []
    if node is None and len(nodes) < len(tree.nodes):
        key = "intro.abridged" if depth is None else "intro.depth"
        remarks.append(notation.say(key, shown=len(nodes), nodes=len(tree.nodes), depth=depth))
    if detail.worked_splits is not None and len(tree.schema.columns) > detail.worked_splits:
        remarks.append(notation.say("intro.best_only"))
    training = _with_two_values(encode_training_for(tree.schema, X, y, sample_weight))
    row_numbers = None
    if rows:
        kept = np.ones(len(training.target)) if sample_weight is None else np.ravel(sample_weight)
        row_numbers = np.flatnonzero(kept) + 1
    narrator = Narrator(
        tree, training, notation, detail, row_numbers, asked_columns(tree, candidates)
    )
    document = narrator.document(nodes, notation.sentences(remarks), is_whole=node is None)
    sections = list(document.sections)
    if not brief:
        only = None if node is None and depth is None else nodes
        sections += own_pruning_sections(tree, training, only, notation, detail)
    if validation is not None:
        sections += validation_sections(tree, _read_validation(tree, validation), notation, detail)
    return Explanation(replace(document, sections=tuple(sections)))


def _read_validation(tree: Tree, given: tuple[Any, ...]) -> HeldOutRows:
    from gainwood.quality.evaluation import read_rows

    if not isinstance(given, tuple | list) or len(given) not in (2, 3) or given[1] is None:
        raise InputError("validation must be (X, y), or (X, y, sample_weight).")
    X, y, weights = (*given, None)[:3]
    rows = read_rows(tree.schema, tree.tested_columns, X, y, weights)
    return HeldOutRows(rows.table, rows.outcomes.actual, rows.outcomes.weights)


def _with_two_values(training: Training) -> Training:
    """Find again which columns hold two numbers; a model forgets that of those it does not test."""
    columns = list(training.schema.columns)
    for at, (column, cells) in enumerate(zip(columns, training.table.columns, strict=True)):
        if column.kind == "number" and column.two_values is None and cells is not None:
            columns[at] = structs.replace(column, two_values=two_values(cells.values))
    return replace(training, schema=structs.replace(training.schema, columns=tuple(columns)))
