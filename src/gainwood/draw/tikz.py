"""The tree as a TikZ picture that fits a slide, laid out here without a TikZ library."""

from typing import NamedTuple

from gainwood.draw.captions import Caption, captions
from gainwood.draw.layout import tidy
from gainwood.draw.legend import answer_notes, heading
from gainwood.draw.metrics import text_width, wrap
from gainwood.draw.palette import Palette
from gainwood.draw.scene import Direction, check_direction
from gainwood.draw.shapes import widest
from gainwood.draw.tex import escape
from gainwood.errors import InputError
from gainwood.limits import MAX_TIKZ_NODES
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.conditions import describe
from gainwood.words.extent import count_down_to
from gainwood.words.nodes import leads_with_rate, show_classes, show_event, show_node_rows

# In centimetres. The type is that of an 11-point document, measured as if in a wider font.
_TYPE, _LINE, _PADDING, _GAP = 0.31, 0.4, 0.3, 0.2
_BOX_ROOM, _OUTLINE_ROOM, _NOTE_ROOM = 3.8, 9.0, 11.0
_SLOPE, _STEM = 0.5, 0.15
"""The height of an edge's slanting part, and of its upright part on each side of the label."""
_INDENT, _MOST_INDENTS = 0.5, 32
_SLIDE_WIDTH, _SLIDE_HEIGHT = 10.8, 7.4  # Beamer's default frame, under a title
_LARGEST_SIDE = 500  # TeX cannot measure more than 575 cm
# A tree is drawn downwards if that leaves its type this large on a slide, or nearly the larger.
_LEGIBLE_SCALE, _DOWNWARD_BIAS = 0.6, 1.15
_MOST_VALUES, _MOST_CLASSES = 6, 3
# In percent of black, which prints anywhere and leaves black type legible.
_LEAF_SHADE, _DARKEST_SHADE = 8, 40

# tikz loads graphicx, which has \resizebox.
_OPENING = r"""\resizebox{{!}}{{\ifdim\height>0.8\textheight 0.8\textheight\else\height\fi}}{{%
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tikzpicture}}[scale={scale:.4g},
  every node/.style={{font=\footnotesize, align=center, transform shape}},
  test/.style={{draw, anchor=north, rounded corners=2pt, inner sep=3pt}},
  branch/.style={{anchor=south, fill=white, inner sep=0.5pt}},
  line/.style={{anchor=north west, align=left, inner sep=1pt}}]"""


class _NodeText(NamedTuple):
    """What is written of one node, before it is wrapped."""

    caption: Caption
    title: str
    facts: list[str]
    shade: int


class _Layout(NamedTuple):
    """TikZ commands, which draw rightwards and downwards from the origin."""

    commands: list[str]
    width: float
    height: float

    @property
    def scale_on_slide(self) -> float:
        return min(_SLIDE_WIDTH / self.width, _SLIDE_HEIGHT / self.height)


def to_tikz(
    tree: Tree,
    *,
    max_depth: int | None = None,
    lang: str = "en",
    numbered: bool = False,
    direction: Direction = "auto",
) -> str:
    """A ``tikzpicture`` that shrinks to its page. `PictureMethods.to_tikz` has the options."""
    check_direction(direction)
    boxes = _boxes(tree, max_depth, lang, numbered=numbered)
    layout = _downward(tree, boxes)
    if direction == "right" or (direction == "auto" and layout.scale_on_slide < _LEGIBLE_SCALE):
        indented = _indented(tree, boxes, lang)
        if direction == "right" or indented.scale_on_slide > _DOWNWARD_BIAS * layout.scale_on_slide:
            layout = indented
    scale = min(1.0, _LARGEST_SIDE / max(layout.width, layout.height + 10))
    opening = _OPENING.format(scale=scale)
    footer = _footer(tree, layout, lang)
    return "\n".join([opening, *layout.commands, *footer, r"\end{tikzpicture}}}", ""])


def _boxes(tree: Tree, max_depth: int | None, lang: str, *, numbered: bool) -> dict[int, _NodeText]:
    """Each node's box, in the order of reading."""
    if (n_drawn := count_down_to(tree, max_depth)) > MAX_TIKZ_NODES:
        raise InputError(
            f"The tree is too large for TikZ: {n_drawn:,} nodes, and the limit is"
            f" {MAX_TIKZ_NODES:,}. Limit the depth, or draw it as SVG."
        )
    palette, boxes = Palette(tree), {}
    for caption in captions(tree, max_depth, lang=lang):
        node, is_leaf = caption.node, not tree.nodes.n_children[caption.node]
        if leads_with_rate(tree):
            facts = [*caption.facts, *filter(None, [caption.answer if is_leaf else ""])]
        elif tree.is_regression:
            facts = [show_node_rows(tree, node, lang)]
        else:
            facts = _class_lines(tree, node, lang)
        shade = round(_DARKEST_SHADE * palette.position(node)) if palette.is_scale else _LEAF_SHADE
        title = f"[{node}] {caption.title}" if numbered else caption.title
        boxes[node] = _NodeText(
            caption, title, [*facts, "…"] if caption.hidden else facts, shade * is_leaf
        )
    return boxes


def _class_lines(tree: Tree, node: int, lang: str) -> list[str]:
    """A node's classes on one line, or else on one each, so that a count stays by its class."""
    parts = show_classes(tree.nodes.counts[node], tree.schema.classes, _MOST_CLASSES, lang)
    together = with_commas(parts, lang)
    return [together] if text_width(together, _TYPE) <= _BOX_ROOM else parts


def _downward(tree: Tree, boxes: dict[int, _NodeText]) -> _Layout:
    """Boxes in levels, under their parents."""
    nodes = tree.nodes
    titles = {node: wrap(box.title, _BOX_ROOM, _TYPE, bold=True) for node, box in boxes.items()}
    facts = {node: _wrapped(box.facts, _BOX_ROOM) for node, box in boxes.items()}
    labels = {node: _wrapped([box.caption.branch], _BOX_ROOM) for node, box in boxes.items()}
    breadths = {
        node: _PADDING
        + max(widest(titles[node], _TYPE, bold=True), widest(facts[node] + labels[node], _TYPE))
        for node in boxes
    }
    centres = tidy(breadths, {node: box.caption.children for node, box in boxes.items()}, _GAP)
    # Where the boxes of each level start, and where the tallest ends.
    tops, bottoms = list[float](), list[float]()
    for level in nodes.levels[: nodes.depth[len(boxes) - 1] + 1]:
        row = range(level.start, level.stop)
        above = _SLOPE + 2 * _STEM + _LINE * max(len(labels[node]) for node in row)
        tops.append(bottoms[-1] + above if bottoms else 0.0)
        bottoms.append(tops[-1] + _PADDING + _LINE * max(len(titles[n] + facts[n]) for n in row))

    shapes, edges, branches = [], [], []
    for node, box in boxes.items():
        x, depth, parent = centres[node], nodes.depth[node], nodes.parent[node]
        lines = box.caption.in_order([*map(_bold, titles[node])], [*map(escape, facts[node])])
        text = r"\\".join(lines)
        style = f"test, fill=black!{box.shade}"
        shapes.append(rf"  \node[{style}] (n{node}) at {_point(x, tops[depth])} {{{text}}};")
        if node:
            # An edge slants only between the levels, where it can cross no box and no label.
            start = bottoms[depth - 1]
            bends = f"{_point(centres[parent], start)} -- {_point(x, start + _SLOPE)}"
            edges.append(rf"  \draw (n{parent}.south) -- {bends} -- (n{node}.north);")
            text = r"\\".join(map(escape, labels[node])) + r"\strut"
            branches.append(rf"  \node[branch] at {_point(x, tops[depth] - _STEM)} {{{text}}};")
    width = max(centres[node] + breadths[node] / 2 for node in boxes)
    return _Layout([*shapes, *edges, *branches], width, bottoms[-1])


def _indented(tree: Tree, boxes: dict[int, _NodeText], lang: str) -> _Layout:
    """One line a node, indented under its parent, with a leaf's box and figures at its end."""
    nodes, commands, y, width = tree.nodes, [], 0.0, 0.0
    corners: dict[int, str] = {}
    for node, box in boxes.items():
        x, condition = _INDENT * min(nodes.depth[node], _MOST_INDENTS), box.caption.condition
        name = heading(tree, lang)
        if condition:
            name = describe(condition, lang=lang, most_values=_MOST_VALUES)
        lines = _wrapped([name], _OUTLINE_ROOM)
        # An inner node's column is named on its children's lines, which leaves only its number.
        is_leaf = not nodes.n_children[node]
        title = box.title if is_leaf else box.title.removesuffix(box.caption.title).strip()
        lines[-1] += " →" if is_leaf else ""
        facts = f"({with_commas(box.facts, lang)})"
        text = r"\\".join(map(escape, lines)) + r"\strut\enspace"
        if title:
            text += rf"\fboxsep=1.5pt\colorbox{{black!{box.shade}}}{{{_bold(title)}}}\enspace"
        text += rf"\textcolor{{black!65}}{{{escape(facts)}}}"
        commands.append(rf"  \node[line] at {_point(x, y)} {{{text}}};")
        if node:
            commands.append(
                rf"  \draw {corners[nodes.parent[node]]} |- {_point(x, y + _LINE / 2)};"
            )
        width = max(width, x + widest([*lines[:-1], f"{lines[-1]}  {title}  {facts}"], _TYPE))
        y += _LINE * len(lines)
        corners[node] = _point(x + _INDENT / 2, y)
        y += _STEM / 3
    return _Layout(commands, width, y)


def _footer(tree: Tree, layout: _Layout, lang: str) -> list[str]:
    """The notes without which the rates or the answers could be misread."""
    sentences = list(answer_notes(tree, lang))
    if leads_with_rate(tree):
        sentences.insert(0, say(lang, "pictures.note.rates", event=show_event(tree)))
    elif tree.schema.weighted and not tree.is_regression:
        sentences.append(say(lang, "pictures.note.weighted"))
    notes = say(lang, "common.between_sentences").join(sentences)
    text = r"\\".join(map(escape, _wrapped([notes], max(layout.width, _NOTE_ROOM))))
    return [rf"  \node[line] at {_point(0, layout.height + _STEM)} {{{text}}};"] if notes else []


def _point(x: float, down: float) -> str:
    return f"({x:.2f}, {-down:.2f})"


def _bold(text: str) -> str:
    return rf"\textbf{{{escape(text)}}}"


def _wrapped(texts: list[str], room: float) -> list[str]:
    return [line for text in texts for line in wrap(text, room, _TYPE)]
