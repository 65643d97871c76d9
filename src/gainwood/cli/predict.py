"""`gainwood predict`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gainwood.cli.options import AsJson, Lang, LargeData, ModelFile, Reading
from gainwood.cli.progress import working
from gainwood.cli.terminal import check_output, is_standard_stream, note, note_all, write
from gainwood.errors import InputError
from gainwood.files.options import DELIMITED, ReadOptions

if TYPE_CHECKING:
    import polars as pl

    from gainwood.files.cells import FileCells
    from gainwood.tree.tree import Tree


def predict(
    model: ModelFile,
    data: LargeData,
    reading: Reading,
    proba: Annotated[bool, Option("--proba", help="Add each class's probability.")] = False,
    why: Annotated[bool, Option("--why", help="Add each row's path, in words.")] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="Write a .csv, .tsv, .xlsx, .parquet or .jsonl file.",
        ),
    ] = None,
    lang: Lang = "en",
    as_json: AsJson = False,
) -> None:
    """Add a model's prediction to each row of a table.

    Prints CSV: the input's columns as they were written, then 'prediction'.
    """
    output = None if output and is_standard_stream(output) else output
    check_output(output, model, data)
    if as_json and output:
        raise InputError(
            "--json prints the result. To write JSON, end the name after -o in .jsonl."
        )
    from gainwood.cli import steps
    from gainwood.files.chunks import is_partitioned
    from gainwood.files.reading import read_cells
    from gainwood.files.source import files_of
    from gainwood.files.streaming import stream_bytes, write_stream
    from gainwood.files.writing import OutputFormat, output_format, table_bytes, write_table

    has_types = as_json or (output is not None and output_format(output) not in DELIMITED)
    tree, options = steps.load_model(model), reading.options
    if proba and tree.is_regression:
        raise InputError(f"{model} is a regression tree, which has no probabilities. Drop --proba.")
    answered = partial(_with_answers, tree, options, proba=proba, why=why, lang=lang)
    printed_as: OutputFormat = "json" if as_json else "csv"
    if is_partitioned(data, options):
        notes: list[str] = []
        files = files_of(data, notes)
        note_all(notes)
        check_output(output, *files)
        # Numbers are not restored: each chunk would settle on types of its own.
        parts = _in_parts(files, options, partial(answered, has_types=False))
        blocks, save = stream_bytes(parts, printed_as), partial(write_stream, parts)
    else:
        with working("Predicting"):
            with steps.importing_numba(data):
                cells = read_cells(data, options)
            result, notes = answered(cells, has_types=has_types)
        note_all(notes)
        blocks, save = table_bytes(result, printed_as), partial(write_table, result)
    if output is None:
        for block in blocks:
            write(block)
        return
    with working("Writing"):
        save(output)
    note(f"Wrote {output}")


def _in_parts(
    files: list[Path],
    options: ReadOptions,
    answered: Callable[["FileCells"], tuple["pl.DataFrame", list[str]]],
) -> Iterator[tuple[str, "pl.DataFrame"]]:
    """Each chunk's name and its rows with their answers. No note is printed twice."""
    from gainwood.files.chunks import chunks_of

    printed: set[str] = set()
    for chunk in chunks_of(files, options):
        result, notes = answered(chunk.read(as_written=True))
        note_all([f"{chunk.name}: {text}" for text in notes if text not in printed])
        printed.update(notes)
        yield chunk.name, result


def _with_answers(
    tree: "Tree",
    options: ReadOptions,
    cells: "FileCells",
    *,
    proba: bool,
    why: bool,
    lang: str,
    has_types: bool,
) -> tuple["pl.DataFrame", list[str]]:
    """The input's columns and the model's, and what the user should know of the reading."""
    import polars as pl

    from gainwood.cli import steps
    from gainwood.files.matching import named_columns
    from gainwood.files.reading import match_cells
    from gainwood.files.writing import restore_numbers

    table = match_cells(cells, options, steps.tested_columns(tree))
    answers = _answers(tree, steps.model_inputs(tree, table.frame), proba=proba, why=why, lang=lang)
    ignored = set(named_columns(options.ignore, cells, "--ignore"))
    kept = pl.DataFrame([column for column in cells.frame if column.name not in ignored])
    if has_types and not cells.typed:
        kept = restore_numbers(kept)
    result = pl.DataFrame([*kept, *(_named_apart(new, kept, table.notes) for new in answers)])
    return result, table.notes


def _answers(
    tree: "Tree", X: "pl.DataFrame", *, proba: bool, why: bool, lang: str
) -> list["pl.Series"]:
    import polars as pl

    from gainwood.runtime.threads import thread_count
    from gainwood.table.encode import encode_for
    from gainwood.tree.predict import predict_classes, predict_values

    table, n_threads = encode_for(tree.schema, X, only=tree.tested_columns), thread_count(None)
    if tree.is_regression:
        answers = [pl.Series("prediction", predict_values(tree, table, n_threads)[:, 0])]
    else:
        labels = pl.Series("prediction", tree.schema.classes, strict=False)
        answers = [labels.gather(predict_classes(tree, table, n_threads))]
    if proba:
        probabilities = predict_values(tree, table, n_threads)
        for position, label in enumerate(labels.cast(pl.String)):
            answers.append(pl.Series(f"probability_{label}", probabilities[:, position]))
    if why:
        from gainwood.words.why import why_rows

        answers.append(pl.Series("why", why_rows(tree, X, lang), dtype=pl.String))
    return answers


def _named_apart(column: "pl.Series", frame: "pl.DataFrame", notes: list[str]) -> "pl.Series":
    """Rename a new column rather than overwrite one of the input's."""
    name, number = column.name, 1
    while name in frame.columns:
        number += 1
        name = f"{column.name}_{number}"
    if name != column.name:
        notes.append(f"The input has a column {column.name!r}, so the new one is {name!r}.")
    return column.alias(name)
