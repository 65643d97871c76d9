"""Records with named fields, which kernels read at no cost, compiled or not."""

import inspect
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
"""A structured array: `records[at].field` is one value, and `records["field"]` all of them."""

if TYPE_CHECKING:  # NumPy's stubs forbid a subclass, and would hide a misspelt field.
    _Element = object
else:
    _Element = np.void


class Record(_Element):
    """One element of a structured array. A subclass declares its `int` and `float` fields."""

    DTYPE: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls)
        formats = [(name, "f8" if kind is float else "i8") for name, kind in fields.items()]
        cls.DTYPE = np.dtype((cls, np.dtype(formats, align=True)))
        for name in fields:
            setattr(cls, name, _field(name))

    @classmethod
    def zeros(cls, length: int) -> Records:
        """An array of records whose fields are all 0."""
        return np.zeros(length, cls.DTYPE)


def _field(name: str) -> property:
    return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))
