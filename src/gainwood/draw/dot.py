"""The tree in Graphviz's DOT language."""

from gainwood.draw.captions import Caption, captions
from gainwood.draw.legend import heading, notes
from gainwood.draw.metrics import wrap
from gainwood.draw.palette import Palette, darkened
from gainwood.tree.tree import Tree

# Graphviz reads backslash codes and HTML entities inside quoted labels.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_THICKEST = 8
# In points. Graphviz wraps no text, and refuses a string of more than 16,384 bytes.
_SIZE, _ROOM, _NOTE_ROOM, _MOST_LINES = 12, 240, 720, 20


def to_dot(tree: Tree, *, max_depth: int | None = None, lang: str = "en") -> str:
    """Describe a tree for Graphviz, and sum up whatever lies deeper than `max_depth`."""
    nodes, palette = tree.nodes, Palette(tree)
    shown = captions(tree, max_depth, lang=lang)
    below = [line for note in notes(tree, shown, lang=lang) for line in _wrapped(note, _NOTE_ROOM)]
    title = _quoted([*_wrapped(heading(tree, lang)), *below])
    lines = [
        "digraph tree {",
        f'  graph [label={title}, fontname="Helvetica", fontsize=11, ordering=out];',
        f'  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize={_SIZE}];',
        f'  edge [fontname="Helvetica", fontsize={_SIZE}, arrowhead=none];',
    ]
    for caption in shown:
        node, colour = caption.node, darkened(palette.of_node(caption.node))
        fill, border, ink = palette.plain_box(node)
        facts = [part for line in (*caption.facts, *caption.remarks) for part in _wrapped(line)]
        label = _quoted(caption.in_order(_wrapped(caption.title), facts))
        colours = f'fillcolor="{fill}", color="{border}", fontcolor="{ink}"'
        lines.append(f"  {node} [label={label}, {colours}];")
        if node:
            width = max(_THICKEST * nodes.weight[node] / nodes.weight[0], 1)
            lines.append(
                f"  {nodes.parent[node]} -> {node} "
                f'[label={_edge_label(caption)}, color="{colour}", penwidth={width:.1f}];'
            )
    return "\n".join([*lines, "}", ""])


def _edge_label(caption: Caption) -> str:
    return _quoted([f" {line} " for line in _wrapped(caption.branch)])


def _wrapped(text: str, room: float = _ROOM) -> list[str]:
    return wrap(text, room, _SIZE, most=_MOST_LINES)


def _quoted(lines: list[str]) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in lines) + '"'
