"""Saving a tree as JSON, and loading it. Loading runs no code and trusts nothing in the file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from gainwood.atomic import atomic_write
from gainwood.errors import InputError
from gainwood.limits import MAX_MODEL_BYTES
from gainwood.runtime.memory import key_floats
from gainwood.settings import Settings
from gainwood.table.schema import Category
from gainwood.tree.conditions import branch_conditions
from gainwood.tree.file_format import (
    FORMAT,
    OLDEST_VERSION,
    VERSION,
    ModelFile,
    NodeRecord,
    RivalRecord,
    VersionStamp,
)
from gainwood.tree.file_migration import migrate
from gainwood.tree.file_reading import tree_of
from gainwood.tree.tree import NO_BRANCH, Outcome, Test, Tree

_LIMIT = f"the limit for a model file is {MAX_MODEL_BYTES // 2**20} MiB"


def save(tree: Tree, path: str | os.PathLike[str]) -> None:
    """Write a model file. An earlier file at `path` stays whole until the new one is complete."""
    content = to_json(tree)
    with atomic_write(path) as stream:
        stream.write(content)


def load(path: str | os.PathLike[str]) -> Tree:
    """Read a model file, or raise an InputError that says what is wrong with it."""
    name = repr(os.fspath(path))
    content = bytearray()
    with Path(path).open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size  # A pipe has none, so the loop counts too.
        while max(size, len(content)) <= MAX_MODEL_BYTES and (part := stream.read(2**20)):
            content += part
    if max(size, len(content)) > MAX_MODEL_BYTES:
        raise InputError(f"{name} is too large: {_LIMIT}. Is it a model?")
    return from_json(content, name)


def to_json(tree: Tree) -> bytes:
    """A model file's content, with one line for each column and each node."""
    encode, schema = msgspec.json.Encoder().encode, tree.schema

    def lines(items: Iterable[Any]) -> bytes:
        return b"[\n  " + b",\n  ".join(map(encode, items)) + b"\n ]"

    try:
        # Through the reader's types, so that saving a loaded model gives the same bytes.
        settings = msgspec.json.decode(encode(tree.settings), type=Settings)
        summary = msgspec.structs.asdict(schema)
        del summary["columns"]
        content = (
            b'{\n "format": %b,\n "version": %d,\n "settings": %b,\n'
            b' "schema": {%b, "columns": %b},\n'
            b' "nodes": %b\n}\n'
        ) % (
            encode(FORMAT),
            VERSION,
            encode(settings),
            b", ".join(b"%b: %b" % (encode(key), encode(value)) for key, value in summary.items()),
            lines(schema.columns),
            lines(_records(tree)),
        )
    except UnicodeEncodeError as error:
        raise InputError(
            f"The text {error.object!r} is not valid Unicode, so the model cannot be saved. "
            "Read the table in its right encoding and fit again."
        ) from None
    if len(content) > MAX_MODEL_BYTES:
        raise InputError(f"The tree is too large to save: {_LIMIT}. Fit it with a max_depth.")
    return content


def from_json(content: bytes | bytearray, name: str = "The text") -> Tree:
    """The tree in a model file's content. Messages call the file `name`."""
    text = memoryview(content)[3 * content.startswith(b"\xef\xbb\xbf") :]  # Editors add a BOM.
    try:
        stamp = msgspec.json.decode(text, type=VersionStamp)
        if stamp.format == FORMAT and OLDEST_VERSION <= stamp.version <= VERSION:
            return tree_of(migrate(msgspec.json.decode(text, type=ModelFile)))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise InputError(
            f"{name} is damaged, or not a gainwood model: {reason[:300].rstrip('.')}. "
            "Restore the file, or fit and save the model again."
        ) from None
    if stamp.format != FORMAT:
        raise InputError(f"{name} is not a gainwood model. Give a file written by `save` or `fit`.")
    raise InputError(
        f"{name} has format version {stamp.version}, and this gainwood reads versions "
        f"{OLDEST_VERSION} to {VERSION}. Upgrade gainwood, or fit and save the model again."
    )


def _records(tree: Tree) -> Iterator[NodeRecord]:
    nodes, schema = tree.nodes, tree.schema
    names = [*schema.names, None]
    tests: Any = [test.name.lower() for test in Test]
    outcomes = {outcome.value: outcome.name.lower() for outcome in Outcome}
    float_cuts = key_floats(nodes.cut)
    for at in range(len(nodes)):
        record = NodeRecord(
            id=at,
            prediction=tree.answer(at),
            counts=nodes.counts[at].tolist(),
            outcome=outcomes[nodes.outcome[at]],
            removed_leaves=int(nodes.removed_leaves[at]),
            removed_column=names[nodes.removed_column[at]],
        )
        if tree.is_regression:
            record.mean, record.spread = float(nodes.mean[at]), float(nodes.deviation[at])
        else:
            record.probabilities = tree.value[at].tolist()
        if nodes.n_children[at]:
            column = schema.columns[nodes.column[at]]
            record.test, record.column = tests[nodes.test[at]], column.name
            record.children = tuple(nodes.children(at))
            record.rivals = tuple(
                RivalRecord(names[x], *rest) for x, *rest in nodes.rivals[at] or ()
            )
            if record.test == "threshold":
                record.threshold = (float_cuts if column.kind == "number" else nodes.cut)[at].item()
            elif record.test == "categories":
                record.groups = _groups(tree, at)
            if nodes.missing_branch[at] != NO_BRANCH:
                record.missing_branch = int(nodes.missing_branch[at])
        yield record


def _groups(tree: Tree, node: int) -> tuple[tuple[Category, ...], ...]:
    conditions = branch_conditions(tree, node)
    return tuple(condition.categories for condition in conditions if condition.categories)
