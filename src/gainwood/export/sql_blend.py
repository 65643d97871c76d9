"""C4.5's answer for a row with missing values, as nested sums that name each node once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.export.arms import ArmKind, node_arms, note_missing
from gainwood.export.sql_tests import ConditionWriter
from gainwood.export.sql_values import Speller, in_groups
from gainwood.tree.tree import CLASS_TIE, Tree

_MOST_OPERANDS = 50
"""Per sum or function call: SQLite allows 100 arguments, and 1,000 operators above a value."""
_MOST_FACTORS = 16
"""Per product. Multiplying out repeats each factor for every term below it."""
_MOST_CLASSES_WRITTEN_OUT = 3


class _Term(NamedTuple):
    text: str
    brackets: int
    """How deeply they nest in the text."""


class _Part(NamedTuple):
    """One node's place in the sum."""

    stops: str | None
    """What the rows that stop at it or just below it add, unless that is nothing."""
    factors: dict[int, str]
    """For each other child, how much of the row goes there."""


def probability(
    tree: Tree, label: int, ends: NDArray[np.bool_], tests: ConditionWriter, speller: Speller
) -> str:
    """The probability of one class. Each of `ends` has the same probability all the way down.

    A node's value is the sum over its children of the child's value times the part of the row
    that goes there: 1 or 0, or the child's share if the cell is a missing value.
    """
    if ends[0]:
        return speller.double(float(tree.value[0, label]))
    parts = _parts(tree, label, ends, tests, speller)
    most_brackets = speller.dialect.most_brackets
    depth = int(tree.nodes.depth[max(parts)])
    # Where brackets would nest too deep, only every few levels get them; the rest multiply out.
    for stride in range(depth // (most_brackets + 1) + 1, _MOST_FACTORS + 1):
        total = _assemble(tree, parts, stride)
        if total.brackets <= most_brackets:
            return total.text
    raise speller.refusal(
        f"C4.5's rule for missing values, {depth + 1:,} levels deep, needs more nesting than it "
        "can parse",
        f"Fit with max_depth={most_brackets * _MOST_FACTORS // 2}, or use the default tree",
    )


def _parts(
    tree: Tree, label: int, ends: NDArray[np.bool_], tests: ConditionWriter, speller: Speller
) -> dict[int, _Part]:
    def case(outcomes: list[tuple[str, str]]) -> str:
        return f"CASE {' '.join(f'WHEN {test} THEN {then}' for test, then in outcomes)} ELSE 0 END"

    value, share = tree.value[:, label], tree.share
    parts = {}
    waiting = [0]
    while waiting:
        node = waiting.pop()
        arms = note_missing(node_arms(tree, node, ends, divide=True))
        missing = tests.of(arms[0]) if arms[0].kind is ArmKind.DIVIDE else None
        stops = [
            (tests.of(arm), speller.double(float(value[arm.node])))
            for arm in arms
            if arm.kind is ArmKind.STOP and value[arm.node]
        ]
        of_ends = sum(share[at] * value[at] for at in tree.nodes.children(node) if ends[at])
        if missing and (stops or of_ends):
            stops.insert(0, (missing, speller.double(float(of_ends))))
        factors = {}
        for arm in arms:
            if arm.kind is ArmKind.DESCEND:
                divided = [(missing, speller.double(float(share[arm.node])))] if missing else []
                factors[arm.node] = case([*divided, (tests.of(arm), "1")])
        parts[node] = _Part(case(stops) if stops else None, factors)
        waiting += factors
    return parts


def _assemble(tree: Tree, parts: dict[int, _Part], stride: int) -> _Term:
    """The whole sum, with brackets on every `stride`th level."""
    below: dict[int, list[_Term]] = {}
    for node in sorted(parts, reverse=True):
        stops, factors = parts[node]
        terms = [_Term(stops, 0)] if stops else []
        level, rest = divmod(int(tree.nodes.depth[node]), stride)
        times = f"\n{'    ' * (level + 1)}* "
        for child, factor in factors.items():
            terms += [_Term(factor + times + text, depth) for text, depth in below.pop(child)]
        below[node] = terms if rest else [_sum(terms, level)]
    return below[0][0]


def _sum(terms: list[_Term], level: int) -> _Term:
    if len(terms) <= 1:
        return terms[0] if terms else _Term("0", 0)
    if len(terms) > _MOST_OPERANDS:
        return _sum([_sum(group, level) for group in in_groups(terms, _MOST_OPERANDS)], level)
    line = "\n" + "    " * level
    text = f"({line}  {f'{line}  + '.join(term.text for term in terms)}{line})"
    return _Term(text, 1 + max(term.brackets for term in terms))


def likelier_of_two(first: str, labels: list[str], speller: Speller) -> str:
    """The label for a row whose first class has the probability `first`."""
    half = speller.double(0.5 - CLASS_TIE / 2)
    return f"CASE\n  WHEN {first} >= {half} THEN {labels[0]}\n  ELSE {labels[1]}\nEND"


def likeliest(tree: Tree, probabilities: list[str], labels: list[str], speller: Speller) -> str:
    """The first label whose probability is within CLASS_TIE of the largest, as `decide` has it.

    Written out, each probability is repeated for every class before it. With more than a few
    classes they are named instead, or searched.
    """
    dialect = speller.dialect
    row = "p"
    while any(name.lower().startswith(row) for name in tree.schema.names):
        row += "_"
    if len(labels) > _MOST_CLASSES_WRITTEN_OUT and dialect.searches_classes:
        return _searched(row, probabilities, labels, speller)
    if len(labels) > _MOST_CLASSES_WRITTEN_OUT and dialect.with_values:
        values = ",".join(f"\n{text} AS {row}{at}" for at, text in enumerate(probabilities))
        result = _written_out([f"{row}.{row}{at}" for at in range(len(labels))], labels, speller)
        return dialect.with_values.format(result=result, values=values, row=row)
    speller.check_size(sum(len(text) * (at + 1) for at, text in enumerate(probabilities)))
    return _written_out(probabilities, labels, speller)


def _written_out(probabilities: list[str], labels: list[str], speller: Speller) -> str:
    # A class that fails its test is not the top one, so later tests can leave it out.
    lines = [
        f"  WHEN {own} >= {_bar(probabilities[at + 1 :], speller)} THEN {labels[at]}"
        for at, own in enumerate(probabilities[:-1])
    ]
    return "\n".join(["CASE", *lines, f"  ELSE {labels[-1]}", "END"])


def _searched(name: str, probabilities: list[str], labels: list[str], speller: Speller) -> str:
    def by_position(texts: list[str]) -> str:
        return "".join(f"\nWHEN {at} THEN {text}" for at, text in enumerate(texts)) + "\nEND"

    positions = " UNION ALL ".join(f"SELECT {at} AS {name}" for at in range(len(labels)))
    # RAND() keeps MariaDB from caching the subquery by its columns, where 'Oak' may pass for 'oak'.
    return (
        f"CASE (SELECT MIN({name}) FROM ({positions}) AS classes\n"
        f"WHERE RAND() >= 0\n"
        f"AND CASE {name}{by_position(probabilities)} >= {_bar(probabilities, speller)})"
        f"{by_position(labels)}"
    )


def _bar(probabilities: list[str], speller: Speller) -> str:
    """What a probability must reach to count as the largest of these."""
    while len(probabilities) > 1:
        probabilities = [
            speller.dialect.greatest(group) if len(group) > 1 else group[0]
            for group in in_groups(probabilities, _MOST_OPERANDS)
        ]
    return f"{probabilities[0]} - {CLASS_TIE}"
