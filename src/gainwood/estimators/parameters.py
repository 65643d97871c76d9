"""An estimator's parameters as `Settings`, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import asdict
from sklearn.utils import check_random_state

from gainwood.errors import InputError
from gainwood.settings import Algorithm, Label, Settings, Task, builtin, check_settings, column_list
from gainwood.table.containers import first_few

Seed = int | np.random.RandomState | np.random.Generator | None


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


def _seed(state: Any) -> Any:
    if state is None or isinstance(state, np.random.RandomState):
        return int(check_random_state(state).randint(2**31 - 1))
    return int(state.integers(2**31)) if isinstance(state, np.random.Generator) else builtin(state)


_SETTING_OF = {
    "categorical": column_list,
    "costs": lambda costs: () if costs is None else _entries(costs),
    "class_weight": _entries,
    "random_state": _seed,
}
