"""Putting the report together."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from gainwood.draw import legend
from gainwood.draw.captions import captions
from gainwood.draw.palette import SCALE, Palette
from gainwood.draw.scene import arrange
from gainwood.draw.svg import templates
from gainwood.errors import InputError
from gainwood.quality import wording
from gainwood.report import chart, growth, payload
from gainwood.report.evidence import Evidence, examine
from gainwood.tree.importance import column_importances
from gainwood.tree.tree import Tree
from gainwood.words import nodes as node_words
from gainwood.words import values
from gainwood.words.rules import Rule, rules

# The page draws and lists those with the most rows. A row is routed through the whole tree.
MOST_NODES, MOST_RULES = 700, 400
_LEADING_RULES = 3
_NARROW_FAN = 3
# In the order of their use; they become one script.
_SCRIPTS = ("dom", "cells", "route", "layout", "camera", "view", "panel", "form", "rules", "main")
_LEARNERS = {"auto": "gainwood's default learner", "id3": "ID3", "c45": "C4.5"}


def to_html(
    tree: Tree,
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    *,
    with_quality: bool = True,
    n_jobs: int | None = None,
) -> str:
    """Write an interactive report that needs no network and holds no training rows.

    Parameters
    ----------
    tree : Tree
    X, y, sample_weight : optional
        The table that the tree was fitted on. It adds each node's arithmetic and histogram, and
        the tree's quality on rows that it has not seen.
    with_quality : bool
        False skips the extra fits that measure quality.
    n_jobs : int, optional
        Threads for those fits.

    Returns
    -------
    str
    """
    if (X is None) != (y is None) or (X is None and sample_weight is not None):
        raise InputError("Give both X and y, as the tree was fitted on them, or neither.")
    palette = Palette(tree)
    shown = captions(tree, max_nodes=MOST_NODES)
    # The page opens folded, and then even a large tree fits downwards unless it fans out widely.
    is_narrow = max(len(caption.children) for caption in shown) <= _NARROW_FAN
    scene = arrange(tree, shown, palette, "down" if is_narrow else "auto")
    evidence = Evidence()
    if X is not None:
        table, drawn = (X, y, sample_weight), list(scene.figures)
        evidence = examine(tree, table, drawn, palette, with_quality=with_quality, n_jobs=n_jobs)

    order = growth.growth_order(tree)
    curves = {"training": growth.training_curve(tree, order), **evidence.curves}
    data = {
        "model": payload.model_data(tree, palette),
        "scene": payload.scene_data(tree, scene, palette),
        "growth": payload.growth_data(tree, scene, order),
        "arithmetic": evidence.arithmetic,
        "histograms": evidence.histograms,
    }
    largest = sorted(rules(tree), key=lambda rule: -rule.rows)[:MOST_RULES]
    importances = column_importances(tree).tolist()
    script = "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = _templates().get_template("page.html")
    return page.render(
        tree=tree,
        learner=_LEARNERS[tree.settings.algorithm],
        palette=palette,
        scene=scene,
        notes=list(legend.notes(tree, shown, palette)),
        has_table=X is not None,
        is_score_rough=X is None and node_words.has_divided_rows(tree),
        with_quality=with_quality,
        quality=evidence.quality,
        training_scores=[growth.show_score(tree, curves["training"].scores[at]) for at in (-1, 0)],
        plot=chart.chart(curves, is_share=not tree.is_regression),
        rules=largest,
        leading=_leading(largest),
        importances=sorted(
            ((at, importances[at]) for at in tree.tested_columns), key=lambda pair: -pair[1]
        ),
        data=payload.packed(data),
        styles=_asset("report.css") + evidence.stylesheet,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _leading(largest: list[Rule]) -> list[Rule]:
    """The largest rules, with different answers where the tree has them."""
    first_of = {rule.prediction: rule for rule in reversed(largest)}
    ranked = sorted(largest, key=lambda rule: first_of[rule.prediction] is not rule)
    return sorted(ranked[:_LEADING_RULES], key=lambda rule: -rule.rows)


def _asset(name: str) -> str:
    return (files("gainwood.report") / "assets" / name).read_text("utf-8")


@cache
def _templates() -> jinja2.Environment:
    shared = templates()
    assert shared.loader is not None
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("gainwood.report"), shared.loader])
    environment = shared.overlay(loader=loader)
    environment.globals = {
        **shared.globals,
        "frame": chart,
        "legend": legend,
        "scale": SCALE,
        "show_answer": node_words.show_answer,
        "values": values,
        "wording": wording,
    }
    return environment
