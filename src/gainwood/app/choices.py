"""The command line's options as the fields of a form, and back again."""

import dataclasses
import types
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from gainwood.cli.options import Learning, Problem, Reading
from gainwood.cli.options.validation import SetAside
from gainwood.errors import InputError
from gainwood.files.phrases import listing, quote

Form = Mapping[str, Sequence[str]]
"""The texts of each field, by the option's name in Python."""


@dataclass(frozen=True)
class Choices:
    """All that decides which tree a table gives."""

    reading: Reading = dataclasses.field(default_factory=Reading)
    problem: Problem = dataclasses.field(default_factory=Problem)
    learning: Learning = dataclasses.field(default_factory=Learning)
    validation: SetAside = dataclasses.field(default_factory=SetAside)


@dataclass(frozen=True)
class Field:
    """One option. `takes` is the type of its value, or of each if it `is_list`."""

    name: str
    value: Any
    takes: Any
    is_list: bool
    least: float | None
    example: str

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_switch(self) -> bool:
        return self.takes is bool

    @property
    def alternatives(self) -> tuple[str, ...]:
        return get_args(self.takes) if get_origin(self.takes) is Literal else ()

    def read(self, texts: Sequence[str]) -> Any:
        """The value of the field's texts; empty ones leave the option out."""
        values = [self._value_of(text) for text in texts if text]
        if self.is_switch:
            return bool(values)
        return (values if self.is_list else values[0]) if values else None

    def _value_of(self, text: str) -> Any:
        try:
            value = msgspec.convert(text, self.takes, strict=False)
        except msgspec.ValidationError as error:
            wanted = {int: "a whole number", float: "a number"}.get(self.takes)
            wanted = wanted or f"one of {listing(self.alternatives, 20)}"
            raise InputError(f"{self.flag} must be {wanted}, not {quote(text)}.") from error
        if self.least is not None and not value >= self.least:
            raise InputError(f"{self.flag} must be {self.least} or more, not {text}.")
        return value


def fields_of(options: Any) -> Iterator[Field]:
    """The fields of one of the dataclasses in `Choices`, with the values that it holds."""
    annotated = get_type_hints(type(options), include_extras=True)
    for name, takes in get_type_hints(type(options)).items():
        if get_origin(takes) in (Union, types.UnionType):
            takes = get_args(takes)[0]  # The other member is None.
        is_list = get_origin(takes) is list
        option = getattr(annotated[name], "__metadata__", [None])[0]
        yield Field(
            name,
            getattr(options, name),
            get_args(takes)[0] if is_list else takes,
            is_list,
            getattr(option, "min", None),
            getattr(option, "metavar", None) or "",
        )


def choices_of(form: Form) -> Choices:
    """Read a filled-in form."""
    groups = {
        name: type(options)(
            **{field.name: field.read(form.get(field.name, ())) for field in fields_of(options)}
        )
        for name, options in vars(Choices()).items()
    }
    return Choices(**groups)
