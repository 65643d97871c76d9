"""What the panel needs to change a node: its candidates, and its rows along one column."""

from decimal import Decimal
from math import ceil
from typing import Any

import numpy as np

from gainwood.app.rows import LabelledRows
from gainwood.app.steps import check_place
from gainwood.app.workbench import Workbench
from gainwood.edit import Candidate
from gainwood.edit.candidates import show_gain
from gainwood.explain import explain
from gainwood.learn.given_splits import threshold_key
from gainwood.report.histograms import (
    BarEdges,
    bars,
    choose_bins,
    histogram,
    round_width,
    show_edge,
)
from gainwood.report.payload import column_data
from gainwood.runtime.memory import MISSING, Floats, Ints, key_floats
from gainwood.table.schema import Column
from gainwood.tree.membership import keys_at, rows_by_node, weights_at
from gainwood.tree.tree import Test, Tree
from gainwood.words.catalogue import say
from gainwood.words.conditions import describe
from gainwood.words.values import show_value

_MOST_CANDIDATES, _MOST_CATEGORIES = 8, 200
_MOST_BRANCHES_NAMED, _MOST_VALUES_NAMED = 3, 2
# The slider stops so many times within a bar, which keeps its values round.
_STOPS_IN_A_BAR = 10
_GLANCED_ROWS = 1000


def node_details(workbench: Workbench, node: int, column: int | None) -> dict[str, Any]:
    """As editing.js shows them. The column is by default the node's own, or else its best."""
    check_place(workbench.editor, node, column)
    tree, names = workbench.tree, workbench.training.schema.names
    position_of = {name: at for at, name in enumerate(names)}
    best = {position_of[each.column]: each for each in workbench.editor.candidates(node)}
    is_leaf = not tree.nodes.n_children[node]
    if column is None:
        column = next(iter(best), 0) if is_leaf else int(tree.nodes.column[node])
    return {
        "isLeaf": is_leaf,
        "columns": [
            {"position": at, "name": show_value(names[at])}
            for at in dict.fromkeys([*best, *range(len(names))])
        ],
        "candidates": [
            _candidate_row(tree, at, best[at], workbench.lang)
            for at in list(best)[:_MOST_CANDIDATES]
        ],
        "hasRatio": any(each.gain_ratio is not None for each in best.values()),
        "column": _distribution(workbench, node, column, best.get(column)),
    }


def node_arithmetic(tree: Tree, rows: LabelledRows, node: int, lang: str) -> dict[str, str]:
    """A node's arithmetic, as in the report."""
    explanation = explain(tree, rows.X, rows.y, rows.weights, node, lang=lang, brief=True)
    return {"arithmetic": explanation.html_by_node()[node]}


def _candidate_row(tree: Tree, position: int, candidate: Candidate, lang: str) -> dict[str, Any]:
    branches = candidate.branches[: 1 if candidate.threshold is not None else _MOST_BRANCHES_NAMED]
    words = [
        describe(each.condition, with_name=False, lang=lang, most_values=_MOST_VALUES_NAMED)
        for each in branches
    ]
    if len(branches) == _MOST_BRANCHES_NAMED < len(candidate.branches):
        words.append("…")
    return {
        "position": position,
        "name": show_value(candidate.column),
        "split": " | ".join(words),
        "gain": show_gain(tree, candidate.gain, lang),
        "ratio": show_gain(tree, candidate.gain_ratio or 0, lang),
    }


def _distribution(
    workbench: Workbench, node: int, position: int, best: Candidate | None
) -> dict[str, Any]:
    tree, training = workbench.tree, workbench.training
    column, is_own = training.schema.columns[position], tree.nodes.column[node] == position
    ((_, rows, fractions),) = rows_by_node(tree, training, [node])
    keys, weights = keys_at(training, position, rows), weights_at(training, rows, fractions)
    known = keys[keys != MISSING]
    details: dict[str, Any] = {"position": position, "isOwn": bool(is_own)}
    if not len(known) or known.min() == known.max():
        return details
    target = training.target[rows]
    if column.kind == "category":
        branch_of = _present_branches(tree, node) if is_own else _best_branches(column, best)
        return details | _categories(workbench, column, branch_of, keys, target, weights)
    if is_own and tree.nodes.test[node] == Test.THRESHOLD:
        cut = int(tree.nodes.cut[node])
    elif best is not None and best.threshold is not None:
        cut = threshold_key(column, best.threshold)
    else:
        cut = int(np.quantile(known[known < known.max()], 0.5, method="lower"))
    bins = choose_bins(column, cut, keys)
    drawn = histogram(tree, workbench.page.palette, bins, keys, target, weights, workbench.lang)
    return details | {
        "histogram": drawn,
        "reading": column_data(column),
        **_stops(bins, known, workbench.lang),
    }


def _stops(bins: BarEdges, keys: Ints, lang: str) -> dict[str, Any]:
    """The slider's places: the present cut, and round values that leave rows on both sides.

    Each has its text, the value to send, and its place as a share of the chart's width.
    """
    column = bins.column
    values = key_floats(keys) if column.kind == "number" else keys
    cut, left, right = (Decimal(repr(bins.edge(at))) for at in (0, -bins.n_left, bins.n_right))
    least = bins.width / _STOPS_IN_A_BAR
    is_whole = bool((np.floor(values[:_GLANCED_ROWS]) == values[:_GLANCED_ROWS]).all())
    step = Decimal(f"{round_width(column, max(least, 1) if is_whole else least):.12g}")
    low = max(left, Decimal(repr(values.min().item())))
    high = min(right, Decimal(repr(values.max().item())))
    places = sorted({cut, *(at * step for at in range(ceil(low / step), ceil(high / step)))})
    stops = []
    for place in places:
        value = float(place) if column.kind == "number" else int(place)
        share = float((place - left) / (right - left))
        stops.append({"text": show_edge(column, value, lang), "value": str(value), "share": share})
    return {"stops": stops, "start": places.index(cut)}


def _present_branches(tree: Tree, node: int) -> dict[int, int]:
    part, nodes = tree.nodes.listed(node), tree.nodes
    pairs = nodes.listed_category[part].tolist(), nodes.listed_branch[part].tolist()
    return dict(zip(*pairs, strict=True))


def _best_branches(column: Column, best: Candidate | None) -> dict[int, int]:
    code_of = column.positions()
    groups = best.groups if best and best.groups else ()
    return {code_of[each]: branch for branch, group in enumerate(groups) for each in group}


def _categories(
    workbench: Workbench,
    column: Column,
    branch_of: dict[int, int],
    keys: Ints,
    target: Any,
    weights: Floats,
) -> dict[str, Any]:
    """The commonest categories with their rows: levels in order, others by their rate."""
    tree, lang, known = workbench.tree, workbench.lang, keys != MISSING
    sizes = np.bincount(keys[known], weights[known], len(column.categories))
    codes = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_CATEGORIES)]
    place = np.full(len(sizes), len(codes))  # The others share one more, which is not shown.
    place[codes] = np.arange(len(codes))
    places, target, weights = place[keys[known]], target[known], weights[known]
    stacks = bars(tree, workbench.page.palette, places, len(codes) + 1, target, weights)
    amounts = target if tree.is_regression else target == tree.positive
    rates = np.bincount(places, weights * amounts, len(codes))[: len(codes)] / sizes[codes]
    rows = [
        {
            "code": code,
            "name": show_value(column.categories[code]),
            "bar": stack,
            "lead": workbench.page.rate(rate) if workbench.page.is_ranked else "",
            "rows": float(sizes[code]),
            "branch": branch_of.get(code, 0),
            "rate": rate,
        }
        for code, stack, rate in zip(codes.tolist(), stacks, rates.tolist(), strict=False)
    ]
    hidden = int(np.count_nonzero(sizes)) - len(codes)
    return {
        "categories": sorted(rows, key=lambda row: row["code"] if column.ordered else -row["rate"]),
        "leadName": workbench.page.rate_name if workbench.page.is_ranked else "",
        "remark": say(lang, "app.node.other_categories", count=hidden) if hidden else "",
    }
