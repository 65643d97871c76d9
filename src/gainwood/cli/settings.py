"""From the learning options, which are text, to `Settings`, which name labels by value."""

import csv
import math
from collections.abc import Sequence
from typing import Literal

from gainwood.cli.options import Learning
from gainwood.errors import InputError
from gainwood.files.phrases import listing, quote
from gainwood.settings import Algorithm, Label, Settings, Task

_HIGHEST_CONFIDENCE = 0.5
_DIRECTIONS = {"up": 1, "down": -1}
_ALGORITHM_OF_OPTION = {
    "max_leaves": "auto",
    "cost": "auto",
    "class_weight": "auto",
    "search": "auto",
    "objective": "auto",
    "min_gain": "id3",
    "divide_missing": "id3",
    "empty_branches": "id3",
    "confidence": "c45",
    "ccp_alpha": "cart",
}


def settings_for(
    learning: Learning,
    default_algorithm: Algorithm,
    task: Task,
    categorical: Sequence[str],
    labels: Sequence[Label],
) -> Settings:
    """Check that the options suit the algorithm and the task, so that none is silently unused."""
    algorithm = learning.algorithm or default_algorithm
    for name, needed in _ALGORITHM_OF_OPTION.items():
        if getattr(learning, name) is not getattr(Learning, name) and algorithm != needed:
            raise InputError(
                f"--{name.replace('_', '-')} does not apply to {algorithm}. Leave it out, or give "
                f"--algorithm {needed}."
            )
    if task == "regression" and algorithm in ("id3", "c45"):
        raise InputError(
            f"{algorithm} predicts classes, but the target is read as numbers. Give --algorithm "
            "auto for a regression tree, or --task classification to make each number a class."
        )
    if task == "regression" and (learning.cost or learning.class_weight):
        raise InputError("--cost and --class-weight need classes. Give --task classification.")
    if task == "regression" and learning.objective:
        raise InputError("--objective needs classes. For a number, give --criterion.")
    if task == "regression" and learning.positive is not None:
        raise InputError("--positive needs two classes. Give --task classification.")
    if learning.confidence is not None and not 0 < learning.confidence <= _HIGHEST_CONFIDENCE:
        raise InputError(f"--confidence must be above 0 and at most {_HIGHEST_CONFIDENCE}.")
    if learning.no_prune and learning.ccp_alpha:
        raise InputError("--ccp-alpha prunes, and --no-prune does not. Give one of them.")
    defaults = Settings()
    return Settings(
        algorithm=algorithm,
        task=task,
        max_depth=learning.max_depth,
        min_samples_leaf=learning.min_samples_leaf,
        categorical=tuple(categorical),
        ordered=orders_of(learning),
        monotonic=directions_of(learning),
        min_gain=learning.min_gain,
        divide_missing=learning.divide_missing,
        empty_branches=learning.empty_branches,
        prune=not learning.no_prune,
        confidence=learning.confidence or defaults.confidence,
        search=learning.search or defaults.search,
        objective=learning.objective or defaults.objective,
        copies=learning.copies or defaults.copies,
        max_leaves=learning.max_leaves,
        costs=tuple(_cost(text, labels) for text in learning.cost or ()),
        class_weight=_class_weights(learning.class_weight, labels),
        random_state=defaults.random_state if learning.seed is None else learning.seed,
        criterion=learning.criterion,
        ccp_alpha=learning.ccp_alpha or 0.0,
        positive=_positive(learning.positive, labels),
    )


def orders_of(learning: Learning) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """What --ordered says. A level that holds a comma is written in double quotes."""
    parts = (text.partition("=") for text in learning.ordered or ())
    return tuple(
        (name, tuple(level.strip() for level in next(csv.reader([levels], skipinitialspace=True))))
        for name, _, levels in parts
    )


def directions_of(learning: Learning) -> tuple[tuple[str, int], ...]:
    """What --monotonic says."""
    directions = []
    for text in learning.monotonic or ():
        name, _, way = text.rpartition("=")
        if not name or way not in _DIRECTIONS:
            raise InputError(f"--monotonic {quote(text)} must be COLUMN=up or COLUMN=down.")
        directions.append((name, _DIRECTIONS[way]))
    return tuple(directions)


def _positive(text: str | None, labels: Sequence[Label]) -> Label | None:
    if text is None:
        return None
    label = _label(text, labels)
    if label is None:
        raise InputError(
            f"--positive {quote(text)} must be one of the labels {listing(labels, 20)}."
        )
    return label


def _cost(text: str, labels: Sequence[Label]) -> tuple[Label, Label, float]:
    pair, amount = _split_amount(text)
    # A label may hold a colon itself, so each colon is tried as the divider.
    for at in (at for at, character in enumerate(pair) if character == ":"):
        actual, predicted = _label(pair[:at], labels), _label(pair[at + 1 :], labels)
        if actual is not None and predicted is not None and amount is not None:
            return actual, predicted, amount
    raise InputError(
        f"--cost {quote(text)} must be ACTUAL:PREDICTED=COST, with a cost of 0 or more and two of "
        f"the labels {listing(labels, 20)}."
    )


def _class_weights(
    texts: list[str] | None, labels: Sequence[Label]
) -> Literal["balanced"] | tuple[tuple[Label, float], ...] | None:
    if texts is None:
        return None
    if texts == ["balanced"]:
        return "balanced"
    weights = []
    for text in texts:
        name, amount = _split_amount(text)
        label = _label(name, labels)
        if label is None or amount is None:
            raise InputError(
                f"--class-weight {quote(text)} must be 'balanced' alone, or LABEL=WEIGHT with a "
                f"weight of 0 or more and one of the labels {listing(labels, 20)}."
            )
        weights.append((label, amount))
    return tuple(weights)


def _split_amount(text: str) -> tuple[str, float | None]:
    name, _, written = text.rpartition("=")
    try:
        amount = float(written)
    except ValueError:
        return name, None
    return name, amount if 0 <= amount < math.inf else None


def _label(text: str, labels: Sequence[Label]) -> Label | None:
    text = text.strip()
    for label in labels:
        if text == str(label) or (
            not isinstance(label, str) and text.lower() == str(label).lower().removesuffix(".0")
        ):
            return label
    return None
