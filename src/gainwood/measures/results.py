"""A ranking of columns as data, as text and as a notebook's table."""

import html
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from gainwood.table.schema import Threshold
from gainwood.words.catalogue import say
from gainwood.words.languages import Language, localised
from gainwood.words.layout import aligned
from gainwood.words.values import printable, show_value

_UNITS: dict[float, str] = {2: "bits", math.e: "nats", 10: "hartleys"}
# From a heading's message to the figure under it.
_FIGURES = {
    "gain": "information_gain",
    "gain_ratio": "gain_ratio",
    "remainder": "conditional_entropy",
    "split_information": "split_information",
    "gini": "gini",
}


@dataclass(frozen=True)
class ColumnScore:
    """One column's measures. A column that does not divide the rows has one branch and no gain."""

    column: str
    information_gain: float
    gain_ratio: float
    conditional_entropy: float
    split_information: float
    gini: float
    """The Gini impurity that the split leaves: its branches', weighted by their rows."""
    branches: int
    threshold: Threshold | None
    """The best cut of a column of numbers, dates or times."""
    identifier: bool
    """The column seems to name rows, so its gain says nothing about new ones."""


@dataclass(frozen=True, repr=False)
class Ranking:
    """A table's columns, highest gain first. Print it, iterate, or index by place or by name."""

    target: str
    entropy: float
    """Of the labels."""
    base: float
    scores: tuple[ColumnScore, ...]
    gini: float
    """Of the labels."""
    lang: Language = "en"
    """In which it is printed."""

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[ColumnScore]:
        return iter(self.scores)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return {score.column: score for score in self.scores}[key]
        return self.scores[key]

    def records(self) -> list[dict[str, Any]]:
        """A dict for each column."""
        return [asdict(score) for score in self.scores]

    def to_frame(self) -> Any:
        """A polars DataFrame. Thresholds are text, since they differ in type."""
        import polars as pl

        frame = pl.DataFrame([record | {"threshold": None} for record in self.records()])
        cuts = [None if score.threshold is None else str(score.threshold) for score in self.scores]
        return frame.with_columns(threshold=pl.Series(cuts, dtype=pl.String))

    def __repr__(self) -> str:
        lines = aligned(self._rows(), left=(0, len(_FIGURES) + 1))
        return "\n".join([self._heading(), "", *lines])

    def _repr_html_(self) -> str:
        rows = [
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for at, row in enumerate(self._rows())
            for tag in ["td" if at else "th"]
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{html.escape(self._heading())}</caption>{body}</table>"

    def _say(self, key: str, **fields: object) -> str:
        return say(self.lang, f"rank.{key}", **fields)

    def _figure(self, number: float) -> str:
        return localised(f"{number:.4f}", self.lang)

    def _heading(self) -> str:
        base = localised(f"{self.base:g}", self.lang)
        return self._say(
            "heading",
            target=printable(self.target),
            entropy=self._figure(self.entropy),
            unit=self._say(_UNITS.get(self.base, "other_base"), base=base),
            gini=self._figure(self.gini),
        )

    def _rows(self) -> list[list[str]]:
        rows = [[self._say(key) for key in ("column", *_FIGURES, "split")]]
        for score in self.scores:
            figures = [self._figure(getattr(score, name)) for name in _FIGURES.values()]
            rows.append([printable(score.column), *figures, self._split(score)])
        return rows

    def _split(self, score: ColumnScore) -> str:
        split = self._say("branches" if score.branches > 1 else "none", count=score.branches)
        if score.threshold is not None:
            key = "threshold_and_missing" if score.branches > 2 else "threshold"
            shown = show_value(score.threshold)
            if isinstance(score.threshold, float):
                shown = localised(shown, self.lang)
            split = self._say(key, threshold=shown)
        return self._say("identifier", split=split) if score.identifier else split
