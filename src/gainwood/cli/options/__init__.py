"""Arguments and options that several commands share."""

from gainwood.cli.options.groups import with_groups_expanded
from gainwood.cli.options.learning import Learning
from gainwood.cli.options.problem import Answers, Problem
from gainwood.cli.options.reading import Reading
from gainwood.cli.options.single import (
    AsJson,
    Base,
    Data,
    Depth,
    Lang,
    LargeData,
    ModelFile,
    Nodes,
    Output,
    Scheduler,
)

__all__ = [
    "Answers",
    "AsJson",
    "Base",
    "Data",
    "Depth",
    "Lang",
    "LargeData",
    "Learning",
    "ModelFile",
    "Nodes",
    "Output",
    "Problem",
    "Reading",
    "Scheduler",
    "with_groups_expanded",
]
