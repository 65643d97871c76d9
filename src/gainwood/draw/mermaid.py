"""The tree as a Mermaid flowchart, which GitHub and many wikis draw from Markdown."""

import re

from gainwood.draw.captions import captions
from gainwood.draw.legend import heading, notes
from gainwood.draw.palette import MUTED, Palette
from gainwood.tree.tree import Tree

# Mermaid reads labels as Markdown, HTML and mathematics, and finds directives anywhere in them.
# A word that it would take for a keyword has its space written as a code too.
_SPECIAL = re.compile(r"""[!"#$%&'*:;<>\[\\\]_`{|}~]|^[-+=]|(?<=\d)[.)](?= )|(?<=direction) """)
# Even from codes it makes line breaks, formulas and icons, unless an invisible joiner intervenes.
_STILL_SPECIAL = re.compile(r"(?<=\\)(?=n)|(?<=\$)(?=\$)|(?<=:)(?=fa-)")
# At its own width, Mermaid breaks a node's figures and makes a narrow column of the notes.
_SETTINGS = "---\nconfig: {flowchart: {wrappingWidth: 420}}\n---"


def to_mermaid(tree: Tree, *, max_depth: int | None = None, lang: str = "en") -> str:
    """Describe a tree for Mermaid, and sum up whatever lies deeper than `max_depth`."""
    nodes, palette, shown = tree.nodes, Palette(tree), captions(tree, max_depth, lang=lang)
    lines = [_SETTINGS, "flowchart TD"]
    styled: dict[tuple[str, str, str], list[str]] = {}
    for caption in shown:
        node = caption.node
        edge = f'n{nodes.parent[node]} -->|"{_escaped(caption.branch)}"| ' if node else ""
        facts = [*map(_escaped, (*caption.facts, *caption.remarks))]
        lines.append(f"  {edge}n{node}{_box(caption.in_order([_bold(caption.title)], facts))}")
        styled.setdefault(palette.plain_box(node), []).append(f"n{node}")
    key = [_bold(heading(tree, lang)), *map(_escaped, notes(tree, shown, lang=lang))]
    lines.append(f"  key{_box(key)}")
    styled["none", "none", MUTED] = ["key"]
    for at, ((fill, border, ink), names) in enumerate(styled.items()):
        lines.append(f"  classDef look{at} fill:{fill},stroke:{border},color:{ink}")
        lines.append(f"  class {','.join(names)} look{at}")
    return "\n".join([*lines, ""])


def _bold(text: str) -> str:
    return f"<b>{_escaped(text)}</b>"


def _box(lines: list[str]) -> str:
    return f'("{"<br/>".join(lines)}")'


def _escaped(text: str) -> str:
    joined = _STILL_SPECIAL.sub("\N{WORD JOINER}", text)
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", joined)
