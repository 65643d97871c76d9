"""Reading a table that has the right answers by a model's columns, to score the model on it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from gainwood.cli.examples import check_has_rows, labelled_rows
from gainwood.cli.options import Answers
from gainwood.errors import InputError
from gainwood.files.cells import FileCells
from gainwood.files.matching import match_names
from gainwood.files.options import ReadOptions
from gainwood.files.reading import match_cells, type_cells
from gainwood.runtime.memory import Floats
from gainwood.table.schema import Column, Kind, Schema


@dataclass(frozen=True)
class ScoredRows:
    """`X` has the model's columns and then the file's others; `group` names one of them."""

    X: pl.DataFrame
    y: pl.Series
    weights: Floats | None
    group: str | None
    notes: list[str]


def scored_rows(
    cells: FileCells,
    options: ReadOptions,
    answers: Answers,
    schema: Schema,
    needed: Collection[int],
    group: str | None,
) -> ScoredRows:
    """Read the target and the `needed` columns as the model's kinds, and the rest as they come."""
    check_has_rows(cells)
    target = schema.target if answers.target is None else answers.target
    kind: Kind = "category" if schema.classes else "number"
    answer_columns = [Column(target, kind, schema.classes, cell_format=schema.target_format)]
    if answers.weight is not None:
        answer_columns.append(Column(answers.weight, "number"))
    wanted = [*(schema.columns[at] for at in needed), *answer_columns]
    if len({column.name for column in wanted}) < len(wanted):
        raise InputError("--target and --weight must be two columns that the model does not test.")
    table = match_cells(cells, options, wanted)
    columns = {column.name: column for column in table.frame.get_columns()}
    matched = match_names(list(columns), cells, [], purpose="the model needs")
    y = columns.pop(target)
    weights = None if answers.weight is None else columns.pop(answers.weight)
    # The other columns only tell copies of a row, and its group, so a fault in them is no error.
    with suppress(InputError):
        ignored = replace(options, ignore=(*options.ignore, *matched.values()))
        columns |= {each.name: each for each in type_cells(cells, ignored).frame.get_columns()}
    if group is not None:
        group = match_names([group], cells, [], purpose="--group names")[group]
        columns.setdefault(group, cells.column(group).alias(group))
    empty = pl.Series(dtype=pl.Null).extend_constant(None, len(y))
    inputs = [columns.pop(name, empty.alias(name)) for name in schema.names]
    X = pl.DataFrame([*inputs, *columns.values()])
    return ScoredRows(
        *labelled_rows(X, y, weights, cells, answers, table.notes), group, table.notes
    )
