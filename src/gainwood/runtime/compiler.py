"""The one place that sets numba's options. Importing this imports numba."""

import gc
import types
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numba
from numba.core import compiler_lock, event
from numba.core.registry import cpu_target

from gainwood.runtime import intrinsics, linking
from gainwood.runtime.cache import KernelCache, fingerprint

LOCK = compiler_lock.global_compiler_lock._lock
define_intrinsic = intrinsics.define
make_callable = linking.make_callable

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_listeners_of: dict[Any, Sequence[Callable[[], None]]] = {}


def start() -> None:
    """Set LLVM up, which the first kernel would otherwise wait for."""
    cpu_target.target_context.codegen()


def compiled(function: Any, listeners: Sequence[Callable[[], None]]) -> Any:
    """A kernel that is read from the disk when first called, or compiled after `listeners`."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    # The name is that of the cache's files, so other sources never meet each other's code.
    renamed = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    renamed.__qualname__ = f"{function.__name__}_{fingerprint(function.__module__, __name__)}"
    dispatcher = numba.njit(**_OPTIONS)(renamed)
    with suppress(RuntimeError):  # There is nowhere to write a cache.
        dispatcher._cache = KernelCache(renamed)
    _listeners_of[dispatcher] = listeners
    return dispatcher


class _Compiling(event.Listener):
    """Hears of every compilation in the process, other libraries' too."""

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] in _listeners_of:
            self.was_collecting = gc.isenabled()
            for listener in _listeners_of[event.data["dispatcher"]]:
                listener()
            # The compiler makes millions of objects; collecting them is a tenth of its time.
            gc.disable()

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] in _listeners_of and self.was_collecting:
            gc.enable()


event.register("numba:compile", _Compiling())
