"""The options that say how to learn."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gainwood.cli.options.groups import option
from gainwood.settings import CopiesReading, Objective


@dataclass(frozen=True)
class Learning:
    """How to learn it."""

    algorithm: Annotated[
        Literal["auto", "id3", "c45", "cart"] | None,
        option(
            "The best small tree that can be found (auto), or a textbook's.",
            None,
            "--algorithm",
            "-a",
        ),
    ] = None
    max_depth: Annotated[int | None, option("At most this many tests in a row.", "N", min=1)] = None
    max_leaves: Annotated[
        int | None, option("The best tree of at most this many leaves (auto).", "N", min=1)
    ] = None
    min_samples_leaf: Annotated[
        int | None, option("At least this many rows in a leaf; 1, or 2 for c45.", "N", min=1)
    ] = None
    positive: Annotated[
        str | None,
        option("Of two classes, the one whose rate is shown; by default the rarer.", "LABEL"),
    ] = None
    monotonic: Annotated[
        list[str] | None,
        option(
            "As the column rises, the answer only goes up, or down. Repeatable (auto, cart).",
            "COLUMN=up|down",
        ),
    ] = None
    ordered: Annotated[
        list[str] | None,
        option(
            "Cut these categories in this order, or else in their natural one. Repeatable.",
            "COLUMN[=A,B,C]",
        ),
    ] = None
    cost: Annotated[
        list[str] | None,
        option(
            "The cost of a mistake, as in bad:good=5; the others cost 1. Repeatable (auto).",
            "ACTUAL:PREDICTED=COST",
        ),
    ] = None
    class_weight: Annotated[
        list[str] | None,
        option(
            "A class's weight, as in fraud=10, or 'balanced'. Repeatable (auto).", "LABEL=WEIGHT"
        ),
    ] = None
    no_prune: Annotated[bool, option("Keep the fully grown tree.", None, "--no-prune")] = False
    search: Annotated[
        Literal["auto", "greedy"] | None,
        option("Look for a better tree, or take the best gain at each node (auto)."),
    ] = None
    objective: Annotated[
        Objective | None, option("Aim at good probabilities, or at the label alone (auto).")
    ] = None
    copies: Annotated[
        CopiesReading | None,
        option("Whether equal rows, and whole weights, are each evidence or count once."),
    ] = None
    min_gain: Annotated[
        float | None, option("Stop where no split gains more than this (id3).", "BITS", min=0)
    ] = None
    divide_missing: Annotated[
        bool,
        option(
            "Divide a row with a missing value among the branches, as c45 does (id3).",
            None,
            "--divide-missing",
        ),
    ] = False
    empty_branches: Annotated[
        bool, option("Add the branches that no row takes (id3).", None, "--empty-branches")
    ] = False
    confidence: Annotated[
        float | None, option("Lower prunes more; by default 0.25 (c45).", "LEVEL")
    ] = None
    criterion: Annotated[
        str | None,
        option("gini, entropy or error (cart); for a number, squared_error or poisson.", "NAME"),
    ] = None
    ccp_alpha: Annotated[
        float | None, option("Prune at this price in impurity for a leaf (cart).", "ALPHA", min=0)
    ] = None
    seed: Annotated[
        int | None,
        option("The seed of random choices; by default 0.", "N", min=0),
    ] = None
    jobs: Annotated[
        int | None,
        option("Threads to use; they never change the tree.", "N", "--jobs", "-j", min=1),
    ] = None
