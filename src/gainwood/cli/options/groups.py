"""Groups of options: a parameter whose type is a dataclass stands for all of its fields."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

from typer import Option


def option(help_text: str, metavar: str | None = None, *flags: str, min: int | None = None) -> Any:
    """A field's option. Its help states the default, which is mostly None, in words."""
    return Option(*flags, help=help_text, metavar=metavar, show_default=False, min=min)


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Give typer a command whose dataclass parameters are replaced by their fields."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(
            parameter.annotation
        ):
            groups[parameter.name] = parameter.annotation
            shared += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        gathered = {
            name: group(
                **{field.name: given.pop(field.name) for field in dataclasses.fields(group)}
            )
            for name, group in groups.items()
        }
        command(**given, **gathered)

    # A command's own options come first in its help, before the long lists that all share.
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters + shared]
    expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return expanded
