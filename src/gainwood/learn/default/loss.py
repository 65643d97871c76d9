"""What the default tree aims at: a criterion's deviance, the cost of its labels, or a blend."""

from dataclasses import dataclass

import numpy as np

from gainwood.criteria.base import Criterion, shares_of
from gainwood.learn.costs import expected_costs
from gainwood.runtime.memory import Floats
from gainwood.tree.tree import decide


@dataclass(frozen=True)
class Loss:
    """Along the last axis, targets and answers hold class probabilities or one number.

    The loss is linear in the target, but for terms that no answer changes. A node's loss therefore
    follows from its mean target.
    """

    criterion: Criterion
    nats_per_unit: float
    """The weight of the criterion's divergence."""
    nats_per_error: float = 0
    """The weight of a wrong label of average cost."""
    costs: Floats | None = None
    emphasis: Floats | None = None
    """A weight for each class in the divergence. True probabilities still lose the least."""

    def of_rows(self, targets: Floats, answers: Floats) -> Floats:
        """The loss of giving each answer, or one answer, for each target."""
        loss, answers = np.zeros(len(targets)), np.atleast_2d(answers)
        if self.emphasis is not None:
            weighted, said = targets * self.emphasis, shares_of(answers * self.emphasis)
            divergence = self.criterion.divergence(shares_of(weighted), said)
            loss += self.nats_per_unit * weighted.sum(axis=1) * divergence
        elif self.nats_per_unit:
            loss += self.nats_per_unit * self.criterion.divergence(targets, answers)
        if self.nats_per_error:
            paid, rows = expected_costs(targets, self.costs), np.arange(len(targets))
            loss += self.nats_per_error * paid[rows, decide(answers, self.costs)]
        return loss

    def of_nodes(self, weight: Floats, means: Floats, answers: Floats) -> Floats:
        """Each node's loss with its own answer, less the loss with the answer of the first."""
        return weight * (self.of_rows(means, answers) - self.of_rows(means, answers[0]))

    def prices(self, answers: Floats) -> Floats:
        """What each answer loses for a unit of each class; in regression, for a 1 and a 0."""
        units = np.eye(max(answers.shape[1], 2))[:, : answers.shape[1]]
        each = [self.of_rows(np.broadcast_to(unit, answers.shape), answers) for unit in units]
        return np.stack(each, axis=1)
