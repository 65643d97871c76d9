"""`gainwood fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gainwood.cli.options import (
    AsJson,
    Lang,
    LargeData,
    Learning,
    Problem,
    Reading,
    Scheduler,
    Validation,
)
from gainwood.cli.terminal import check_output, is_standard_stream, note, show, show_json, show_tree
from gainwood.errors import InputError
from gainwood.files.options import format_by_extension


def fit(
    data: LargeData,
    problem: Problem,
    validation: Validation,
    learning: Learning,
    reading: Reading,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", readable=False, help="Save the model, as JSON."),
    ] = None,
    no_quality: Annotated[
        bool, Option("--no-quality", help="Skip the extra fits that measure quality.")
    ] = False,
    show_depth: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Print the tree this deep; a large one is cut short."),
    ] = None,
    lang: Lang = "en",
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Learn a tree from a table, and print it with its segments and how good it is.

    Example: gainwood fit loans.csv --target repaid --max-leaves 8 -o model.json
    """
    check_output(output, data, validation.test)
    check_model_name(output)
    from gainwood.cli import printing, steps
    from gainwood.quality.folds import FEWEST_ROWS
    from gainwood.quality.segments import segments, worth_of_weight
    from gainwood.quality.units import read_keys
    from gainwood.tree import model_file
    from gainwood.words.catalogue import say

    with steps.opened_training(data, reading, problem, learning, scheduler, validation) as examples:
        test = steps.read_test(validation.test, reading, problem, examples)
        tree = steps.fit(examples, learning)
        # Saved first, so that neither Ctrl-C nor a closed pipe can cost the user a finished model.
        if output is not None:
            model_file.save(tree, output)
        if not as_json:
            note(printing.table_text(examples, tree, problem, lang) + "\n")
            show_tree(printing.tree_text(tree, show_depth, lang))
        quality = None if no_quality else steps.assess(examples, learning, tree, test)
        groups = read_keys(examples.X, examples.groups, "--group", examples.weights)
        worth = worth_of_weight(tree, examples.encoded_for(tree.settings), groups)
        record = printing.fit_record(examples, tree) if as_json else {}
    other_rows = (test.X, test.y, test.weights) if test else ()
    listed = segments(tree, *other_rows, groups=test and test.group, lang=lang, worth=worth)
    if as_json:
        show_json(record | printing.segments_record(listed) | {"quality": quality})
    else:
        too_few = "" if no_quality else say(lang, "quality.too_few_rows", count=FEWEST_ROWS)
        text = printing.segments_text(listed) + (quality.to_text(lang) if quality else too_few)
        if text:
            show("\n" + text)
    if output is not None:
        note("\n" + say(lang, "fit.saved", path=output))


def check_model_name(output: Path | None) -> None:
    """Refuse to save a model under a name that stands for something else."""
    if output is None or output.suffix.lower() == ".json":
        return
    if is_standard_stream(output) or format_by_extension(output.name):
        raise InputError(f"-o saves the model, so {output} is not a name for it. Try model.json.")
