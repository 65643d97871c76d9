"""All that gainwood takes from numba's private API, which changes between minor releases.

pyproject.toml caps numba's version for the sake of this file.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import codegen, compiler, compiler_lock
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

COMPILER_LOCK = compiler_lock.global_compiler_lock._lock


def start_llvm() -> None:
    """Set LLVM up, which the first kernel would otherwise wait for."""
    cpu_target.target_context.codegen()


def cached_dispatcher(function: Any) -> Any:
    """`njit` without the GIL and reference counts, kept on disk if there is a place for it."""
    options: Any = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(function)
    return dispatcher


class _KernelCache(FunctionCache):
    """A cache in which a full disk or a damaged file costs only a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The usual load first imports all of numba's and SciPy's routines, which takes half a
        # second, for the sake of a runtime that these kernels do not use.
        try:
            return self._load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


class _Flags(compiler.Flags):
    """Typing each `min` or `max` looks these up, which numba's own would do option by option."""

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


def translate(function: Callable[..., Any], argument_types: tuple[Any, ...], inline: bool) -> Any:
    """A function as LLVM's IR for `emit_call`, neither optimised nor made machine code."""
    flags: Any = _Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.no_rewrites, flags.nrt, flags.error_model = True, False, "numpy"
    flags.forceinline = inline
    context = cpu_target.target_context
    library = _LinkOnlyLibrary(context.codegen(), function.__name__)
    library.inline = inline
    return compiler.compile_extra(
        cpu_target.typing_context, context, function, argument_types, None, flags, {}, library
    )


def emit_call(context: Any, builder: Any, translated: Any, arguments: Any) -> Any:
    """Call what `translate` gave, from the function that is being built."""
    if type(context.active_code_library) is codegen.JITCodeLibrary:
        context.active_code_library.__class__ = _EntryPointLibrary
    context.add_linking_libs([translated.library])
    return context.call_internal(builder, translated.fndesc, translated.signature, arguments)


class _EntryPointLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # numba passes an array as seven words, of which a kernel reads one or two. LLVM drops the
        # others from a call only if it knows every caller.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and function.name.startswith("_ZN"):
                function.linkage = "internal"
        super()._optimize_final_module()


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    inline: bool

    def add_ir_module(self, module: Any) -> None:
        # Once the module is parsed, llvmlite 0.44 would put this attribute on the return value.
        for function in module.functions:
            is_the_kernel = function.name.startswith("_ZN") and not function.is_declaration
            if is_the_kernel and not self.inline:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
