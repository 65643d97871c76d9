"""Marking kernels, and choosing whether to run them compiled.

A kernel is a plain Python function over arrays, scalars and named tuples of them. It allocates
nothing, so numba keeps no reference counts for threads to fight over. Tiny jobs run the same
function uncompiled, which spares them numba's import and the first compilation; kernels must
therefore widen NumPy's small integers with `memory.wide` before doing arithmetic on them.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from gainwood.runtime import forks

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T", bound=type)

# Work is counted in cells visited. Uncompiled, a cell costs about ten microseconds.
_MOST_WORK_IN_ONE_CALL = 20_000
_MOST_WORK_IN_ALL = 60_000
# Once numba is needed anyway, this much takes as long as reading one more kernel from the disk.
_MOST_WORK_BESIDE_NUMBA = 1000

_lock = threading.RLock()
forks.held_across_forks.append(_lock)
_unregistered: list[tuple[Callable[..., Any], bool]] = []
_unregistered_switches: list[tuple[Callable[..., Any], Sequence[Callable[..., Any]]]] = []
_undefined_intrinsics: list[Callable[..., Any]] = []
_work_done_uncompiled = 0
_needs_numba = False
_forced: bool | None = None
_preparation: Callable[[], None] | None = None

compile_listeners: list[Callable[[], None]] = []
"""Called before each real compilation, that is when the disk cache has no copy."""


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that other kernels call."""
    _unregistered.append((function, False))
    return function


def inline_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a small function that other kernels call in their inner loops."""
    _unregistered.append((function, True))
    return function


def switch(kernels: Sequence[Callable[P, R]]) -> Callable[Concatenate[int, P], R]:
    """A kernel that hands its other arguments to the one of `kernels` at a given position."""

    def call(position: int, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        return kernels[position](*arguments, **keywords)

    _unregistered_switches.append((call, kernels))
    return call


def by_reference(named_tuple: T) -> T:
    """Mark a large named tuple, which kernels then hand on by address and read only by field."""
    named_tuple.is_passed_by_reference = True  # type: ignore[attr-defined]
    return named_tuple


def intrinsic(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function whose compiled form stands under its name in intrinsics.py."""
    _undefined_intrinsics.append(function)
    return function


class EntryPoint(Generic[P, R]):
    """A kernel that Python calls: `entry.sized(work)(*arguments)`.

    Give each argument one dtype, layout and writability always, or it is compiled again.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._plain, self._work_done = function, 0
        self._compiled: Callable[P, R] | None = None

    def sized(self, work: int) -> Callable[P, R]:
        """The form of the kernel to use for a job of about `work` cells."""
        global _work_done_uncompiled, _needs_numba, _preparation
        if _forced is False:
            return self._plain
        if self._compiled is None:
            affordable = min(_MOST_WORK_IN_ONE_CALL, _MOST_WORK_IN_ALL - _work_done_uncompiled)
            if _needs_numba:
                affordable = _MOST_WORK_BESIDE_NUMBA - self._work_done
            if _forced is None and work <= affordable:
                _work_done_uncompiled += work
                self._work_done += work
                return self._plain
            _needs_numba, prepare, _preparation = True, _preparation, None
            if prepare:
                prepare()
        return self._compiled or self._use_compiler()

    def is_still_to_keep(self) -> bool:
        """Use the compiled form from now on, and say if the disk has room for it but no copy."""
        return _compiler().is_still_to_keep(self._use_compiler())

    def leave_uncompiled(self) -> None:
        """Run the plain function from now on, whatever the size of the job."""
        self._compiled = self._plain

    def _use_compiler(self) -> Callable[P, R]:
        with _lock:
            self._compiled = self._compiled or _compile(self._plain)
        return self._compiled


def expect(work: int) -> None:
    """Announce a job. If it will be compiled, the small ones that prepare it are too."""
    global _needs_numba
    _needs_numba |= work > _MOST_WORK_IN_ONE_CALL


@contextmanager
def before_compiling(prepare: Callable[[], None] | None) -> Iterator[None]:
    """Call `prepare` when this block first needs a compiled kernel that is not yet in use."""
    global _preparation
    _preparation = prepare
    try:
        yield
    finally:
        _preparation = None


@contextmanager
def forced(*, compiled: bool) -> Iterator[None]:
    """Run every kernel compiled, or uncompiled, whatever the size of the job."""
    global _forced
    before, _forced = _forced, compiled
    try:
        yield
    finally:
        _forced = before


def load_numba() -> None:
    """Do the slow part of numba's start now, for instance on a thread while a file is read."""
    with _lock:
        _compiler().start()


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    compiler = _compiler()
    while _undefined_intrinsics:
        compiler.define_intrinsic(_undefined_intrinsics.pop())
    while _unregistered:
        compiler.make_callable(*_unregistered.pop())
    while _unregistered_switches:
        compiler.make_switch(*_unregistered_switches.pop())
    return compiler.compiled(function, compile_listeners)


def _compiler() -> Any:
    from gainwood.runtime import compiler

    return compiler
