"""The messages of each language: `messages/LANG/AREA.toml`, read when first needed."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gainwood.words.languages import check_language, plural_form
from gainwood.words.values import show_count

FOLDER = Path(__file__).with_name("messages")


def say(lang: str, key: str, /, **fields: Any) -> str:
    """The message at ``area.name`` or ``area.section.name``, with its fields filled in.

    A number given as `count` is written as the language writes one. It also picks the form of a
    message that is a table of plural forms. Other fields are inserted as they are.
    """
    message = _message(lang, key)
    count: Any = fields.get("count")
    if isinstance(message, dict):
        message = message[plural_form(show_count(count), lang)]
    if count is not None and not isinstance(count, str):
        fields["count"] = show_count(count, lang)
    return message.format_map(fields)


@cache
def messages(lang: str, area: str) -> dict[str, Any]:
    """All of an area's messages, as its file nests them."""
    check_language(lang)
    return tomllib.loads((FOLDER / lang / f"{area}.toml").read_text("utf-8"))


def with_commas(parts: Iterable[str], lang: str) -> str:
    """A list such as ``a, b, c``."""
    return say(lang, "common.comma").join(parts)


def with_and(parts: Sequence[str], lang: str) -> str:
    """A list such as ``a, b and c``."""
    if len(parts) < 2:
        return "".join(parts)
    return say(lang, "common.last_in_list", others=with_commas(parts[:-1], lang), last=parts[-1])


@cache
def _message(lang: str, key: str) -> Any:
    area, *names = key.split(".")
    message: Any = messages(lang, area)
    for name in names:
        message = message[name]
    return message
