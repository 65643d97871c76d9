"""What tables tell about a tree, beyond the counts that it holds itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gainwood.engine.counting import has_same_counts, recount
from gainwood.errors import InputError
from gainwood.quality import Quality, Segments, assess, evaluate, segments
from gainwood.quality.evaluation import GivenRows, aim_of, scorer
from gainwood.quality.predictions import Outcomes, Predictions
from gainwood.quality.segments import worth_of_weight
from gainwood.quality.units import read_keys
from gainwood.report.growth import Curve, measured_curve, training_curve
from gainwood.table.encode import encode_training_for
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.languages import Language
from gainwood.words.nodes import has_divided_rows

TableArguments = Sequence[Any]
"""X, y and perhaps the weights."""


@dataclass(frozen=True)
class Findings:
    """The figures that the page draws.

    Attributes
    ----------
    n_rows
        Of the training table, if it is at hand.
    unmeasured
        Why there is no `quality`.
    new_rows
        What the other rows are called, whose figures stand beside those from training.
    training_scores
        To stand beside those of `quality`, by name.
    curves
        The score of the tree as it is cut back, where its counts cannot give that.
    remarks
        What else the reader should know first.
    """

    segments: Segments
    n_rows: int | None = None
    quality: Quality | None = None
    unmeasured: Literal["no_table", "few_rows", "skipped", "edited"] = "no_table"
    new_rows: Literal["new", "test", "validation"] | None = None
    training_scores: dict[str, float] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    remarks: Sequence[str] = ()


def has_other_sizes(quality: Quality) -> bool:
    """Whether the learner gave trees of several sizes, as a small limit keeps it from doing."""
    return len({size.leaves for size in quality.sizes}) > 1


def as_training(tree: Tree, table: TableArguments) -> Training | None:
    """The table, encoded, if it gives every leaf the rows that the tree counted there."""
    try:
        training = encode_training_for(tree.schema, *table)
    except InputError:
        return None  # As other rows, it gets an error of its own if it is unfit for that too.
    found = recount(tree.nodes, training, tree.divides_rows)
    return training if has_same_counts(found, tree.nodes, training.table.n_rows) else None


def training_scores(tree: Tree, training: Training | None = None) -> dict[str, float]:
    """The tree's scores on its training rows, by name; without them, those that its counts give."""
    nodes, labels = tree.nodes, list(tree.schema.classes)
    if not (tree.is_regression or has_divided_rows(tree)):
        # A leaf's rows of one class score alike, so one weighted row stands for them all.
        leaves, classes = np.nonzero(nodes.counts * nodes.is_leaf[:, None])
        outcomes = Outcomes(classes, nodes.counts[leaves, classes], len(labels))
        predictions = Predictions(outcomes, leaves, tree.value, tree.decision)
    elif training is not None:
        rows = GivenRows.of_training(training, None)
        predictions = Predictions.of_tree(tree, rows.table, rows.outcomes)
    else:
        return {"rmse": float(training_curve(tree).scores[-1])} if tree.is_regression else {}
    quality = scorer(tree, [predictions], labels).quality(aim_of(tree))
    scores: dict[str, float] = {score.name: score.tree.value for score in quality.scores}
    return scores if quality.r2 is None else scores | {"r2": quality.r2}


def of_training_table(
    tree: Tree,
    table: TableArguments,
    training: Training,
    *,
    groups: Any,
    time: Any,
    test: TableArguments | None,
    with_quality: bool,
    lang: Language,
    n_jobs: int | None,
) -> Findings:
    """Measure the tree's quality by further fits, or on a `test` table."""
    trials: list[tuple[Tree, Training]] = []
    quality = None
    if with_quality:
        quality = assess(
            tree,
            *table,
            groups=groups,
            time=time,
            test=test,
            n_jobs=n_jobs,
            on_fold=lambda *trial: trials.append(trial),
        )
    curves = {}
    if tree.divides_rows:
        # The tree's counts cannot tell how `predict` does on a row that it divides.
        curves["training"] = measured_curve([(tree, training)])
    if trials and quality and not has_other_sizes(quality):
        curves["held-out"] = measured_curve(trials)
    worth = worth_of_weight(tree, training, read_keys(table[0], groups, "groups", table[2]))
    test_groups = groups if test else None
    return Findings(
        segments(tree, *(test or ()), groups=test_groups, lang=lang, n_jobs=n_jobs, worth=worth),
        n_rows=training.table.n_rows,
        quality=quality,
        unmeasured="edited" if tree.is_edited else "few_rows" if with_quality else "skipped",
        new_rows="test" if test else None,
        training_scores=training_scores(tree, training) if test else {},
        curves=curves,
    )


def of_other_table(
    tree: Tree, table: TableArguments, *, groups: Any, lang: Language, n_jobs: int | None
) -> Findings:
    """Score the tree as it is on rows that are not its training rows."""
    return Findings(
        segments(tree, *table, groups=groups, lang=lang, n_jobs=n_jobs),
        quality=evaluate(tree, *table, groups=groups, n_jobs=n_jobs),
        new_rows="new",
        training_scores=training_scores(tree),
    )
