"""The measures of one or two columns."""

import math
from collections.abc import Mapping, ValuesView
from numbers import Real
from typing import Any

import numpy as np

from gainwood.criteria.entropy import entropy_bits
from gainwood.criteria.gini import gini_index
from gainwood.errors import InputError
from gainwood.measures.guessing import are_counts
from gainwood.measures.paired import Cut, PairedColumns
from gainwood.runtime.memory import Floats


def self_information(p: Any, base: float = 2) -> Any:
    """The surprise of an event of probability `p`: ``-log(p)``.

    Parameters
    ----------
    p : float or array of floats
        From 0, which gives infinity, to 1, which gives 0.
    base : float, default=2
        2 gives bits, ``math.e`` nats and 10 digits. Base `a` gives the length of the event's code
        in an alphabet of `a` letters.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> self_information(1 / 32)
    5.0
    """
    unit = bits_in_unit(base)
    chances = _amounts(p, "p must be a probability, from 0 to 1", most=1)
    with np.errstate(divide="ignore"):
        information = 0.0 - np.log2(chances) / unit
    return information if chances.ndim else float(information)


def entropy(
    values: Any = None,
    /,
    base: float = 2,
    *,
    labels: Any = None,
    counts: Any = None,
    sample_weight: Any = None,
) -> float:
    """The expected surprise of a label: ``-sum(p * log(p))`` over the distinct labels.

    Parameters
    ----------
    values : column, optional
        Labels, or else a dict of counts or probabilities that add up to 1. A few numbers that
        could be counts as well as labels, such as ``[9, 5]``, are refused: name which they are.
    base : float, default=2
        As in `self_information`.
    labels : column, optional
        Observed values, with no missing values.
    counts : sequence or dict of numbers, optional
        How often each value occurs, or its probability.
    sample_weight : column of numbers, optional
        How many times each label counts.

    Returns
    -------
    float

    Examples
    --------
    >>> round(entropy(["yes", "yes", "no"]), 6)
    0.918296
    >>> round(entropy(counts=[8, 2]), 6)
    0.721928
    """
    unit = bits_in_unit(base)
    totals = _class_totals("entropy", values, labels, counts, sample_weight)
    return float(entropy_bits(totals)) / unit


def gini(
    values: Any = None, /, *, labels: Any = None, counts: Any = None, sample_weight: Any = None
) -> float:
    """The Gini impurity, ``1 - sum(p ** 2)``: the chance that two random rows differ in label.

    Parameters
    ----------
    values, labels, counts, sample_weight
        As in `entropy`.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gini(counts=[8, 2]), 6)
    0.32
    """
    return float(gini_index(_class_totals("gini", values, labels, counts, sample_weight)))


def conditional_entropy(
    column: Any,
    labels: Any,
    base: float = 2,
    *,
    sample_weight: Any = None,
    threshold: Cut = None,
    categorical: bool = False,
) -> float:
    """The entropy of the labels that is left once the column's value is known.

    Parameters
    ----------
    column : column
        Each distinct value is a branch, and so are the missing values together. Numbers that look
        like measurements need `threshold` or `categorical`.
    labels : column
        One for each row, with no missing values.
    base : float, default=2
        As in `self_information`.
    sample_weight : column of numbers, optional
        How many times each row counts.
    threshold : float or "best", optional
        Cut a column of numbers in two: up to and including this value, and above it. "best" is
        the cut of the largest gain, which `rank_columns` reports.
    categorical : bool, default=False
        Give each distinct number a branch, however many there are.

    Returns
    -------
    float
        The mean of the branches' entropies, weighted by their rows.
    """
    unit = bits_in_unit(base)
    return (
        PairedColumns(column, labels, sample_weight, threshold, categorical).remaining_bits() / unit
    )


def information_gain(
    column: Any,
    labels: Any,
    base: float = 2,
    *,
    sample_weight: Any = None,
    threshold: Cut = None,
    categorical: bool = False,
) -> float:
    """How much the column tells of the labels: `entropy` less `conditional_entropy`.

    It is also called mutual information.

    Parameters
    ----------
    column, labels, base, sample_weight, threshold, categorical
        As in `conditional_entropy`.

    Returns
    -------
    float

    Examples
    --------
    >>> information_gain(["sun", "sun", "fog", "fog"], ["yes", "yes", "no", "no"])
    1.0
    >>> information_gain([0.2, 0.4, 0.7, 0.9], ["yes", "yes", "no", "no"], threshold="best")
    1.0
    """
    unit = bits_in_unit(base)
    return PairedColumns(column, labels, sample_weight, threshold, categorical).gained_bits() / unit


def split_information(
    column: Any,
    base: float = 2,
    *,
    sample_weight: Any = None,
    threshold: float | None = None,
    categorical: bool = False,
) -> float:
    """The entropy of the column itself, which grows with the number of its branches.

    Parameters
    ----------
    column, base, sample_weight, threshold, categorical
        As in `conditional_entropy`, but with no labels there is no "best" threshold.

    Returns
    -------
    float
    """
    unit = bits_in_unit(base)
    return PairedColumns(column, None, sample_weight, threshold, categorical).column_bits() / unit


def gain_ratio(
    column: Any,
    labels: Any,
    base: float = 2,
    *,
    sample_weight: Any = None,
    threshold: Cut = None,
    categorical: bool = False,
) -> float:
    """`information_gain` divided by `split_information`; 0 for a constant column.

    Parameters
    ----------
    column, labels, base, sample_weight, threshold, categorical
        As in `conditional_entropy`. The ratio is the same in every base.

    Returns
    -------
    float
    """
    bits_in_unit(base)
    paired = PairedColumns(column, labels, sample_weight, threshold, categorical)
    gain = paired.gained_bits()
    return gain and min(1.0, gain / paired.column_bits())


def bits_in_unit(base: float) -> float:
    """How many bits one symbol of a `base`-letter alphabet holds."""
    if not isinstance(base, Real) or not 1 < base < math.inf:
        raise InputError(f"base must be a number above 1, such as 2, math.e or 10, not {base!r}.")
    return math.log2(base)


def _class_totals(function: str, values: Any, labels: Any, counts: Any, weights: Any) -> Floats:
    """The weight of each class, from whichever of the three arguments was given."""
    n_given = sum(each is not None for each in (values, labels, counts))
    if n_given != 1 or not (counts is None or weights is None):
        raise InputError("Give either labels, with sample_weight if you like, or counts.")
    if values is not None:
        is_counts = weights is None and are_counts(values, function)
        labels, counts = (None, values) if is_counts else (values, None)
    if counts is None:
        return PairedColumns(None, labels, weights).class_totals()
    counts = counts.values() if isinstance(counts, Mapping) else counts
    wanted = "counts must be a list of finite numbers, 0 or more and not all 0"
    amounts = _amounts(list(counts) if isinstance(counts, ValuesView) else counts, wanted, 1e300)
    if amounts.ndim != 1 or not amounts.any():
        raise InputError(f"{wanted}.")
    return amounts


def _amounts(given: Any, wanted: str, most: float) -> Floats:
    try:
        amounts = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{wanted}.") from None
    is_valid = (amounts >= 0) & (amounts <= most)
    if not is_valid.all():
        raise InputError(f"{wanted}, not {amounts[~is_valid][0]}.")
    return amounts
