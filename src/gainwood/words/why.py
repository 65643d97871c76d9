"""Why a row got its answer, in one line of plain words."""

import datetime as dt
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from gainwood.runtime.memory import Ints
from gainwood.table.containers import find_columns, open_table
from gainwood.table.encode import encode_for
from gainwood.table.raw import Raw
from gainwood.table.schema import Category
from gainwood.table.series import read_series
from gainwood.table.values import as_category, has_zone, plain
from gainwood.tree.conditions import Condition
from gainwood.tree.predict import apply
from gainwood.tree.single_row import LazyCells, Walker
from gainwood.tree.tree import Tree, decide
from gainwood.words.catalogue import messages, say, with_and, with_commas
from gainwood.words.conditions import describe, is_range_of_levels, show_ordered
from gainwood.words.nodes import (
    leads_with_rate,
    listed_classes,
    positive_rate,
    show_answer,
    show_class_rows,
    show_contents,
    show_event,
    show_named_rate,
    show_share_of_rows,
)
from gainwood.words.notes import cost_notes
from gainwood.words.paths import Paths
from gainwood.words.values import show_rate, show_share, show_value

_MOST_VALUES = 4
_MOST_PARTS = 5

Clause = Callable[[Any], str]
"""Words what the row's value in one column meant."""


def why(tree: Tree, row: Any, lang: str = "en") -> str:
    """Say how one row came to its answer, with its own values and the leaf's counts.

    A row is a dict from column names to values, or anything else that `predict_one` takes.
    """
    reasons = _Reasons(tree, lang)
    cells, columns = reasons.walker.cells(row), tree.schema.columns
    return reasons.of_row(lambda at: plain(cells[at], columns[at].name))


def why_rows(tree: Tree, frame: Any, lang: str = "en") -> list[str]:
    """`why` for every row of a table."""
    table, columns = open_table(frame), tree.schema.columns
    ends = apply(tree, encode_for(tree.schema, table, tree.tested_columns))
    positions = find_columns(tree.schema, table, tree.tested_columns)
    coded = {}
    for at in tree.tested_columns:
        name, is_category = columns[at].name, columns[at].kind == "category"
        raw = read_series(table.series(positions[at]), name, is_category).as_codes()
        coded[at] = raw._replace(labels=[*raw.labels, None])  # A missing value's code is -1.
    reasons, lines = _Reasons(tree, lang), np.empty(table.n_rows, dtype=object)
    order = np.argsort(ends, kind="stable")
    nodes, starts = np.unique(ends[order], return_index=True)
    for node, rows in zip(nodes.tolist(), np.split(order, starts[1:]), strict=False):
        lines[rows] = np.array(reasons.of_rows(node, rows, coded), dtype=object)
    return lines.tolist()


class _Reasons:
    """Words one tree's reasons, and keeps what rows that end alike have in common."""

    def __init__(self, tree: Tree, lang: str) -> None:
        self._lang = lang
        self.tree, self.walker, self._paths = tree, Walker(tree), Paths(tree)
        self._target = show_value(tree.schema.target)
        self._clauses_of: dict[int, dict[int, Clause]] = {}
        self._clause_of: dict[int, Clause] = {}
        self._contents_of: dict[int, str] = {}

    def of_row(self, value_at: Callable[[int], Any]) -> str:
        parts = list(self.walker.ends(LazyCells(value_at, len(self.tree.schema.columns))))
        if len(parts) > 1:
            return self._blend(parts, value_at)
        node = parts[0][0]
        clauses = [clause(value_at(at)) for at, clause in self._clauses(node).items()]
        opening, closing = self._opening_and_closing(node)
        return opening + with_and(clauses, self._lang) + closing

    def of_rows(self, node: int, rows: Ints, coded: dict[int, Raw]) -> list[str]:
        """The reasons of the rows that end, or divide, at one node."""
        if self.tree.divides_rows and self.tree.nodes.n_children[node]:
            return [self.of_row(partial(_value_in, coded, row)) for row in rows.tolist()]
        opening, closing = self._opening_and_closing(node)
        worded = []
        for at, clause in self._clauses(node).items():
            values = map(coded[at].labels.__getitem__, coded[at].values[rows].tolist())
            worded.append(map(clause, values))
        if not worded:
            return [opening + closing] * len(rows)
        return [
            opening + with_and(clauses, self._lang) + closing
            for clauses in zip(*worded, strict=True)
        ]

    def _say(self, key: str, **fields: object) -> str:
        return say(self._lang, f"reasons.{key}", **fields)

    def _opening_and_closing(self, node: int) -> tuple[str, str]:
        """What stands before and after the clauses of a row that ends at `node`."""
        tree, lang = self.tree, self._lang
        is_alone = len(tree.nodes) == 1
        if leads_with_rate(tree):
            rate, overall = (show_rate(positive_rate(tree, at), lang) for at in (node, 0))
            key = "rate" if is_alone else "rate_and_overall"
            outcome = self._say(key, event=show_event(tree), rate=rate, overall=overall)
        else:
            outcome = f"{self._target} = {show_answer(tree, node, lang)}"
        opening = self._say("for_every_row" if is_alone else "because", outcome=outcome)
        sentences = [self._say("full_stop"), *self._evidence(node)]
        return opening, say(lang, "common.between_sentences").join(sentences)

    def _evidence(self, node: int) -> Iterator[str]:
        """The sentences on the training rows behind a node's answer."""
        tree, lang, nodes = self.tree, self._lang, self.tree.nodes
        place = "only_leaf" if len(nodes) == 1 else "node" if nodes.n_children[node] else "leaf"
        if leads_with_rate(tree):
            part = show_class_rows(tree, node, tree.positive, lang)
            share = show_share_of_rows(tree, node, lang)
            yield self._say(f"{place}_by_rate", part=part, share=share)
            yield self._prediction(node)
        else:
            contents = self._contents(node)
            if tree.positive is not None and nodes.counts[node].all():
                rate = show_named_rate(tree, node, lang)
                contents = self._say("contents_and_rate", contents=contents, rate=rate)
            yield self._say(place, contents=contents)
        if nodes.counts[node, tree.decision[node]] < nodes.counts[node].max():
            yield from cost_notes(tree, lang)

    def _prediction(self, node: int) -> str:
        """The answer, and the probability where that is not the printed rate."""
        tree, lang = self.tree, self._lang
        probability = show_rate(float(tree.value[node, tree.positive]), lang)
        key = "smoothed" if tree.settings.class_weight is None else "reweighted"
        if probability == show_rate(positive_rate(tree, node), lang):
            key = "prediction"
        answer, event = show_answer(tree, node), show_event(tree)
        return self._say(key, answer=answer, event=event, probability=probability)

    def _contents(self, node: int) -> str:
        if node not in self._contents_of:
            self._contents_of[node] = show_contents(self.tree, node, self._lang)
        return self._contents_of[node]

    def _clause(self, condition: Condition) -> Clause:
        # Paths share their conditions and keep them alive; hashing one would read all categories.
        if id(condition) not in self._clause_of:
            self._clause_of[id(condition)] = cache(_met(condition, self._lang))
        return self._clause_of[id(condition)]

    def _clauses(self, node: int) -> dict[int, Clause]:
        if node not in self._clauses_of:
            clauses = {at: self._clause(condition) for at, condition in self._paths[node].items()}
            if self.tree.nodes.n_children[node]:
                at = int(self.tree.nodes.column[node])
                column = self.tree.schema.columns[at]
                clauses.pop(at, None)
                clauses[at] = partial(
                    _unmet, show_value(column.name), set(column.categories), self._lang
                )
            self._clauses_of[node] = clauses
        return self._clauses_of[node]

    def _blend(self, parts: list[tuple[int, float]], value_at: Callable[[int], Any]) -> str:
        """C4.5's answer for a row that a missing value divided among several ends."""
        tree, classes, lang = self.tree, self.tree.schema.classes, self._lang
        blend = np.sum([part * tree.value[node] for node, part in parts], axis=0)
        answer = show_value(classes[decide(blend[None])[0]])
        missing = [at for node, _ in parts for at in self._paths[node] if value_at(at) is None]
        names = [show_value(tree.schema.columns[at].name) for at in dict.fromkeys(missing)]
        parts.sort(key=lambda end: -end[1])
        ends = []
        for node, part in parts[:_MOST_PARTS]:
            path = self._paths[node]
            clauses = [
                describe(path[at], lang=lang, most_values=_MOST_VALUES)
                if value_at(at) is None
                else clause(value_at(at))
                for at, clause in self._clauses(node).items()
            ]
            where, contents = with_and(clauses, lang), self._contents(node)
            share = show_share(part, lang)
            ends.append(self._say("part", share=share, where=where, contents=contents))
        if len(parts) > _MOST_PARTS:
            rest = sum(part for _, part in parts[_MOST_PARTS:])
            ends.append(self._say("other_parts", share=show_share(rest, lang)))
        likeliest, _ = listed_classes(blend, _MOST_PARTS)
        chances = [f"{show_value(classes[at])} {show_share(blend[at], lang)}" for at in likeliest]
        return self._say(
            "divided_at_one" if len(names) == 1 else "divided_at_several",
            outcome=f"{self._target} = {answer}",
            names=with_and(names, lang),
            parts=say(lang, "common.semicolon").join(ends),
            blend=with_commas(chances, lang),
        )


def _met(condition: Condition, lang: str) -> Clause:
    """The clause of a value that met a condition."""
    name, wording = show_value(condition.column.name), messages(lang, "reasons")["value"]
    test = describe(
        replace(condition, missing=False), with_name=False, lang=lang, most_values=_MOST_VALUES
    )
    if_missing = wording["missing_goes_with" if condition.present else "missing"]
    key = "goes_with" if condition.column.two_values else "within"
    if condition.categories is not None:
        key = "one_of" if len(condition.categories) > 1 else "plain"
        key = "within" if is_range_of_levels(condition) else key
    speak_for_themselves = condition.column.two_values or ()

    def clause(value: Any) -> str:
        if value is None:
            return if_missing.format(name=name, test=test)
        if condition.categories is not None:
            shown = _show_category(as_category(value))
        else:
            # In UTC, as the threshold beside it is.
            shown = show_ordered(value.astimezone(dt.UTC) if has_zone(value) else value, lang)
        message = wording["plain" if value in speak_for_themselves else key]
        return message.format(name=name, value=shown, test=test)

    return clause


def _unmet(name: str, categories: set[Category], lang: str, value: Any) -> str:
    """The clause of a value that found no branch."""
    if value is None:
        return say(lang, "reasons.value.missing_stops", name=name)
    value = as_category(value)
    key = "unseen_here" if value in categories else "unseen"
    return say(lang, f"reasons.value.{key}", name=name, value=_show_category(value))


def _show_category(value: Category) -> str:
    """The word "missing" is quoted, so that "x is missing" always means that there is no value."""
    return '"missing"' if value == "missing" else show_value(value)


def _value_in(coded: dict[int, Raw], row: int, at: int) -> Any:
    return coded[at].labels[coded[at].values[row]]
