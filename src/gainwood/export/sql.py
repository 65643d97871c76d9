"""A tree as one SQL expression."""

from collections.abc import Callable
from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.export import sql_blend
from gainwood.export.arms import Arm, ArmKind, Outline, subtree_max
from gainwood.export.dialects import find_dialect
from gainwood.export.sql_tests import ConditionWriter
from gainwood.export.sql_values import Speller
from gainwood.runtime.memory import Floats
from gainwood.tree.tree import Tree, decide

SqlOutput = Literal["label", "probabilities", "leaf"]


def to_sql(
    tree: Tree, dialect: str = "duckdb", *, output: SqlOutput = "label", fold_names: bool = False
) -> str:
    """Write SQL that gives each row the tree's answer. `ExportMethods.to_sql` has the details."""
    if output not in get_args(SqlOutput):
        raise InputError(f"output is {output!r}; give 'label', 'probabilities' or 'leaf'.")
    if output == "probabilities" and tree.is_regression:
        raise InputError("A regression tree has no probabilities. Ask for its label or its leaf.")
    speller = Speller(find_dialect(dialect), fold_names=fold_names)
    writer = _SqlWriter(tree, speller)
    if output == "leaf":
        sql = writer.leaf()
    elif output == "probabilities":
        sql = writer.probabilities()
    else:
        sql = writer.number() if tree.is_regression else writer.label()
    speller.check_limits(sql)
    return sql


class _SqlWriter:
    def __init__(self, tree: Tree, speller: Speller) -> None:
        self.tree, self.speller = tree, speller
        self._tests = ConditionWriter(tree, speller)
        self._double = cache(speller.double)

    def leaf(self) -> str:
        return self._case(lambda arm: str(arm.node), "0", self.tree.nodes.is_leaf, divide=False)

    def number(self) -> str:
        return self._value(0, self.tree.nodes.is_leaf)

    def probabilities(self) -> str:
        values = self._each_class(lambda at: self._value(at, self._ends(at)))
        names = map(self.speller.name, self._probability_names())
        return ",\n".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))

    def _probability_names(self) -> list[str]:
        speller = self.speller
        names = [
            f"probability_{str(label).lower() if isinstance(label, bool) else label}"
            for label in self.tree.schema.classes
        ]
        are_distinct = len(set(map(speller.name_key, names))) == len(names)
        if are_distinct and all(map(speller.can_name, names)):
            return names
        return [f"probability_of_class_{at}" for at in range(len(names))]

    def label(self) -> str:
        tree, speller = self.tree, self.speller
        speller.check_one_type(tree.schema.classes, "all the labels")
        labels = [speller.value(label) for label in tree.schema.classes]

        def probability(at: int) -> str:
            return sql_blend.probability(tree, at, self._ends(at), self._tests, speller)

        def sums() -> str:
            if len(labels) == 2:
                return sql_blend.likelier_of_two(probability(0), labels, speller)
            return sql_blend.likeliest(tree, self._each_class(probability), labels, speller)

        return self._answers(
            tree.nodes.is_leaf,
            of_node=lambda node: labels[int(tree.decision[node])],
            of_blend=lambda blend: labels[int(decide(blend[None])[0])],
            sums=sums,
        )

    def _value(self, at: int, ends: NDArray[np.bool_]) -> str:
        return self._answers(
            ends,
            of_node=lambda node: self._double(float(self.tree.value[node, at])),
            of_blend=lambda blend: self._double(float(blend[at])),
            sums=lambda: sql_blend.probability(self.tree, at, ends, self._tests, self.speller),
        )

    def _answers(
        self,
        ends: NDArray[np.bool_],
        of_node: Callable[[int], str],
        of_blend: Callable[[Floats], str],
        sums: Callable[[], str],
    ) -> str:
        """The plain tree and, only if some row can fall through it, C4.5's sums."""
        falls_through = False

        def answer(arm: Arm) -> str:
            nonlocal falls_through
            if arm.kind is ArmKind.STOP:
                return of_node(arm.node)
            blend = self._blend_of_ends(arm.node, ends)
            falls_through |= blend is None
            return "NULL" if blend is None else of_blend(blend)

        plain = self._case(answer, of_node(0), ends, divide=self.tree.divides_rows)
        if not falls_through:
            return plain
        remark = "/* A missing value sends its row down every branch, by their shares of rows. */"
        return f"COALESCE({plain},\n{remark}\n{sums()})"

    def _case(
        self, answer: Callable[[Arm], str], of_root: str, ends: NDArray[np.bool_], *, divide: bool
    ) -> str:
        if ends[0]:
            return of_root
        most_levels = self.speller.dialect.most_cases
        outline = Outline(
            self.tree, divide=divide, most_levels=most_levels, ends=ends, answer=answer
        )
        lines = ["CASE"]
        for level, tests, arm in outline:
            indent = "  " * level
            then = "CASE" if arm.kind is ArmKind.DESCEND else answer(arm)
            if tests:
                lines.append(f"{indent}  WHEN {self._tests.of(*tests)} THEN {then}")
            else:
                lines.append(f"{indent}  ELSE {then}\n{indent}END")
        return "\n".join(lines)

    def _ends(self, at: int) -> NDArray[np.bool_]:
        """The nodes below which one class's probability no longer changes."""
        nodes, value = self.tree.nodes, self.tree.value[:, at]
        ends: NDArray[np.bool_] = subtree_max(nodes, value) == -subtree_max(nodes, -value)
        return ends

    def _blend_of_ends(self, node: int, ends: NDArray[np.bool_]) -> Floats | None:
        """The value of a row that divides at this node, unless that hangs on further tests."""
        children = self.tree.nodes.children(node)
        if not ends[children].all():
            return None
        blend: Floats = (self.tree.share[children, None] * self.tree.value[children]).sum(axis=0)
        return blend

    def _each_class(self, write: Callable[[int], str]) -> list[str]:
        texts, size = [], 0
        for at in range(len(self.tree.schema.classes)):
            texts.append(write(at))
            size += len(texts[-1])
            self.speller.check_size(size)
        return texts
