"""Quality and segments, laid out for a terminal."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gainwood.quality import wording
from gainwood.quality.results import Quality, Segment, SegmentFigures, Segments
from gainwood.words.catalogue import say
from gainwood.words.languages import localised
from gainwood.words.layout import aligned, filled, wrapped
from gainwood.words.values import show_count, show_estimate, show_rate, show_value

_MOST_CLASSES_IN_MATRIX = 10
_MOST_CLASSES_LISTED = 50
_FEWEST_HIDDEN = 5
_INDENT = "  "
_NOTHING = "-"


def quality_text(quality: Quality, lang: str = "en") -> str:
    """Print the scores, the confusion matrix, the price of readability and any warnings."""
    blocks = [
        _paragraph(wording.findings(quality, lang), lang)
        + _paragraph(wording.kept_together(quality, lang), lang),
        _scores(quality, lang),
        _classes(quality, lang),
        _sizes(quality, lang) + _paragraph(wording.recurrence(quality, lang), lang),
    ]
    heading = say(lang, "quality.heading", method=wording.method(quality, lang))
    body = "\n\n".join("\n".join(block) for block in blocks if block)
    return "\n".join([*wrapped(heading), body, *_warnings(wording.cautions(quality, lang), lang)])


def _scores(quality: Quality, lang: str) -> list[str]:
    rows = [["", *_headings(lang, "tree", "interval", "baseline"), ""]]
    for score in sorted(quality.scores, key=lambda score: score.name != quality.aim):
        rows.append(
            [
                wording.score_name(score.name, lang),
                wording.figure(score, score.tree.value, lang),
                wording.show_interval(score.name, score.tree, lang),
                wording.figure(score, score.baseline, lang),
                wording.baseline(score, lang),
            ]
        )
    if quality.r2 is not None and quality.verdict != "better":  # Else the verdict gives it.
        rows.append(["R²", localised(f"{quality.r2:.3f}", lang), "", "0", ""])
    return _indented(aligned(rows, left=(0, 4)))


def _classes(quality: Quality, lang: str) -> list[str]:
    classes = quality.classes
    if not classes:
        return []
    has_matrix = len(classes) <= _MOST_CLASSES_IN_MATRIX
    labels = [show_value(score.label) for score in classes]
    largest = np.argsort([-score.rows for score in classes], kind="stable")[:_MOST_CLASSES_LISTED]
    header = (
        [*_headings(lang, "matrix"), *labels] if has_matrix else _headings(lang, "class", "rows")
    )
    rows = [[*header, *_headings(lang, "precision", "recall")]]
    for at in sorted(largest):
        score = classes[at]
        counts = quality.confusion[at] if has_matrix else [score.rows]
        shares = [_share(share, lang) for share in (score.precision, score.recall)]
        rows.append([labels[at], *(show_count(count, lang) for count in counts), *shares])
    notes = [] if has_matrix else [say(lang, "quality.whole_matrix")]
    if quality.aim == "auc" and quality.verdict == "better":
        positive = [score for score in classes if score.label == quality.positive]
        if positive and (positive[0].recall or 0) < 0.25:
            notes.append(say(lang, "quality.seldom_answered", label=show_value(quality.positive)))
    return _indented(aligned(rows)) + _paragraph(notes, lang)


def _sizes(quality: Quality, lang: str) -> list[str]:
    if not quality.sizes:
        return []
    scores = {f"≤ {size.max_leaves}": size.score for size in quality.sizes}
    scores[say(lang, "quality.column.chosen", count=quality.leaves)] = quality.score().tree
    if quality.ensemble:
        scores[say(lang, "quality.column.ensemble")] = quality.ensemble
    figures = [wording.show_score(quality.aim, score.value, lang) for score in scores.values()]
    rows = [
        [*_headings(lang, "leaves"), *scores],
        [wording.score_name(quality.aim, lang), *figures],
    ]
    if quality.r2 is not None:
        shares = [(score.value / quality.score().baseline) ** 2 for score in scores.values()]
        rows.append(["R²", *(localised(f"{1 - share:.3f}", lang) for share in shares)])
    return _indented(aligned(rows))


def segments_text(segments: Segments, most: int | None = None) -> str:
    """Print each segment's figures above its conditions, and then what has shifted."""
    lang, listed = segments.lang, segments.segments
    n_empty = 0
    if most and len(listed) - most >= _FEWEST_HIDDEN:
        # Later rows may miss most leaves, and the few lines must go to those that they reach.
        listed = [each for each in listed if not each.new or each.new.rows] or listed
        n_empty = len(segments) - len(listed)
    n_hidden = len(listed) - (most or len(listed))
    # The lowest rates matter too: they are the rows that need no attention.
    n_first = len(listed) if n_hidden < _FEWEST_HIDDEN else (len(listed) - n_hidden) * 3 // 4
    shown = listed if n_hidden < _FEWEST_HIDDEN else listed[:n_first] + listed[n_first + n_hidden :]
    columns = [list(_cells(segments, segment)) for segment in shown]
    header = [say(lang, f"quality.column.{name}") for name, _ in columns[0]]
    heading, *figures = aligned([header, *([cell for _, cell in row] for row in columns)], left=())
    lines = [*wrapped(_segments_heading(segments)), "", _INDENT + heading]
    for at, (segment, line) in enumerate(zip(shown, figures, strict=True)):
        if at == n_first:
            lines.append(_INDENT + say(lang, "quality.segments.hidden", count=n_hidden))
        phrases = segment.brief_conditions
        pieces = [*phrases[:1], *(say(lang, "quality.segments.and") + text for text in phrases[1:])]
        pieces = pieces or [_rule([], lang)]
        if segment.label is not None and segments.positive is None:
            pieces.append(f" → {show_value(segment.label)}")
        lines += [_INDENT + line, *_conditions(pieces)]
    if n_empty:
        lines.append(_INDENT + say(lang, "quality.segments.empty", count=n_empty))
    if stability := wording.stability(segments, lang):
        if any(segment.share_has_shifted or segment.rate_has_shifted for segment in shown):
            stability.append(say(lang, "quality.shift.mark"))
        lines += [
            "",
            *_paragraph(stability, lang),
            *_warnings(wording.shifts(segments, lang), lang),
        ]
    return "\n".join(lines)


def _conditions(pieces: list[str]) -> list[str]:
    """Lines break between conditions, and inside one only if it is longer than a line."""
    indent = 4 * _INDENT
    return [part for line in filled(pieces, indent) for part in wrapped(line.lstrip(), indent)]


def _segments_heading(segments: Segments) -> str:
    lang, is_regression = segments.lang, segments[0].label is None
    kind = "means" if is_regression else "classes" if segments.positive is None else "rates"
    rates = [
        _NOTHING if rate is None else _rate(rate, is_regression, lang)
        for rate in (segments.training_rate, segments.new_rate)
    ]
    key = f"{kind}_compared" if segments.new_rate is not None else kind
    return say(
        lang,
        f"quality.segments.{key}",
        target=show_value(segments.target),
        label=show_value(segments.positive),
        rate=rates[0],
        new_rate=rates[1],
    )


def _cells(segments: Segments, segment: Segment) -> Iterator[tuple[str, str]]:
    """Each column's name and cell. Other rows' figures lead, with the training ones beside them."""
    lang, is_regression = segments.lang, segment.label is None
    old, new = segment.training, segment.new
    rated = new if new and any(each.new and each.new.rate for each in segments) else old
    counted, rate_name = new or old, "mean" if is_regression else "rate"

    def rate(figures: SegmentFigures) -> str:
        if figures.rate is None:
            return _NOTHING
        return _rate(figures.rate.value, is_regression, lang, figures.rate.high - figures.rate.low)

    def marked(cell: str, has_shifted: bool) -> str:
        return cell + ("*" if has_shifted else " ") if new else cell

    yield "node", str(segment.node)
    yield rate_name, marked(rate(rated), segment.rate_has_shifted)
    interval = _NOTHING
    if estimate := rated.rate:
        ends, width = (estimate.low, estimate.high), estimate.high - estimate.low
        low, high = (_rate(end, is_regression, lang, width) for end in ends)
        interval = say(lang, "quality.interval", low=low, high=high)
    yield "interval", interval
    if rated is new:
        yield "training", rate(old)
    yield "rows", show_count(counted.rows, lang)
    yield "share", marked(show_rate(counted.share, lang), segment.share_has_shifted)
    if new:
        yield "training", show_rate(old.share, lang)
    if rated.capture is not None or not is_regression:
        yield "lift", _NOTHING if rated.lift is None else localised(f"{rated.lift:.2f}", lang)
        yield "cumulative_share", show_rate(rated.cumulative_share, lang)
        yield "capture", _share(rated.capture, lang)


def segment_record(segment: Segment, lang: str) -> dict[str, Any]:
    """Give a segment as a flat dictionary."""
    record = {
        "node": segment.node,
        "conditions": _rule(segment.conditions, lang),
        "prediction": segment.prediction,
    }
    if segment.label is not None:
        record["label"] = segment.label
    for prefix, figures in (("", segment.training), ("new_", segment.new)):
        if figures:
            rate = figures.rate
            fields: dict[str, Any] = {
                "rows": figures.rows,
                "share": figures.share,
                "mean" if segment.label is None else "rate": rate and rate.value,
                "low": rate and rate.low,
                "high": rate and rate.high,
                "lift": figures.lift,
                "cumulative_share": figures.cumulative_share,
                "capture": figures.capture,
            }
            record |= {prefix + name: value for name, value in fields.items()}
    if segment.new:
        record["share_has_shifted"] = segment.share_has_shifted
        record["rate_has_shifted"] = segment.rate_has_shifted
    return record


def _rule(phrases: list[str], lang: str) -> str:
    return say(lang, "quality.segments.and").join(phrases) or say(lang, "quality.segments.all")


def _rate(rate: float, is_regression: bool, lang: str, spread: float = 0.0) -> str:
    return show_estimate(rate, spread, lang) if is_regression else show_rate(rate, lang)


def _share(share: float | None, lang: str) -> str:
    return _NOTHING if share is None else show_rate(share, lang)


def _headings(lang: str, *names: str) -> list[str]:
    return [say(lang, f"quality.column.{name}") for name in names]


def _paragraph(sentences: list[str], lang: str) -> list[str]:
    return wrapped(say(lang, "common.between_sentences").join(sentences), _INDENT)


def _warnings(sentences: list[str], lang: str) -> list[str]:
    warnings = [say(lang, "quality.warning", sentence=sentence) for sentence in sentences]
    return [line for warning in warnings for line in ["", *wrapped(warning)]]


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]
