"""Where every card, label and edge of a picture goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from gainwood.draw.captions import Caption
from gainwood.draw.cards import card, label
from gainwood.draw.layout import tidy
from gainwood.draw.palette import OTHER_CLASSES, PAPER, Palette, darkened, mix
from gainwood.draw.shapes import Drawing
from gainwood.errors import InputError
from gainwood.tree.tree import Tree

Direction = Literal["auto", "down", "right"]

GAP = 14
"""Between neighbours on a level."""
STEM = 7
"""Between a label and its card."""
CURVE = {"least": 44, "factor": 3.7, "most": 150}
"""The room for a level's curves grows as the square root of their widest sweep."""
_THINNEST, _THICKEST = 1.5, 30
# Trees are read downwards unless that makes them much smaller on a slide.
_SLIDE_WIDTH, _SLIDE_HEIGHT, _DOWNWARD_BIAS = 1600, 900, 1.5


@dataclass
class Figure:
    """One node. Places are given *along* the way from root to leaves, and *across* it."""

    caption: Caption
    card: Drawing
    label: Drawing
    depth: int
    colour: str
    thickness: float
    """Of the edge that leads here."""
    port: float
    """Where that edge leaves the parent, from the parent's centre."""
    downward: bool = True
    across: float = 0

    @property
    def breadth(self) -> float:
        card, label = self.card, self.label
        return max(card.width, label.width) if self.downward else max(card.height, label.height)

    @property
    def length(self) -> float:
        return self.card.height if self.downward else self.card.width

    @property
    def label_length(self) -> float:
        return self.label.height if self.downward else self.label.width


@dataclass(frozen=True)
class Level:
    """Along the tree, a level holds curves, then labels, then cards."""

    curves: float
    labels: float
    cards: float
    end: float


@dataclass(frozen=True)
class Scene:
    """A tree laid out, from (0, 0) to (width, height)."""

    figures: dict[int, Figure]
    levels: list[Level]
    downward: bool
    width: float
    height: float

    def corner(self, figure: Figure) -> tuple[float, float]:
        """The top left corner of a node's card."""
        card = figure.card
        breadth = card.width if self.downward else card.height
        return self._point(figure.across - breadth / 2, self.levels[figure.depth].cards)

    def label_corner(self, figure: Figure) -> tuple[float, float]:
        """The top left corner of a node's label, from that of its card."""
        card, label = figure.card, figure.label
        spare = card.width - label.width if self.downward else card.height - label.height
        return self._point(spare / 2, -STEM - figure.label_length)

    def edge(self, parent: Figure, child: Figure) -> str:
        """An SVG path from under the parent's card, through the label, to the child's card."""
        level, start = self.levels[child.depth], parent.across + child.port
        middle = (level.curves + level.labels) / 2
        points = [
            (start, self.levels[parent.depth].cards + parent.length),
            (start, level.curves),
            (start, middle),
            (child.across, middle),
            (child.across, level.labels),
            (child.across, level.cards),
        ]
        pairs = ("{:.1f} {:.1f}".format(*self._point(*point)) for point in points)
        return "M{}L{}C{} {} {}L{}".format(*pairs)

    def _point(self, across: float, along: float) -> tuple[float, float]:
        return (across, along) if self.downward else (along, across)


def check_direction(direction: str) -> None:
    """Refuse what is no `Direction`."""
    if direction not in get_args(Direction):
        raise InputError(f"direction is {direction!r}; it must be 'auto', 'down' or 'right'.")


def arrange(
    tree: Tree, captions: Sequence[Caption], palette: Palette, direction: Direction
) -> Scene:
    """Lay the nodes out downwards, to the right, or whichever way suits their shape."""
    check_direction(direction)
    ports = _ports(tree)
    figures = [_figure(tree, each, palette, ports[each.node]) for each in captions]
    scene = _place(tree, figures)
    if direction == "down" or (direction == "auto" and scene.width <= _SLIDE_WIDTH):
        return scene
    sideways = _place(tree, [_turned(tree, each, palette) for each in figures])
    if direction == "right":
        return sideways
    return sideways if _shrinkage(sideways) * _DOWNWARD_BIAS < _shrinkage(scene) else scene


def _shrinkage(scene: Scene) -> float:
    # A tall picture scrolls better than a wide one, so its height counts half.
    return max(scene.width / _SLIDE_WIDTH, scene.height / _SLIDE_HEIGHT / 2)


def _place(tree: Tree, in_order: list[Figure]) -> Scene:
    figures = {each.caption.node: each for each in in_order}
    children = {node: each.caption.children for node, each in figures.items()}
    centres = tidy({node: each.breadth for node, each in figures.items()}, children, GAP)
    rows: list[list[Figure]] = []
    for node, figure in figures.items():
        figure.across = centres[node]
        if figure.depth == len(rows):
            rows.append([])
        rows[figure.depth].append(figure)

    levels = [Level(0, 0, 0, figures[0].length)]
    for row in rows[1:]:
        sweep = max(
            abs(each.across - centres[tree.nodes.parent[each.caption.node]]) for each in row
        )
        room = min(max(CURVE["factor"] * math.sqrt(sweep), CURVE["least"]), CURVE["most"])
        labels = levels[-1].end + math.floor(room)
        cards = labels + max(each.label_length for each in row) + STEM
        levels.append(
            Level(levels[-1].end, labels, cards, cards + max(each.length for each in row))
        )
    breadth = max(each.across + each.breadth / 2 for each in figures.values())
    downward = figures[0].downward
    size = (breadth, levels[-1].end) if downward else (levels[-1].end, breadth)
    return Scene(figures, levels, downward, *size)


def _figure(tree: Tree, caption: Caption, palette: Palette, port: float) -> Figure:
    node = caption.node
    thickness = max(_THICKEST * float(tree.nodes.weight[node] / tree.nodes.weight[0]), _THINNEST)
    return Figure(
        caption,
        card(tree, caption, palette, flat=False),
        label(caption),
        depth=int(tree.nodes.depth[node]),
        colour=_edge_colour(tree, node, palette, thickness),
        thickness=thickness,
        port=port,
    )


def _turned(tree: Tree, figure: Figure, palette: Palette) -> Figure:
    """A figure for a tree that grows to the right, whose height is that of its leaves' cards."""
    is_leaf = not tree.nodes.n_children[figure.caption.node]
    drawing = card(tree, figure.caption, palette, flat=True) if is_leaf else figure.card
    return replace(figure, card=drawing, downward=False)


def _edge_colour(tree: Tree, node: int, palette: Palette, thickness: float) -> str:
    """The colour of the node ahead, or grey while no class has half of the rows."""
    is_mixed = not palette.is_scale and max(tree.value[node].tolist()) < 0.5
    colour = OTHER_CLASSES if is_mixed else palette.of_node(node)
    # Thin lines need more colour than ribbons to be seen.
    return mix(darkened(colour), PAPER, 0.4 * min(thickness / 6, 1))


def _ports(tree: Tree) -> list[float]:
    """Let edges leave side by side, so that together they are as thick as the edge that came in."""
    nodes = tree.nodes
    widths = _THICKEST * nodes.weight / nodes.weight[0]
    starts, parents = widths.cumsum() - widths, nodes.parent[1:]
    after_siblings = starts[1:] - starts[nodes.first_child[parents]]
    return [0.0, *(after_siblings + (widths[1:] - widths[parents]) / 2).tolist()]
