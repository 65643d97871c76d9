"""`gainwood edit`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gainwood.cli.fit import check_model_name
from gainwood.cli.options import Answers, AsJson, Data, Lang, ModelFile, Reading
from gainwood.cli.progress import working
from gainwood.cli.terminal import check_output, note, note_all, show, show_json, show_tree
from gainwood.errors import InputError
from gainwood.files.phrases import quote

if TYPE_CHECKING:
    from gainwood.edit import Candidates, Editor
    from gainwood.table.schema import Column
    from gainwood.tree.tree import Tree

_FORMS = (
    "'candidates NODE', 'split NODE COLUMN [at VALUE | groups A,B C ...]', "
    "'move NODE at VALUE | groups A,B C ...', 'prune NODE', 'grow NODE', 'undo' or 'redo'"
)


def edit(
    model: ModelFile,
    data: Data,
    answers: Answers,
    reading: Reading,
    steps: Annotated[
        list[str] | None,
        Argument(metavar="STEP...", show_default=False, help=f"Each in quotes: {_FORMS}."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", readable=False, help="Save the changed model."),
    ] = None,
    recount: Annotated[
        bool, Option("--recount", help="DATA has other rows: take their counts and answers.")
    ] = False,
    lang: Lang = "en",
    as_json: AsJson = False,
) -> None:
    """Change a saved tree by hand, or count it again on new rows, and print it with node numbers.

    The steps are taken in order, and the nodes are numbered afresh after each.

    Example: gainwood edit model.json loans.csv "split 0 income at 50000" "grow 1" -o new.json
    """
    check_output(output, model, data)
    check_model_name(output)
    from gainwood.cli.steps import load_model
    from gainwood.tree import model_file
    from gainwood.words.catalogue import say
    from gainwood.words.rules import rules

    editor = _open(load_model(model), data, answers, reading, bool(steps), recount)
    with working("Editing"):
        listed = [
            found
            for text in steps or ()
            if (found := _take(editor, text, reading, lang)) is not None
        ]
    if output is not None:
        model_file.save(editor.tree, output)
    if as_json:
        candidates = [each.records() for each in listed]
        records = rules(editor.tree, lang).records()
        show_json({"steps": editor.steps, "candidates": candidates, "rules": records})
    else:
        for each in listed:
            show(f"{each}\n ")
        show_tree(editor.to_text(lang=lang))
    if output is not None:
        note("\n" + say(lang, "fit.saved", path=output))
    elif editor.steps or recount:
        note("\n" + say(lang, "edit.not_saved"))


def _open(
    tree: "Tree", data: Path, answers: Answers, reading: Reading, has_steps: bool, recount: bool
) -> "Editor[Tree]":
    from gainwood.cli.scored import scored_rows
    from gainwood.edit import Editor, encode_rows
    from gainwood.files.reading import read_cells
    from gainwood.learn.monotonic.reversals import refuse_reversals
    from gainwood.runtime.threads import thread_count

    # A model keeps no categories of a column that it does not test, so those are read afresh.
    needed = {*tree.tested_columns} | {
        at
        for at, column in enumerate(tree.schema.columns)
        if has_steps and not column.identifier and column.has_order
    }
    with working("Reading"):
        cells = read_cells(data, reading.options)
        rows = scored_rows(cells, reading.options, answers, tree.schema, sorted(needed), None)
        training = encode_rows(tree.schema, rows.X, rows.y, rows.weights)
        editor = Editor(tree, training, lambda tree: tree, thread_count(None))
    note_all(rows.notes)
    if editor.tree is not tree and not recount:
        raise InputError(
            f"{data} does not give the counts that the model holds. Give the table that it was "
            "fitted on, with the same --weight, or give --recount to count these rows instead."
        )
    if not has_steps:  # Steps may be meant to mend just that.
        refuse_reversals(editor.tree, tree)
    return editor


def _take(editor: "Editor[Tree]", text: str, reading: Reading, lang: Lang) -> "Candidates | None":
    """Take one step, and give the candidates if it asks for them."""
    try:
        match shlex.split(text):
            case ["candidates", node]:
                return editor.candidates(int(node), lang=lang)
            case ["split", node, name, *test]:
                column = editor.column(name)
                editor.split(int(node), name, **_test(test, column, reading))
            case ["move", node, *test] if test:
                column = editor.column_at(int(node))
                editor.move(int(node), **_test(test, column, reading))
            case [("prune" | "grow") as action, node]:
                getattr(editor, action)(int(node))
            case [("undo" | "redo") as action]:
                getattr(editor, action)()
            case _:
                raise ValueError
    except InputError as error:
        raise InputError(f"In the step {quote(text)}: {error}") from None
    except ValueError:
        raise InputError(
            f"The step {quote(text)} cannot be read. Put each step in quotes, as one of {_FORMS}."
        ) from None
    return None


def _test(words: list[str], column: "Column", reading: Reading) -> dict[str, Any]:
    match words:
        case []:
            return {}
        case ["at", value]:
            return {"at": _cells([value], column, reading)[0]}
        case ["groups", *groups] if groups:
            known = set(map(str, column.categories))
            parted = ([group] if group in known else group.split(",") for group in groups)
            return {"groups": [_cells(group, column, reading) for group in parted]}
    raise ValueError


def _cells(texts: list[str], column: "Column", reading: Reading) -> list[Any]:
    """Values that are written as the table writes them."""
    import polars as pl

    from gainwood.files.cells import FileCells
    from gainwood.files.matching import match_column

    cells = FileCells(
        pl.DataFrame({column.name: texts}), "the value", lambda row: quote(texts[row])
    )
    options = reading.options
    if column.cell_format and not options.decimal:
        options = replace(options, decimal=column.cell_format.decimal)
    return match_column(cells, column.name, options, column).values.to_list()
