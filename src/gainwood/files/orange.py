"""The two lines of types and roles below the names in a file of Orange, the data mining tool."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gainwood.files.cells import Declaration
from gainwood.files.layout import Header, NumberedRow

_KINDS: dict[str, Any] = {"": None, "t": None, "c": "number", "d": "category", "s": "category"}
_ROLES: dict[str, Any] = {"": None, "c": "target", "w": "weight", "m": "ignore", "i": "ignore"}
_KEYWORD = "continuous|discrete|string|time|class|weight|meta|ignore"
_TYPE = re.compile(r"continuous|discrete|string|time|[cdst]?|(?P<values>\S+ .+)")
_FLAGS = re.compile(r"(?P<role>class|weight|meta|ignore|[cwmi]?)(?:(?:^| )\S+=.*)?")


def with_orange_header(header: Header, head: Sequence[NumberedRow], name: str) -> Header:
    """Add what those lines declare, if the file has them."""
    width, rows = len(header.names), dict(head)
    types, flags = ((rows.get(header.line + at, []) + [""] * width)[:width] for at in (1, 2))
    kinds, roles = list(map(_TYPE.fullmatch, types)), list(map(_FLAGS.fullmatch, flags))
    # Single letters could be data, and so could one keyword above an empty line.
    n_keywords = sum(bool(re.fullmatch(_KEYWORD, cell)) for cell in types + flags)
    is_evident = n_keywords >= 2 or "class" in flags or name.lower().endswith((".tab", ".tab.gz"))
    if not (header.line and is_evident and any(types) and all(kinds) and all(roles)):
        return header
    declarations = [
        Declaration("category" if kind["values"] else _KINDS[kind[0][:1]], _ROLES[role["role"][:1]])
        for kind, role in zip(filter(None, kinds), filter(None, roles), strict=True)
    ]
    return replace(header, last_line=header.line + 2, declarations=declarations)
