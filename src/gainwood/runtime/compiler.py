"""Compiling kernels, and telling when that happens. Importing this imports numba."""

import functools
import gc
import logging
import types
from collections.abc import Callable, Sequence
from typing import Any

import numba
from numba.core import event

from gainwood.runtime import forks, intrinsics, linking, numba_internals
from gainwood.runtime.cache import fingerprint

define_intrinsic = intrinsics.define
make_callable, make_switch = linking.make_callable, linking.make_switch
start, is_still_to_keep = numba_internals.start_llvm, numba_internals.is_still_to_keep
forks.held_across_forks.append(numba_internals.COMPILER_LOCK)

_listeners_of: dict[Any, Sequence[Callable[[], None]]] = {}


def compiled(function: Any, listeners: Sequence[Callable[[], None]]) -> Any:
    """A kernel that is read from the disk when first called, or compiled after `listeners`."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    # The name is that of the cache's files, so other sources never meet each other's code.
    renamed = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    renamed.__qualname__ = f"{function.__name__}_{fingerprint(function.__module__, __name__)}"
    dispatcher = numba_internals.cached_dispatcher(renamed)
    _listeners_of[dispatcher] = listeners
    return dispatcher


@functools.cache
def _log_once() -> None:
    logging.getLogger("gainwood").warning(
        "gainwood is compiling code for this kind of job, and keeps it for next time if it can."
    )


class _Compiling(event.Listener):
    """Hears of every compilation in the process, other libraries' too."""

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] in _listeners_of:
            self.was_collecting = gc.isenabled()
            for listener in _listeners_of[event.data["dispatcher"]] or [_log_once]:
                listener()
            # The compiler makes millions of objects; collecting them is a tenth of its time.
            gc.disable()

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] in _listeners_of and self.was_collecting:
            gc.enable()


event.register("numba:compile", _Compiling())
