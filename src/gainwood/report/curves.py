"""The page's charts: gains, ROC, calibration, and the score against the size of the tree."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gainwood.quality import Quality
from gainwood.quality.results import ScoreName
from gainwood.quality.wording import score_name, show_score
from gainwood.report.chart import Chart, Line, leaves_axis, linear_axis
from gainwood.report.growth import Curve, thinned
from gainwood.words.catalogue import say
from gainwood.words.values import show_count, show_share, show_value

_MOST_POINTS = 200


def ranking_charts(quality: Quality, lang: str) -> Iterator[Chart]:
    """How well the tree orders rows by the positive class, and how true its rates are."""
    if not quality.ranking:
        return
    label, percent = show_value(quality.positive), partial(show_share, lang=lang)

    def words(key: str, **fields: str) -> str:
        return say(lang, f"report.chart.{key}", label=label, **fields)

    def chart(name: str, top: float, line: Line, reference: str, **fields: str) -> Chart:
        x, y = (linear_axis(words(f"{name}_{axis}"), [0, top], percent) for axis in "xy")
        diagonal = Line("reference", words(reference), [(0, 0), (x.ticks[-1][0],) * 2])
        return Chart(name, words(name), words(f"{name}_note", **fields), x, y, [diagonal, line])

    points, tree = quality.ranking, words("tree")
    gains = Line("curve", tree, [(point.share, point.true_positive_rate) for point in points])
    yield chart("gains", 1, gains, "chance")
    roc = [(point.false_positive_rate, point.true_positive_rate) for point in points]
    auc = show_score("auc", quality.score("auc").tree.value, lang)
    yield chart("roc", 1, Line("curve", tree, roc), "chance", auc=auc)
    if bins := quality.calibration:
        rates = [(each.predicted, each.observed.value) for each in bins]
        intervals = [(each.observed.low, each.observed.high) for each in bins]
        top = max(max(each.predicted, each.observed.high) for each in bins)
        yield chart("calibration", top, Line("dots", tree, rates, intervals), "perfect")


def size_chart(quality: Quality, lang: str) -> Chart | None:
    """The held-out score of smaller and larger trees, of this one, and of the ensemble."""
    own = quality.score().tree
    sizes = [(size.leaves, size.score) for size in quality.sizes]
    others = [(leaves, score.value) for leaves, score in sizes]
    intervals = [(score.low, score.high) for _, score in sizes]
    chosen = [(float(quality.leaves), own.value)]
    lines = [
        Line("held-out", say(lang, "report.chart.sizes"), others, intervals),
        Line("chosen", say(lang, "report.chart.tree"), chosen, [(own.low, own.high)]),
    ]
    if quality.ensemble:
        ends = min(others + chosen)[0], max(others + chosen)[0]
        level = [(leaves, quality.ensemble.value) for leaves in ends]
        lines.insert(0, Line("reference", say(lang, "report.chart.ensemble"), level))
    note = "ensemble_note" if quality.ensemble else "sizes_note"
    named = [(f"≤ {size.max_leaves}", size.score) for size in quality.sizes]
    named.append((say(lang, "report.chart.tree"), own))
    if quality.ensemble:
        named.append((say(lang, "report.chart.ensemble"), quality.ensemble))
    figures = [(name, show_score(quality.aim, score.value, lang)) for name, score in named]
    chart = _against_leaves(quality.aim, lines, note, lang)
    return chart and replace(chart, figures=figures)


def growth_chart(measure: ScoreName, curves: dict[str, Curve], lang: str) -> Chart | None:
    """The score of a tree that is cut back split by split, on "training" and "held-out" rows."""
    lines = []
    for looks, curve in curves.items():
        kept = thinned(len(curve.leaves), _MOST_POINTS)
        points = list(zip(curve.leaves[kept].tolist(), curve.scores[kept].tolist(), strict=True))
        lines.append(Line(looks, say(lang, f"report.chart.{looks}"), points))
    note = "held_out_growth_note" if "held-out" in curves else "growth_note"
    return _against_leaves(measure, lines, note, lang)


def _against_leaves(name: ScoreName, lines: list[Line], note: str, lang: str) -> Chart | None:
    sizes = [leaves for line in lines for leaves, _ in line.points]
    scores = [score for line in lines for _, score in line.points]
    scores += [end for line in lines for interval in line.intervals for end in interval]
    if min(sizes) == max(sizes) or not all(map(math.isfinite, scores)):
        return None
    title, count = say(lang, "report.chart.leaves"), partial(show_count, lang=lang)
    return Chart(
        "curve",
        say(lang, "report.chart.size", score=score_name(name, lang)),
        say(lang, f"report.chart.{note}"),
        leaves_axis(title, min(sizes), max(sizes), count),
        linear_axis(score_name(name, lang), scores, lambda score: show_score(name, score, lang)),
        lines,
    )
