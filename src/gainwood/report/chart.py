"""Axes and lines, scaled to the frame of a chart."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gainwood.draw.shapes import widest

WIDTH, HEIGHT = 360, 270
RIGHT, TOP, BOTTOM = 340, 10, 228
TYPE_SIZE = 12
# For the axis's title, and between a tick's label and the frame.
_TITLE_ROOM, _LABEL_GAP = 20, 8
_MOST_STEPS, _MOST_LINEAR_LEAVES = 5, 12
# As a share of the top score. A narrower scale would make noise look like a trend.
_LEAST_SPAN = 0.02
_ON_A_TICK = 1e-9  # in steps

Point = tuple[float, float]


class Axis(NamedTuple):
    """`position` takes a value to its place along the axis, from 0 to 1."""

    title: str
    ticks: list[tuple[float, str]]
    position: Callable[[float], float]


@dataclass(frozen=True)
class Line:
    """Points in the axes' units. `looks` is a class of the style sheet; `name` is for the key."""

    looks: str
    name: str
    points: Sequence[Point]
    intervals: Sequence[tuple[float, float]] = ()
    """Of each point, up and down."""


@dataclass(frozen=True)
class Chart:
    """All that the template needs to draw a chart."""

    id: str
    title: str
    caption: str
    x: Axis
    y: Axis
    lines: list[Line]
    figures: Sequence[tuple[str, str]] = ()
    """Headings and values, to be set out under the chart."""

    @property
    def left(self) -> float:
        """Where the frame starts: after the widest label."""
        return _TITLE_ROOM + widest([text for _, text in self.y.ticks], TYPE_SIZE) + _LABEL_GAP

    def across(self, value: float) -> float:
        return self.left + self.x.position(value) * (RIGHT - self.left)

    def up(self, value: float) -> float:
        return BOTTOM - float(self.y.position(value)) * (BOTTOM - TOP)


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and their like that is at least `least`."""
    unit: float = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= least)


def linear_axis(title: str, values: Iterable[float], show: Callable[[float], str]) -> Axis:
    """An axis with round ends that holds all the values."""
    low, *_, high = sorted([*values] * 2)
    step = round_step(max(high - low, _LEAST_SPAN * high) / _MOST_STEPS or 1)
    last = math.ceil(high / step - _ON_A_TICK)
    first = min(math.floor(low / step + _ON_A_TICK), last - 1)
    ticks = [(at * step, show(at * step)) for at in range(first, last + 1)]
    return Axis(title, ticks, lambda value: (value / step - first) / (last - first))


def leaves_axis(title: str, fewest: float, most: float, show: Callable[[float], str]) -> Axis:
    """An axis of tree sizes, on which many leaves are set closer together."""
    fewest = math.floor(fewest)
    if most <= _MOST_LINEAR_LEAVES:
        sizes, scale = list(range(fewest, math.floor(most) + 1)), float
    else:
        base = 2 if most < 2**9 else 10
        sizes, scale = [base**power for power in range(12)], math.log  # type: ignore[assignment]
    ticks = [(float(size), show(size)) for size in sizes if fewest <= size <= most]
    span = scale(most) - scale(fewest)
    return Axis(title, ticks, lambda leaves: (scale(leaves) - scale(fewest)) / span)
