"""What the page's script knows: enough to route any row, and to redraw the nodes shown."""

import base64
import gzip
from typing import Any

import msgspec
import numpy as np

from gainwood.draw.palette import Palette
from gainwood.draw.scene import CURVE, GAP, STEM, Scene
from gainwood.files.text import MISSING_MARKERS
from gainwood.report.growth import growth_order, measure_of, node_losses
from gainwood.table.schema import Column
from gainwood.tree.conditions import branch_conditions
from gainwood.tree.tree import CLASS_TIE, Test, Tree
from gainwood.words.conditions import describe
from gainwood.words.nodes import (
    has_divided_rows,
    has_smoothed_means,
    positive_rate,
    show_answer,
    show_contents,
)
from gainwood.words.values import show_estimate, show_rate, show_value

MOST_VALUES_IN_BRIEF = 12
"""A condition that only points to its node lists so many categories."""
_PRINTED_DIGITS = 6


def packed(payload: dict[str, Any]) -> str:
    """JSON, compressed, in letters that cannot end the element that holds them."""
    return base64.b64encode(
        gzip.compress(msgspec.json.encode(payload), compresslevel=6, mtime=0)
    ).decode()


def model_data(tree: Tree, palette: Palette, by_importance: list[int], lang: str) -> dict[str, Any]:
    """The whole tree, as route.js, form.js and panel.js read it."""
    nodes, every_node = tree.nodes, range(len(tree.nodes))
    conditions, short_conditions, cuts, listed = [""], {}, {}, {}
    for node in np.flatnonzero(nodes.n_children).tolist():
        branches = branch_conditions(tree, node)
        for child, condition in zip(nodes.children(node), branches, strict=True):
            conditions.append(describe(condition, lang=lang))
            if len(condition.categories or ()) > MOST_VALUES_IN_BRIEF:
                brief = describe(condition, lang=lang, most_values=MOST_VALUES_IN_BRIEF)
                short_conditions[child] = brief
        if nodes.test[node] == Test.THRESHOLD:
            # As text, because JavaScript's numbers cannot hold every int64.
            is_float = branches[0].column.kind == "number"
            cuts[node] = str(tree.threshold(node) if is_float else nodes.cut[node])
        elif nodes.test[node] == Test.CATEGORIES:
            part = nodes.listed(node)
            pairs = nodes.listed_category[part].tolist(), nodes.listed_branch[part].tolist()
            listed[node] = dict(zip(*pairs, strict=True))
    # Only a blend computes with the probabilities; elsewhere they are just printed.
    is_exact = tree.divides_rows or tree.is_regression
    return {
        "target": show_value(tree.schema.target),
        "classes": [show_value(label) for label in tree.schema.classes],
        "positive": tree.positive,
        "hasSmoothedMeans": has_smoothed_means(tree),
        "hasClassWeights": tree.settings.class_weight is not None,
        "colours": palette.classes,
        "columns": {at: column_data(tree.schema.columns[at]) for at in by_importance},
        "byImportance": by_importance,
        "missingMarkers": sorted(MISSING_MARKERS),
        "childCounts": nodes.n_children.tolist(),
        "column": nodes.column.tolist(),
        "missingBranch": nodes.missing_branch.tolist(),
        "cuts": cuts,
        "listed": listed,
        "conditions": conditions,
        "shortConditions": short_conditions,
        "answers": [show_answer(tree, node, lang) for node in every_node],
        "leads": [_lead(tree, node, lang) for node in every_node],
        "contents": [show_contents(tree, node, lang) for node in every_node],
        "counts": nodes.counts.tolist(),
        "values": (tree.value if is_exact else tree.value.round(_PRINTED_DIGITS)).tolist(),
        "shares": tree.share.tolist() if tree.divides_rows else None,
        "classTie": CLASS_TIE,
    }


def scene_data(tree: Tree, scene: Scene) -> dict[str, Any]:
    """The nodes that are drawn, as layout.js reads them."""
    return {
        "downward": scene.downward,
        "gap": GAP,
        "stem": STEM,
        "curve": CURVE,
        "figures": {
            node: {
                "parent": int(tree.nodes.parent[node]),
                "children": list(figure.caption.children),
                "depth": figure.depth,
                "breadth": figure.breadth,
                "length": figure.length,
                "labelLength": figure.label_length,
                "width": figure.card.width,
                "height": figure.card.height,
                "port": figure.port,
            }
            for node, figure in scene.figures.items()
        },
    }


def growth_data(tree: Tree, scene: Scene) -> dict[str, Any]:
    """The drawn splits in their order, and what growth.js needs to score any part of the tree."""
    opened = [node for node, figure in scene.figures.items() if figure.caption.children]
    order, losses = growth_order(tree), node_losses(tree)
    return {
        "order": order[np.isin(order, opened)].tolist(),
        "splits": len(order),
        "measure": measure_of(tree),
        "losses": {node: float(losses[node]) for node in scene.figures},
        "isRough": has_divided_rows(tree),
    }


def column_data(column: Column) -> dict[str, Any]:
    """A column, as cells.js reads it."""
    data = {
        "name": show_value(column.name),
        "kind": column.kind,
        "utc": column.utc,
        "categories": list(map(show_value, column.categories)),
    }
    return data if column.cell_format is None else data | {"format": column.cell_format}


def _lead(tree: Tree, node: int, lang: str) -> str:
    """The one figure by which a node is compared with its siblings."""
    if tree.is_regression and tree.nodes.weight[node]:
        return show_estimate(float(tree.nodes.mean[node]), float(tree.nodes.deviation[node]), lang)
    if tree.positive is None:
        return show_answer(tree, node, lang)
    return show_rate(positive_rate(tree, node), lang)
