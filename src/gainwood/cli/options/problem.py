"""The options that say what to learn."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gainwood.cli.options.groups import option


@dataclass(frozen=True)
class Answers:
    """Which column holds the right answers, and how much each row counts."""

    target: Annotated[
        str | None,
        option(
            "The column to predict; by default the last, or the model's.",
            "COLUMN",
            "--target",
            "-t",
        ),
    ] = None
    weight: Annotated[str | None, option("A column of how often each row counts.", "COLUMN")] = None
    drop_missing_target: Annotated[
        bool, option("Leave out the rows that have no target.", None, "--drop-missing-target")
    ] = False


@dataclass(frozen=True)
class Problem(Answers):
    """What to learn."""

    task: Annotated[
        Literal["classification", "regression"] | None,
        option("By default, regression if the target is numbers with many distinct values."),
    ] = None
    prefer: Annotated[
        list[str] | None,
        option("Move a column to the front, so that it wins any tie. Repeatable.", "COLUMN"),
    ] = None
