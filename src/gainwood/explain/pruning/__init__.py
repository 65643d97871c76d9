"""The arithmetic of pruning: a section each for C4.5, CART and a validation table."""

from collections.abc import Collection

from gainwood.explain.detail import Detail
from gainwood.explain.document import Section
from gainwood.explain.notation import Notation
from gainwood.explain.pruning.cost_complexity import cost_complexity_section
from gainwood.explain.pruning.estimated_errors import estimated_errors_section
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree


def own_pruning_sections(
    tree: Tree, training: Training, only: Collection[int] | None, notation: Notation, detail: Detail
) -> list[Section]:
    """How the learner itself pruned, as far as that concerns `only` these nodes; None is all."""
    settings, section = tree.settings, None
    if tree.is_edited:  # The learner pruned another tree than this one.
        return []
    if settings.algorithm == "c45" and settings.prune:
        section = estimated_errors_section(tree, training, only, notation, detail)
    elif settings.algorithm == "cart" and (
        only is None or tree.nodes.removed_leaves[list(only)].any()
    ):
        section = cost_complexity_section(tree, training, notation, detail)
    return [] if section is None else [section]
