"""What the page asks for, as a step of the editor."""

from typing import Any, Literal

import msgspec
import numpy as np

from gainwood.edit import Editor
from gainwood.errors import InputError
from gainwood.runtime.memory import MISSING
from gainwood.table.schema import Column
from gainwood.tree.membership import keys_at, rows_by_node


class StepRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A step at a node of the tree of one `revision`.

    Attributes
    ----------
    column
        Its position in the schema.
    at
        A number or, in a column of another kind, the value's key. JSON would round either.
    groups
        Positions among the column's categories.
    """

    revision: str
    action: Literal["split", "prune", "grow", "undo", "redo"]
    node: int = 0
    column: int = 0
    at: str | None = None
    groups: list[list[int]] | None = None


def take_step(editor: Editor[Any], step: StepRequest) -> None:
    """Make the change. A new cut or grouping of a node's own column keeps the tests below it."""
    if step.action in ("undo", "redo"):
        getattr(editor, step.action)()
    elif step.action != "split":
        getattr(editor, step.action)(step.node)
    else:
        check_place(editor, step.node, step.column)
        column = editor.training.schema.columns[step.column]
        at = None if step.at is None else _threshold(step.at, column)
        groups = None if step.groups is None else _groups(editor, step, step.groups, column)
        if editor.tree.nodes.column[step.node] == step.column and (at, groups) != (None, None):
            editor.move(step.node, at=at, groups=groups)
        else:
            editor.split(step.node, step.column, at=at, groups=groups)


def check_place(editor: Editor[Any], node: int, column: int | None) -> None:
    """Refuse a node that the tree, or a column that the table, does not have."""
    if not 0 <= node < len(editor.tree.nodes):
        raise InputError(f"The tree has no node {node}.")
    if not 0 <= (column or 0) < len(editor.training.schema.columns):
        raise InputError(f"The table has no column {column}.")


def _threshold(text: str, column: Column) -> Any:
    try:
        return float(text) if column.kind == "number" else column.value_of(int(text))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{text[:50]!r} cannot be a threshold of {column.name!r}.") from error


def _groups(
    editor: Editor[Any], step: StepRequest, groups: list[list[int]], column: Column
) -> list[list[Any]]:
    """The groups by value. Categories too rare for the page to list join the largest."""
    listed = [code for group in groups for code in group]
    if not listed or not all(0 <= code < len(column.categories) for code in listed):
        raise InputError(f"These are not groups of the categories of {column.name!r}.")
    ((_, rows, _),) = rows_by_node(editor.tree, editor.training, [step.node])
    keys = keys_at(editor.training, step.column, rows)
    counts = np.bincount(keys[keys != MISSING], minlength=len(column.categories))
    largest = max(groups, key=lambda group: counts[group].sum())
    largest += np.setdiff1d(np.flatnonzero(counts), listed).tolist()
    return [[column.categories[code] for code in group] for group in groups]
