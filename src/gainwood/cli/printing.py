"""A table's make-up, a tree and its segments, laid out for a terminal."""

from collections import defaultdict
from typing import Any

from gainwood.cli.examples import Examples
from gainwood.cli.options import Problem
from gainwood.quality import Segments
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say, with_commas
from gainwood.words.text import to_text
from gainwood.words.values import show_count, show_value

_MOST_NAMES = 6
_MOST_NODES_SHOWN = 150
_MOST_SEGMENTS = 16
_ALGORITHM_NAMES = {"c45": "C4.5"}


def fit_record(examples: Examples, tree: Tree) -> dict[str, Any]:
    """Describe a fit for programs."""
    from gainwood.tree.importance import column_importances
    from gainwood.words.rules import rules

    return {
        "target": examples.target,
        "task": examples.task,
        "algorithm": tree.settings.algorithm,
        "classes": tree.schema.classes,
        "rows": examples.n_rows,
        "columns": _column_facts(examples, tree),
        "notes": examples.notes,
        "leaves": tree.nodes.n_leaves,
        "depth": len(tree.nodes.levels) - 1,
        "importances": dict(zip(tree.schema.names, column_importances(tree).tolist(), strict=True)),
        "rules": rules(tree).records(),
    }


def _column_facts(examples: Examples, tree: Tree) -> list[dict[str, Any]]:
    """Give each input column's kind, its missing values, and whether the learner left it out."""
    return [
        {
            "name": column.name,
            "kind": column.kind,
            "missing": examples.missing_counts[column.name],
            "left_out_as_identifier": column.identifier and tree.settings.skips_identifiers,
        }
        for column in tree.schema.columns
    ]


def table_text(examples: Examples, tree: Tree, problem: Problem, lang: str = "en") -> str:
    """Say briefly how the table was read, and what was chosen for the user."""
    groups: dict[str, list[str]] = defaultdict(list)
    facts = _column_facts(examples, tree)
    for column in facts:
        kind = "number" if column["kind"] == "integer" else column["kind"]
        is_left_out = column["left_out_as_identifier"]
        groups["identifier" if is_left_out else kind].append(show_value(column["name"]))
    groups["missing"] = [
        f"{show_value(column['name'])} ({show_count(column['missing'], lang)})"
        for column in facts
        if column["missing"]
    ]
    aside = (column.name for column in (examples.groups, examples.times) if column is not None)
    groups["aside"] = list(map(show_value, dict.fromkeys(aside)))
    rows = say(lang, "common.rows", count=examples.n_rows)
    lines = [say(lang, "fit.read", rows=rows, count=len(facts))]
    for heading, names in groups.items():
        listed = with_commas(names[:_MOST_NAMES], lang)
        if len(names) > _MOST_NAMES:
            listed = say(lang, "fit.more", names=listed, count=len(names) - _MOST_NAMES)
        if names:
            lines.append("  " + say(lang, f"fit.kind.{heading}", names=listed))
    if problem.target is None:
        lines.append(say(lang, "fit.last_column", target=show_value(examples.target)))
    if problem.task is None and tree.is_regression:
        lines.append(say(lang, "fit.regression"))
    return "\n".join(lines)


def tree_text(tree: Tree, depth: int | None, lang: str = "en") -> str:
    """Print a tree under a heading; by default only as deep as stays readable."""
    nodes, algorithm = tree.nodes, tree.settings.algorithm
    full_depth = len(nodes.levels) - 1
    if depth is None:
        depth = max(1, sum(level.stop <= _MOST_NODES_SHOWN for level in nodes.levels) - 1)
    kind = "regression" if tree.is_regression else "classes"
    heading = say(
        lang,
        f"fit.heading.{kind}" if algorithm == "auto" else f"fit.heading.named_{kind}",
        learner=_ALGORITHM_NAMES.get(algorithm, algorithm.upper()),
        target=show_value(tree.schema.target),
        classes=say(lang, "fit.classes", count=len(tree.schema.classes)),
        leaves=say(lang, "common.leaves", count=nodes.n_leaves),
        depth=full_depth,
    )
    if depth >= full_depth:
        return f"{heading}\n\n{to_text(tree, lang=lang)}"
    cut_short = say(lang, "fit.cut_short", depth=depth, full_depth=full_depth)
    return f"{heading}\n\n{to_text(tree, depth, lang).rstrip()}\n\n{cut_short}"


def segments_text(segments: Segments) -> str:
    """Print the segments and a blank line, or nothing for a single leaf."""
    return segments.to_text(_MOST_SEGMENTS) + "\n\n" if len(segments) > 1 else ""


def segments_record(segments: Segments) -> dict[str, Any]:
    """Describe the segments, and what has shifted, for programs."""
    return {"positive": segments.positive, "segments": segments.records(), "shift": segments.shift}
