"""The test of an arm as an SQL condition."""

import datetime as dt
import re
from collections import defaultdict
from typing import Any

from gainwood.export.arms import Arm
from gainwood.export.dialects import Dialect
from gainwood.export.sql_values import Speller, in_groups
from gainwood.table.schema import Category, Column
from gainwood.table.values import microseconds
from gainwood.tree.tree import Tree

_TYPED = re.compile(r"true|false|t|f|yes|no|[\W\d]*(\d[et][\W\d]+z?)?", re.IGNORECASE)
"""What looks like a boolean, a number, a date or a time."""


class ColumnTests:
    """Writes the conditions on one column. Each is true of the arm's cells and of no others."""

    def __init__(self, column: Column, speller: Speller) -> None:
        dialect = speller.dialect
        self._column, self._speller = column, speller
        self._categories: dict[Category, str] = {}
        name = speller.name(column.name)
        name = self._operand = name if "" in column.categories else dialect.cell.format(name)
        types = set(map(type, column.categories))
        speller.check_one_type(column.categories, f"all the values of column {column.name!r}")
        if str in types:
            operand, self._text_end = _text_operand(column, dialect)
            self._operand = operand.format(name)
        elif types == {bool}:
            self._operand = dialect.as_boolean.format(name)
        elif column.kind in ("category", "number", "integer"):
            self._operand = dialect.as_number.format(name)
        else:
            temporal = dialect.temporal.get("instant" if column.utc else column.kind)
            if temporal is None:
                raise speller.refusal(
                    f"it has no type for the {column.kind}s in column {column.name!r}",
                    "Turn them into seconds and fit again",
                )
            self._operand, self._temporal = temporal.operand.format(name), temporal.literal
        holds_numbers = column.kind == "number" or (str not in types and types & {int, float})
        self._nan = dialect.is_nan.format(name) if dialect.is_nan and holds_numbers else None
        self.is_missing = f"{name} IS NULL OR {self._nan}" if self._nan else f"{name} IS NULL"
        self._present = f"{name} IS NOT NULL"

    def test(self, arm: Arm) -> str:
        condition = arm.condition
        if not condition.present:
            return self.is_missing
        if condition.categories is not None:
            test, passes_nan = self._membership(condition.categories, arm.unlisted), arm.unlisted
        elif condition.at_most is not None:
            test, passes_nan = self._comparison(condition.at_most, above=False), False
        elif condition.above is not None:
            test, passes_nan = self._comparison(condition.above, above=True), True
        else:
            test, passes_nan = self._present, True
        if not arm.meets_missing:
            return test
        if condition.missing:
            return f"{test} OR {self.is_missing}"
        return f"{test} AND NOT {self._nan}" if passes_nan and self._nan else test

    def _membership(self, categories: tuple[Category, ...], negated: bool) -> str:
        values = list(map(self._category, categories))
        if len(values) == 1:
            return f"{self._operand} {'<>' if negated else '='} {values[0]}"
        tests = [
            f"{self._operand} {'NOT IN' if negated else 'IN'} ({', '.join(group)})"
            for group in in_groups(values, self._speller.dialect.most_listed)
        ]
        return tests[0] if len(tests) == 1 else f"({(' AND ' if negated else ' OR ').join(tests)})"

    def _category(self, category: Category) -> str:
        if category not in self._categories:
            value = category + self._text_end if isinstance(category, str) else category
            self._categories[category] = self._speller.value(value)
        return self._categories[category]

    def _comparison(self, threshold: Any, *, above: bool) -> str:
        speller, sign = self._speller, ">" if above else "<="
        if self._column.kind == "number":
            return f"{self._operand} {sign} {speller.threshold(threshold)}"
        if self._column.kind == "integer":
            return f"{self._operand} {sign} {threshold}"
        has_clock = self._column.kind in ("datetime", "time")
        if speller.dialect.has_nanoseconds and has_clock and threshold != dt.time.max:
            # A tree drops nanoseconds, so the whole of the threshold's microsecond goes left.
            threshold = self._column.value_of(microseconds(threshold) + 1)
            sign = ">=" if above else "<"
        return f"{self._operand} {sign} {self._temporal.format(speller.temporal(threshold))}"


class ConditionWriter:
    """Writes the conditions of a tree, having checked that its columns can be told apart."""

    def __init__(self, tree: Tree, speller: Speller) -> None:
        columns = [tree.schema.columns[at] for at in tree.tested_columns]
        self._columns = {column.name: ColumnTests(column, speller) for column in columns}
        alike = defaultdict(list)
        for name in tree.schema.names:
            alike[speller.name_key(name)].append(name)
        for names in alike.values():
            if len(names) > 1 and not self._columns.keys().isdisjoint(names):
                raise speller.refusal(
                    f"it takes {names[0]!r} and {names[1]!r} for the same column",
                    "Rename one and fit again",
                )

    def of(self, *arms: Arm) -> str:
        """The condition that a row takes all of these arms."""
        tests = [self._columns[arm.condition.column.name].test(arm) for arm in arms]
        return tests[0] if len(tests) == 1 else " AND ".join(f"({test})" for test in tests)


def _text_operand(column: Column, dialect: Dialect) -> tuple[str, str]:
    """The template of a text column that is compared exactly, and what it appends to the text."""
    texts = list(map(str, column.categories))
    if dialect.guesses_types and all(map(_TYPED.fullmatch, texts)):
        # Cast back to text, a typed column has the database's own spelling. Bare, it still matches.
        return "{0}", ""
    if dialect.exact_padded_text and any(text.endswith(" ") for text in texts):
        return dialect.exact_padded_text, dialect.padded_text_end
    return dialect.exact_text, ""
