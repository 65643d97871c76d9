"""C4.5's pruning, step by step.

The learner's kernel keeps no record, so the steps are taken again here on whole subtrees, with its
own estimates and its own choice among them.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from gainwood.engine.counting import recount_over
from gainwood.engine.fixed_point import scales_of
from gainwood.engine.plan import C45_SLACK
from gainwood.explain.detail import Detail
from gainwood.explain.document import Block, Derivation, Equation, Paragraph, Section, Term, sum_of
from gainwood.explain.notation import Notation
from gainwood.learn import learn_tree
from gainwood.learn.c45.estimates import CUT_OFF, KEEP, RAISE, Pessimism, expected_errors, verdict
from gainwood.runtime.memory import Floats
from gainwood.table.encoded import Training
from gainwood.tree.conditions import Condition, branch_conditions
from gainwood.tree.empty_branches import count_with_empty_branches, with_empty_branches
from gainwood.tree.membership import rows_through, weights_at
from gainwood.tree.reshape import cut_off, graft, subtree_at
from gainwood.tree.tree import Nodes, Outcome, Tree
from gainwood.words.paths import Paths
from gainwood.words.values import show_value

# Each step counts its rows again, and each level is a call.
_MOST_NODES, _MOST_DEPTH = 2000, 200
_CHOICES = {KEEP: "keep", CUT_OFF: "cut_off", RAISE: "raise"}


class Comparison(NamedTuple):
    """The forms that a node could take, each as the class counts of its leaves, and the choice."""

    path: dict[int, Condition]
    column: int
    as_leaf: Floats
    as_subtree: Floats
    as_largest_branch: Floats | None
    choice: int


@dataclass
class Replay:
    """Prunes a grown tree from the leaves up, and lists the `steps`."""

    grown: Tree
    training: Training

    def __post_init__(self) -> None:
        self.steps: list[Comparison] = []
        self._scales = scales_of(self.training, divides_rows=True)
        self._pessimism = Pessimism.of(self.grown.settings.confidence, 1.0)

    def pruned(self) -> Nodes:
        """The result, with a leaf also for each category that no row brings to a node."""
        # A raised branch may meet categories that it was not grown with.
        return self._prune(
            with_empty_branches(self.grown.nodes, self.grown.schema), self.training, {}
        )

    def errors(self, leaves: Floats) -> Floats:
        """The errors that are expected of each leaf."""
        return np.array([expected_errors(counts, self._pessimism) for counts in leaves.tolist()])

    def _prune(self, nodes: Nodes, part: Training, path: dict[int, Condition]) -> Nodes:
        while len(nodes) > 1:
            nodes = graft(nodes, dict(self._pruned_children(nodes, part, path)))
            sizes = nodes.weight[1 : 1 + nodes.n_children[0]]
            largest = 1 + np.flatnonzero(sizes >= sizes.max() - C45_SLACK)[-1]
            raised = None
            if nodes.n_children[largest]:
                scales, branch = self._scales, subtree_at(nodes, largest)
                raised = recount_over(branch, part.combine, scales.n_classes, True, scales)
            forms = nodes.counts[:1], _leaves(nodes), None if raised is None else _leaves(raised)
            errors = [self.errors(forms[0] if each is None else each).sum() for each in forms]
            self.steps.append(Comparison(path, int(nodes.column[0]), *forms, verdict(*errors)))
            if self.steps[-1].choice != RAISE or raised is None:
                is_cut = (np.arange(len(nodes)) == 0) & (self.steps[-1].choice == CUT_OFF)
                return cut_off(nodes, is_cut, Outcome.PRUNED)
            nodes = raised
        return nodes

    def _pruned_children(
        self, nodes: Nodes, part: Training, path: dict[int, Condition]
    ) -> Iterator[tuple[int, Nodes]]:
        at = int(nodes.column[0])
        conditions = branch_conditions(replace(self.grown, nodes=nodes), 0)
        inner = [child for child in nodes.children(0) if nodes.n_children[child]]
        for child, rows, fractions in rows_through(nodes, part.table, nodes.share, inner):
            below = replace(part.take(rows), weights=weights_at(part, rows, fractions))
            condition = conditions[child - 1]
            deeper = path | {at: path[at].and_below(condition) if at in path else condition}
            yield child, self._prune(subtree_at(nodes, child), below, deeper)


def _leaves(nodes: Nodes) -> Floats:
    return nodes.counts[[at for at in nodes.preorder() if nodes.is_leaf[at] and nodes.weight[at]]]


def estimated_errors_section(
    tree: Tree, training: Training, only: Collection[int] | None, notation: Notation, detail: Detail
) -> Section | None:
    """The steps at `only` these nodes, or else all. None if they do not lead to this tree."""
    grown = learn_tree(training, structs.replace(tree.settings, prune=False))
    if len(grown.nodes) == 1:
        return None
    heading = notation.say("pruning.title")
    sizes = {"grown": grown.nodes.n_leaves, "left": tree.nodes.n_leaves}
    is_large = count_with_empty_branches(grown.nodes, grown.schema) > _MOST_NODES
    if (is_large and detail.pruning_steps is not None) or len(grown.nodes.levels) > _MOST_DEPTH:
        return Section(heading, (Paragraph(notation.say("pruning.too_large", **sizes)),))
    replay = Replay(grown, training)
    if len(_leaves(replay.pruned())) != len(_leaves(tree.nodes)):
        return None
    steps = replay.steps
    if only is not None:
        paths = Paths(tree)
        wanted = {notation.path(paths[node].values()) for node in only}
        steps = [step for step in steps if notation.path(step.path.values()) in wanted]
    # If some must go, those that changed the tree are kept, and then those nearest the root.
    telling = sorted(
        range(len(steps)), key=lambda at: (steps[at].choice == KEEP, len(steps[at].path))
    )
    shown = sorted(telling[: detail.pruning_steps])
    confidence = notation.exact(tree.settings.confidence)
    z = notation.figure(Pessimism.of(tree.settings.confidence, 1).deviations)
    blocks: list[Block] = [
        Paragraph(notation.say("pruning.c45", confidence=confidence, **sizes)),
        Paragraph(notation.say("pruning.limit", confidence=confidence, z=z)),
    ]
    for at in shown:
        blocks += _step_blocks(replay, steps[at], notation, detail.terms)
    if len(shown) < len(steps):
        blocks.append(Paragraph(notation.say("pruning.more", count=len(steps) - len(shown))))
    return Section(heading, tuple(blocks)) if steps else None


def _step_blocks(
    replay: Replay, step: Comparison, notation: Notation, most: int | None
) -> Iterator[Block]:
    def equation(key: str, leaves: Floats) -> Equation:
        rows, errors = leaves.sum(axis=1), replay.errors(leaves)
        products = [
            (notation.count(n), notation.figure(e / n))
            for n, e in zip(rows[:most], errors, strict=False)
        ]
        pairs = [
            f"{notation.count(n - right)}/{notation.count(n)}"
            for n, right in zip(rows[:most], leaves.max(axis=1), strict=False)
        ]
        listed = notation.say("sign.semicolon").join(pairs + ["…"] * (len(pairs) < len(rows)))
        terms = *sum_of(products, len(rows), "+"), Term("=", (notation.figure(errors.sum()),))
        label = notation.say(f"pruning.{key}", leaves=listed)
        return Equation(notation.name("estimated_errors"), terms, label)

    equations = [equation("as_leaf", step.as_leaf), equation("as_subtree", step.as_subtree)]
    if step.as_largest_branch is not None:
        equations.append(equation("as_largest_branch", step.as_largest_branch))
    column = show_value(replay.grown.schema.columns[step.column].name)
    path = notation.path(step.path.values())
    title = notation.say("pruning.step" if path else "pruning.root_step", column=column, path=path)
    yield Derivation(title, tuple(equations))
    yield Paragraph(notation.say(f"pruning.{_CHOICES[step.choice]}"), is_decision=True)
