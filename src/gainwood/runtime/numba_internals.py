"""All that gainwood takes from numba's private API, which changes between minor releases.

pyproject.toml caps numba's version for the sake of this file.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, compiler, compiler_lock
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_cast, lower_getattr_generic, models, register_model

from gainwood.runtime.frames import with_room_for_frames

COMPILER_LOCK = compiler_lock.global_compiler_lock._lock


def start_llvm() -> None:
    """Set LLVM up, which the first kernel would otherwise wait for."""
    cpu_target.target_context.codegen()


def cached_dispatcher(function: Any) -> Any:
    """`njit` without the GIL and reference counts, kept on disk if there is a place for it."""
    options: Any = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    options |= {"no_rewrites": True, "pipeline_class": _Compiler}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def is_still_to_keep(dispatcher: Any) -> bool:
    """Whether the disk has a place for a kernel, but no copy of it yet."""
    cache = getattr(dispatcher, "_cache", None)
    return isinstance(cache, _KernelCache) and not Path(cache._cache_file._index_path).exists()


class _Compiler(compiler.CompilerBase):
    """Kernels have no closures, no `with` and no reference counts, and LLVM inlines them."""

    _NEEDLESS = ("InlineClosureLikes", "WithLifting", "InlineOverloads", "IRLegalization")

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [x for x in pipeline.passes if x[0].__name__ not in self._NEEDLESS]
        pipeline.finalize()
        return [pipeline]

    @with_room_for_frames
    def compile_extra(self, function: Any) -> Any:
        return super().compile_extra(function)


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


class Reference(types.Type):
    """The address of a named tuple, whose fields can be read by name.

    numba passes every word of a tuple on its own, and copies them all at each mention of its name.
    The engine's tuples have hundreds, which would be a quarter of the compiler's work.
    """

    def __init__(self, referent: Any) -> None:
        self.referent = referent
        super().__init__(f"&{referent.name}")

    @property
    def key(self) -> Any:
        return self.referent

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.referent else None


def as_passed(kind: Any) -> Any:
    """The type in which a kernel receives an argument of this type."""
    is_marked = hasattr(getattr(kind, "instance_class", None), "is_passed_by_reference")
    return Reference(kind) if is_marked else types.unliteral(kind)


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager[kind.referent].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:  # type: ignore[override]
        return kind.referent[kind.referent.fields.index(name)]


def _read_field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, kind.referent.fields.index(name)))


def _take_address(context: Any, builder: Any, given: Any, wanted: Reference, value: Any) -> Any:
    return cgutils.alloca_once_value(builder, value)


lower_getattr_generic(Reference)(_read_field)
lower_cast(types.BaseNamedTuple, Reference)(_take_address)

_Function: Any = types.Function
_resolve_call = _Function.get_call_type
_resolved_calls: dict[Any, Any] = {}


def _resolve_call_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    if keywords:
        return _resolve_call(function, context, arguments, keywords)
    if all(isinstance(each, types.Number) for each in arguments):
        arguments = map(types.unliteral, arguments)
    key = function, context, tuple(arguments)
    if key not in _resolved_calls:
        _resolved_calls[key] = _resolve_call(*key, {})
    return _resolved_calls[key]


@contextmanager
def _remembering_calls() -> Iterator[None]:
    """numba tries every form of `+` or `max` again at each use, several times over."""
    with COMPILER_LOCK:
        before, _Function.get_call_type = _Function.get_call_type, _resolve_call_once
        try:
            yield
        finally:
            _Function.get_call_type = before


@_remembering_calls()
def translate(function: Callable[..., Any], argument_types: tuple[Any, ...], inline: bool) -> Any:
    """A function as LLVM's IR for `emit_call`, neither optimised nor made machine code."""
    flags: Any = _Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.no_rewrites, flags.nrt, flags.error_model = True, False, "numpy"
    flags.forceinline = inline
    context = cpu_target.target_context
    library = _LinkOnlyLibrary(context.codegen(), function.__name__)
    library.inline, library.callees = inline, {}
    library.referent_sizes = {
        f"arg.{name}": context.get_abi_sizeof(context.get_value_type(kind.referent))
        for name, kind in zip(function.__code__.co_varnames, argument_types, strict=False)
        if isinstance(kind, Reference)
    }
    return compiler.compile_extra(
        cpu_target.typing_context,
        context,
        function,
        argument_types,
        None,
        flags,
        {},
        library,
        _Compiler,
    )


def emit_call(context: Any, builder: Any, translated: Any, arguments: Any) -> Any:
    """Call what `translate` gave, from the function that is being built."""
    caller = context.active_code_library
    if not hasattr(caller, "callees"):
        caller.__class__, caller.callees = _EntryPointLibrary, {}
    caller.callees |= {translated.fndesc.mangled_name: translated.library}
    caller.callees |= translated.library.callees
    return context.call_internal(builder, translated.fndesc, translated.signature, arguments)


class _Library(codegen.JITCodeLibrary):
    callees: dict[str, Any]
    """By its symbol, the library of every kernel that this one calls, however indirectly."""

    def _optimize_functions(self, module: Any) -> None:
        """The passes over the entry point's whole module would repeat this work."""
        module.data_layout = self._codegen._data_layout


class _EntryPointLibrary(_Library):
    def _get_module_for_linking(self) -> Any:
        """Only the symbols. No code links to an entry point, and its IR is slow to read back."""
        module, zero = ir.Module(), ir.IntType(8)(0)
        for function in self._final_module.functions:
            if not function.is_declaration:
                ir.GlobalVariable(module, zero.type, function.name).initializer = zero
        return binding.parse_assembly(str(module))

    def _optimize_final_module(self) -> None:
        for library in self.callees.values():
            library._ensure_finalized()
            self._final_module.link_in(library._final_module, preserve=True)
        # numba passes an array as seven words, of which a kernel reads one or two. LLVM drops the
        # others from a call only if it knows every caller.
        for symbol in self.callees:
            self._final_module.get_function(symbol).linkage = "internal"
        if numba.version_info.short < (0, 62):  # It has LLVM's older pass manager.
            super()._optimize_final_module()
        else:  # numba would first run a second pipeline, for the sake of reference counts.
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)


class _LinkOnlyLibrary(_Library):
    inline: bool
    referent_sizes: dict[str, int]

    def add_ir_module(self, module: Any) -> None:
        # Once the module is parsed, llvmlite 0.44 would put this attribute on the return value.
        for function in module.functions:
            is_the_kernel = function.name.startswith("_ZN") and not function.is_declaration
            if is_the_kernel and not self.inline:
                function.attributes.add("noinline")
            for argument in function.args:
                if size := self.referent_sizes.get(argument.name):
                    # Told this, LLVM reads a field once before a loop, not after every store.
                    argument.attributes.add("noalias")
                    argument.attributes.dereferenceable, argument.attributes.align = size, 8
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
