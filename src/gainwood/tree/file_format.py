"""The layout of a model file, as types that msgspec checks while it parses."""

from typing import Annotated, Literal

import msgspec

from gainwood.limits import MAX_CLASSES
from gainwood.settings import Label, Settings
from gainwood.table.schema import Category, Schema

FORMAT = "gainwood-tree"
OLDEST_VERSION, VERSION = 1, 2

# Sums and squares of these stay finite.
_Weight = Annotated[float, msgspec.Meta(ge=0, le=1e200)]
_Number = Annotated[float, msgspec.Meta(ge=-1e151, le=1e151)]
_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_PER_CLASS = msgspec.Meta(min_length=1, max_length=MAX_CLASSES)


class VersionStamp(msgspec.Struct):
    """What every version has, so that a newer file is told from a damaged one."""

    format: str = ""
    version: int = 0


class RivalRecord(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    column: str
    gain: float
    saving: float | None


class NodeRecord(
    msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False
):
    """One node. docs/model-file.md describes each field."""

    id: _Index
    test: Literal["leaf", "threshold", "categories", "presence"] = "leaf"
    column: str | None = None
    threshold: int | float | None = None
    groups: tuple[tuple[Category, ...], ...] = ()
    missing_branch: _Index | None = None
    children: tuple[_Index, ...] = ()
    prediction: Label
    counts: Annotated[tuple[_Weight, ...], _PER_CLASS]
    probabilities: Annotated[tuple[_Weight, ...], _PER_CLASS] | None = None
    mean: _Number = 0.0
    spread: Annotated[float, msgspec.Meta(ge=0, le=1e151)] = 0.0
    outcome: str
    removed_leaves: _Index = 0
    removed_column: str | None = None
    rivals: tuple[RivalRecord, ...] = ()


class ModelFile(msgspec.Struct, forbid_unknown_fields=True):
    """A whole file, of any version that can be read."""

    format: str
    version: int
    settings: Settings
    schema: Schema
    nodes: Annotated[list[NodeRecord], msgspec.Meta(min_length=1)]
