"""How good a tree is, as plain data for the command line and the report to print.

Nothing here holds a training row.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from gainwood.errors import InputError
from gainwood.quality.intervals import Estimate
from gainwood.settings import Label
from gainwood.words.languages import Language

if TYPE_CHECKING:
    import polars as pl

Method = Literal["cross-validation", "hold-out", "later rows", "given rows"]
Verdict = Literal["better", "unclear", "no better"]
ScoreName = Literal["cost", "accuracy", "auc", "average_precision", "ks", "log_loss", "rmse", "mae"]


class Score(msgspec.Struct, frozen=True):
    """One measure of the tree, beside that of the best answer that ignores every column.

    `baseline_answer` is None for the scores of probabilities, whose baseline gives every row the
    overall rates.
    """

    name: ScoreName
    tree: Estimate
    baseline: float
    baseline_answer: Label | None = None

    @property
    def lower_is_better(self) -> bool:
        """Whether the score is a loss."""
        return self.name in ("cost", "log_loss", "rmse", "mae")


class ClassScore(msgspec.Struct, frozen=True):
    """`precision` is None for a class that is never predicted, `recall` for one never present."""

    label: Label
    rows: float
    precision: float | None
    recall: float | None


class RankingPoint(msgspec.Struct, frozen=True):
    """What flagging the `share` of rows with the highest probability of the positive class does.

    The gains curve is `true_positive_rate` against `share`, and the ROC curve is the same against
    `false_positive_rate`. Straight lines join the points, which run from all 0 to all 1.
    """

    share: float
    true_positive_rate: float
    false_positive_rate: float


class CalibrationBin(msgspec.Struct, frozen=True):
    """Rows with like probabilities of the positive class: their mean, and the rate observed."""

    predicted: float
    observed: Estimate
    rows: float


class SizeScore(msgspec.Struct, frozen=True):
    """The deciding score of the best trees of at most `max_leaves`, and their mean `leaves`."""

    max_leaves: int
    leaves: float
    score: Estimate


class Recurrence(msgspec.Struct, frozen=True):
    """One of the tree's strongest splits, and in how many `folds` a like one is as prominent.

    `threshold` is a number, a date or time as text, or None for a test of another kind.
    """

    node: int
    column: str
    folds: int
    threshold: float | str | None = None


class Leak(msgspec.Struct, frozen=True):
    """A column that seems to be filled in after the outcome.

    Attributes
    ----------
    importance
        Its share of the tree's gain.
    sign
        "whole": nearly alone, it makes the tree nearly perfect. Otherwise it is "filled",
        "missing", "equal" to `value` or "unequal" to it in a `share` of the rows of the class
        `label`, and in hardly any others: `share_of_others`.
    """

    column: str
    importance: float
    sign: Literal["whole", "filled", "missing", "equal", "unequal"] = "whole"
    value: Label | None = None
    label: Label | None = None
    share: float | None = None
    share_of_others: float | None = None


class Division(msgspec.Struct, frozen=True, kw_only=True):
    """Which rows were kept together, and counted as one observation.

    Attributes
    ----------
    copies
        How many rows repeat an earlier one, where chance cannot explain that.
    group, groups, group_is_detected
        The column whose rows stayed together, its number of values, and whether it was taken
        for a repeated identifier rather than named by the user.
    time, scored_from
        The column that ordered the rows, and its first value among the scored ones, as text.
    seen_rows
        How many rows of a test table repeat a training row or belong to a training group.
    """

    copies: int = 0
    group: str | None = None
    groups: int = 0
    group_is_detected: bool = False
    time: str | None = None
    scored_from: str | None = None
    seen_rows: int = 0


class Quality(msgspec.Struct, frozen=True, kw_only=True):
    """A tree's quality on rows that it was not fitted on.

    Attributes
    ----------
    method, folds, division
        How the rows were kept from the tree. `folds` is 0 if one tree was scored.
    rows, training_rows
        How many rows were scored and, for a hold-out or later rows, how many were learnt from.
    scores
        Cost (where the tree has costs), accuracy, AUC, average precision and KS (where it has a
        positive class) and log loss; or RMSE and MAE. A ranking needs rows of two classes.
    aim
        The name of the score that the tree aims at, which decides the verdict and rates the sizes.
    verdict
        "better" than the baseline beyond chance, ahead of it by an "unclear" margin, or
        "no better".
    classes, confusion
        For classification. `confusion[actual][predicted]` follows the order of `classes`.
    positive, ranking, calibration
        The positive class, if there is one, and the points of its curves.
    r2
        For regression, unless the target is constant.
    leaves, sizes, ensemble
        The price of readability: the tree's own size, the score at other sizes, and that of the
        ensemble which guides the default tree's search. Only that learner has the last two.
    splits
        How often the strongest splits recur, if there are folds.
    """

    method: Method = "given rows"
    folds: int = 0
    division: Division = Division()
    rows: int
    training_rows: int | None = None
    scores: list[Score]
    aim: ScoreName
    verdict: Verdict
    classes: list[ClassScore] = []
    confusion: list[list[float]] = []
    positive: Label | None = None
    ranking: list[RankingPoint] = []
    calibration: list[CalibrationBin] = []
    r2: float | None = None
    leaves: int = 0
    sizes: list[SizeScore] = []
    ensemble: Estimate | None = None
    splits: list[Recurrence] = []
    leaks: list[Leak] = []

    def score(self, name: ScoreName | None = None) -> Score:
        """Give the score of this name; by default the one that decides the verdict."""
        scores = {score.name: score for score in self.scores}
        if name and name not in scores:
            raise InputError(f"There is no score {name!r} here. Give one of {list(scores)}.")
        return scores[name or self.aim]

    def to_text(self, lang: Language = "en") -> str:
        """Give the figures and warnings as `gainwood fit` prints them, in "en", "ru" or "zh"."""
        from gainwood.quality.text import quality_text

        return quality_text(self, lang)

    def __repr__(self) -> str:
        return self.to_text()


class SegmentFigures(msgspec.Struct, frozen=True):
    """What one table's rows show in one segment.

    Attributes
    ----------
    rows, share
        Their weight, and its part of the table's.
    rate
        The share of them that have the segment's `label` or, in regression, their mean. None if
        there are no rows.
    lift
        The rate over that of the whole table. None if that has no meaning, as for a target with
        negative values.
    cumulative_share, capture
        The share of all rows, and of the label's rows or the target's sum, in this segment and
        those before it with the same label.
    """

    rows: float
    share: float
    rate: Estimate | None
    lift: float | None
    cumulative_share: float
    capture: float | None


class Segment(msgspec.Struct, frozen=True):
    """A leaf, or an inner node at which some new rows found no branch.

    Attributes
    ----------
    node, conditions, prediction
        The node's id, what a row must meet to end there, in words, and its answer.
    label
        The class whose rate is given: the positive one, or else the segment's own prediction.
        None in regression.
    training, new
        The figures of the training rows, and of other rows if some were given.
    share_has_shifted, rate_has_shifted
        Whether the two differ both materially and beyond chance.
    brief_conditions
        The `conditions`, with long groups of categories shortened.
    """

    node: int
    conditions: list[str]
    prediction: Label
    label: Label | None
    training: SegmentFigures
    new: SegmentFigures | None = None
    share_has_shifted: bool = False
    rate_has_shifted: bool = False
    brief_conditions: list[str] = []


class ColumnShift(msgspec.Struct, frozen=True):
    """A tested column whose values have moved, and the branch that shows it best.

    The shares are those of the rows at `node` that meet the `condition`.
    """

    column: str
    node: int
    condition: str
    training_share: float
    new_share: float


class Shift(msgspec.Struct, frozen=True):
    """How other rows differ from the training rows.

    Attributes
    ----------
    psi, level
        The population stability index over the segments. Below 0.1, or within chance, it is
        "stable"; from 0.25 the shift is "large".
    columns
        The tested columns that have shifted.
    """

    psi: float
    level: Literal["stable", "moderate", "large"]
    columns: list[ColumnShift]


class Segments(msgspec.Struct, frozen=True, kw_only=True):
    """A tree's leaves, from the highest rate or mean in training to the lowest.

    With several classes and no positive one, they are listed class by class.

    Attributes
    ----------
    target, positive
    training_rate, new_rate
        The positive class's rate, or the target's mean, in each whole table.
    segments
        Also the items of this sequence.
    shift
        None unless other rows were given.
    lang
        The language of the conditions, and of the table that printing this gives.
    """

    target: str
    positive: Label | None
    training_rate: float | None
    new_rate: float | None = None
    segments: list[Segment]
    shift: Shift | None = None
    lang: Language = "en"

    def __len__(self) -> int:
        return len(self.segments)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __getitem__(self, at: int) -> Segment:
        return self.segments[at]

    def records(self) -> list[dict[str, Any]]:
        """Give a flat dictionary for each segment; the other rows' figures start with ``new_``."""
        from gainwood.quality.text import segment_record

        return [segment_record(segment, self.lang) for segment in self.segments]

    def to_frame(self) -> "pl.DataFrame":
        """Give the `records` as a polars table."""
        import polars as pl

        return pl.DataFrame(self.records(), infer_schema_length=None, strict=False)

    def to_text(self, most: int | None = None) -> str:
        """Give the table and what has shifted. `most` keeps the first and last that have rows."""
        from gainwood.quality.text import segments_text

        return segments_text(self, most)

    def __repr__(self) -> str:
        return self.to_text()
