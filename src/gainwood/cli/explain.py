"""`gainwood explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from gainwood.cli.options import Base, Data, Depth, Lang, Learning, Nodes, Output, Problem, Reading
from gainwood.cli.progress import working
from gainwood.cli.terminal import check_output, deliver, note

if TYPE_CHECKING:
    from gainwood.cli.examples import Examples
    from gainwood.tree.tree import Tree

Format = Literal["text", "markdown", "latex", "html"]

_FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
}


def explain(
    data: Data,
    problem: Problem,
    learning: Learning,
    reading: Reading,
    output: Output = None,
    output_format: Annotated[
        Format | None, Option("--format", "-f", help="By default text, or as -o's name ends.")
    ] = None,
    lang: Lang = "en",
    node: Nodes = None,
    depth: Depth = None,
    base: Base = "2",
    digits: Annotated[int, Option(metavar="N", min=1, max=15, help="Decimals to print.")] = 4,
    rows: Annotated[bool, Option("--rows", help="List the rows at each node.")] = False,
    full: Annotated[bool, Option("--full", help="Abridge nothing, however large.")] = False,
    candidates: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="List its every threshold or grouping; 'all' for each column. Repeatable.",
        ),
    ] = None,
    validation: Annotated[
        Path | None,
        Option(metavar="FILE", help="Show pruning on this table, while growing and afterwards."),
    ] = None,
) -> None:
    """Show the arithmetic behind a tree, node by node. The algorithm is id3 unless given.

    Example: gainwood explain weather.csv --depth 1 -o weather.tex
    """
    check_output(output, data, validation)
    suffix = "" if output is None else output.suffix.lower()
    from gainwood.cli import steps
    from gainwood.explain import explain as explain_tree
    from gainwood.explain.notation import parse_base

    log_base = parse_base(base)
    examples, tree = textbook_tree(data, reading, problem, learning, lang)
    held = steps.read_test(validation, reading, problem, examples)
    is_all = candidates == ["all"] and "all" not in tree.schema.names
    with working("Explaining"):
        explanation = explain_tree(
            tree,
            examples.X,
            examples.y,
            examples.weights,
            node,
            depth=depth,
            base=log_base,
            digits=digits,
            rows=rows,
            lang=lang,
            full=full,
            candidates=is_all or candidates or False,
            validation=None if held is None else (held.X, held.y, held.weights),
        )
    chosen = output_format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    deliver(getattr(explanation, f"to_{chosen}")(), output)


def textbook_tree(
    data: Path, reading: Reading, problem: Problem, learning: Learning, lang: str
) -> tuple["Examples", "Tree"]:
    """Read a table and fit its tree: by ID3, unless the options or a numeric target forbid."""
    from gainwood.cli import steps
    from gainwood.words.catalogue import say

    examples = steps.read_training(data, reading, problem)
    if problem.target is None:
        note(say(lang, "explain.intro.last_column", target=examples.target))
    algorithm: Literal["id3", "auto"] = "id3" if examples.task == "classification" else "auto"
    return examples, steps.fit(examples, learning, algorithm)
