"""What the best of many splits gains by chance alone, in nats of log-likelihood.

One split of pure noise gains over `t` nats with a probability of about exp(-t) / 4, so the best of
n splits has to gain log n more to be as convincing (Bonferroni's bound).
"""

import numpy as np
from numpy.typing import ArrayLike

from gainwood.runtime.memory import Floats

SIGNIFICANT_NATS = 2.0
"""With log n added, noise passes this bar about 3 times in 100."""


def log_splits(n_values: ArrayLike, is_unordered: ArrayLike) -> Floats:
    """The logarithm of the number of independent splits that columns of so many values are worth.

    Neighbouring thresholds are nearly the same split (Miller and Siegmund, 1982). The best two
    groups of c categories keep about 2/π of a chi-square with c - 1 degrees of freedom.
    """
    count = np.maximum(n_values, 2.0)
    of_groups = 0.35 * (count - 2) + 0.9 * np.sqrt(count - 2)
    of_cuts = np.log(np.minimum(count - 1, 1 + 1.5 * np.log(count) ** 2))
    return np.where(is_unordered, of_groups, of_cuts)
