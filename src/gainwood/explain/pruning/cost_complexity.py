"""CART's weakest-link pruning: the sequence of alphas, and the tree that each leaves."""

import numpy as np
from msgspec import structs

from gainwood.explain.detail import Detail
from gainwood.explain.document import (
    Block,
    Derivation,
    Equation,
    Fraction,
    Paragraph,
    Section,
    Table,
    Term,
)
from gainwood.explain.notation import Notation
from gainwood.learn import learn_tree
from gainwood.learn.cart import PruningPath, pruning_path
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.paths import Paths


def cost_complexity_section(
    tree: Tree, training: Training, notation: Notation, detail: Detail
) -> Section | None:
    """The steps; of many, those nearest to the tree's own. None if it is none of their trees."""
    alpha = tree.settings.ccp_alpha
    grown = learn_tree(training, structs.replace(tree.settings, ccp_alpha=0.0)) if alpha else tree
    path = pruning_path(grown, tree.criterion.impurity_of_rows(training.target, training.weights))
    own = np.flatnonzero(path.n_leaves == tree.nodes.n_leaves)
    if len(grown.nodes) == 1 or not len(own):
        return None
    steps = np.arange(len(path.alphas))
    distances = np.abs(steps - (own[0] if alpha else steps[-1]))
    shown = sorted(distances.argsort(kind="stable")[: detail.pruning_steps].tolist())
    paths = Paths(grown)

    def row(step: int) -> tuple[str, ...]:
        where = notation.path(paths[path.nodes[step]].values()) if step else "-"
        figures = notation.amount(path.alphas[step]), notation.amount(path.risks[step])
        return str(step), *figures, str(path.n_leaves[step]), where or notation.name("root")

    header = map(notation.name, ("step", "alpha", "risk", "leaves", "made_leaf"))
    chosen = shown.index(own[0]) if own[0] in shown else None
    blocks: list[Block] = [
        Paragraph(notation.say("pruning.cart")),
        Table(tuple(header), tuple(map(row, shown)), (True, True, True, True, False), chosen),
        Derivation("", tuple(_alpha(path, step, notation) for step in shown if step)),
    ]
    if len(shown) < len(steps):
        blocks.append(Paragraph(notation.say("pruning.more", count=len(steps) - len(shown))))
    given = notation.given_amount(alpha)
    blocks.append(
        Paragraph(notation.say("pruning.chosen", alpha=given, step=own[0]), is_decision=True)
    )
    return Section(notation.say("pruning.title"), tuple(blocks))


def _alpha(path: PruningPath, step: int, notation: Notation) -> Equation:
    before, after = map(notation.amount, path.risks[step - 1 : step + 1])
    more, fewer = path.n_leaves[step - 1 : step + 1]
    rise = Fraction(f"({after} - {before})", f"({more} - {fewer})")
    terms = Term("=", (rise,)), Term("=", (notation.amount(path.alphas[step]),))
    return Equation(notation.name("alpha"), terms, notation.say("pruning.step_number", step=step))
