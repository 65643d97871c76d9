"""Which nodes a picture shows and what it says about each, whatever its format."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

from gainwood.errors import InputError
from gainwood.limits import MAX_PICTURE_NODES
from gainwood.tree.conditions import Condition
from gainwood.tree.importance import node_gains
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.conditions import describe
from gainwood.words.extent import check_limit, count_down_to, leaves_below
from gainwood.words.languages import localised
from gainwood.words.nodes import (
    is_textbook,
    leads_with_rate,
    show_answer,
    show_class_rows,
    show_column,
    show_contents,
    show_deviation,
    show_leaf_rows,
    show_named_rate,
    show_node_rows,
    show_share_of_rows,
)
from gainwood.words.paths import Paths
from gainwood.words.values import ROUNDING_ERROR, show_estimate

_MOST_VALUES, _MOST_TOOLTIP_VALUES = 12, 60
_WIDEST_ROOT = 200


@dataclass(frozen=True)
class Caption:
    """One node in words."""

    node: int
    children: range
    """Empty at a leaf, and where the picture stops."""
    condition: Condition | None
    """Of the branch that leads here."""
    branch: str
    """That condition as the label of an edge."""
    title: str
    """The tested column; at a leaf, its answer or its rate."""
    facts: tuple[str, ...]
    answer: str
    """Where nodes give rates: this one's answer, if a row can get it and it is not the root's."""
    hidden: str
    """What is left out below this node, if anything."""
    tooltip: str
    can_stop: bool
    """Whether some row could find no branch here."""
    title_last: bool
    """A rate comes before a column's name; under it, it would read as that column's rate."""

    @property
    def remarks(self) -> list[str]:
        """What follows the facts."""
        return [line for line in (self.answer, self.hidden) if line]

    def in_order(self, title: list[str], others: list[str]) -> list[str]:
        """A box's lines, from those of the title and the others."""
        return others + title if self.title_last else title + others


def captions(
    tree: Tree, max_depth: int | None = None, max_nodes: int | None = None, lang: str = "en"
) -> list[Caption]:
    """The nodes to draw, each before its children."""
    nodes, paths, n_leaves = tree.nodes, Paths(tree), leaves_below(tree)
    opened, by_rate = _nodes_to_open(tree, max_depth, max_nodes), leads_with_rate(tree)
    impurities = _Impurities(tree, lang) if is_textbook(tree) else None
    found = []
    waiting: list[tuple[int, Condition | None]] = [(0, None)]
    while waiting:
        node, condition = waiting.pop()
        is_inner = bool(nodes.n_children[node])
        children = nodes.children(node) if node in opened else range(0)
        if children:
            waiting.extend(zip(children[::-1], paths.branches(node)[::-1], strict=True))
        can_stop = is_inner and paths.left_over(node) is not None
        branch = answer = hidden = ""
        if condition:
            branch = describe(condition, with_name=False, lang=lang, most_values=_MOST_VALUES)
        if is_inner and not children:
            hidden = say(lang, "tree.hidden", count=n_leaves[node])
        if by_rate:
            facts = tuple(_rate_facts(tree, node, lang))
            if (can_stop or not is_inner) and tree.decision[node] != tree.decision[0]:
                key = "tree.else" if is_inner else "tree.predicts"
                answer = say(lang, key, answer=show_answer(tree, node))
        else:
            last = impurities.show(node) if impurities else show_share_of_rows(tree, node, lang)
            facts = _rows(tree, node, lang, can_stop=can_stop), last
        caption = Caption(
            node,
            children,
            condition,
            branch,
            _title(tree, node, lang),
            facts,
            answer,
            hidden,
            _tooltip(tree, node, condition, lang),
            can_stop,
            title_last=by_rate and is_inner,
        )
        found.append(caption)
    return found


def check_size(tree: Tree, max_depth: int | None, max_nodes: int | None, most: int) -> int:
    """Refuse a picture of more than `most` nodes; give the number of nodes down to `max_depth`."""
    check_limit("max_nodes", max_nodes, 1)
    size = count_down_to(tree, max_depth)
    if min(size, max_nodes or size) > most:
        raise InputError(
            f"A picture of {size:,} nodes is too large; the limit is {most:,}. "
            "Draw the top of the tree by setting max_depth."
        )
    return size


def _nodes_to_open(tree: Tree, max_depth: int | None, max_nodes: int | None) -> set[int]:
    """Open the nodes with most rows first, for as long as their children fit."""
    size, nodes = check_size(tree, max_depth, max_nodes, MAX_PICTURE_NODES), tree.nodes
    room = (max_nodes or size) - 1
    opened, waiting = set(), [(0.0, 0)]
    while waiting:
        _, node = heapq.heappop(waiting)
        children = nodes.children(node)
        # A root drawn alone would say nothing, so it may go some way over the budget.
        fits = len(children) <= room or (node == 0 < room and len(children) <= _WIDEST_ROOT)
        if children and fits and nodes.depth[node] != max_depth:
            opened.add(node)
            room -= len(children)
            for child in children:
                heapq.heappush(waiting, (-float(nodes.weight[child]), child))
    return opened


def _title(tree: Tree, node: int, lang: str) -> str:
    if tree.nodes.n_children[node]:
        return show_column(tree, node)
    return (show_named_rate if leads_with_rate(tree) else show_answer)(tree, node, lang)


def _rate_facts(tree: Tree, node: int, lang: str) -> Iterator[str]:
    is_inner = tree.nodes.n_children[node]
    if is_inner:
        yield show_named_rate(tree, node, lang)
    if node == 0 or not is_inner:
        yield show_class_rows(tree, node, tree.positive, lang)
    if node:
        yield show_share_of_rows(tree, node, lang)


def _rows(tree: Tree, node: int, lang: str, *, can_stop: bool) -> str:
    is_inner = tree.nodes.n_children[node]
    parts = [(show_node_rows if is_inner else show_leaf_rows)(tree, node, lang)]
    if tree.is_regression and is_inner:
        number = show_answer(tree, node, lang)
        is_mean = math.isclose(tree.value[node, 0], tree.nodes.mean[node], rel_tol=ROUNDING_ERROR)
        key = "pictures.mean" if is_mean else "tree.predicts"
        parts.append(say(lang, key, mean=number, answer=number))
    elif tree.is_regression and not is_textbook(tree):
        parts.append(say(lang, "pictures.deviation", deviation=show_deviation(tree, node, lang)))
    elif can_stop:
        parts.append(say(lang, "tree.else", answer=show_answer(tree, node)))
    return with_commas(parts, lang)


def _tooltip(tree: Tree, node: int, condition: Condition | None, lang: str) -> str:
    title = (
        show_column(tree, node) if tree.nodes.n_children[node] else show_answer(tree, node, lang)
    )
    return say(
        lang,
        "pictures.node_and_branch" if condition else "pictures.node",
        node=node,
        condition=condition and describe(condition, lang=lang, most_values=_MOST_TOOLTIP_VALUES),
        title=title,
        contents=show_contents(tree, node, lang),
    )


class _Impurities:
    """Each node's impurity and its test's gain, as a textbook prints them."""

    def __init__(self, tree: Tree, lang: str) -> None:
        self._tree, self._lang = tree, lang
        self._gains = node_gains(tree)
        if not tree.is_regression:
            self._impurities = tree.criterion.impurity(tree.nodes.counts)

    def show(self, node: int) -> str:
        tree, lang = self._tree, self._lang
        if tree.is_regression:
            parts = [say(lang, "pictures.deviation", deviation=show_deviation(tree, node, lang))]
            gain = show_estimate(float(self._gains[node]), lang=lang)
        else:
            impurity = self._figure(self._impurities[node])
            parts = [say(lang, f"pictures.criterion.{tree.criterion.name}.value", value=impurity)]
            gain = self._figure(self._gains[node])
        if tree.nodes.n_children[node]:
            parts.append(say(lang, "pictures.gain", gain=gain))
        return with_commas(parts, lang)

    def _figure(self, amount: float) -> str:
        if amount < ROUNDING_ERROR:
            return "0"
        return localised(f"{amount:.3f}" if amount >= 0.0005 else f"{amount:.1g}", self._lang)
