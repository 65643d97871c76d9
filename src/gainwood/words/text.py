"""The tree as an outline for a terminal."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from gainwood.tree.conditions import Condition
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.conditions import describe
from gainwood.words.extent import count_down_to, leaves_below
from gainwood.words.layout import aligned, wrapped
from gainwood.words.nodes import (
    leads_with_rate,
    positive_rate,
    share_of_rows,
    show_answer,
    show_contents,
    show_deviation,
    show_event,
    show_leaf_rows,
    show_node_rows,
)
from gainwood.words.notes import constraint_notes, cost_notes, evidence_notes, probability_notes
from gainwood.words.paths import Paths
from gainwood.words.values import (
    LINE_WIDTH,
    display_width,
    show_count,
    show_rate,
    show_value,
)

_MOST_VALUES = 30
# A group that cannot be listed whole gets only a few examples, or it would bury the tree's shape.
_EXAMPLES = 6
# Deeper levels are numbered instead of indented, or the text would grow as the square of the depth.
_MOST_INDENTS = 32


def to_text(
    tree: Tree, max_depth: int | None = None, lang: str = "en", *, numbered: bool = False
) -> str:
    """Print a tree, one branch a line, and sum up whatever lies deeper than `max_depth`."""
    nodes, paths, n_leaves = tree.nodes, Paths(tree), leaves_below(tree)
    n_shown, by_rate = count_down_to(tree, max_depth), leads_with_rate(tree)
    # The nodes whose children are shown.
    opened = set(nodes.parent[1:n_shown].tolist())
    stops = {node for node in opened if paths.left_over(node)}
    # Where most answers are the same, the notes give that one and the lines only the others.
    with_else = {node for node in stops if not by_rate or tree.decision[node] != tree.decision[0]}

    def ending(node: int) -> str:
        mark, facts = "", [] if by_rate else [_facts(tree, node, lang)]
        if not nodes.n_children[node]:
            mark = f" → {show_answer(tree, node, lang)}"
        elif node not in opened:
            mark = " …"
            facts.append(say(lang, "tree.hidden", count=n_leaves[node]))
        elif node in with_else:
            facts.append(say(lang, "tree.else", answer=show_answer(tree, node, lang)))
        if facts:
            mark += f"  ({say(lang, 'common.semicolon').join(facts)})"
        return f"{mark}  [{node}]" if numbered else mark

    heading, margins = _rate_table(tree, n_shown, lang) if by_rate else ([], None)
    lines = outline(
        tree, paths, max_depth, ending, most_values=_MOST_VALUES, lang=lang, margins=margins
    )
    notes = [*_stop_notes(tree, stops, with_else, lang), *_notes(tree, opened, lang)]
    notes = [line for note in notes for line in wrapped(note)]
    return "\n".join([*heading, *lines, "", *notes] if notes else [*heading, *lines])


def outline(
    tree: Tree,
    paths: Paths,
    max_depth: int | None,
    ending: Callable[[int], str],
    *,
    most_values: int,
    lang: str = "en",
    margins: Mapping[int, str] | None = None,
) -> list[str]:
    """The lines of a tree's outline: each node's margin, guides and condition, then its `ending`.

    The margins, if any, are of one width.
    """
    nodes, margins = tree.nodes, margins or {0: ""}
    lines, blank = [margins[0] + show_value(tree.schema.target)], " " * display_width(margins[0])
    waiting: dict[int, tuple[Condition, str, bool]] = {}
    for node in nodes.preorder(max_depth):
        is_open = nodes.n_children[node] and nodes.depth[node] != max_depth
        guides = ""
        if node:
            condition, outer, is_last = waiting.pop(node)
            start = margins.get(node, "") + outer + ("└── " if is_last else "├── ")
            guides = outer + ("    " if is_last else "│   ")
            if nodes.depth[node] > _MOST_INDENTS:
                start, guides = start + say(lang, "tree.level", depth=nodes.depth[node]), outer
            is_long = len(condition.categories or ()) > most_values + 1
            most = min(most_values, _EXAMPLES) if is_long else most_values
            text = describe(condition, lang=lang, most_values=most)
            pieces = text.split(", ") if len(condition.categories or ()) > 1 else [text]
            lines.extend(_wrapped(pieces, start, blank + guides + ("│ " if is_open else "  ")))
        lines[-1] += ending(node)
        if is_open:
            children = nodes.children(node)
            for child, condition in zip(children, paths.branches(node), strict=True):
                waiting[child] = (condition, guides, child == children[-1])
    return lines


def _rate_table(tree: Tree, n_shown: int, lang: str) -> tuple[list[str], dict[int, str]]:
    """The lines above the outline, and each node's figures in columns to its left."""
    nodes, shown = tree.nodes, range(n_shown)
    wholes = [show_count(nodes.weight[node], lang) for node in shown]
    widest = max(map(len, wholes))
    rows = [[say(lang, f"tree.column.{key}") for key in ("rate", "share", "count")]]
    for node in shown:
        rates = positive_rate(tree, node), share_of_rows(tree, node)
        part = show_count(float(nodes.counts[node, tree.positive]), lang)
        rows.append([*(show_rate(x, lang) for x in rates), f"{part} / {wholes[node]:>{widest}}"])
    header, *margins = aligned(rows, left=())
    title = say(lang, "tree.title", event=show_event(tree), rows=show_node_rows(tree, 0, lang))
    return [title, header], {node: margins[node] + "  " for node in shown}


def _facts(tree: Tree, node: int, lang: str) -> str:
    if node == 0:
        return show_contents(tree, node, lang)
    rows = show_node_rows(tree, node, lang)
    if tree.nodes.n_children[node]:
        return rows
    if tree.is_regression:
        return say(lang, "tree.deviation", rows=rows, deviation=show_deviation(tree, node, lang))
    return show_leaf_rows(tree, node, lang)


def _wrapped(pieces: list[str], start: str, continuation: str) -> Iterator[str]:
    """A condition's lines: one, unless it lists many categories."""
    room = max(LINE_WIDTH - len(start), LINE_WIDTH // 2)
    line = pieces[0]
    for piece in pieces[1:]:
        if display_width(f"{line}, {piece},") > room:
            yield f"{start}{line},"
            start, line = continuation, piece
        else:
            line += f", {piece}"
    yield start + line


def _stop_notes(tree: Tree, stops: set[int], with_else: set[int], lang: str) -> Iterator[str]:
    """What becomes of a row that finds no branch."""
    if tree.divides_rows and len(tree.nodes) > 1:
        yield say(lang, "tree.note.divided")
    if stops and leads_with_rate(tree):
        key = "stops_or_else" if with_else else "stops"
        yield say(lang, f"tree.note.{key}", answer=show_answer(tree, 0))
    elif stops:
        yield say(lang, "tree.note.else_if_new" if tree.divides_rows else "tree.note.else")


def _notes(tree: Tree, opened: set[int], lang: str) -> Iterator[str]:
    nodes = tree.nodes
    yield from evidence_notes(tree, lang)
    yield from cost_notes(tree, lang)
    yield from constraint_notes(tree, lang)
    yield from probability_notes(tree, lang)
    if tree.is_regression and len(nodes) > 1:
        yield say(lang, "tree.note.deviation")
    groups = (np.bincount(nodes.listed_branch[nodes.listed(node)]) for node in opened)
    if any((sizes > _MOST_VALUES + 1).any() for sizes in groups):
        yield say(lang, "tree.note.shortened")
