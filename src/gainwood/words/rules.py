"""The tree as a list of rules: one a leaf, and a fallback wherever a row can find no branch."""

import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from gainwood.settings import Label
from gainwood.tree.conditions import Condition
from gainwood.tree.tree import Test, Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.conditions import describe_all, show_ordered
from gainwood.words.languages import check_language, localised
from gainwood.words.nodes import (
    leads_with_rate,
    positive_rate,
    share_of_rows,
    show_answer,
    show_class_rows,
    show_deviation,
    show_event,
    show_named_rate,
    show_node_rows,
    show_share_of_rows,
)
from gainwood.words.notes import constraint_notes, cost_notes, probability_notes
from gainwood.words.paths import Paths, Unlisted
from gainwood.words.values import LINE_WIDTH, display_width, show_rate, show_share, show_value

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Rule:
    """The conditions under which a row ends at one node, and that node's record in training.

    Attributes
    ----------
    node : int
        What `apply` gives for such a row.
    conditions : tuple
        At most one a column; a row must meet them all.
    prediction : label or float
    rows : float
        The weight of the node's training rows.
    support : float
        Their share of all training rows.
    confidence : float or None
        The share of them that have the predicted class.
    lift : float or None
        The confidence over that class's share of all training rows.
    spread : float or None
        In regression, their standard deviation.
    rate : float or None
        With two classes, the share of them that have the positive one.
    """

    node: int
    conditions: tuple[Condition | Unlisted, ...]
    prediction: Label
    rows: float
    support: float
    confidence: float | None
    lift: float | None
    spread: float | None
    rate: float | None

    def phrases(self, lang: str = "en") -> list[str]:
        """Each condition in words, in brackets if it offers a choice and is not alone."""
        return describe_all(self.conditions, lang=lang)


class Rules(Sequence[Rule]):
    """A tree's rules, one a leaf, in reading order. Printing them gives the text.

    A row meets exactly one of them or of the `fallbacks`, unless C4.5 divides it at a missing
    value.
    """

    def __init__(self, tree: Tree, lang: str = "en") -> None:
        check_language(lang)
        self._tree, self._lang = tree, lang
        self._paths = Paths(tree)
        self._rules = [
            self._rule(node, tuple(self._paths[node].values()))
            for node in tree.nodes.preorder()
            if tree.nodes.n_children[node] == 0
        ]

    def __len__(self) -> int:
        return len(self._rules)

    @overload
    def __getitem__(self, at: int) -> Rule: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Rule]: ...
    def __getitem__(self, at: int | slice) -> Rule | Sequence[Rule]:
        return self._rules[at]

    @cached_property
    def fallbacks(self) -> list[Rule]:
        """The rules for rows that stop at an inner node, whose value there has no branch."""
        fallbacks = []
        for node in self._tree.nodes.preorder():
            if self._tree.nodes.n_children[node] and (left_over := self._paths.left_over(node)):
                conditions = {**self._paths[node], int(self._tree.nodes.column[node]): left_over}
                fallbacks.append(self._rule(node, tuple(conditions.values())))
        return fallbacks

    def records(self, fallbacks: bool = False) -> list[dict[str, Any]]:
        """The rules as plain dictionaries.

        Parameters
        ----------
        fallbacks : bool, default=False
            Add the rules for rows that stop at an inner node.

        Returns
        -------
        list of dict
        """
        figures = ["spread"] if self._tree.is_regression else ["confidence", "lift"]
        if self._tree.positive is not None:
            figures.append("rate")
        joiner, always = self._say("joiner"), self._say("no_conditions")
        return [
            {
                "node": rule.node,
                "conditions": joiner.join(rule.phrases(self._lang)) or always,
                "prediction": rule.prediction,
                **{name: getattr(rule, name) for name in ("rows", "support", *figures)},
            }
            for rule in (self._rules + self.fallbacks if fallbacks else self._rules)
        ]

    def to_frame(self, fallbacks: bool = False) -> "pl.DataFrame":
        """The `records` as a table.

        Parameters
        ----------
        fallbacks : bool, default=False
            As for `records`.

        Returns
        -------
        polars.DataFrame
        """
        import polars as pl

        return pl.DataFrame(self.records(fallbacks), infer_schema_length=None, strict=False)

    def missing_shares(self, rule: Rule) -> dict[str, float]:
        """For each column of a C4.5 rule, the part of a row that meets it with no value there."""
        tree, shares = self._tree, dict[str, float]()
        for node in tree.nodes.path(rule.node)[1:]:
            name = tree.schema.columns[tree.nodes.column[tree.nodes.parent[node]]].name
            shares[name] = shares.get(name, 1.0) * float(tree.share[node])
        return shares

    def __str__(self) -> str:
        blocks = [self._printed(f"{at}.", rule) for at, rule in enumerate(self._rules, 1)]
        if self.fallbacks:
            blocks.append(self._say("fallbacks"))
            blocks += [
                self._printed(self._say("fallback_number", number=at), rule)
                for at, rule in enumerate(self.fallbacks, 1)
            ]
        notes = "\n".join(self._notes())
        return "\n\n".join([*blocks, notes] if notes else blocks)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    def _rule(self, node: int, conditions: tuple[Condition | Unlisted, ...]) -> Rule:
        tree, nodes = self._tree, self._tree.nodes
        rows = float(nodes.weight[node])
        confidence = lift = spread = None
        if tree.is_regression:
            spread = float(nodes.deviation[node])
        else:
            confidence = float(nodes.frequencies[node, tree.decision[node]])
            overall = float(nodes.counts[0, tree.decision[node]] / nodes.weight[0])
            lift = confidence / overall if overall else 0.0
        rate = None if tree.positive is None else positive_rate(tree, node)
        figures = rows, share_of_rows(tree, node), confidence, lift, spread, rate
        return Rule(node, conditions, tree.answer(node), *figures)

    def _say(self, key: str, **fields: object) -> str:
        return say(self._lang, f"rules.{key}", **fields)

    def _printed(self, number: str, rule: Rule) -> str:
        indent = " " * (display_width(number) + 1)
        clauses = [
            self._say("and" if at else "if", condition=text)
            for at, text in enumerate(rule.phrases(self._lang))
        ]
        if clauses:
            clauses[-1] += self._say("after_conditions")
        clauses.append(self._say("then" if clauses else "always", outcome=self._outcome(rule)))
        lines = [" ".join(clauses)]
        if display_width(lines[0]) + len(indent) > LINE_WIDTH:
            lines = clauses
        lines.append(with_commas(self._figures(rule), self._lang))
        if self._tree.divides_rows and len(self._tree.nodes) > 1:
            lines.append(self._votes(rule))
        return f"{number} " + f"\n{indent}".join(lines)

    def _outcome(self, rule: Rule) -> str:
        tree, lang = self._tree, self._lang
        if leads_with_rate(tree):
            rate = show_rate(positive_rate(tree, rule.node), lang)
            return self._say("rate", event=show_event(tree), rate=rate)
        return f"{show_value(tree.schema.target)} = {show_answer(tree, rule.node, lang)}"

    def _figures(self, rule: Rule) -> Iterator[str]:
        tree, node, lang = self._tree, rule.node, self._lang
        by_rate, rows = leads_with_rate(tree), show_node_rows(tree, node, lang)
        if tree.nodes.n_children[node]:
            yield self._say("inner_node", rows=rows)
        elif by_rate:
            yield show_class_rows(tree, node, tree.positive, lang)
            yield show_share_of_rows(tree, node, lang)
        else:
            yield rows
            yield self._say("support", share=show_share(rule.support, lang))
        if not rule.rows:
            return
        if by_rate:
            lift = positive_rate(tree, node) / (positive_rate(tree, 0) or 1)
            yield self._say("times_overall", lift=localised(f"{lift:.2f}", lang))
            yield say(lang, "tree.predicts", answer=show_answer(tree, node))
        elif rule.confidence is None:
            yield self._say("deviation", deviation=show_deviation(tree, node, lang))
        else:
            yield self._say("confidence", share=show_share(rule.confidence, lang))
            yield self._say("lift", lift=localised(f"{rule.lift:.2f}", lang))
            if rule.rate is not None and rule.confidence < 1:
                yield show_named_rate(tree, node, lang)

    def _votes(self, rule: Rule) -> str:
        """What a C4.5 rule adds to the answer of a row that a missing value divides."""
        tree, lang = self._tree, self._lang

        def listed(amounts: Iterable[tuple[Label, float]], sign: str) -> str:
            parts = [show_value(name) + sign + localised(f"{x:.4g}", lang) for name, x in amounts]
            return with_commas(parts, lang)

        shares = zip(tree.schema.classes, tree.value[rule.node].tolist(), strict=True)
        votes = listed(((label, share) for label, share in shares if share), " ")
        factors = listed(self.missing_shares(rule).items(), " × ")
        return self._say("votes_and_factors" if factors else "votes", votes=votes, factors=factors)

    def _notes(self) -> Iterator[str]:
        tree, lang = self._tree, self._lang
        if tree.divides_rows and len(tree.nodes) > 1:
            yield self._say("note.votes")
        yield from cost_notes(tree, lang)
        yield from constraint_notes(tree, lang)
        yield from probability_notes(tree, lang)
        cuts: dict[str, None] = {}
        for node in (tree.nodes.test == Test.THRESHOLD).nonzero()[0].tolist():
            column = tree.schema.columns[tree.nodes.column[node]]
            if column.two_values is not None:
                low, high = (show_ordered(value, lang) for value in column.two_values)
                name, cut = show_value(column.name), show_ordered(tree.threshold(node), lang)
                cuts[self._say("note.two_values", name=name, cut=cut, low=low, high=high)] = None
        yield from cuts


def rules(tree: Tree, lang: str = "en") -> Rules:
    """List a tree's rules, with repeated tests of a column merged into one range or set."""
    return Rules(tree, lang)
