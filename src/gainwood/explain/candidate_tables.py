"""The table of all that one column offers at a node, which is shown on request."""

from collections.abc import Iterable, Iterator

import numpy as np

from gainwood.engine.plan import C45_SLACK, Plan
from gainwood.errors import InputError
from gainwood.explain.document import Block, Derivation, Paragraph, Table
from gainwood.explain.every_split import MOST_GROUPED_CATEGORIES, EverySplit, every_split
from gainwood.explain.notation import Notation
from gainwood.explain.working import Working
from gainwood.runtime.memory import Floats
from gainwood.table.containers import first_few
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema
from gainwood.tree.conditions import Condition
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe
from gainwood.words.values import show_value

_MOST_CLASSES = 4


def asked_columns(tree: Tree, asked: bool | str | Iterable[str]) -> tuple[int, ...]:
    """The positions of the named columns or, for True, of all that can be split in several ways."""
    schema, plan = tree.schema, Plan.of(tree.settings)
    if isinstance(asked, bool):
        return tuple(
            at
            for at, column in enumerate(schema.columns)
            if asked
            and (column.has_order or not plan.multiway)
            and not (plan.skips_identifiers and column.identifier)
        )
    names = dict.fromkeys([asked] if isinstance(asked, str) else asked)
    return tuple(_position(schema, name) for name in names)


def _position(schema: Schema, name: str) -> int:
    if name not in schema.names:
        raise InputError(
            f"There is no column {name!r} to list the candidates of. Choose from "
            f"{first_few(list(schema.names))}."
        )
    return schema.names.index(name)


def candidate_table(
    tree: Tree, training: Training, working: Working, at: int, notation: Notation, most: int | None
) -> Iterator[Block]:
    """A column's candidates in order; of more than `most`, the best."""
    column, plan = training.schema.columns[at], Plan.of(tree.settings)
    name, kind = show_value(column.name), "thresholds" if column.has_order else "groupings"
    if plan.multiway and kind == "groupings":
        yield Paragraph(notation.say("candidates.multiway", column=name))
        return
    splits = every_split(training, plan, working, at)
    if splits is None:
        yield Paragraph(
            notation.say("candidates.too_many", column=name, count=MOST_GROUPED_CATEGORIES)
        )
        return
    if not len(splits.gains):
        return
    yield Derivation(notation.say(f"candidates.{kind}", column=name, count=len(splits.gains)), ())
    shown = np.sort(np.argsort(-splits.gains, kind="stable")[:most]).tolist()
    yield _table(tree, working, splits, shown, at, notation)
    remarks = []
    if kind == "thresholds":
        remarks.append(notation.say("candidates.ends", impurity=notation.amount(working.impurity)))
    if len(shown) < len(splits.gains):
        remarks.append(notation.say("candidates.more", count=len(splits.gains) - len(shown)))
    if remarks:
        yield Paragraph(notation.sentences(remarks))


def _table(
    tree: Tree,
    working: Working,
    splits: EverySplit,
    shown: list[int],
    position: int,
    notation: Notation,
) -> Table:
    plan, name = Plan.of(tree.settings), tree.schema.columns[position].name
    least = plan.leaf_rows - C45_SLACK
    direction = plan.directions(tree.schema).get(position, 0)

    def side(sums: Floats) -> str:
        if not tree.is_regression:
            counts = np.where(sums[1:] > 1e-9 * sums[0], sums[1:], 0)
            return notation.classes(counts, tree.schema.classes, _MOST_CLASSES)
        mean = notation.figure(sums[1] / sums[0])
        return notation.say("candidates.side", rows=notation.count(sums[0]), mean=mean)

    def note(at: int) -> str:
        if min(splits.left[at, 0], splits.right[at, 0]) < least:
            return notation.say("candidates.too_small")
        left, right = (sums[at, -1] / sums[at, 0] for sums in (splits.left, splits.right))
        if direction * (right - left) < 0 and _is_cut(splits.conditions(at)[0]):
            return notation.say("candidates.against")
        is_boundary = splits.is_boundary is not None and splits.is_boundary[at]
        return notation.say("candidates.boundary") if is_boundary else ""

    header = [notation.name(key) for key in ("split", "left", "right", "remainder", "gain", "note")]
    rows = [
        (
            " | ".join(
                describe(side, with_name=False, lang=notation.lang)
                for side in splits.conditions(at)
            ),
            side(splits.left[at]),
            side(splits.right[at]),
            notation.amount(max(splits.remainders[at], 0)),
            notation.amount(splits.gains[at]),
            note(at),
        )
        for at in shown
    ]
    chosen, width = None, len(header) - (not any(row[-1] for row in rows))
    for best in (split for split in working.splits if split.column.name == name):
        is_best = np.abs(splits.gains[shown] - best.gain) <= 1e-6 * working.impurity
        chosen = int(is_best.argmax()) if is_best.any() else None
    is_figures = (False, False, False, True, True, False)
    return Table(
        tuple(header[:width]), tuple(row[:width] for row in rows), is_figures[:width], chosen
    )


def _is_cut(left: Condition) -> bool:
    """Whether a split parts the values, rather than only setting the missing ones apart."""
    return left.at_most is not None or left.categories is not None
