"""The editor's steps as data, which JSON can hold."""

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from gainwood.errors import InputError
from gainwood.table import values as cell
from gainwood.table.schema import Category, Column

Cut = int | float | str
"""A threshold. Dates, times and durations are ISO 8601 text."""
Groups = tuple[tuple[Category, ...], ...]


class _Step(
    msgspec.Struct,
    tag_field="action",
    tag=str.lower,
    frozen=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    pass


class Split(_Step, frozen=True):
    node: int
    column: str | int
    at: Cut | bool | None = None
    groups: Groups | None = None


class Move(_Step, frozen=True):
    node: int
    at: Cut | bool | None = None
    groups: Groups | None = None


class Prune(_Step, frozen=True):
    node: int


class Grow(_Step, frozen=True):
    node: int


class Undo(_Step, frozen=True):
    pass


class Redo(_Step, frozen=True):
    pass


Change = Split | Move | Prune | Grow


def read_step(step: Mapping[str, Any]) -> Change | Undo | Redo:
    """Check a step that may come from a file."""
    try:
        checked: Change | Undo | Redo = msgspec.convert(step, Change | Undo | Redo)
    except msgspec.ValidationError as error:
        raise InputError(
            f"A step cannot be read: {str(error)[:200]}. Write it as in "
            '{"action": "split", "node": 0, "column": "age", "at": 30}.'
        ) from None
    return checked


def as_record(step: Change) -> dict[str, Any]:
    """A step as a dict of built-in values, equal to what JSON gives back."""
    record: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(step))
    return record


def written_cut(at: Any, column: Column) -> Cut | None:
    """A threshold of any library's type as a step holds it."""
    if at is None:
        return None
    value = cell.plain(at, column.name)
    if value is None:
        raise InputError(f"The threshold for {column.name!r} must be a value, not {at!r}.")
    if column.kind == "category":
        return cell.as_category(value)
    if isinstance(value, dt.timedelta):
        value = dt.timedelta(microseconds=cell.microseconds(value))  # pandas' is a subclass.
        return str(msgspec.to_builtins(value))
    return value.isoformat() if isinstance(value, dt.date | dt.time) else value


def read_cut(at: Cut | None, column: Column) -> Any:
    """Undo `written_cut`, as far as `table.values.comparable` needs."""
    if column.kind != "duration" or not isinstance(at, str):
        return at
    try:
        return msgspec.convert(at, dt.timedelta)
    except msgspec.ValidationError:
        raise InputError(
            f"{column.name!r} holds durations. Write the threshold as in 'P2DT12H', not {at!r}."
        ) from None


def written_groups(groups: Any, column: Column) -> Groups | None:
    """Groups of categories as a step holds them. A lone category is a group."""
    if groups is None:
        return None

    def category(given: Any) -> Category:
        value = cell.plain(given, column.name)
        if value is None:
            raise InputError(
                f"A group of {column.name!r} holds a missing value. Leave it out: missing values "
                "go where the learner would send them."
            )
        return cell.as_category(value)

    return tuple(tuple(map(category, _members(group))) for group in _members(groups))


def _members(group: Any) -> Iterable[Any]:
    return group if isinstance(group, Iterable) and not isinstance(group, str) else [group]
