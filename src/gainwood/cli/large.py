"""The steps of `fit` and `rank` for a folder, a glob or a file that is too large for memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from gainwood.cli.examples import Examples, examples_of, likely_task
from gainwood.cli.options import Learning, Problem
from gainwood.cli.progress import working
from gainwood.cli.settings import directions_of, orders_of
from gainwood.cluster import passes
from gainwood.cluster.encoding import Part, encode_parts
from gainwood.cluster.learning import learn_partitioned
from gainwood.cluster.scheduling import scheduled
from gainwood.cluster.table import PartitionedTable
from gainwood.engine.grower import Progress
from gainwood.files.chunks import Chunk, chunks_of
from gainwood.files.options import ReadOptions
from gainwood.files.reading import type_cells
from gainwood.files.source import files_of, no_rows
from gainwood.files.text import fold, folded_names
from gainwood.measures.ranking import Ranking, rank_partitioned
from gainwood.quality.folds import MOST_HELD_OUT_ROWS, MOST_HOLD_OUT_TRAINING_ROWS
from gainwood.runtime.threads import thread_count
from gainwood.settings import Label, Settings, Task
from gainwood.table.encoded import Training
from gainwood.table.ordering import listed_columns, ordered_schema
from gainwood.table.schema import CellFormat
from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class PartitionedExamples(Examples):
    """`X` and `y` have no rows, and `encoded` is a sample that is enough to measure quality."""

    table: PartitionedTable

    @cached_property
    def encoded(self) -> Training:
        return self.table.sample(MOST_HOLD_OUT_TRAINING_ROWS + MOST_HELD_OUT_ROWS)

    @property
    def n_rows(self) -> int:
        return self.table.n_rows

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.table.schema.classes

    @cached_property
    def missing_counts(self) -> dict[str, int]:
        return self.table.missing_counts()

    def learn(self, settings: Settings, n_threads: int, progress: Progress) -> Tree:
        return learn_partitioned(self.table, settings, n_threads, progress)

    def rank(self, base: float, n_threads: int) -> Ranking:
        return rank_partitioned(self.table, base)


@contextmanager
def partitioned_examples(
    data: Path, options: ReadOptions, problem: Problem, learning: Learning, scheduler: str | None
) -> Iterator[PartitionedExamples]:
    """Encode files where their tasks run. The examples can be used until the block ends."""
    notes: list[str] = []
    files = files_of(data, notes)
    with scheduled(thread_count(learning.jobs), scheduler):
        with working("Reading"):
            chunks = chunks_of(files, options)
            first = _first_examples(chunks, options, problem, data)
            # The other settings name labels, which are not known yet.
            settings = Settings(
                algorithm=learning.algorithm or "auto",
                categorical=first.categorical,
                ordered=orders_of(learning),
                monotonic=directions_of(learning),
            )
            categorical = (*first.categorical, *listed_columns(settings))
            in_order = partial(ordered_schema, settings=settings, X=first.X)

            def encode(task: Task) -> PartitionedTable:
                settled = replace(problem, target=first.target, task=task)
                parts = [
                    passes.task(partial(_read, c, options, settled, first.cell_formats))
                    for c in chunks
                ]
                return encode_parts(parts, categorical, task, settings.skips_identifiers, in_order)

            task, table = first.task, encode(first.task)
            if problem.task is None and task == "classification":
                # In a table sorted by its target, the first rows show few of the values.
                labels = pl.Series(table.schema.classes * 2, strict=False)
                is_marked = fold(first.target) in folded_names(options.categorical)
                if likely_task(labels, is_categorical=is_marked) != task:
                    task, table = "regression", encode("regression")
        table = replace(table, schema=table.schema.with_cell_formats(first.cell_formats))
        notes += dict.fromkeys([*first.notes, *table.notes])
        yield PartitionedExamples(first.X, first.y, None, task, first.categorical, notes, table)


def _first_examples(
    chunks: list[Chunk], options: ReadOptions, problem: Problem, data: Path
) -> Examples:
    """The columns, target and task of the first chunk that has rows, without those rows."""
    for chunk in chunks:
        cells = chunk.read(as_written=False)
        if not cells.frame.is_empty():
            examples = examples_of(type_cells(cells, options), problem)
            X, y, notes = examples.X.clear(), examples.y.clear(), _placed(examples.notes, chunk)
            return replace(examples, X=X, y=y, weights=None, notes=notes)
    raise no_rows(str(data))


def _read(
    chunk: Chunk, options: ReadOptions, problem: Problem, formats: dict[str, CellFormat]
) -> Part:
    """Read a chunk, whose numbers and dates are written as the first chunk's `formats` say."""
    cells = chunk.read(as_written=False)
    if cells.frame.is_empty():
        return Part(chunk.name, [], [])
    examples = examples_of(type_cells(cells, options, formats), problem)
    X = examples.X
    if not cells.typed:  # Or 1, 2, 3 in one chunk would differ from 1, 2, x in another.
        X = X.with_columns(X.get_column(name).cast(pl.String) for name in examples.categorical)
    return Part(chunk.name, X, examples.y, examples.weights, _placed(examples.notes, chunk))


def _placed(notes: list[str], chunk: Chunk) -> list[str]:
    return [f"{chunk.name}: {note}" for note in notes]
