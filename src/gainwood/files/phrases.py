"""Wording that the reader's notes and errors share."""

from collections.abc import Iterable

_LONGEST_QUOTE = 60


def quote(value: object) -> str:
    """Quote a name or a cell, shortened, with its control characters spelled out."""
    if isinstance(value, str) and len(value) > _LONGEST_QUOTE:
        return repr(value[:_LONGEST_QUOTE] + "...")
    return repr(value)


def listing(values: Iterable[object], limit: int = 5) -> str:
    """Quote the first few values and count the rest."""
    values = list(values)
    shown = ", ".join(quote(value) for value in values[:limit])
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


def counted(count: int, noun: str) -> str:
    """Put a count before its noun: '1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else noun + 's'}"


def missing_note(column: str, spellings: Iterable[object], cells: int) -> str:
    """Say which cells were read as missing although they are not empty."""
    return (
        f"Column {quote(column)}: read {listing(spellings)} as missing ({counted(cells, 'cell')})."
    )
