"""Moving each threshold to the roundest value that the data cannot tell from the best."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gainwood.runtime.memory import LARGEST_KEY, MISSING, Floats, Ints, float_key, key_floats
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Column, Schema
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes, Test

_LEAST_NATS, _SHARE = 0.3, 0.012
"""Rounding may cost so much, and this share of what is lost without the split."""
_INTERVAL_NATS = 3.5
"""What a 95% interval for a threshold allows on noisy labels (Hansen, 2000)."""
_FAR = 1e300
_KEYS_A_DAY = {"date": 1, "datetime": 86_400_000_000}


def with_round_thresholds(
    nodes: Nodes, schema: Schema, table: Encoded, amounts: Floats, prices: Floats, trust: float
) -> Nodes:
    """Move the thresholds a level at a time. A row that changes sides goes on to a leaf there.

    A row's loss in nats at a node is the product of its `amounts` and the node's `prices`. The
    share `trust` of the amounts is by the real labels.
    """
    kinds = np.array([column.kind for column in schema.columns])[nodes.column]
    is_movable = nodes.test == Test.THRESHOLD
    keys = {at: table.columns[at].keys() for at in set(nodes.column[is_movable].tolist())}
    for level in nodes.levels[:-1]:
        movable = level.start + np.flatnonzero(is_movable[level])
        if len(movable) == 0:
            continue
        sides = []
        for sign in (1, -1):
            cut = nodes.cut.copy()
            cut[movable] = np.where(
                kinds[movable] == "number", float_key(sign * _FAR), sign * (LARGEST_KEY - 1)
            )
            sides.append(route(replace(nodes, cut=cut), schema, table))
        rows = np.flatnonzero(sides[0] != sides[1])
        owner = sides[0][rows]
        while (is_below := owner >= level.stop).any():
            owner = np.where(is_below, nodes.parent[owner], owner)
        dearer = prices.take(sides[0][rows], axis=0) - prices.take(sides[1][rows], axis=0)
        rise, cut = np.einsum("ij,ij->i", amounts.take(rows, axis=0), dearer), nodes.cut.copy()
        order = np.argsort(owner, kind="stable")
        for node, places in zip(
            movable.tolist(), np.split(order, owner[order].searchsorted(movable[1:])), strict=True
        ):
            column = int(nodes.column[node])
            own = keys[column][rows[places]]
            cut[node] = _roundest(schema.columns[column], int(cut[node]), own, rise[places], trust)
        nodes = replace(nodes, cut=cut)
    return nodes


def _roundest(column: Column, cut: int, keys: Ints, rise: Floats, trust: float) -> int:
    """The new cut, given what each row at the node loses by going left rather than right."""
    order = np.argsort(keys)[np.count_nonzero(keys == MISSING) :]
    keys = keys[order]
    ends = np.flatnonzero(keys[1:] != keys[:-1])  # A cut can follow each of these.
    if column.kind == "number":
        ends = ends[np.isfinite(key_floats(keys[ends]))]
    if len(ends) == 0:
        return cut
    totals = rise[order].cumsum()[ends]
    best = int(keys[ends].searchsorted(cut, "right")) - 1
    if best < 0:
        return cut
    if totals[best] > totals.min() + 1e-9:
        best = int(totals.argmin())
    at_stake = min(totals[[0, -1]]) - totals[best]
    leeway = _LEAST_NATS + _SHARE * at_stake + min(_INTERVAL_NATS * trust, 3 * _SHARE * at_stake)
    # Without noise, no row may change sides.
    is_allowed = totals <= totals[best] + min(leeway, 2 * _INTERVAL_NATS * (1 - trust))
    if not keys[ends[best]] <= cut < keys[ends[best] + 1]:
        cut = int(keys[ends[best]])
    if not (day := _KEYS_A_DAY.get(column.kind)) and column.kind != "number":
        return cut
    lows, highs = (x if day else key_floats(x) for x in (keys[ends], keys[ends + 1]))
    middle, largest = lows[best] / 2 + highs[best] / 2, max(abs(lows[0]), abs(highs[-1]))
    if not math.isfinite(middle):
        return cut
    for value, step in _round_days(middle, day) if day else _round_numbers(middle, largest):
        at = int(lows.searchsorted(value, "right")) - 1
        if at >= 0 and value < highs[at] and is_allowed[at]:
            # Keep off the values on either side, unless they are neighbours, as 1 and 2 are, or
            # lie close together beside the step.
            gap = float(highs[at]) - float(lows[at])
            is_inside = abs(value - float(lows[at]) - gap / 2) <= gap / 4
            if is_inside or math.isclose(gap, step) or step > 3 * gap:
                return int(value) if day else float_key(value)
    return cut


def _round_numbers(near: float, largest: float) -> Iterator[tuple[float, float]]:
    """Values on either side of `near` in steps of 100, 50, 10, 5..., each with its step."""
    top = math.ceil(math.log10(min(largest, 1e3 * abs(near) or largest, 1e306)))
    for exponent in range(top, max(top - 18, -300), -1):
        for digit, power in ((1, exponent), (5, exponent - 1)):
            step = digit * 10.0**power
            below = math.floor(near / step)
            for count in sorted((below, below + 1), key=lambda count: abs(count * step - near)):
                yield float(f"{count * digit}e{power}"), step


def _round_days(near: float, day: int) -> Iterator[tuple[float, float]]:
    """The nearest last days of a year, and then of a month, as keys of which a day has so many."""
    for unit, step in ("Y", 365), ("M", 30):
        start = np.datetime64(int(near // day), "D").astype(f"M8[{unit}]")
        days = ((start + np.arange(2)).astype("M8[D]").astype(np.int64) - 1).tolist()
        yield from (
            (each * day, step * day) for each in sorted(days, key=lambda x: abs(x * day - near))
        )
