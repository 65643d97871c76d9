"""A tree's tests with the counts and answers of any table."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from gainwood.engine import counting
from gainwood.errors import InputError
from gainwood.learn.answers import values_from_counts
from gainwood.learn.monotonic import with_pooled_values
from gainwood.learn.monotonic.reversals import refuse_reversals
from gainwood.learn.operations import as_recounted
from gainwood.runtime.memory import MISSING, Cells
from gainwood.table import values as cell
from gainwood.table.containers import is_dask_frame
from gainwood.table.encode import encode_training_for
from gainwood.table.encoded import Encoded, Training
from gainwood.table.infer import two_values
from gainwood.table.ordering import positions_in, recoded, widened
from gainwood.table.schema import Column, Schema
from gainwood.tree.levels import with_levels_listed
from gainwood.tree.tree import Nodes, Tree


def recount(tree: Tree, X: Any, y: Any, sample_weight: Any = None) -> Tree:
    """The same tests, with these rows' counts and the answers that follow from them."""
    counted = counted_on(tree, encode_rows(tree.schema, X, y, sample_weight))
    refuse_reversals(counted, before=tree)
    return counted


def encode_rows(schema: Schema, X: Any, y: Any, sample_weight: Any = None) -> Training:
    """Encode any table by a model's columns, which gain the categories that are new to them."""
    if is_dask_frame(X):
        raise InputError(
            "Editing and recounting need a table in memory. Call compute() on the Dask DataFrame, "
            "or on a sample of it."
        )
    bare = tuple(
        msgspec.structs.replace(column, categories=(), ordered=False) for column in schema.columns
    )
    found = encode_training_for(msgspec.structs.replace(schema, columns=bare), X, y, sample_weight)
    columns, cells = zip(
        *map(_merged, schema.columns, found.schema.columns, found.table.columns), strict=True
    )
    if schema.weighted != (found.weights is not None):  # Its counts were in another unit.
        schema = msgspec.structs.replace(schema, copies=None, observation_weight=1.0)
    schema = msgspec.structs.replace(schema, columns=columns, weighted=found.weights is not None)
    return replace(found, schema=schema, table=Encoded(found.table.n_rows, cells))


def counted_on(tree: Tree, training: Training) -> Tree:
    """Recount a tree on a table from `encode_rows`. Its own training rows leave it as it is."""
    old = _with_positions(tree, training.schema)
    nodes = counting.recount(old, training, tree.divides_rows)
    if old is tree.nodes and counting.has_same_counts(nodes, old, training.table.n_rows):
        return tree
    settings = tree.settings
    if tree.positive not in (None, replace(tree, nodes=nodes).positive):
        # Rates must not turn to the other class because that is now the rarer.
        settings = msgspec.structs.replace(settings, positive=tree.schema.classes[tree.positive])
    nodes = as_recounted(nodes, np.full(len(nodes), True))
    value = values_from_counts(training.schema, settings, nodes)
    return with_pooled_values(training.schema, settings, nodes, value)


def _merged(known: Column, found: Column, cells: Cells | None) -> tuple[Column, Cells]:
    assert cells is not None
    if known.kind == "number":
        # A model keeps the pair only for the columns that it tests, and these rows may have more.
        pair = two_values(cells.values)
        keeps_pair = known.two_values in (None, pair)
        return msgspec.structs.replace(known, two_values=pair if keeps_pair else None), cells
    if known.kind != "category":
        return known, cells
    if found.kind != "category":  # No row has a value.
        return known, Cells(np.full(len(cells.values), -1, np.int8), np.array([MISSING]))
    for category in found.categories[:1] + found.categories[-1:]:
        cell.check_unseen(category, known)
    column = widened(known, found.categories)
    return column, recoded(cells, found, column)


def _with_positions(tree: Tree, schema: Schema) -> Nodes:
    """The tree's nodes, with each listed category at its position in a wider schema."""
    nodes = tree.nodes
    listed, column_of = nodes.listed_category.copy(), nodes.column.repeat(nodes.n_listed)
    for at in np.unique(column_of):
        here = column_of == at
        listed[here] = positions_in(schema.columns[at], tree.schema.columns[at])[listed[here]]
    if not np.array_equal(listed, nodes.listed_category):
        nodes = replace(nodes, listed_category=listed)
    return with_levels_listed(nodes, schema)
