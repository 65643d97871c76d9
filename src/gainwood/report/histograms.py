"""How a node's rows lie along an ordered column. Only counts in wide bins leave here."""

import math
from collections.abc import Collection
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec
import numpy as np

from gainwood.draw.palette import Palette, on_scale
from gainwood.report.chart import round_step
from gainwood.runtime.memory import MISSING, Floats, Ints, key_floats
from gainwood.table.encoded import Training
from gainwood.table.schema import Column
from gainwood.table.values import MICROSECONDS_A_DAY
from gainwood.tree.membership import keys_at, rows_by_node, weights_at
from gainwood.tree.tree import Test, Tree, threshold_of
from gainwood.words.catalogue import say
from gainwood.words.conditions import show_ordered
from gainwood.words.values import show_value

_MOST_BINS = 32
# This share of the rows at each end joins the outer bin, if it would stretch the scale too far.
_TAIL, _TOLERABLE_STRETCH = 0.01, 1.5
_SCALE_COLOURS = 10
# Distances beyond these would overflow on the way to a bin's number.
_HUGE, _TINY = 1e300, 1e-300
# So many values, evenly taken, settle the bins of a large node.
_SAMPLED_VALUES = 20_000
# Differences of decimals are off by less than this share of themselves.
_SLACK = 1e-9
# A microsecond, a second, a minute, an hour and a day.
_UNITS_OF_TIME = (1, 10**6, 60 * 10**6, 3600 * 10**6, MICROSECONDS_A_DAY)
_KEYS = np.iinfo(np.int64)

Bar = list[tuple[str, float]]
"""A stack of colours and heights."""


class Histogram(msgspec.Struct, frozen=True):
    """Bars between `edges`. An edge belongs to the bar on its left; `edges[cut]` is the cut."""

    column: str
    bars: list[Bar]
    edges: list[str]
    cut: int
    caption: str


class BarEdges(NamedTuple):
    """So many bins of one width on each side of a cut."""

    column: Column
    cut: int
    n_left: int
    n_right: int
    width: float

    def edge(self, steps: float) -> float | int:
        """What lies so many widths above the cut: a number, or the key of another kind of value."""
        if self.column.kind != "number":
            return min(max(self.cut + round(steps * self.width), _KEYS.min + 1), _KEYS.max)
        # In decimals, or a value such as 0.23 could fall on the wrong side of 0.18 + 0.05.
        cut, width = threshold_of(self.column, self.cut), self.width
        return float(Decimal(repr(cut)) + Decimal(repr(steps)) * Decimal(f"{width:.1g}"))

    def of(self, keys: Ints) -> Ints:
        """The bin of each key. The outer bins have no outer edge."""
        edges = [self.edge(steps) for steps in range(1 - self.n_left, self.n_right)]
        return np.searchsorted(edges, key_floats(keys) if self.column.kind == "number" else keys)


def show_edge(column: Column, edge: float | int, lang: str) -> str:
    """What `BarEdges.edge` gives, as text; none if it lies past the end of the calendar."""
    if column.kind == "number":
        return show_ordered(edge, lang)
    if column.kind == "time":
        edge = min(max(edge, 0), MICROSECONDS_A_DAY - 1)
    try:
        return show_ordered(column.value_of(int(edge)), lang)
    except OverflowError:
        return ""


def round_width(column: Column, least: float) -> float:
    """The least round distance of at least `least`, in a column's own numbers or keys."""
    if column.kind == "number":
        return round_step(least)
    units = (1,) if column.kind in ("integer", "date") else _UNITS_OF_TIME
    unit = max(unit for unit in units if unit <= max(least, 1))
    return unit * round_step(max(least / unit, 1))


def histograms(
    tree: Tree, training: Training, wanted: Collection[int], lang: str
) -> dict[int, Histogram]:
    """The histogram of each wanted node that has a threshold."""
    nodes, palette = tree.nodes, Palette(tree, lang)
    wanted = {node for node in wanted if nodes.test[node] == Test.THRESHOLD}
    found = {}
    for node, rows, fractions in rows_by_node(tree, training, wanted):
        column = int(nodes.column[node])
        keys, weights = keys_at(training, column, rows), weights_at(training, rows, fractions)
        if (keys != MISSING).any():
            bins = choose_bins(tree.schema.columns[column], int(nodes.cut[node]), keys)
            weights = weights * (nodes.weight[node] / weights.sum())
            target = training.target[rows]
            found[node] = histogram(tree, palette, bins, keys, target, weights, lang)
    return found


def histogram(
    tree: Tree,
    palette: Palette,
    bins: BarEdges,
    keys: Ints,
    target: Any,
    weights: Floats,
    lang: str,
) -> Histogram:
    """Count rows, given by their keys, targets and weights, into the bins."""
    known, name = keys != MISSING, show_value(bins.column.name)
    colours = "by_mean" if tree.is_regression else "by_class"
    target_name = show_value(tree.schema.target)
    caption = [say(lang, f"report.histogram.{colours}", column=name, target=target_name)]
    if missing := float(weights[~known].sum()):
        caption.append(say(lang, "report.histogram.missing", count=missing))
    n_bins = bins.n_left + bins.n_right
    return Histogram(
        name,
        bars(tree, palette, bins.of(keys[known]), n_bins, target[known], weights[known]),
        [
            show_edge(bins.column, bins.edge(steps), lang)
            for steps in range(-bins.n_left, bins.n_right + 1)
        ],
        bins.n_left,
        say(lang, "common.between_sentences").join(caption),
    )


def choose_bins(column: Column, cut: int, keys: Ints) -> BarEdges:
    """Bins of a round width that have the cut as an edge."""
    keys = keys[keys != MISSING]
    offsets = _offsets(column, cut, keys[:: 1 + len(keys) // _SAMPLED_VALUES])
    offsets = offsets[np.abs(offsets) < _HUGE]
    finite = np.append(offsets, 0.0)
    low, high = np.quantile(finite, [_TAIL, 1 - _TAIL], method="nearest")
    low, high = min(low, 0), max(high, 0)
    if np.ptp(finite) <= _TOLERABLE_STRETCH * (high - low):
        low, high = finite.min(), finite.max()
    # Few rows get few bins: narrow ones would give their values away.
    least = (high - low) / min(2 * math.sqrt(len(keys)), _MOST_BINS)
    # A bin narrower than the step between neighbouring values could only be empty.
    steps = np.diff(np.unique(offsets))
    least = max(least, steps.min() * (1 - _SLACK) if len(steps) else 1, _TINY)
    width = round_width(column, least)
    n_left = math.floor(-low / width + _SLACK) + 1
    return BarEdges(column, cut, n_left, max(math.ceil(high / width - _SLACK), 1), width)


def _offsets(column: Column, cut: int, keys: Ints) -> Floats:
    """Each value's distance above the cut, with the right sign however close it is."""
    if column.kind == "number":
        with np.errstate(over="ignore"):
            return key_floats(keys) - key_floats(np.array([cut]))
    distances = (np.maximum(keys, cut) - np.minimum(keys, cut)).view(np.uint64)
    sizes = distances.astype(np.float64)
    offsets: Floats = np.where(keys > cut, sizes, -sizes)
    return offsets


def bars(
    tree: Tree, palette: Palette, bins: Ints, n_bins: int, target: Any, weights: Floats
) -> list[Bar]:
    """The rows of each bin, by class or in the colour of their mean."""
    if tree.is_regression:
        heights = np.bincount(bins, weights, n_bins)
        means = np.bincount(bins, weights / heights[bins] * target, n_bins)
        # A few shades only, since a bin may hold a single row.
        shades = [
            round(palette.answers.position(mean) * _SCALE_COLOURS) / _SCALE_COLOURS
            for mean in means
        ]
        return [
            [(on_scale(shade), _short(height))] if height else []
            for shade, height in zip(shades, heights, strict=True)
        ]
    size = len(palette.classes)
    counts = np.bincount(bins * size + target, weights, n_bins * size).reshape(n_bins, size)
    # The positive class stands on the axis, where its bars can be compared.
    order = sorted(range(size), key=lambda at: at != tree.positive)
    return [[(palette.classes[at], _short(row[at])) for at in order if row[at]] for row in counts]


def _short(weight: float) -> float:
    return float(f"{weight:.6g}")
