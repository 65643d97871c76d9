"""A `Quality`, and what has shifted, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gainwood.quality.intervals import Estimate
from gainwood.quality.results import Leak, Quality, Score, ScoreName, Segments
from gainwood.words.catalogue import say, with_and, with_commas
from gainwood.words.languages import localised
from gainwood.words.values import (
    show_count,
    show_estimate,
    show_number,
    show_rate,
    show_share,
    show_value,
)

_TOP_SHARE = 0.2
_MOST_NODES_NAMED = 12


def score_name(name: ScoreName, lang: str = "en") -> str:
    """Give a score's name for a heading."""
    return _say(lang, f"score.{name}")


def show_score(name: ScoreName, value: float, lang: str = "en") -> str:
    """Write a value of a score to the precision that it deserves."""
    if name == "accuracy":
        return show_rate(value, lang)
    if name in ("rmse", "mae") or (name == "cost" and not 0.005 <= value < 100):
        return show_estimate(value, lang=lang)
    return localised(f"{value:.3f}", lang)


def figure(score: Score, value: float, lang: str = "en") -> str:
    """Do as `show_score` does, given the score itself."""
    return show_score(score.name, value, lang)


def show_interval(name: ScoreName, estimate: Estimate, lang: str = "en") -> str:
    """Write the ends of a score's interval."""
    low, high = (show_score(name, end, lang) for end in (estimate.low, estimate.high))
    return _say(lang, "interval", low=low, high=high)


def baseline(score: Score, lang: str = "en") -> str:
    """Say what a score's baseline does, in a phrase that can stand by itself."""
    answer: Any = score.baseline_answer
    if score.name in ("rmse", "mae"):
        number = show_estimate(answer, score.baseline, lang)
        return _say(lang, f"baseline.{score.name}", number=number)
    if answer is not None:
        return _say(lang, "baseline.label", label=show_value(answer))
    return _say(lang, "baseline.rates" if score.name == "log_loss" else "baseline.chance")


def summary(quality: Quality, lang: str = "en") -> list[str]:
    """Give each score with its interval and its baseline, the deciding one first."""
    sentences = [
        _say(
            lang,
            "summary",
            name=score_name(score.name, lang),
            value=figure(score, score.tree.value, lang),
            interval=show_interval(score.name, score.tree, lang),
            baseline=figure(score, score.baseline, lang),
            how=baseline(score, lang),
        )
        for score in sorted(quality.scores, key=lambda score: score.name != quality.aim)
    ]
    if quality.r2 is not None:
        sentences.append(_say(lang, "r2", value=localised(f"{quality.r2:.3f}", lang)))
    return sentences


def findings(quality: Quality, lang: str = "en") -> list[str]:
    """Say, of a tree that beats its baseline, that it does and what that is worth."""
    if quality.verdict != "better":
        return []
    sentences = [_verdict(quality, lang)]
    if quality.ranking and quality.aim == "auc":
        shares = [point.share for point in quality.ranking]
        found = [point.true_positive_rate for point in quality.ranking]
        top = show_share(_TOP_SHARE, lang)
        capture = show_share(round(float(np.interp(_TOP_SHARE, shares, found)), 2), lang)
        label = show_value(quality.positive)
        sentences.append(_say(lang, "top", share=top, capture=capture, label=label))
    if quality.r2 is not None:
        r2 = localised(f"{quality.r2:.3f}", lang)
        share = show_share(round(quality.r2, 2) if quality.r2 < 0.99 else quality.r2, lang)
        sentences.append(_say(lang, "explained", share=share, value=r2))
    return sentences


def method(quality: Quality, lang: str = "en") -> str:
    """Say which rows the scores come from."""
    key = {"cross-validation": "folds", "hold-out": "hold_out", "later rows": "later"}
    return _say(
        lang,
        f"method.{key.get(quality.method, 'given')}",
        rows=say(lang, "common.rows", count=quality.rows),
        folds=quality.folds,
        others=show_count(quality.training_rows or 0, lang),
        time=show_value(quality.division.time),
        first=quality.division.scored_from,
    )


def kept_together(quality: Quality, lang: str = "en") -> list[str]:
    """Say which rows were taken for one observation."""
    division, sentences = quality.division, []
    where = "given" if quality.method == "given rows" else "folds"
    if division.copies:
        sentences.append(_say(lang, f"copies.{where}", count=division.copies))
    if division.group is not None:
        key = f"{'detected' if division.group_is_detected else 'groups'}.{where}"
        sentences.append(_say(lang, key, column=show_value(division.group), count=division.groups))
    return sentences


def recurrence(quality: Quality, lang: str = "en") -> list[str]:
    """Say in how many folds each of the strongest splits came up, if that is known."""
    # Splits at two nodes may have one name, which is then given once with both counts.
    counts: dict[tuple[str, float | str | None], list[str]] = {}
    for split in quality.splits:
        counts.setdefault((split.column, split.threshold), []).append(str(split.folds))
    parts = [
        _say(
            lang,
            "splits.column" if cut is None else "splits.threshold",
            column=show_value(column),
            threshold=show_number(cut, lang) if isinstance(cut, int | float) else cut,
            folds=with_and(folds, lang),
        )
        for (column, cut), folds in counts.items()
    ]
    return (
        [_say(lang, "splits.all", splits=with_commas(parts, lang), total=quality.folds)]
        if parts
        else []
    )


def cautions(quality: Quality, lang: str = "en") -> list[str]:
    """Give the reasons, if any, not to trust the tree or its scores."""
    sentences = [] if quality.verdict == "better" else [_verdict(quality, lang)]
    if len(present := [score.label for score in quality.classes if score.rows]) == 1:
        # No tree can beat the baseline then, so the verdict would blame it wrongly.
        sentences = [_say(lang, "one_class", label=show_value(present[0]))]
    if quality.division.seen_rows:
        sentences.append(_say(lang, "seen_rows", count=quality.division.seen_rows))
    return sentences + [_leak(leak, lang) for leak in quality.leaks]


def stability(segments: Segments, lang: str = "en") -> list[str]:
    """Give the population stability index and what it means, if other rows were compared."""
    if segments.shift is None:
        return []
    psi = localised(f"{segments.shift.psi:.3f}", lang)
    return [_say(lang, f"shift.{segments.shift.level}", psi=psi)]


def shifts(segments: Segments, lang: str = "en") -> list[str]:
    """Name the tested columns, and the segments by their nodes, that have shifted."""
    return list(_shifts(segments, lang))


def _shifts(segments: Segments, lang: str) -> Iterator[str]:
    for shift in segments.shift.columns if segments.shift else []:
        yield _say(
            lang,
            "shift.column" if shift.node else "shift.root_column",
            column=show_value(shift.column),
            condition=shift.condition,
            before=show_share(shift.training_share, lang),
            after=show_share(shift.new_share, lang),
        )
    rate = "means" if segments[0].label is None else "rates"
    for key, nodes in (
        ("shares", [segment.node for segment in segments if segment.share_has_shifted]),
        (rate, [segment.node for segment in segments if segment.rate_has_shifted]),
    ):
        names = list(map(str, nodes[:_MOST_NODES_NAMED]))
        if len(nodes) > len(names):
            names.append(_say(lang, "shift.more", count=len(nodes) - len(names)))
        if nodes:
            where = _say(lang, "shift.node" + "s" * (len(nodes) > 1), nodes=with_and(names, lang))
            yield _say(lang, f"shift.{key}", where=where)


def _verdict(quality: Quality, lang: str) -> str:
    score = quality.score()
    kind = "ranking" if score.name == "auc" else "answers"
    key = f"verdict.{kind}.{quality.verdict.replace(' ', '_')}"
    return _say(lang, key, baseline=baseline(score, lang))


def _leak(leak: Leak, lang: str) -> str:
    sign = _say(
        lang,
        f"leak.{leak.sign}",
        value=show_value(leak.value),
        label=show_value(leak.label),
        share=show_share(leak.share or 0, lang),
        others=show_share(leak.share_of_others or 0, lang),
    )
    return _say(lang, "leak.warning", column=show_value(leak.column), sign=sign)


def _say(lang: str, key: str, /, **fields: Any) -> str:
    return say(lang, f"quality.{key}", **fields)
