"""Sparing deep recursion, such as a compiler's or an import's, a cost of CPython's."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def with_room_for_frames(function: F) -> F:
    """Have the calls that a function makes share one large block of frames.

    CPython maps and unmaps memory each time that calls cross the end of a 16 kB block, which is a
    tenth of the compiler's time. A frame of 1 MB gets a block with as much again to spare.
    """
    function.__code__ = function.__code__.replace(co_stacksize=2**17)
    return function
