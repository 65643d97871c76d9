"""Each column's best split of one node, as the editor lists them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

from gainwood.engine.candidates import SplitSearch
from gainwood.learn.operations import NodeOperations
from gainwood.table.schema import Category, Threshold
from gainwood.tree.conditions import Condition, branch_conditions
from gainwood.tree.tree import Test, Tree
from gainwood.words.catalogue import say
from gainwood.words.conditions import describe
from gainwood.words.languages import check_language, localised
from gainwood.words.layout import aligned
from gainwood.words.nodes import show_contents, show_positive
from gainwood.words.values import show_count, show_estimate, show_rate, show_value

if TYPE_CHECKING:
    import polars as pl

_MOST_VALUES, _MOST_BRANCHES = 4, 6


@dataclass(frozen=True)
class Branch:
    """The rows that take one branch of a candidate.

    Attributes
    ----------
    condition : Condition
    rows : float
        Their weight. The rows that C4.5 divides among the branches are in none.
    counts : tuple of float
        That of each class; empty in regression.
    mean : float or None
        Their mean target, in regression.
    """

    condition: Condition
    rows: float
    counts: tuple[float, ...]
    mean: float | None


@dataclass(frozen=True)
class Candidate:
    """One column's best split.

    Attributes
    ----------
    column : str
    gain : float
        The fall in the learner's impurity: bits, for entropy.
    corrected_gain : float
        Less what the learner charges a column for offering many splits.
    gain_ratio : float or None
        By which C4.5 chooses.
    is_best : bool
        Whether the learner, judging this node alone, would take it.
    threshold, groups
        What `Editor.split` takes as `at` and as `groups`; None where the test has none.
    branches : tuple of Branch
    """

    column: str
    gain: float
    corrected_gain: float
    gain_ratio: float | None
    is_best: bool
    threshold: Threshold | None
    groups: tuple[tuple[Category, ...], ...] | None
    branches: tuple[Branch, ...]


def show_gain(tree: Tree, gain: float, lang: str) -> str:
    """A candidate's gain. In regression its size depends on the target's unit."""
    return show_estimate(gain, lang=lang) if tree.is_regression else localised(f"{gain:.4f}", lang)


def list_candidates(tree: Tree, operations: NodeOperations, search: SplitSearch) -> list[Candidate]:
    """The splits that a search found, the best first."""
    schema, candidates = operations.training.schema, []
    for found in filter(None, search.with_every_stump().candidates):
        nodes = operations.stump_of(found)
        stump = replace(tree, schema=schema, nodes=nodes)
        conditions = branch_conditions(stump, 0)
        branches = [
            Branch(condition, float(counts.sum()), (), float(mean))
            if tree.is_regression
            else Branch(condition, float(counts.sum()), tuple(counts.tolist()), None)
            for condition, counts, mean in zip(
                conditions, nodes.counts[1:], nodes.mean[1:], strict=True
            )
        ]
        candidates.append(
            Candidate(
                schema.columns[found.column].name,
                found.gain,
                found.gain - found.correction,
                found.gain_ratio,
                found.column == search.winner,
                stump.threshold(0) if nodes.test[0] == Test.THRESHOLD else None,
                tuple(each.categories for each in conditions if each.categories) or None,
                tuple(branches),
            )
        )
    return sorted(
        candidates,
        key=lambda each: (not each.is_best, -(each.gain_ratio or 0), -each.corrected_gain),
    )


class Candidates(Sequence[Candidate]):
    """A node's candidates, the best first. Printing them gives a table."""

    def __init__(self, tree: Tree, node: int, candidates: list[Candidate], lang: str) -> None:
        check_language(lang)
        self._tree, self._node, self._candidates, self._lang = tree, node, candidates, lang

    def __len__(self) -> int:
        return len(self._candidates)

    @overload
    def __getitem__(self, at: int) -> Candidate: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Candidate]: ...
    def __getitem__(self, at: int | slice) -> Candidate | Sequence[Candidate]:
        return self._candidates[at]

    def records(self) -> list[dict[str, Any]]:
        """The candidates as plain dictionaries, with each branch's condition in words.

        Returns
        -------
        list of dict
        """
        return [
            {
                "column": each.column,
                **{name: getattr(each, name) for name in self._figures()},
                "is_best": each.is_best,
                "branches": [describe(x.condition, lang=self._lang) for x in each.branches],
                "rows": [branch.rows for branch in each.branches],
            }
            for each in self
        ]

    def to_frame(self) -> "pl.DataFrame":
        """The `records` as a table.

        Returns
        -------
        polars.DataFrame
        """
        import polars as pl

        return pl.DataFrame(self.records())

    def __repr__(self) -> str:
        lang, contents = self._lang, show_contents(self._tree, self._node, self._lang)
        title = say(lang, "edit.node", node=self._node, contents=contents)
        if not self:
            return f"{title}\n{say(lang, 'edit.no_candidates')}"
        figures = self._figures()
        header = [say(lang, f"edit.{key}") for key in ("column", *figures, "branch", "rows")]
        rows = [[*header, self._summary_name()]]
        for each in self:
            gains = (show_gain(self._tree, getattr(each, name), lang) for name in figures)
            start = [show_value(each.column), *gains]
            for branch in each.branches[:_MOST_BRANCHES]:
                text = describe(
                    branch.condition, with_name=False, lang=lang, most_values=_MOST_VALUES
                )
                rows.append([*start, text, show_count(branch.rows, lang), self._summary(branch)])
                start = [""] * len(start)
            if (hidden := len(each.branches) - _MOST_BRANCHES) > 0:
                rows.append([*start, say(lang, "conditions.more", count=hidden), "", ""])
        return "\n".join([title, "", *aligned(rows, left=(0, len(figures) + 1))])

    def _figures(self) -> list[str]:
        is_corrected = any(each.corrected_gain != each.gain for each in self)
        has_ratio = any(each.gain_ratio is not None for each in self)
        return ["gain", *["corrected_gain"] * is_corrected, *["gain_ratio"] * has_ratio]

    def _summary_name(self) -> str:
        if self._tree.positive is not None:
            return show_positive(self._tree)
        return say(self._lang, "edit.mean" if self._tree.is_regression else "edit.commonest")

    def _summary(self, branch: Branch) -> str:
        """A branch's mean, its rate of the positive class, or its commonest class."""
        tree, lang, counts = self._tree, self._lang, branch.counts
        if branch.mean is not None:
            return show_estimate(branch.mean, lang=lang)
        if tree.positive is not None:
            return show_rate(counts[tree.positive] / branch.rows, lang)
        label = show_value(tree.schema.classes[counts.index(max(counts))])
        return f"{label}: {show_rate(max(counts) / branch.rows, lang)}"
