"""From a parsed model file to a Tree, checking everything that kernels and printers rely on."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.limits import MAX_CLASSES, MAX_COLUMNS
from gainwood.runtime.memory import LARGEST_KEY, MISSING, float_key
from gainwood.settings import check_settings
from gainwood.table.schema import Category, Column, Schema
from gainwood.table.values import MICROSECONDS_A_DAY, as_float, category_order
from gainwood.tree.file_format import ModelFile, NodeRecord
from gainwood.tree.tree import EDITS, NO_BRANCH, Nodes, Outcome, Rival, Test, Tree

_OUTCOMES = {outcome.name.lower(): outcome.value for outcome in Outcome}
_TESTS = {test.name.lower(): test.value for test in Test}
# Fractional weights are rounded as they are divided among branches.
_SLACK = 1e-3


def tree_of(saved: ModelFile) -> Tree:
    """The tree that a file describes; an InputError if it describes none."""
    schema, settings, records = saved.schema, saved.settings, saved.nodes
    check_settings(settings)
    _check_schema(schema, settings.task == "regression")
    for name, _ in settings.monotonic:
        has_order = (x.has_order for x in schema.columns if x.name == name)
        _require(any(has_order) and len(schema.classes) <= 2, "a constraint does not suit it")
    reader = _NodeReader(schema)
    fields = []
    for at, record in enumerate(records):
        try:
            fields.append(reader.read(at, record))
        except InputError as error:
            raise InputError(f"in node {at}, {error}") from None
    _require(reader.n_reached == len(records), "some children are not in the list of nodes")
    integers = np.array(fields, dtype=np.int64).T.copy()
    n_children, test, column, cut, missing_branch, n_listed, outcome, removed, decision = integers
    listed = np.array(reader.listed, dtype=np.int64).reshape(-1, 2).T.copy()
    nodes = Nodes(
        n_children=n_children,
        test=test,
        column=column,
        cut=cut,
        missing_branch=missing_branch,
        n_listed=n_listed,
        listed_category=listed[0],
        listed_branch=listed[1],
        counts=np.array([record.counts for record in records]),
        mean=np.array([record.mean for record in records]),
        deviation=np.array([record.spread for record in records]),
        outcome=outcome,
        removed_leaves=np.array([record.removed_leaves for record in records], dtype=np.int64),
        removed_column=removed,
        rivals=np.fromiter(map(reader.rivals, records), object, len(records)),
    )
    value = np.array([record.probabilities or (record.prediction,) for record in records], float)
    tree = Tree(schema, settings, nodes, value, decision)
    _check_amounts(tree)
    return tree


class _NodeReader:
    """Reads nodes in order, keeping what later ones are checked against."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.columns = {None: -1} | {name: at for at, name in enumerate(schema.names)}
        self.classes = {label: at for at, label in enumerate(schema.classes)}
        self.categories: dict[str, dict[Category, int]] = {}
        self.listed: list[tuple[int, int]] = []
        self.n_reached = 1

    def read(self, at: int, node: NodeRecord) -> tuple[int, ...]:
        _require(node.id == at, "the id is not the node's place in the list")
        _require(at < self.n_reached, "no earlier node has this one as a child")
        following = range(self.n_reached, self.n_reached + len(node.children))
        _require(
            node.children == tuple(following),
            "the children are not the next free ids, so the nodes form a cycle or no tree",
        )
        self.n_reached = following.stop
        _require(node.column in self.columns, "the column is not in the schema")
        _require(node.removed_column in self.columns, "the removed column is not in the schema")
        _require(node.outcome in _OUTCOMES, "the outcome is unknown")
        is_inner, outcome = node.test != "leaf", _OUTCOMES[node.outcome]
        has_parts = (
            node.column is not None,
            outcome in (Outcome.SPLIT, Outcome.RAISED) or (is_inner and outcome in EDITS),
            node.threshold is not None,
            bool(node.groups),
        )
        needs_parts = (is_inner, is_inner, node.test == "threshold", node.test == "categories")
        _require(has_parts == needs_parts, "the fields do not suit the test")
        _check_branches(node)
        column, n_listed = self.columns[node.column], len(self.listed)
        cut = self._read_test(node, self.schema.columns[column]) if is_inner else 0
        return (
            len(node.children),
            _TESTS[node.test],
            column,
            cut,
            NO_BRANCH if node.missing_branch is None else node.missing_branch,
            len(self.listed) - n_listed,
            outcome,
            self.columns[node.removed_column],
            self._read_answer(node),
        )

    def rivals(self, node: NodeRecord) -> tuple[Rival, ...] | None:
        is_known = all(rival.column in self.columns for rival in node.rivals)
        _require(is_known, f"in node {node.id}, a rival column is not in the schema")
        return tuple(Rival(self.columns[x.column], x.gain, x.saving) for x in node.rivals) or None

    def _read_test(self, node: NodeRecord, column: Column) -> int:
        """List the node's categories, or give its cut."""
        is_category = column.kind == "category"
        _require(is_category == (node.test == "categories"), "the test does not suit the column")
        if not is_category:
            return 0 if node.threshold is None else _cut(node.threshold, column)
        if column.name not in self.categories:
            self.categories[column.name] = column.positions()
        positions = self.categories[column.name]
        branches = {positions.get(x, -1): at for at, group in enumerate(node.groups) for x in group}
        _require(-1 not in branches, "a category is not in the schema")
        _require(all(node.groups), "a group of categories is empty")
        _require(len(branches) == sum(map(len, node.groups)), "a category is listed twice")
        if column.ordered:
            in_order = [branches.get(at, -1) for at in range(len(positions))]
            _require(in_order == sorted(branches.values()), "the groups are not ranges of levels")
        self.listed.extend(sorted(branches.items()))
        return 0

    def _read_answer(self, node: NodeRecord) -> int:
        n_classes, prediction = len(self.classes), node.prediction
        sizes = len(node.counts), len(node.probabilities or ())
        _require(
            sizes == (n_classes or 1, n_classes), "counts or probabilities have a wrong length"
        )
        if n_classes:
            _require(prediction in self.classes, "the prediction is not one of the classes")
            return self.classes[prediction]
        is_number = not isinstance(prediction, str | bool) and abs(prediction) <= 1e151
        _require(is_number, "the prediction is not a number in range")
        return 0


def _check_branches(node: NodeRecord) -> None:
    for_values = {"leaf": 0, "threshold": 2, "presence": 1}.get(node.test, len(node.groups))
    missing = node.missing_branch
    n_branches = for_values + (missing == for_values)
    _require(len(node.children) == n_branches, "the children do not match the branches")
    _require(
        missing is None or 0 < for_values >= missing, "there is no such branch for missing values"
    )
    _require(
        node.test != "presence" or missing == 1,
        "the test of presence has no branch for missing values",
    )


def _cut(threshold: Any, column: Column) -> int:
    if column.kind == "number":
        _require(math.isfinite(as_float(threshold)), "the threshold is not finite")
        return float_key(float(threshold))
    is_key = isinstance(threshold, int) and MISSING < threshold <= LARGEST_KEY
    _require(is_key, "the threshold is not a 64-bit integer")
    try:
        column.value_of(threshold)
    except OverflowError:
        raise InputError("the threshold is outside the calendar") from None
    is_in_day = column.kind != "time" or 0 <= threshold < MICROSECONDS_A_DAY
    _require(is_in_day, "the threshold is not a time of day")
    return int(threshold)


def _check_schema(schema: Schema, is_regression: bool) -> None:
    names = schema.names
    _require(0 < len(names) <= MAX_COLUMNS, f"it must have 1 to {MAX_COLUMNS:,} columns")
    _require(len(set(names)) == len(names), "two columns have the same name")
    _require(len(schema.classes) <= MAX_CLASSES, f"it has over {MAX_CLASSES:,} classes")
    _require(bool(schema.classes) != is_regression, "the classes do not suit the task")
    _require(_is_ascending(schema.classes), "the classes are not sorted and distinct")
    for column in schema.columns:
        pair, in_order = column.two_values, sorted(column.categories, key=category_order)
        is_sound = (
            _is_ascending(tuple(in_order) if column.ordered else column.categories)
            and (column.kind == "category" or not column.categories)
            and (bool(column.categories) or not column.ordered)
            and (column.kind == "datetime" or not column.utc)
            and (pair is None or (column.kind == "number" and pair[0] < pair[1]))
        )
        _require(is_sound, f"column {column.name!r} is unsorted or has fields of another kind")


def _check_amounts(tree: Tree) -> None:
    nodes = tree.nodes
    may_be_empty = np.isin(nodes.outcome, (Outcome.NO_ROWS, *EDITS)) & (nodes.parent >= 0)
    _require_of_all((nodes.weight > 0) | may_be_empty, "the counts are all zero")
    below = np.bincount(nodes.parent[1:], nodes.weight[1:], len(nodes))
    _require_of_all(below <= nodes.weight * (1 + _SLACK), "the children hold more rows than it")
    if not tree.is_regression:
        is_whole = np.abs(tree.value.sum(axis=1) - 1) < 1e-6
        _require_of_all(is_whole, "the probabilities do not add up to 1")


def _is_ascending(values: tuple[Category, ...]) -> bool:
    return all(low < high for low, high in pairwise(map(category_order, values)))


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(fault)


def _require_of_all(holds: Any, fault: str) -> None:
    _require(holds.all(), f"in node {holds.argmin()}, {fault}")
