"""The learners: each is a plan for the shared grower, and what it does to the grown tree."""

import math

from msgspec.structs import replace

from gainwood.engine.fixed_point import scales_over
from gainwood.engine.grower import Progress
from gainwood.learn import monotonic
from gainwood.learn.rows import Rows, RowsInMemory
from gainwood.runtime import jit
from gainwood.settings import Settings, check_positive, check_settings
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree


def learn_tree(
    training: Training, settings: Settings, n_threads: int = 1, progress: Progress | None = None
) -> Tree:
    """Learn a tree from an encoded table in memory."""
    return learn_from(RowsInMemory(training, n_threads), settings, progress)


def learn_from(rows: Rows, settings: Settings, progress: Progress | None = None) -> Tree:
    """Learn a tree. `progress` is told the share done."""
    settings = checked_for(rows, settings)
    if settings.algorithm == "id3":
        from gainwood.learn.id3 import learn
    elif settings.algorithm == "c45":
        from gainwood.learn.c45 import learn
    elif settings.algorithm == "cart":
        from gainwood.learn.cart import learn
    else:
        from gainwood.learn.default import learn
    with jit.before_compiling(_compile_on_two_cores if rows.n_threads > 1 else None):
        return monotonic.enforced(learn(rows, settings, progress))


def _compile_on_two_cores() -> None:
    from gainwood.learn.first_compilation import compile_on_two_cores

    compile_on_two_cores()


def checked_for(rows: Rows, settings: Settings) -> Settings:
    """Check the settings against the table, and fill in those that depend on it."""
    check_settings(settings)
    check_positive(settings.positive, rows.schema.classes)
    if settings.leaf_rows < 1:  # A share of all rows; the model records the number.
        n_rows = scales_over(rows.combine, len(rows.schema.classes)).rows
        least = math.ceil(round(settings.leaf_rows * n_rows, 6))
        settings = replace(settings, min_samples_leaf=max(least, 1))
    if settings.monotonic:
        settings = monotonic.settled(rows, settings)
    return settings
