"""Colours that readers with any common colour blindness can tell apart."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gainwood.tree.tree import Tree
from gainwood.words.nodes import leads_with_rate
from gainwood.words.values import show_estimate, show_rate

INK, MUTED, RULE, PAPER = "#1b2430", "#566170", "#c5ccd6", "#ffffff"
OTHER_CLASSES = "#b8bec7"

# Okabe and Ito's set, then colours from Paul Tol's muted and light sets. No set of twenty is safe
# throughout, so pictures also write every answer out.
_CLASSES = (
    *("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44bb99", "#ffaabb", "#117733", "#aa4499"),
    *("#99ddff", "#bbcc33", "#663333", "#ee8866", "#555555", "#ddcc77"),
)
# One hue: more is darker for every reader and in print, and neither end looks like a verdict.
SCALE = ("#e4eefa", "#b3d0ee", "#74a9dc", "#3679bd", "#17508f", "#0b2d5c")
_PALENESS = 0.86
# Luminances: lines are darkened above the first; black and white contrast alike with the second.
_PALE, _MIDDLING = 0.42, 0.18


class Span(NamedTuple):
    """The numbers that a scale runs between."""

    low: float
    high: float

    def position(self, number: float) -> float:
        """Where a number lies, from 0 to 1. Halving keeps huge differences finite."""
        half = self.high / 2 - self.low / 2
        return min(max((number / 2 - self.low / 2) / half, 0), 1) if 0 < half < np.inf else 0.5

    def ends(self, lang: str = "en") -> list[str]:
        """Both numbers, to as many digits as tell them apart."""
        return [show_estimate(end, self.high - self.low, lang) for end in self]


class Palette:
    """The colours of one tree's nodes: by their class or, on a scale, by their rate or number."""

    def __init__(self, tree: Tree, lang: str = "en") -> None:
        self._tree, self.lang, nodes = tree, lang, tree.nodes
        self.is_scale = tree.is_regression or leads_with_rate(tree)
        commonest = np.argsort(-nodes.counts[0], kind="stable")[: len(_CLASSES)]
        own = dict(zip(sorted(commonest.tolist()), _CLASSES, strict=False))
        self._amounts = amounts = tree.value[:, 0]
        self.answers = Span(float(amounts.min()), float(amounts.max()))
        self.bars = Span(
            float((amounts - nodes.deviation).min()), float((amounts + nodes.deviation).max())
        )
        if leads_with_rate(tree):
            own = {tree.positive: SCALE[-2]}
            self._amounts = nodes.frequencies[:, tree.positive]
            self.answers = Span(0.0, float(self._amounts.max()))
        self.classes = [own.get(at, OTHER_CLASSES) for at in range(len(tree.schema.classes))]

    def scale_ends(self) -> list[str]:
        """What the palest and the darkest colours of the scale stand for."""
        if self._tree.is_regression:
            return self.answers.ends(self.lang)
        return [show_rate(end, self.lang) for end in self.answers]

    def position(self, node: int) -> float:
        """Where a node lies on the scale, from 0 to 1."""
        return self.answers.position(float(self._amounts[node]))

    def of_node(self, node: int) -> str:
        """The colour of a node's rate, number or class."""
        if self.is_scale:
            return on_scale(self.position(node))
        return self.classes[int(self._tree.decision[node])]

    def box(self, node: int) -> tuple[str, str]:
        """The fill and the border of a node's box. Only leaves are coloured."""
        if self._tree.nodes.n_children[node]:
            return PAPER, MUTED
        colour = self.of_node(node)
        return PAPER if self.is_scale else mix(colour, PAPER, _PALENESS), darkened(colour)

    def plain_box(self, node: int) -> tuple[str, str, str]:
        """The fill, border and text of a box in a format that cannot colour a part of one."""
        fill, border = self.box(node)
        if self.is_scale and not self._tree.nodes.n_children[node]:
            fill = self.of_node(node)
        return fill, border, text_on(fill)


def on_scale(position: float) -> str:
    """The colour at a place on the scale, from 0 to 1."""
    step = position * (len(SCALE) - 1)
    below = min(int(step), len(SCALE) - 2)
    return mix(SCALE[below], SCALE[below + 1], step - below)


@lru_cache(maxsize=1024)
def mix(colour: str, other: str, share: float) -> str:
    """A colour with `share` of another in it."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


@lru_cache(maxsize=1024)
def darkened(colour: str) -> str:
    """A colour for lines: the palest ones would vanish on white."""
    return mix(colour, INK, max(_luminance(colour) - _PALE, 0) * 0.6)


def text_on(colour: str) -> str:
    """Black or white, whichever has the greater contrast with a background."""
    return "#000000" if _luminance(colour) > _MIDDLING else PAPER


@lru_cache(maxsize=1024)
def _luminance(colour: str) -> float:
    red, green, blue = ((part / 255) ** 2.2 for part in bytes.fromhex(colour[1:]))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
