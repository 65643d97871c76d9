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
from gainwood.cli.options.validation import Group, Validation

__all__ = [
    "Answers",
    "AsJson",
    "Base",
    "Data",
    "Depth",
    "Group",
    "Lang",
    "LargeData",
    "Learning",
    "ModelFile",
    "Nodes",
    "Output",
    "Problem",
    "Reading",
    "Scheduler",
    "Validation",
    "with_groups_expanded",
]
