"""What a user may choose about a fit. The settings travel with the model."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args

import msgspec

from gainwood.errors import InputError

Algorithm = Literal["auto", "id3", "c45", "cart"]
Objective = Literal["probability", "accuracy"]
CopiesReading = Literal["auto", "evidence", "once"]
Task = Literal["classification", "regression"]
Label = bool | int | float | str


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that decides which tree a table gives; each learner reads what applies to it."""

    algorithm: Algorithm = "auto"
    task: Task = "classification"
    max_depth: int | None = None
    min_samples_leaf: float | None = None
    """Least weight of a leaf, in rows. None is the learner's default: 2 for C4.5, else 1."""
    categorical: tuple[str | int, ...] = ()
    min_gain: float | None = None
    prune: bool = True
    confidence: float = 0.25
    search: Literal["auto", "greedy"] = "auto"
    max_leaves: int | None = None
    costs: tuple[tuple[Label, Label, float], ...] = ()
    """(actual, predicted, cost); other mistakes cost 1."""
    class_weight: Literal["balanced"] | tuple[tuple[Label, float], ...] | None = None
    random_state: int = 0
    positive: Label | None = None
    """Of two classes, the one whose rate is shown and scored. None is the rarer."""
    criterion: str | None = None
    """A name in `criteria.CRITERIA`. None is the learner's default."""
    ccp_alpha: float = 0.0
    objective: Objective = "probability"
    copies: CopiesReading = "auto"
    """Whether equal rows, and whole weights, are separate observations; see table/copies.py."""
    ordered: tuple[tuple[str | int, tuple[Label, ...]], ...] = ()
    """(column, its categories from the lowest). With none listed, their order is the natural."""
    monotonic: tuple[tuple[str | int, int], ...] = ()
    """(column, 1 or -1): as it rises, the number or the positive class's rate never falls, or never
    rises."""
    divide_missing: bool = False
    """ID3: divide a row with a missing value among the branches, as C4.5 always does."""
    empty_branches: bool = False
    """ID3: give a leaf also to each category that no training row brings to a node."""

    @property
    def criterion_name(self) -> str:
        """The split criterion, with the learner's default filled in."""
        if self.criterion is not None:
            return self.criterion
        if self.task == "regression":
            return "squared_error"
        return "gini" if self.algorithm == "cart" else "entropy"

    @property
    def divides_rows(self) -> bool:
        """Whether a row that lacks a tested value goes down every branch, in parts."""
        return self.algorithm == "c45" or (self.algorithm == "id3" and self.divide_missing)

    @property
    def skips_identifiers(self) -> bool:
        """Whether columns that look like identifiers are left out."""
        return self.algorithm in ("auto", "cart")

    @property
    def has_costs(self) -> bool:
        """Whether `costs` or `class_weight` is given."""
        return bool(self.costs) or self.class_weight is not None

    @property
    def leaf_rows(self) -> float:
        """The least weight of a leaf, with the learner's default filled in."""
        if self.min_samples_leaf is not None:
            return self.min_samples_leaf
        return 2 if self.algorithm == "c45" else 1


def column_list(columns: Any) -> tuple[Any, ...]:
    """What a user may give as `categorical`, in the form that Settings holds."""
    if columns is None:
        return ()
    is_several = isinstance(columns, Iterable) and not isinstance(columns, str)
    return tuple(map(builtin, columns if is_several else [columns]))


def builtin(value: Any) -> Any:
    """A NumPy scalar, such as grid searches and ensembles pass, as Python's own."""
    return value.item() if getattr(value, "shape", None) == () else value


def _is_number(value: Any, low: float = 0, high: float = 1e100) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _is_whole(value: Any, low: int) -> bool:
    return isinstance(value, int) and _is_number(value, low, 2**63 - 1)


def _are_priced(entries: Any, n_labels: int) -> bool:
    """Whether each entry is some labels and then an amount."""
    return isinstance(entries, tuple) and all(
        isinstance(entry, tuple)
        and len(entry) == n_labels + 1
        and all(isinstance(label, Label) for label in entry[:-1])
        and _is_number(entry[-1])
        for entry in entries
    )


def _are_labels(labels: Any) -> bool:
    return isinstance(labels, tuple) and all(isinstance(label, Label) for label in labels)


def _is_by_column(entries: Any, is_valid: Callable[[Any], bool]) -> bool:
    """Whether each entry is a column's name or position, and then something valid."""
    return isinstance(entries, tuple) and all(
        isinstance(entry, tuple)
        and len(entry) == 2
        and type(entry[0]) in (str, int)
        and is_valid(entry[1])
        for entry in entries
    )


_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "algorithm": ("'auto', 'id3', 'c45' or 'cart'", lambda x: x in get_args(Algorithm)),
    "task": ("'classification' or 'regression'", lambda x: x in get_args(Task)),
    "max_depth": ("a whole number, 0 or more, or None", lambda x: x is None or _is_whole(x, 0)),
    "min_samples_leaf": ("a number above 0", lambda x: x is None or _is_number(x, math.ulp(0))),
    "categorical": (
        "a list of column names or positions",
        lambda x: isinstance(x, tuple) and all(type(column) in (str, int) for column in x),
    ),
    "min_gain": ("a number of bits, 0 or more, or None", lambda x: x is None or _is_number(x)),
    "ccp_alpha": ("a number, 0 or more", _is_number),
    "prune": ("True or False", lambda x: isinstance(x, bool)),
    "ordered": (
        "{column: its categories from the lowest}, or a list of columns",
        lambda x: _is_by_column(x, _are_labels),
    ),
    "monotonic": (
        "{column: 1 or -1}",
        lambda x: _is_by_column(x, lambda way: type(way) is int and abs(way) == 1),
    ),
    "divide_missing": ("True or False", lambda x: isinstance(x, bool)),
    "empty_branches": ("True or False", lambda x: isinstance(x, bool)),
    "confidence": ("above 0 and at most 0.5", lambda x: _is_number(x, 1e-15, 0.5)),
    "search": ("'auto' or 'greedy'", lambda x: isinstance(x, str) and x in ("auto", "greedy")),
    "objective": (
        "'probability' or 'accuracy'",
        lambda x: isinstance(x, str) and x in get_args(Objective),
    ),
    "copies": (
        "'auto', 'evidence' or 'once'",
        lambda x: isinstance(x, str) and x in get_args(CopiesReading),
    ),
    "max_leaves": ("a whole number, 1 or more, or None", lambda x: x is None or _is_whole(x, 1)),
    "costs": ("{(actual, predicted): cost}, with costs of 0 or more", lambda x: _are_priced(x, 2)),
    "class_weight": (
        "'balanced', None or {label: weight}, with weights of 0 or more",
        lambda x: x is None or _are_priced(x, 1) or (isinstance(x, str) and x == "balanced"),
    ),
    "random_state": ("a whole number, 0 or more", lambda x: _is_whole(x, 0)),
    "positive": ("one of the two labels, or None", lambda x: x is None or isinstance(x, Label)),
}


def check_settings(settings: Settings) -> None:
    """Raise an InputError that names the first setting of a wrong type or out of range."""
    for name, (wanted, is_valid) in _RULES.items():
        value = getattr(settings, name)
        if not is_valid(value):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
    if settings.task == "regression" and settings.algorithm in ("id3", "c45"):
        raise InputError("ID3 and C4.5 predict classes. For a number, use the default algorithm.")
    if settings.monotonic and settings.algorithm in ("id3", "c45"):
        raise InputError("ID3 and C4.5 have no monotonic constraints. Use CART or the default.")
    if settings.criterion is not None:
        _check_criterion(settings)
    if settings.task == "regression" and (settings.costs or settings.class_weight):
        raise InputError("Costs and class weights need classes. Leave them out for regression.")


def _check_criterion(settings: Settings) -> None:
    from gainwood.criteria import CRITERIA  # It imports NumPy, which `--help` should not wait for.

    is_regression = settings.task == "regression"
    allowed = [name for name, each in CRITERIA.items() if each.is_regression == is_regression]
    if not isinstance(settings.criterion, str) or settings.criterion not in allowed:
        raise InputError(
            f"criterion must be {' or '.join(map(repr, allowed))} for {settings.task}, not "
            f"{settings.criterion!r}."
        )
    if settings.algorithm != "cart" and not is_regression and settings.criterion != "entropy":
        raise InputError(
            f"Only CART splits by {settings.criterion!r}. Choose that algorithm, or leave the "
            "criterion out."
        )


def check_positive(positive: Label | None, classes: tuple[Label, ...]) -> None:
    """Refuse a positive class that is not one of two classes.

    One class is allowed, whatever it is, since a fold of the rows may lack the other.
    """
    if positive is None or len(classes) == 1:
        return
    if len(classes) != 2:
        has = f"has {len(classes):,} classes" if classes else "is a number"
        raise InputError(f"A positive class needs two classes, but the target {has}. Leave it out.")
    if positive not in classes:
        raise InputError(
            f"The positive class is given as {positive!r}, but the classes are {classes[0]!r} and "
            f"{classes[1]!r}. Give one of them."
        )
