"""One row through a tree, in plain Python: quicker than encoding it, and easy to follow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.runtime.memory import Floats, key_floats
from gainwood.settings import Label
from gainwood.table import values as cell
from gainwood.table.containers import absent_columns, find_columns, open_table
from gainwood.table.schema import Category
from gainwood.table.series import first_cell, is_a
from gainwood.tree.routing import NO_VALUE, NOT_LISTED
from gainwood.tree.tree import Test, Tree, decide

_NUMBERS = {float, int, np.float64, np.float32, np.int64}
_NO_CATEGORIES: dict[Category, int] = {}


class Walker:
    """Answers for single rows.

    A row is a mapping from column names, a pandas Series, a named tuple, a table of one row, or a
    sequence in the order of the schema's columns.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        nodes, schema = tree.nodes, tree.schema
        self._names = schema.names
        # A dict need not have the untested columns, so a tested one stands in their places.
        keys = [self._names[max(tree.tested_columns, default=0)]] * len(self._names)
        for at in tree.tested_columns:
            keys[at] = self._names[at]
        # A second name makes the result a tuple even for one column.
        self._pick = itemgetter(*keys, keys[0])
        self._answers = tree.answers
        # For each inner node: column, first child, cut if the column is of floats, branches.
        self._steps: list[tuple[int, int, float | None, dict[Category, int]] | None] = []
        categories, branches = nodes.listed_category.tolist(), nodes.listed_branch.tolist()
        arrays = nodes.test, nodes.column, nodes.first_child, key_floats(nodes.cut)
        for node, (test, at, first, cut) in enumerate(
            zip(*map(np.ndarray.tolist, arrays), strict=True)
        ):
            column, by_category = schema.columns[at], _NO_CATEGORIES
            if test == Test.CATEGORIES:
                listed = nodes.listed(node)
                values = map(column.categories.__getitem__, categories[listed])
                by_category = dict(zip(values, branches[listed], strict=True))
            is_float = test == Test.THRESHOLD and column.kind == "number"
            self._steps.append(
                (at, first, cut if is_float else None, by_category) if test else None
            )

    def predict(self, row: Any) -> Label:
        """The row's label, or its number in regression."""
        cells = self.cells(row)
        node, branch = self._descend(0, cells)
        if branch == NO_VALUE and self.tree.divides_rows:
            return self.tree.schema.classes[int(decide(self._blend(node, cells)[None])[0])]
        return self._answers[node]

    def values(self, row: Any) -> Floats:
        """The row's class probabilities, or its one prediction in regression."""
        return self._blend(0, self.cells(row))

    def apply(self, row: Any) -> int:
        """The node where the row ends, or first divides."""
        return self._descend(0, self.cells(row))[0]

    def ends(self, cells: Sequence[Any], start: int = 0) -> Iterator[tuple[int, float]]:
        """Each node where a part of a row ends, and that part. C4.5 divides rows."""
        tree = self.tree
        waiting = [(start, 1.0)]
        while waiting:
            node, part = waiting.pop()
            node, branch = self._descend(node, cells)
            if branch == NO_VALUE and tree.divides_rows:
                children = reversed(tree.nodes.children(node))
                waiting.extend((child, part * tree.share[child]) for child in children)
            else:
                yield node, part

    def branch(self, node: int, value: Any) -> int:
        """The branch of an inner node that takes a value; if none does, NO_VALUE or NOT_LISTED."""
        nodes, step = self.tree.nodes, self._steps[node]
        assert step is not None
        at, _, float_cut, by_category = step
        column = self.tree.schema.columns[at]
        value = cell.plain(value, column.name)
        if value is None:
            return int(nodes.missing_branch[node])
        if by_category:
            category = cell.as_category(value)
            if category not in by_category:
                cell.check_unseen(category, column)
            return by_category.get(category, NOT_LISTED)
        number = cell.comparable(value, column)
        if float_cut is not None:
            return int(number > float_cut)
        return int(nodes.test[node] == Test.THRESHOLD and number > int(nodes.cut[node]))

    def cells(self, row: Any) -> Sequence[Any]:
        """The row's cells, by position in the schema. Use only those of tested columns."""
        if type(row) is dict:
            try:
                return self._pick(row)
            except KeyError:
                pass
        is_flat = type(row) in (list, tuple) or (type(row) is np.ndarray and row.ndim == 1)
        if is_flat and len(row) == len(self._names):
            return row
        return self._cells_of_any(row)

    def _cells_of_any(self, row: Any) -> Sequence[Any]:
        schema = self.tree.schema
        if is_a(row, "pandas", "Series"):
            row = dict(zip(row.index, row.array, strict=True))
        if isinstance(row, np.void):
            row = np.array([row])
        elif isinstance(row, Mapping | list | tuple) or getattr(row, "ndim", 2) == 1:
            if isinstance(row, Mapping) and not row:
                raise absent_columns([self._names[at] for at in self.tree.tested_columns or [0]])
            row = [row]
        elif not hasattr(row, "n_rows") and not hasattr(row, "shape"):
            raise InputError(
                f"A row cannot be a {type(row).__name__}. Give a dict from column names to values."
            )
        table = open_table(row)
        if table.n_rows != 1:
            raise InputError(f"Expected one row, not {table.n_rows:,}. For a table, use predict.")
        positions = find_columns(schema, table, self.tree.tested_columns)
        return LazyCells(lambda at: first_cell(table.series(positions[at])), len(positions))

    def _descend(self, node: int, cells: Sequence[Any]) -> tuple[int, int]:
        """The last node reached undivided and, if that is no leaf, why the row stops."""
        steps = self._steps
        while step := steps[node]:
            at, first, cut, by_category = step
            value = cells[at]
            if cut is None:
                if type(value) is str and value in by_category:
                    node = first + by_category[value]
                    continue
            elif type(value) is float:
                if value == value:
                    node = first + 1 if value > cut else first
                    continue
            elif type(value) in _NUMBERS and value == value:
                node = first + 1 if cell.as_float(value) > cut else first
                continue
            branch = self.branch(node, value)
            if branch < 0:
                return node, branch
            node = first + branch
        return node, 0

    def _blend(self, start: int, cells: Sequence[Any]) -> Floats:
        value = self.tree.value
        blend = np.zeros(value.shape[1])
        for node, part in self.ends(cells, start):
            blend += part * value[node]
        return blend


class LazyCells(Sequence[Any]):
    """A row whose cells are fetched when asked for, since a path tests few columns."""

    def __init__(self, value_at: Callable[[int], Any], n_columns: int) -> None:
        self._value_at, self._n_columns = value_at, n_columns

    def __len__(self) -> int:
        return self._n_columns

    def __getitem__(self, at: Any) -> Any:
        return self._value_at(at)
