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
    labels = [
        notation.exact(each) if tree.is_regression else show_value(schema.classes[each])
        for each in target
    ]
    columns = [(notation.say("name.row"), [str(number) for number in row_numbers[rows]], True)]
    for at in positions:
        column = schema.columns[at]
        cells = _cells(training, at, rows, notation)
        columns.append((show_value(column.name), cells, column.kind != "category"))
    columns.append((show_value(schema.target), labels, tree.is_regression))
    weights = weights_at(training, working.rows, working.fractions)[:most]
    if (weights != 1).any():
        columns.append((notation.say("name.weight"), list(map(notation.count, weights)), True))
    header, cells_by_column, is_figures = zip(*columns, strict=True)
    return Table(header, tuple(zip(*cells_by_column, strict=True)), is_figures)


def _cells(training: Training, position: int, rows: Ints, notation: Notation) -> list[str]:
    column, keys = training.schema.columns[position], keys_at(training, position, rows)

    def shown(key: int) -> str:
        if column.kind == "category":
            return show_value(column.categories[key])
        value = threshold_of(column, key)
        return notation.exact(value) if isinstance(value, float) else show_value(value)

    return ["" if key == MISSING else shown(key) for key in keys.tolist()]
