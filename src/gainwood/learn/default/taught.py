"""The default search: the small tree that best does what a forest would."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from gainwood.engine.dataset import Dataset, prepare, usable_columns
from gainwood.engine.grower import Progress, grow
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.learn.default.costs import cost_matrix
from gainwood.learn.default.counting import RealRows, copies_of
from gainwood.learn.default.forest import invites_memorising
from gainwood.learn.default.lessons import Lessons, write_lessons
from gainwood.learn.default.lookahead import look_ahead
from gainwood.learn.default.pruning import Prunings, too_small
from gainwood.learn.default.size import size_price, size_scores
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes

# Work is counted in cells: rows times columns, where four classes cost as much as a column.
_FEWEST_ROWS, _MOST_ROWS = 50, 60_000
_FEWEST_TREES, _MOST_TREES, _FOREST_CELLS = 12, 96, 12_000_000
_MADE_UP_ROWS, _FEWEST_A_ROW, _MOST_A_ROW, _LESSON_CELLS = 16_000, 2, 100, 2_000_000
_LOOKAHEAD_CELLS = 60_000_000

_NEGLIGIBLE_ROWS = 0.03
"""Growth stops where the lessons' error is no more than that of so many real rows."""
_MANY_CATEGORIES, _FEW_ROWS_EACH, _CLEARLY_LESS = 20, 10, 0.9
"""A column this thinly spread is kept only if it leaves the forest so much of its loss, or less."""
_LIGHT_CORRECTION = 0.3 * MANY_SPLITS_CORRECTION


@dataclass(frozen=True)
class Effort:
    """How much work a table is given. It depends on counts alone, so results repeat."""

    n_trees: int
    n_made_up: int


def effort_for(training: Training) -> Effort | None:
    """None where teaching does not pay: too few rows to learn from, or so many as to need none."""
    schema = training.schema
    n_columns, n_classes = len(usable_columns(schema)), len(schema.classes)
    if training.table.n_rows > _MOST_ROWS or n_columns == 0 or n_classes == 1:
        return None
    n_rows, width = int(copies_of(training).sum()), n_columns + n_classes // 4
    n_trees = min(_FOREST_CELLS // (n_rows * width), _MOST_TREES)
    if not _FEWEST_ROWS <= n_rows <= _MOST_ROWS or n_trees < _FEWEST_TREES:
        return None
    wanted = min(max(_MADE_UP_ROWS, _FEWEST_A_ROW * n_rows), _MOST_A_ROW * n_rows)
    return Effort(n_trees, min(wanted, _LESSON_CELLS // width))


def teach(
    training: Training, settings: Settings, effort: Effort, n_threads: int, progress: Progress
) -> Nodes:
    """Grow and prune a tree on a forest's lessons. Its counts are those of the real rows."""
    schema = training.schema
    real, lessons = _lessons(training, settings, effort, n_threads)
    thin = _thin_columns(schema, len(real))
    if 0 < len(thin) < len(lessons.dataset.columns):
        other_real, other = _lessons(_without(training, thin), settings, effort, n_threads)
        if lessons.floor >= _CLEARLY_LESS * other.floor:
            real, lessons, thin = other_real, other, []
    progress(0.5)
    dataset = lessons.dataset
    a_row = dataset.scales.total / dataset.scales.unit / len(real)
    leaf_rows = settings.leaf_rows / real.observation
    plan = Plan(
        max_depth=settings.max_depth,
        leaf_rows=max(leaf_rows - 1, 0) * a_row,
        tolerated_error=_NEGLIGIBLE_ROWS * a_row * (1 if schema.classes else lessons.floor),
        correction=_correction(dataset, bool(thin)) * a_row,
    )
    greedy = _Pupil(grow(dataset, plan, None, n_threads), real, lessons, settings)
    progress(0.6)
    pupils = [greedy]
    if greedy.n_splits:
        # A tree that is best at one size can be poor at another, so search at the size just chosen.
        price = greedy.marginal_saving() * lessons.error_per_loss
        plan = replace(plan, tolerated_error=max(price / 4, plan.tolerated_error))
        searched = look_ahead(dataset, plan, price, _LOOKAHEAD_CELLS)
        pupils.append(_Pupil(searched, real, lessons, settings))
    if leaf_rows > 1:
        # Made-up rows can lead to splits that leave too few real ones, and so end a branch early.
        plain = grow(prepare(real.training), replace(Plan.of(settings), leaf_rows=leaf_rows))
        pupils.append(_Pupil(plain, real, lessons, settings))
    progress(1.0)
    best = min(pupils, key=lambda pupil: pupil.score)
    return best.prunings.tree(best.n_splits)


def _lessons(
    training: Training, settings: Settings, effort: Effort, n_threads: int
) -> tuple[RealRows, Lessons]:
    classes = training.schema.classes
    real = RealRows.of(training, usable_columns(training.schema))
    costs = None
    if classes:
        counts = np.bincount(real.training.target, real.weights, len(classes))
        costs = cost_matrix(settings, classes, counts.astype(np.float64))
    rng = np.random.default_rng(settings.random_state)
    return real, write_lessons(real, costs, effort.n_trees, effort.n_made_up, rng, n_threads)


def _correction(dataset: Dataset, has_thin_columns: bool) -> float:
    """The forest's answers have no noise to fit, but for what it has memorised of categories."""
    if has_thin_columns:
        return MANY_SPLITS_CORRECTION
    return _LIGHT_CORRECTION if invites_memorising(dataset) else 0


def _thin_columns(schema: Schema, n_rows: int) -> list[int]:
    """The columns with many categories of a few rows each, such as names."""
    least = max(_MANY_CATEGORIES, n_rows / _FEW_ROWS_EACH)
    usable = usable_columns(schema)
    return [at for at in usable if len(schema.columns[at].categories) >= least]


def _without(training: Training, left_out: list[int]) -> Training:
    """The same table with these columns marked as identifiers, which the engine leaves out."""
    columns = tuple(
        msgspec.structs.replace(column, identifier=True) if at in left_out else column
        for at, column in enumerate(training.schema.columns)
    )
    return replace(training, schema=msgspec.structs.replace(training.schema, columns=columns))


class _Pupil:
    """A grown tree, and its pruning that best trades loss on the lessons against size."""

    def __init__(self, nodes: Nodes, real: RealRows, lessons: Lessons, settings: Settings) -> None:
        nodes = real.adopt(nodes)
        root_loss, savings = lessons.losses(nodes)
        savings[too_small(nodes, settings.leaf_rows)] = -np.inf
        self.prunings = Prunings(nodes, savings, settings.max_leaves)
        scores = size_scores(root_loss, self.prunings.saved, size_price(settings, len(real)))
        self.n_splits, self.score = int(scores.argmin()), float(scores.min())

    def marginal_saving(self) -> float:
        """What each of the last fifth of the splits saves."""
        fewer, saved = int(0.8 * self.n_splits), self.prunings.saved
        return float(saved[self.n_splits] - saved[fewer]) / (self.n_splits - fewer)
