"""What each mistake costs, and what each class weighs."""

from collections.abc import Sequence

import numpy as np

from gainwood.runtime.memory import Floats
from gainwood.settings import Label, Settings


def cost_matrix(settings: Settings, classes: Sequence[Label], counts: Floats) -> Floats | None:
    """`costs[actual, predicted]`, class weights included; None if the settings name neither.

    `counts` is the training weight of each class. A label that is not among `classes` is
    passed over, since a fold of the table may lack it.
    """
    if not settings.has_costs:
        return None
    return stated_costs(settings, classes) * class_weights(settings, classes, counts)[:, None]


def stated_costs(settings: Settings, classes: Sequence[Label]) -> Floats:
    """`costs[actual, predicted]` without class weights."""
    position = {label: at for at, label in enumerate(classes)}
    costs = 1 - np.eye(len(classes))
    for actual, predicted, cost in settings.costs:
        if actual in position and predicted in position:
            costs[position[actual], position[predicted]] = cost
    return costs


def class_weights(settings: Settings, classes: Sequence[Label], counts: Floats) -> Floats:
    """The weight that `class_weight` gives each class."""
    if settings.class_weight == "balanced":
        weights, present = np.ones(len(classes)), np.flatnonzero(counts)
        weights[present] = counts.sum() / (len(present) * counts[present])
        return weights
    weight_of = dict(settings.class_weight or ())
    return np.array([weight_of.get(label, 1.0) for label in classes], np.float64)


def regrets(settings: Settings, classes: Sequence[Label], counts: Floats) -> Floats | None:
    """`cost_matrix` over what the right answer costs, in units of the average row's mistake."""
    costs = cost_matrix(settings, classes, counts)
    if costs is None:
        return None
    costs = costs - costs.min(axis=1, keepdims=True)
    return costs / (np.average(costs.max(axis=1), weights=counts) or 1)


def expected_costs(amounts: Floats, costs: Floats | None) -> Floats:
    """(rows, answers): what each answer costs, given each row's amount of every class."""
    if costs is None:
        errors: Floats = amounts.sum(axis=1, keepdims=True) - amounts
        return errors
    paid: Floats = amounts @ costs
    return paid
