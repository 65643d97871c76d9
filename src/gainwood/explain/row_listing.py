"""The training rows at a node, as a table."""

from gainwood.explain.document import Table
from gainwood.explain.notation import Notation
from gainwood.explain.working import Working
from gainwood.runtime.memory import MISSING, Ints
from gainwood.table.encoded import Training
from gainwood.tree.membership import keys_at, weights_at
from gainwood.tree.tree import Tree, threshold_of
from gainwood.words.values import show_value

_MOST_COLUMNS = 8


def rows_table(
    tree: Tree,
    training: Training,
    working: Working,
    row_numbers: Ints,
    notation: Notation,
    most: int | None,
) -> Table:
    """List a node's first `most` rows; of a wide table, only the first columns that are tested."""
    schema, rows = training.schema, working.rows[:most]
    positions = list(range(len(schema.columns)))
    if len(positions) > _MOST_COLUMNS:
        tested = dict.fromkeys(tree.nodes.column[~tree.nodes.is_leaf].tolist())
        positions = sorted(list(tested)[:_MOST_COLUMNS])
    target = training.target[rows].tolist()
    labels = target if tree.is_regression else [schema.classes[at] for at in target]
    columns = [(notation.say("name.row"), [str(number) for number in row_numbers[rows]], True)]
    for at in positions:
        column = schema.columns[at]
        cells = _cells(training, at, rows)
        columns.append((show_value(column.name), cells, column.kind != "category"))
    columns.append((show_value(schema.target), list(map(show_value, labels)), tree.is_regression))
    weights = weights_at(training, working.rows, working.fractions)[:most]
    if (weights != 1).any():
        columns.append((notation.say("name.weight"), list(map(notation.count, weights)), True))
    header, cells_by_column, is_figures = zip(*columns, strict=True)
    return Table(header, tuple(zip(*cells_by_column, strict=True)), is_figures)


def _cells(training: Training, position: int, rows: Ints) -> list[str]:
    column, keys = training.schema.columns[position], keys_at(training, position, rows)

    def value(key: int) -> object:
        return column.categories[key] if column.kind == "category" else threshold_of(column, key)

    return ["" if key == MISSING else show_value(value(key)) for key in keys.tolist()]
