"""The split criteria. To add one, write its module and list it in `CRITERIA`."""

from gainwood.criteria import entropy, error, gini, poisson, squared_error
from gainwood.criteria.base import Criterion
from gainwood.runtime.jit import switch

CRITERIA: dict[str, Criterion] = {
    module.CRITERION.name: module.CRITERION
    for module in (entropy, gini, error, squared_error, poisson)
}

# Kernels name a criterion by its position in CRITERIA, so that one compilation serves them all.
weighted_impurity_by = switch([each.weighted_impurity for each in CRITERIA.values()])
scan_by = switch([each.scan for each in CRITERIA.values()])
