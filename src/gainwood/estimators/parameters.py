"""An estimator's parameters as `Settings`, and back."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from msgspec.structs import asdict
from sklearn.utils import check_random_state

from gainwood.errors import InputError
from gainwood.settings import Algorithm, Label, Settings, Task, builtin, check_settings, column_list
from gainwood.table import values as cell
from gainwood.table.containers import first_few

Seed = int | np.random.RandomState | np.random.Generator | None
Orders = Mapping[Any, Iterable[Any] | None] | Iterable[str | int] | None
Directions = Mapping[Any, int] | None


def settings_of(parameters: Mapping[str, Any], algorithm: Algorithm, task: Task) -> Settings:
    """The checked settings among an estimator's attributes."""
    given = {
        name: _SETTING_OF.get(name, builtin)(value)
        for name, value in parameters.items()
        if name in Settings.__struct_fields__
    }
    settings = Settings(algorithm=algorithm, task=task, **given)
    check_settings(settings)
    return settings


def parameters_of(settings: Settings) -> dict[str, Any]:
    """Every setting, in the form in which users give it."""
    weights = settings.class_weight
    return asdict(settings) | {
        "min_samples_leaf": settings.leaf_rows,
        "categorical": list(settings.categorical) or None,
        "ordered": {column: list(levels) or None for column, levels in settings.ordered} or None,
        "monotonic": dict(settings.monotonic) or None,
        "costs": {(actual, said): cost for actual, said, cost in settings.costs} or None,
        "class_weight": dict(weights) if isinstance(weights, tuple) else weights,
    }


def check_labels_named(settings: Settings, classes: tuple[Label, ...]) -> None:
    """Refuse a label that is no class, unless every class is named too.

    That is scikit-learn's way of telling a misspelt label from one that a fold happens to lack.
    """
    for name, entries in (("costs", settings.costs), ("class_weight", settings.class_weight)):
        if isinstance(entries, tuple):
            named = [label for entry in entries for label in entry[:-1]]
            unknown = [label for label in named if label not in classes]
            if unknown and not set(classes) <= set(named):
                raise InputError(
                    f"{name} names the label {unknown[0]!r}, but the classes are "
                    f"{first_few(classes)}. Write each label as it is in y."
                )


def _entries(amounts: Any) -> Any:
    """A mapping from a label, or a pair of them, to an amount, as flat tuples."""
    if not isinstance(amounts, Mapping):
        return amounts
    return tuple(
        tuple(map(builtin, (*(key if isinstance(key, tuple) else [key]), amount)))
        for key, amount in amounts.items()
    )


def _orders(orders: Any) -> Any:
    if not isinstance(orders, Mapping):
        return tuple((column, ()) for column in column_list(orders))

    def levels(given: Any, name: str) -> Any:
        if given is None:
            return ()
        if not isinstance(given, Iterable) or isinstance(given, str | Set):
            return given
        values = (cell.plain(level, name) for level in given)
        return tuple(None if value is None else cell.as_category(value) for value in values)

    return tuple((builtin(column), levels(given, str(column))) for column, given in orders.items())


def _directions(directions: Any) -> Any:
    """As in scikit-learn, 0 leaves a column free."""
    if not isinstance(directions, Mapping):
        return () if directions is None else directions
    return tuple((builtin(x), builtin(way)) for x, way in directions.items() if way != 0)


def _seed(state: Any) -> Any:
    if state is None or isinstance(state, np.random.RandomState):
        return int(check_random_state(state).randint(2**31 - 1))
    return int(state.integers(2**31)) if isinstance(state, np.random.Generator) else builtin(state)


_SETTING_OF = {
    "categorical": column_list,
    "ordered": _orders,
    "monotonic": _directions,
    "costs": lambda costs: () if costs is None else _entries(costs),
    "class_weight": _entries,
    "random_state": _seed,
}
