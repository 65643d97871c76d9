"""One readable decision tree from any table, with every number behind it shown.

Names are loaded on first use, so that importing gainwood does not import scikit-learn or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gainwood.errors import IdentifierWarning, InputError, OutlierWarning

if TYPE_CHECKING:
    from gainwood.estimators import (
        C45Classifier,
        CARTClassifier,
        CARTRegressor,
        ID3Classifier,
        TreeClassifier,
        TreeRegressor,
        load,
    )
    from gainwood.files.examples.loading import example
    from gainwood.files.reading import read_table
    from gainwood.measures import (
        conditional_entropy,
        entropy,
        gain_ratio,
        gini,
        information_gain,
        rank_columns,
        self_information,
        split_information,
    )

__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "ID3Classifier",
    "IdentifierWarning",
    "InputError",
    "OutlierWarning",
    "TreeClassifier",
    "TreeRegressor",
    "conditional_entropy",
    "entropy",
    "example",
    "gain_ratio",
    "gini",
    "information_gain",
    "load",
    "rank_columns",
    "read_table",
    "self_information",
    "split_information",
]


def _on_first_use(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    others = {
        "example": "files.examples.loading",
        "load": "estimators",
        "read_table": "files.reading",
    }
    module = others.get(name, "estimators" if name[0].isupper() else "measures")
    globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
    return globals()[name]


# A type checker that saw a module's __getattr__ would accept any misspelt name.
if TYPE_CHECKING:
    __version__: str
else:
    __getattr__ = _on_first_use


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
