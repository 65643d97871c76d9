"""A tree as a block of an explanation."""

from gainwood.explain.document import Picture
from gainwood.tree.tree import Tree
from gainwood.words.nodes import show_answer
from gainwood.words.paths import Paths
from gainwood.words.text import outline

_MOST_NODES = 40
_MOST_VALUES = 6


def picture_of(tree: Tree, most_depth: int, lang: str, *, is_numbered: bool = True) -> Picture:
    """As many whole levels as can be read."""
    nodes = tree.nodes
    depth = min(most_depth, sum(level.stop <= _MOST_NODES for level in nodes.levels) - 1)

    def ending(node: int) -> str:
        number = f"  [{node}]" if is_numbered else ""
        if not nodes.n_children[node]:
            return f" → {show_answer(tree, node, lang)}{number}"
        return f" …{number}" if nodes.depth[node] == depth else number

    lines = outline(tree, Paths(tree), depth, ending, lang=lang, most_values=_MOST_VALUES)
    return Picture(tree, depth, tuple(lines), is_numbered)
