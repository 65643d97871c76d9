"""The options that say how rows are kept from a tree, to score it on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from gainwood.cli.options.groups import option
from gainwood.errors import InputError

Group = Annotated[
    str | None,
    option("A column, such as a customer's number, whose rows are not independent.", "COLUMN"),
]


@dataclass(frozen=True)
class Validation:
    """Which rows to score on. The tree does not test the columns that are named here."""

    group: Group = None
    time: Annotated[
        str | None, option("Learn from earlier rows, and score on the latest fifth.", "COLUMN")
    ] = None
    test: Annotated[
        Path | None,
        Option(help="Score the tree on this other table.", metavar="FILE", readable=False),
    ] = None

    def __post_init__(self) -> None:
        if self.time is not None and self.test is not None:
            raise InputError("--time and --test both choose the rows to score. Give one of them.")


@dataclass(frozen=True)
class SetAside:
    """Which rows of its one table the app keeps for validation."""

    group: Group = None
    time: Annotated[str | None, option("Set the latest fifth of the rows aside.", "COLUMN")] = None
    no_validation: Annotated[bool, option("Set no rows aside.", None, "--no-validation")] = False
