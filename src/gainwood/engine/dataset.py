"""A table made ready for the engine, once for any number of trees."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.binning import bin_table
from gainwood.engine.fixed_point import Scales, scales_of_labels, scales_over
from gainwood.engine.plan import Plan
from gainwood.engine.state import FRACTIONAL, Binned, Params
from gainwood.runtime.memory import Floats, Ints, describe
from gainwood.table.encoded import Combine, Training
from gainwood.table.schema import Schema

_DEFAULT_PLAN = Plan()


@dataclass(frozen=True)
class Dataset:
    """Binned columns and scales. It keeps the table alive, since kernels read it in place."""

    training: Training
    columns: Ints
    """The schema's position of each binned column."""
    binned: Binned
    scales: Scales

    def params(self, plan: Plan) -> Params:
        return plan.params(self.scales, self.training.schema, self.columns)

    def entries(self, rows: Ints | None = None) -> Ints:
        """Fresh entries for these rows, which may repeat, or for all of them."""
        target, weights = self.training.target, self.training.weights
        if rows is None:
            return self.scales.entries(np.arange(len(target), dtype=np.int64), target, weights)
        chosen = None if weights is None else weights[rows]
        return self.scales.entries(rows.astype(np.int64), target[rows], chosen)

    def relabelled(
        self,
        plan: Plan,
        rows: Ints,
        target: NDArray[Any],
        weights: Floats | None = None,
        row_weight: float = 1,
    ) -> tuple["Dataset", Ints]:
        """The same bins with scales for other targets and weights, and the entries that hold those.

        A row may be listed several times, as for soft labels. A target of floats is a regression's,
        whatever the table's own is. `row_weight` is the weight that counts as one row. Weights must
        be above 0, and small whole numbers are the fastest.
        """
        n_classes = 0 if target.dtype.kind == "f" else len(self.training.schema.classes)
        keeps_zero = plan.criterion_for(n_classes).variance_power > 0
        scales = scales_of_labels(target, weights, n_classes, row_weight, keeps_zero)
        return replace(self, scales=scales), scales.entries(rows.astype(np.int64), target, weights)


def usable_columns(schema: Schema, plan: Plan = _DEFAULT_PLAN) -> list[int]:
    """The columns that a plan may test."""
    if plan.only_column is not None:
        return [plan.only_column]
    skips = plan.skips_identifiers
    return [at for at, column in enumerate(schema.columns) if not (skips and column.identifier)]


def scales_for(plan: Plan, combine: Combine, n_classes: int, has_missing: bool) -> Scales:
    """The scales that a plan needs on a table in any number of parts."""
    keeps_zero = plan.criterion_for(n_classes).variance_power > 0
    return scales_over(combine, n_classes, plan.missing == FRACTIONAL and has_missing, keeps_zero)


def prepare(training: Training, plan: Plan = _DEFAULT_PLAN, n_threads: int = 1) -> Dataset:
    """Bin the columns that a plan may test."""
    schema, table = training.schema, training.table
    columns = usable_columns(schema, plan)
    sources = describe([table.columns[at] for at in columns])
    binned = bin_table(sources, [schema.columns[at] for at in columns], table.n_rows, n_threads)
    has_missing = plan.missing == FRACTIONAL and not binned.codes.all()
    scales = scales_for(plan, training.combine, len(schema.classes), has_missing)
    return Dataset(training, np.array(columns, np.int64), binned, scales)
