"""Letting compiled kernels call plain Python kernels, each of which is translated only once.

numba's own ways (`njit`, `register_jitable`) optimise every callee and turn it into machine code
together with all that it calls, and then again inside each of its callers. For the engine that
takes several times as long as doing it once, in the entry point, which is what this arranges.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from gainwood.runtime import numba_internals
from gainwood.runtime.numba_internals import as_passed

_translators: dict[Callable[..., Any], Callable[[tuple[Any, ...]], Any]] = {}


def make_callable(function: Callable[..., Any], inline: bool) -> None:
    """Teach numba to call `function` from compiled code."""

    @functools.cache
    def translate(argument_types: tuple[Any, ...]) -> Any:
        return numba_internals.translate(function, argument_types, inline)

    def signature_for(*argument_types: Any) -> Any:
        return translate(tuple(map(as_passed, argument_types))).signature

    signature_for.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: signature_for)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return numba_internals.emit_call(context, builder, translate(signature.args), arguments)

    lower_builtin(function, types.VarArg(types.Any))(call)
    _translators[function] = translate


def make_switch(function: Callable[..., Any], kernels: Sequence[Callable[..., Any]]) -> None:
    """Compile `function(position, ...)` as a jump to one of `kernels`, which are callable."""

    def signature_for(position: Any, *argument_types: Any) -> Any:
        first = _translators[kernels[0]](tuple(map(as_passed, argument_types))).signature
        return first.return_type(types.int64, *first.args)

    parameters = inspect.signature(kernels[0]).parameters.values()
    position = inspect.Parameter("position", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature_for.__signature__ = inspect.Signature([position, *parameters])  # type: ignore[attr-defined]
    type_callable(function)(lambda context: signature_for)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            result = builder.alloca(context.get_value_type(signature.return_type))
        done = builder.append_basic_block()
        jump = builder.switch(arguments[0], done)
        for position, each in enumerate(kernels):
            builder.position_at_end(builder.append_basic_block())
            jump.add_case(position, builder.block)
            translated = _translators[each](signature.args[1:])
            value = numba_internals.emit_call(context, builder, translated, arguments[1:])
            given = translated.signature.return_type
            builder.store(context.cast(builder, value, given, signature.return_type), result)
            builder.branch(done)
        builder.position_at_end(done)
        return builder.load(result)

    lower_builtin(function, types.VarArg(types.Any))(call)
