"""The tree as an SVG picture, laid out here without Graphviz."""

import math
from collections.abc import Collection
from functools import cache
from typing import Any

import jinja2

from gainwood.draw import legend, palette
from gainwood.draw.captions import captions
from gainwood.draw.metrics import FONTS
from gainwood.draw.scene import Direction, arrange
from gainwood.draw.shapes import rounded
from gainwood.draw.tex import NO_MATHJAX
from gainwood.tree.single_row import Walker
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.nodes import show_answer
from gainwood.words.values import show_value

_MARGIN, _LEAST_WIDTH, _WIDEST_LEGEND = 20, 420, 1400  # in pixels
_LARGEST_ZOOM = 2
_NOTEBOOK_NODES = 63  # as many as six full levels of a binary tree


def to_svg(
    tree: Tree,
    *,
    max_depth: int | None = None,
    max_nodes: int | None = None,
    highlight: Any = None,
    direction: Direction = "auto",
    lang: str = "en",
) -> str:
    """A standalone SVG document. `PictureMethods.to_svg` describes the options."""
    colours = palette.Palette(tree, lang)
    shown = captions(tree, max_depth, max_nodes, lang)
    scene = arrange(tree, shown, colours, direction)
    notes = list(legend.notes(tree, shown, colours, lang))
    marked: Collection[int] = ()
    if highlight is not None:
        marked, answer = _route(tree, highlight, lang)
        notes.insert(0, say(lang, "pictures.note.marked", answer=answer))
    room = max(scene.width, _LEAST_WIDTH)
    # A large picture is seen shrunk, so its legend and notes grow with it.
    zoom = round(min(max(room / _WIDEST_LEGEND, 1), _LARGEST_ZOOM), 1)
    key = legend.legend(tree, colours, min(room / zoom, _WIDEST_LEGEND))
    footer = legend.footer(notes, key.width, lang)
    top = _MARGIN + zoom * (key.height + 14)
    return (
        templates()
        .get_template("picture.svg")
        .render(
            title=say(lang, "pictures.title", target=show_value(tree.schema.target)),
            tree=tree,
            scene=scene,
            marked=marked,
            legend=key,
            footer=footer,
            margin=_MARGIN,
            zoom=zoom,
            origin=(_MARGIN + (room - scene.width) / 2, top),
            footer_top=top + scene.height + 18,
            width=math.ceil(room + 2 * _MARGIN),
            height=math.ceil(top + scene.height + 14 + zoom * footer.height + _MARGIN),
        )
    )


def to_notebook(tree: Tree) -> str:
    """HTML for a notebook's cell: the nodes with the most rows, in a box that scrolls."""
    picture = to_svg(tree, max_nodes=_NOTEBOOK_NODES)
    return f'<div class="{NO_MATHJAX}" style="overflow:auto;max-height:720px">{picture}</div>'


@cache
def templates() -> jinja2.Environment:
    """The picture's templates, which the report's environment extends."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gainwood.draw"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=rounded,
    )
    environment.globals.update(
        fonts=FONTS,
        ink=palette.INK,
        muted=palette.MUTED,
        paper=palette.PAPER,
        show_value=show_value,
    )
    return environment


def _route(tree: Tree, row: Any, lang: str) -> tuple[set[int], str]:
    """The nodes that a row reaches, and its answer."""
    walker = Walker(tree)
    ends = [node for node, _ in walker.ends(walker.cells(row))]
    answer = show_answer(tree, ends[0], lang) if len(ends) == 1 else show_value(walker.predict(row))
    return {node for end in ends for node in tree.nodes.path(end)}, answer
