"""A tree as a Python module that needs only the standard library."""

import inspect
import keyword
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator

from gainwood.errors import InputError
from gainwood.export import python_cells
from gainwood.export.arms import Arm, ArmKind, Outline, node_arms, note_missing
from gainwood.table.schema import Column
from gainwood.tree.tree import CLASS_TIE, Tree

_MOST_BLENDED_LEVELS = 500
"""C4.5's module makes one call for each level, and Python allows 1,000 in all."""
_LONGEST_VARIABLE = 40
_RESERVED = {"row", "Answer", "datetime", "float"}

_HEADER = '''\
"""A decision tree, written by gainwood.

A row is {row}, with None or NaN for a missing value.
"""
'''
_PREDICT = '''\
def predict(row):
    """The tree's prediction for one row."""
    return answer(row).prediction
'''
_PREDICT_PROBA = '''\
def predict_proba(row):
    """The probability of each of CLASSES."""
    return answer(row).probabilities
'''
_APPLY = '''\
def apply(row):
    """The number of the node that answers the row."""
    return answer(row).node
'''
_BLEND = f'''\
def _blend(node, *branches):
    """A missing value sends its row down every branch, by their shares of the training rows."""
    total = [0.0] * len(CLASSES)
    for share, probabilities in branches:
        total = [so_far + share * p for so_far, p in zip(total, probabilities)]
    bar = max(total) - {CLASS_TIE}
    first = next(at for at, p in enumerate(total) if p >= bar)
    return Answer(CLASSES[first], tuple(total), node)
'''


def to_python(tree: Tree) -> str:
    """Write a module that answers one row. `ExportMethods.to_python` has the details."""
    schema, writer = tree.schema, _PythonWriter(tree)
    blends = tree.divides_rows and len(tree.nodes) > 1
    helpers = _with_their_helpers(_reader(schema.columns[at]) for at in tree.tested_columns)
    modules = [name for name in ("datetime", "numbers") if f"{name}." in "".join(helpers)]
    row = "a dict of cells by column name" if schema.named else "a list of cells in table order"
    fields = "prediction node" if tree.is_regression else "prediction probabilities node"
    top = [
        _HEADER.format(row=row),
        *(f"import {name}" for name in modules),
        "from collections import namedtuple\n",
        f"TARGET = {_literal(schema.target)}",
        *([] if tree.is_regression else [f"CLASSES = {_tuple(schema.classes)}"]),
        f'Answer = namedtuple("Answer", "{fields}")\n',
    ]
    parts = [
        "\n".join(top),
        *(writer.function_per_node() if blends else [writer.one_function()]),
        _PREDICT,
        *([] if tree.is_regression else [_PREDICT_PROBA]),
        _APPLY,
        *([_BLEND] if blends else []),
        *helpers,
    ]
    return "\n\n".join(parts)


class _PythonWriter:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._variables = _variables(tree.schema.columns[at].name for at in tree.tested_columns)

    def one_function(self) -> str:
        lines = ["def answer(row):", *map(self._read, self._tree.tested_columns)]
        if len(self._tree.nodes) == 1:
            lines.append(f"    return {self._answer(0)}")
        else:
            lines.append("")
            for level, tests, arm in Outline(self._tree):
                then = None if arm.kind is ArmKind.DESCEND else self._answer(arm.node)
                lines += self._statement(level, tests, then)
        return "\n".join([*lines, ""])

    def function_per_node(self) -> Iterator[str]:
        """For C4.5, where a missing value needs the answer of every subtree."""
        tree, nodes, is_leaf = self._tree, self._tree.nodes, self._tree.nodes.is_leaf
        if len(nodes.levels) > _MOST_BLENDED_LEVELS:
            raise InputError(
                f"Cannot write Python for missing values divided over {len(nodes.levels) - 1:,} "
                f"levels. Fit with max_depth below {_MOST_BLENDED_LEVELS}, or export it to ONNX."
            )
        for node in nodes.preorder():
            if is_leaf[node]:
                continue
            name = f"_node_{node}" if node else "answer"
            lines = [f"def {name}(row):", self._read(int(nodes.column[node]))]
            arms = note_missing(node_arms(tree, node, is_leaf, divide=True))
            for arm in arms:
                if arm.kind is ArmKind.DIVIDE:
                    then = self._blend(node)
                else:
                    stops = arm.kind is ArmKind.STOP
                    then = self._answer(arm.node) if stops else f"_node_{arm.node}(row)"
                lines += self._statement(0, () if arm is arms[-1] else (arm,), then)
            yield "\n".join([*lines, ""])

    def _read(self, at: int) -> str:
        schema = self._tree.schema
        column = schema.columns[at]
        key = _literal(column.name) if schema.named else at
        return f"    {self._variables[column.name]} = {_reader(column)}(row[{key}])"

    def _statement(self, level: int, tests: tuple[Arm, ...], then: str | None) -> list[str]:
        indent = "    " * (level + 1)
        if not tests:
            return [f"{indent}return {then}"]
        (arm,) = tests  # Tests are joined only where an outline's levels are limited.
        test = f"{indent}if {self._test(arm)}:"
        return [test] if then is None else [test, f"{indent}    return {then}"]

    def _test(self, arm: Arm) -> str:
        condition = arm.condition
        cell = self._variables[condition.column.name]
        if not condition.present:
            return f"{cell} is None"
        if condition.categories is not None:
            values = ", ".join(map(_literal, condition.categories))
            if len(condition.categories) == 1:
                test = f"{cell} {'!=' if arm.unlisted else '=='} {values}"
            else:
                test = f"{cell} {'not in' if arm.unlisted else 'in'} {{{values}}}"
        elif condition.at_most is not None:
            test = f"{cell} <= {_literal(condition.at_most)}"
        elif condition.above is not None:
            test = f"{cell} > {_literal(condition.above)}"
        else:
            return f"{cell} is not None"
        if arm.meets_missing and condition.missing:
            return f"{cell} is None or {test}"
        fails_on_none = condition.categories is not None and not arm.unlisted
        return f"{cell} is not None and {test}" if arm.meets_missing and not fails_on_none else test

    def _answer(self, node: int) -> str:
        tree = self._tree
        probabilities = "" if tree.is_regression else f"{self._probabilities(node)}, "
        return f"Answer({_literal(tree.answer(node))}, {probabilities}node={node})"

    def _probabilities(self, node: int) -> str:
        return repr(tuple(self._tree.value[node].tolist()))

    def _blend(self, node: int) -> str:
        lines = ["_blend(", f"    {node},"]
        for child in self._tree.nodes.children(node):
            is_inner = self._tree.nodes.n_children[child]
            value = f"_node_{child}(row).probabilities" if is_inner else self._probabilities(child)
            lines.append(f"    ({float(self._tree.share[child])!r}, {value}),")
        return "\n        ".join([*lines, ")"])


def _literal(value: object) -> str:
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    written = repr(value)
    if isinstance(value, str) and "'" not in value and '"' not in value:
        return f'"{written[1:-1]}"'
    return written


def _tuple(values: tuple[object, ...]) -> str:
    return f"({', '.join(map(_literal, values))}{',' if len(values) == 1 else ''})"


def _variables(names: Iterable[str]) -> dict[str, str]:
    """A distinct variable for each column, as close to its name as Python allows."""
    variables, taken = {}, set(_RESERVED)
    for name in names:
        # Python compares identifiers in this normal form.
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
        stem = unicodedata.normalize("NFKC", "_".join(words)[:_LONGEST_VARIABLE])
        stem = next(option for option in (stem, f"x_{stem}", "x") if option.isidentifier())
        variable, number = stem, 1
        while variable in taken or keyword.iskeyword(variable):
            number += 1
            variable = f"{stem}_{number}"
        taken.add(variable)
        variables[name] = variable
    return variables


def _reader(column: Column) -> str:
    """The function of `python_cells` that reads this column."""
    if column.utc:
        return "_instant"
    if column.kind != "category":
        return "_exact_number" if column.kind == "integer" else f"_{column.kind}"
    is_text = {isinstance(category, str) for category in column.categories}
    if len(is_text) > 1:
        return "_text_or_number"
    return "_text" if True in is_text else "_exact_number"


def _with_their_helpers(names: Iterable[str]) -> list[str]:
    """The source of these functions of `python_cells`, and of those that they call."""
    sources, waiting = {}, set(names)
    while waiting:
        name = waiting.pop()
        sources[name] = re.sub("  # noqa.*", "", inspect.getsource(getattr(python_cells, name)))
        waiting |= set(re.findall(r"\b(_[a-z_]+)\(", sources[name])) - sources.keys()
    return [sources[name] for name in sorted(sources)]
