"""A node as a card, and a branch's condition as a label."""

import math

from gainwood.draw.captions import Caption
from gainwood.draw.metrics import text_width, wrap
from gainwood.draw.palette import INK, MUTED, PAPER, RULE, SCALE, Palette, text_on
from gainwood.draw.shapes import Box, Drawing, Text, widest
from gainwood.tree.tree import Tree
from gainwood.words.nodes import leads_with_rate
from gainwood.words.values import show_count

# In pixels: the sizes of type, then of shapes.
_TITLE, _LABEL, _FACTS, _COUNTS = 15, 13, 11, 10
_TEXT_ROOM, _FLAT_ROOM, _LABEL_ROOM, _LEAST_WIDTH = 210, 280, 200, 76
_PADDING, _BAR_HEIGHT, _CARD_RADIUS, _LABEL_RADIUS = 7, 15, 8, 11
_MOST_LABEL_LINES = 8
_RANGE_COLOUR = SCALE[2]


def card(tree: Tree, caption: Caption, palette: Palette, *, flat: bool) -> Drawing:
    """A node's title, bar and figures; `flat` spends width to save height."""
    node, room = caption.node, _FLAT_ROOM if flat else _TEXT_ROOM
    title = wrap(caption.title, _TEXT_ROOM, _TITLE, bold=True)
    facts = [" · ".join(caption.facts)] if flat else caption.facts
    facts = [line for fact in facts for line in wrap(fact, room, _FACTS)]
    remarks = [line for text in caption.remarks for line in wrap(text, room, _FACTS, bold=True)]
    width = max(widest(title, _TITLE, bold=True), widest(facts, _FACTS), _LEAST_WIDTH)
    width = max(width, widest(remarks, _FACTS, bold=True))

    drawing = Drawing(_even(width + 2 * _PADDING), 4)
    if palette.is_scale and not tree.nodes.n_children[node]:
        _coloured_title(drawing, title, palette.of_node(node))
    elif not caption.title_last:
        drawing.write(title, _TITLE, bold=True)
    if not leads_with_rate(tree):
        drawing.height += 2
        (_range_bar if tree.is_regression else _class_bar)(drawing, tree, node, palette)
        drawing.height += _BAR_HEIGHT + 3
    drawing.write(facts, _FACTS, MUTED)
    if caption.title_last:
        drawing.write(remarks, _FACTS, MUTED)
        drawing.write(title, _TITLE, bold=True)
    else:
        drawing.write(remarks, _FACTS, bold=True)
    drawing.height = _even(drawing.height + 4)

    fill, stroke = palette.box(node)
    size = drawing.width, drawing.height
    drawing.boxes.insert(0, Box(0, 0, *size, fill, stroke, _CARD_RADIUS, "frame"))
    if caption.hidden:
        # A second card peeps out from behind: there is more.
        drawing.boxes.insert(0, Box(3, 3, *size, PAPER, RULE, _CARD_RADIUS))
    return drawing


def label(caption: Caption) -> Drawing:
    """The condition on the way to a node; nothing for the root."""
    if caption.condition is None:
        return Drawing()
    lines = wrap(caption.branch, _LABEL_ROOM, _LABEL, most=_MOST_LABEL_LINES)
    drawing = Drawing(_even(widest(lines, _LABEL) + 2 * _PADDING), 1)
    drawing.write(lines, _LABEL)
    drawing.height = _even(drawing.height + 1)
    drawing.boxes.append(Box(0, 0, drawing.width, drawing.height, PAPER, RULE, _LABEL_RADIUS))
    return drawing


def _even(length: float) -> int:
    """Rounded up so that a shape's middle falls on a whole pixel."""
    return 2 * math.ceil(length / 2)


def _coloured_title(drawing: Drawing, title: list[str], colour: str) -> None:
    """The title on a band that has the card's round corners at its top only."""
    drawing.write(title, _TITLE, text_on(colour), bold=True)
    bottom = drawing.height + 2
    drawing.boxes += [
        Box(0, 0, drawing.width, bottom, colour, radius=_CARD_RADIUS),
        Box(0, _CARD_RADIUS, drawing.width, bottom - _CARD_RADIUS, colour),
    ]
    drawing.height = bottom + 3


def _class_bar(drawing: Drawing, tree: Tree, node: int, palette: Palette) -> None:
    """One segment a class, with its count where that fits."""
    counts, top = tree.nodes.counts[node], drawing.height
    scale = (drawing.width - 2 * _PADDING) / (float(tree.nodes.weight[node]) or 1)
    x = float(_PADDING)
    for at in counts.nonzero()[0].tolist():
        weight = float(counts[at])
        width, colour = weight * scale, palette.classes[at]
        drawing.boxes.append(Box(x, top, width, _BAR_HEIGHT, colour))
        count = show_count(weight, palette.lang)
        if text_width(count, _COUNTS) + 3 <= width:
            drawing.texts.append(Text(x + width / 2, top + 11.2, count, _COUNTS, text_on(colour)))
        x += width


def _range_bar(drawing: Drawing, tree: Tree, node: int, palette: Palette) -> None:
    """The mean and one standard deviation each way, on one scale for all nodes."""
    mean, deviation = float(tree.value[node, 0]), float(tree.nodes.deviation[node])
    room, top = drawing.width - 2 * _PADDING, drawing.height
    low, middle, high = (
        _PADDING + room * palette.bars.position(end)
        for end in (mean - deviation, mean, mean + deviation)
    )
    drawing.boxes += [
        Box(_PADDING, top + 6, room, 3, RULE, radius=1.5),
        Box(low, top + 3, high - low, 9, _RANGE_COLOUR, radius=2),
        Box(middle - 1.5, top, 3, _BAR_HEIGHT, INK, PAPER, 1.5),
    ]
