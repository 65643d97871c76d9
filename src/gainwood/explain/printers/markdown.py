"""An explanation as Markdown, with formulas between dollar signs, as GitHub reads them."""

import re
from collections.abc import Iterator

from gainwood.explain.document import Block, Derivation, Document, Paragraph, Table
from gainwood.explain.printers.formulas import formula

_SPELLINGS = {
    # Entities, since not every dialect lets a backslash escape these.
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", ":": "&#58;", "|": "&#124;"},
    # Formulas are sought after escapes are undone, but not across elements.
    **{"$": r"<span>\$</span>", "\\": r"<span>\\</span>"},
}
_MARKUP = re.compile(r"[\\`*_{}\[\]#$&<>~|]|:(?=\S)|^[-+]|(?<=www)\.")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def to_markdown(document: Document) -> str:
    """CommonMark with GitHub's tables."""
    parts = [f"# {_escape(document.title)}", *map(_block, document.introduction)]
    for section in document.sections:
        parts += [f"## {_escape(section.heading)}", *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    text = _MARKUP.sub(lambda found: _SPELLINGS.get(found[0], f"\\{found[0]}"), text)
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return ("> " if block.is_decision else "") + _escape(block.text)
    if isinstance(block, Derivation):
        return "\n".join(_derivation(block))
    if isinstance(block, Table):
        return "\n".join(_table(block))
    # Indented, since a name could close a fence.
    return "\n".join(f"    {line}" for line in block.outline)


def _derivation(derivation: Derivation) -> Iterator[str]:
    if derivation.title:
        yield f"### {_escape(derivation.title)}" + "\n" * bool(derivation.equations)
    bullet = "- " if derivation.title or len(derivation.equations) > 1 else ""
    for equation in derivation.equations:
        label = f"{_escape(equation.label)}: " if equation.label else ""
        note = f" ({_escape(equation.note)})" if equation.note else ""
        yield f"{bullet}{label}${formula(equation)}${note}"


def _table(table: Table) -> Iterator[str]:
    yield f"| {' | '.join(map(_escape, table.header))} |"
    yield f"|{'|'.join(' ---: ' if is_figure else ' --- ' for is_figure in table.is_figures)}|"
    for at, row in enumerate(table.rows):
        mark = "**" if at == table.chosen else ""
        yield f"| {' | '.join(cell and mark + _escape(cell) + mark for cell in row)} |"
