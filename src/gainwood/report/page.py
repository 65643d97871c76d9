"""What the page shows of one tree: its picture, its sentences and the choice of its figures."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from markupsafe import Markup

from gainwood.draw import legend
from gainwood.draw.captions import captions
from gainwood.draw.palette import Palette
from gainwood.draw.scene import arrange
from gainwood.quality import wording
from gainwood.quality.results import Segment
from gainwood.report import curves, growth, markup, payload
from gainwood.report.chart import Chart
from gainwood.report.findings import Findings, has_other_sizes
from gainwood.report.markup import bold
from gainwood.tree.importance import column_importances
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say, with_and
from gainwood.words.conditions import describe, describe_all
from gainwood.words.nodes import (
    has_divided_rows,
    has_smoothed_means,
    leads_with_rate,
    show_answer,
    show_node_rows,
    show_positive,
)
from gainwood.words.notes import constraint_notes, cost_notes
from gainwood.words.paths import Paths
from gainwood.words.values import show_count, show_estimate, show_rate, show_share, show_value

# The page draws and lists those with the most rows. A row is routed through the whole tree.
MOST_NODES, MOST_RULES = 700, 400
# A rule lists so many categories of a test; its node's panel has them all.
_MOST_VALUES_IN_RULE = 200
_LEADING_RULES, _LEADING_COLUMNS = 4, 3
# A smaller segment is no headline, however high its rate.
_LEAST_LEADING_SHARE = 0.01
_NARROW_FAN = 3


class Page:
    """All that the templates and the script ask about a tree."""

    def __init__(self, tree: Tree, findings: Findings, lang: str) -> None:
        self.tree, self.findings, self.lang = tree, findings, lang
        self.target, self.palette = show_value(tree.schema.target), Palette(tree, lang)
        self.is_ranked = tree.is_regression or tree.positive is not None
        self._paths = Paths(tree)
        self._captions = captions(tree, max_nodes=MOST_NODES, lang=lang)
        # The page opens folded, and then even a large tree fits downwards unless it fans out.
        is_narrow = max(len(caption.children) for caption in self._captions) <= _NARROW_FAN
        self.scene = arrange(tree, self._captions, self.palette, "down" if is_narrow else "auto")
        shares = column_importances(tree).tolist()
        self.importances = sorted(
            ((at, shares[at]) for at in tree.tested_columns), key=lambda pair: -pair[1]
        )

    def data(self) -> dict[str, Any]:
        """What explorer.js loads."""
        tree, by_importance = self.tree, [at for at, _ in self.importances]
        return {
            "model": payload.model_data(tree, self.palette, by_importance, self.lang),
            "scene": payload.scene_data(tree, self.scene),
            "growth": payload.growth_data(tree, self.scene),
            "beside": {each.node: self._beside(each) for each in self.listed if each.new},
        }

    def lead(self) -> Iterator[Markup]:
        """The opening sentences: the overall rate, and what the tree is."""
        tree, lang, overall = self.tree, self.lang, self.findings.segments.training_rate
        if overall is not None:
            key, label = ("mean", "") if tree.is_regression else ("rate", show_positive(tree))
            figure = bold(self.rate(overall))
            yield self._say(f"lead.{key}", target=self.target, label=label, **{key: figure})
        yield self._say(
            "lead.edited" if tree.is_edited else "lead.learnt",
            leaves=say(lang, "common.leaves", count=tree.nodes.n_leaves),
            learner=self._say(f"learner.{tree.settings.algorithm}"),
            rows=self._training_rows(),
        )
        names = [bold(show_value(tree.schema.columns[at].name)) for at, _ in self.importances]
        if names:
            key = "relies" if len(names) <= _LEADING_COLUMNS else "relies_most"
            yield self._say(f"lead.{key}", columns=Markup(with_and(names[:_LEADING_COLUMNS], lang)))
        else:
            yield self._say("lead.no_split", answer=bold(show_answer(tree, 0, lang)))

    def remarks(self) -> Iterator[str]:
        """What a reader must know before any figure."""
        yield from self.findings.remarks
        if self.findings.new_rows == "new":
            yield self._say("remark.other_rows")
        if self.tree.schema.weighted:
            yield self._say("remark.weights")
        if costs := self._join(cost_notes(self.tree, self.lang)):
            yield costs
        yield from constraint_notes(self.tree, self.lang)

    @cached_property
    def listed(self) -> list[Segment]:
        """The largest segments: from the highest rate down or, with many classes, by size."""
        segments = self.findings.segments.segments
        largest = sorted(segments, key=lambda segment: -segment.training.rows)[:MOST_RULES]
        nodes = {segment.node for segment in largest}
        return [each for each in segments if each.node in nodes] if self.is_ranked else largest

    @cached_property
    def leading(self) -> list[Segment]:
        """The highest rates and the lowest; or else the largest rules with different answers."""
        leaves = [each for each in self.listed if each.training.rate]
        if self.is_ranked:
            sizable = [each for each in leaves if each.training.share >= _LEAST_LEADING_SHARE]
            leaves = sizable if len(sizable) > 1 else leaves
            return leaves[:-1][: _LEADING_RULES - 1] + leaves[-1:]
        first_of = {each.prediction: each for each in reversed(leaves)}
        ranked = sorted(leaves, key=lambda each: first_of[each.prediction] is not each)
        return sorted(ranked[:_LEADING_RULES], key=lambda each: -each.training.rows)

    def phrases(self, segment: Segment, *, brief: bool = False) -> list[str]:
        """What a row must meet to end in a segment."""
        if self.tree.nodes.n_children[segment.node]:
            return segment.brief_conditions if brief else segment.conditions
        most = payload.MOST_VALUES_IN_BRIEF if brief else _MOST_VALUES_IN_RULE
        return describe_all(self._paths[segment.node].values(), lang=self.lang, most_values=most)

    def split_in_brief(self, node: int) -> str:
        """A split, by the condition of its first branch."""
        return describe(self._paths.branches(node)[0], lang=self.lang, most_values=_NARROW_FAN)

    def rate(self, value: float) -> str:
        """A segment's rate or mean."""
        if self.tree.is_regression:
            return show_estimate(value, float(self.tree.nodes.deviation[0]), self.lang)
        return show_rate(value, self.lang)

    @property
    def has_own_answers(self) -> bool:
        """Whether the segments' answers say more than their means do."""
        return not self.tree.is_regression or has_smoothed_means(self.tree)

    @property
    def rate_name(self) -> str:
        """What `rate` gives."""
        if self.tree.positive is not None:
            return say(self.lang, "report.rules.rate", label=show_positive(self.tree))
        return say(self.lang, f"report.rules.{'mean' if self.tree.is_regression else 'confidence'}")

    @property
    def new_rows(self) -> str:
        """What the rows are called that stand beside the training rows."""
        return say(self.lang, f"report.rows.{self.findings.new_rows}")

    def rules_note(self, has_capture: bool) -> str:
        """What the columns of the rules mean, and what the table leaves out."""
        tree, lang, n_all = self.tree, self.lang, len(self.findings.segments.segments)
        kind = "mean" if tree.is_regression else "confidence" if tree.positive is None else "rate"
        label = self.target if tree.positive is None else show_positive(tree)
        is_said = {
            "largest": len(self.listed) < n_all,
            f"{kind}_note": True,
            "total_note" if tree.is_regression else "capture_note": has_capture,
            "smoothed_note": has_smoothed_means(tree),
            "shifted_note": any(
                each.rate_has_shifted or each.share_has_shifted for each in self.listed
            ),
            "fallback_note": tree.divides_rows or any(each.can_stop for each in self._captions),
        }
        fields = {"listed": len(self.listed), "all": show_count(n_all, lang), "label": label}
        keys = [key for key, applies in is_said.items() if applies]
        return self._join(say(lang, f"report.rules.{key}", **fields) for key in keys)

    def verdict(self) -> str:
        """What a tree that beats its baseline is worth."""
        quality = self.findings.quality
        return self._join(wording.findings(quality, self.lang)) if quality else ""

    def cautions(self) -> Iterator[str]:
        """The reasons not to trust the tree."""
        if self.findings.quality:
            yield from wording.cautions(self.findings.quality, self.lang)
        for at, _ in self.importances:
            if (column := self.tree.schema.columns[at]).identifier:
                yield self._say("quality.identifier", column=show_value(column.name))

    def method(self) -> str:
        """Which rows the scores come from, and what they are compared with."""
        quality, lang = self.findings.quality, self.lang
        assert quality is not None
        key = "validation" if self.findings.new_rows == "validation" else "method"
        return self._join(
            [
                say(lang, f"report.quality.{key}", method=wording.method(quality, lang)),
                *wording.kept_together(quality, lang),
                say(
                    lang, "report.quality.baseline_is", how=wording.baseline(quality.score(), lang)
                ),
            ]
        )

    def training_scores(self) -> tuple[str, str, str]:
        """The name of the score that the counts give, and its value for the tree and one leaf."""
        measure, scores = growth.measure_of(self.tree), self._curves["training"].scores
        own, baseline = (wording.show_score(measure, scores[at], self.lang) for at in (-1, 0))
        if "training" not in self.findings.curves and has_divided_rows(self.tree):
            own = say(self.lang, "report.script.about", value=own)
        return measure, own, baseline

    def shift_sentences(self) -> list[str]:
        """The stability index, and then each thing that has shifted."""
        segments = self.findings.segments
        return wording.stability(segments, self.lang) + wording.shifts(segments, self.lang)

    def charts(self) -> list[Chart]:
        """Those that the findings allow."""
        quality, lang = self.findings.quality, self.lang
        if quality and has_other_sizes(quality):
            size = curves.size_chart(quality, lang)
        elif quality and "held-out" not in self._curves:
            size = None  # Beside scores on unseen rows, a training curve would pass for one.
        else:
            size = curves.growth_chart(growth.measure_of(self.tree), self._curves, lang)
        ranking = list(curves.ranking_charts(quality, lang)) if quality else []
        return [*ranking, size] if size else ranking

    def key(self) -> tuple[str, list[tuple[str, str]]]:
        """What the picture's colours stand for, and each class's unless they are a scale."""
        classes = [] if self.palette.is_scale else legend.class_key(self.tree, self.palette)
        return legend.heading(self.tree, self.lang), classes

    def tree_notes(self) -> str:
        """How to read the picture, and what it lacks."""
        tree, lang, drawn = self.tree, self.lang, len(self.scene.figures)
        notes = list(legend.notes(tree, self._captions, self.palette, lang))
        if drawn < len(tree.nodes):
            nodes = show_count(len(tree.nodes), lang)
            notes.append(say(lang, "report.tree.partly_drawn", nodes=nodes, drawn=drawn))
        if self.findings.n_rows is None:
            notes.append(say(lang, "report.tree.no_arithmetic"))
        return self._join(notes)

    @cached_property
    def _curves(self) -> dict[str, growth.Curve]:
        return {"training": growth.training_curve(self.tree), **self.findings.curves}

    def _training_rows(self) -> str:
        n_rows = self.findings.n_rows
        if n_rows is None or not self.tree.schema.weighted:
            return show_node_rows(self.tree, 0, self.lang)
        return self._say("lead.weighted", rows=say(self.lang, "common.rows", count=n_rows))

    def _beside(self, segment: Segment) -> dict[str, str]:
        """A segment's figures on the other rows, for its card and for its panel."""
        figures, lang = segment.new, self.lang
        assert figures is not None
        fields = {"rows": self.new_rows, "count": figures.rows}
        if figures.rate is None:
            return dict.fromkeys(("rate", "contents"), say(lang, "report.beside.none", **fields))
        rate, low, high = map(self.rate, (figures.rate.value, figures.rate.low, figures.rate.high))
        if segment.label is not None and not leads_with_rate(self.tree):
            # The card above leads with its answer, which need not be the class that is counted.
            rate = say(lang, "tree.rate_of_label", rate=rate, label=show_value(segment.label))
        fields |= {"rate": rate, "low": low, "high": high, "share": show_share(figures.share, lang)}
        return {key: say(lang, f"report.beside.{key}", **fields) for key in ("rate", "contents")}

    def _say(self, key: str, /, **fields: Any) -> Markup:
        return markup.say(self.lang, f"report.{key}", **fields)

    def _join(self, sentences: Any) -> str:
        return say(self.lang, "common.between_sentences").join(sentences)
