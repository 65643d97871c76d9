"""The app's one table, the choices made about it, and the tree that is being built from it."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from gainwood.app.choices import Choices
from gainwood.app.preview import USES, Preview, preview
from gainwood.app.store import Place, Store, TableBytes, digest_of
from gainwood.app.workbench import Workbench
from gainwood.errors import InputError
from gainwood.files.cells import FileCells
from gainwood.files.matching import named_columns
from gainwood.files.options import ReadOptions
from gainwood.files.reading import TableFile, read_cells, type_cells
from gainwood.tree import model_file
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.languages import Language

_LAST_OPENED = "last.json"


class _Recipe(msgspec.Struct):
    """What a tree is built from, besides its table."""

    choices: Choices
    model: str | None

    @classmethod
    def of(cls, choices: Choices, model: Tree | None) -> "_Recipe":
        return cls(choices, None if model is None else model_file.to_json(model).decode())

    @property
    def digest(self) -> str:
        return digest_of(msgspec.json.encode(self))


class _LastOpened(msgspec.Struct):
    recipe: _Recipe
    command: str | None
    """The digest of what the command line gave, if it gave anything."""


class Session:
    """All tabs share it.

    Attributes
    ----------
    choices, model
        What the form shows. The `workbench` keeps those that it was built with.
    previous
        The last table that had a tree, to go back to if another was dropped by mistake.
    problem
        Why no tree could be opened with the table, to be said once.
    """

    def __init__(self, store: Store, lang: Language) -> None:
        self.store, self.lang = store, lang
        self.previous: TableBytes | None = None
        self._start_afresh(None)

    def _start_afresh(self, table: TableBytes | None) -> None:
        self.table, self.choices, self.problem = table, Choices(), ""
        self.model: Tree | None = None
        self.workbench: Workbench | None = None
        self._command: str | None = None
        self._needs_keeping = False
        self._read: tuple[ReadOptions, TableFile] | None = None

    def open(
        self, table: TableBytes, choices: Choices | None = None, model: Tree | None = None
    ) -> None:
        """Take up a table. Its last tree comes back, unless the command now asks for another."""
        self._start_afresh(table)
        self.choices, self.model = choices or Choices(), model
        if choices is not None or model is not None:
            self._command = _Recipe.of(self.choices, model).digest
        is_settled = model is not None or self.choices.problem.target is not None
        if saved := self.store.read(table.digest, _LAST_OPENED):
            with self._noting_problem("app.refusal.not_restored"):
                last = msgspec.json.decode(saved, type=_LastOpened)
                if self._command in (None, last.command):
                    self.choices, text = last.recipe.choices, last.recipe.model
                    self.model = None if text is None else model_file.from_json(text.encode())
                    self._command, is_settled = last.command, True
        if is_settled:
            with self._noting_problem():
                self.build()

    def open_dropped(self, table: TableBytes) -> None:
        """Take up a table that has no file here. It displaces the last such once it has a tree."""
        self.open(table)
        self._needs_keeping = True
        if self.workbench is not None:
            self._keep_table()

    def forget(self) -> None:
        """Close the table, and delete what is kept of it."""
        if self.table is not None:
            self.store.forget(self.table)
        if self.previous == self.table:
            self.previous = None
        self._start_afresh(None)

    def preview(self) -> Preview:
        """Read the table by the present choices."""
        options, table, problem = self.choices.reading.options, None, ""
        try:
            table = self._table_file()
            cells = table.cells
        except InputError as error:
            problem = str(error)
            try:
                cells = self._cells(options)
            except InputError:
                return Preview(problem)
        uses = {name: use for use in USES for name in _known(cells, getattr(options, use))}
        return preview(cells, table, uses, problem)

    def build(self) -> None:
        """Learn a tree by the present choices, or open it as it was left if that was done."""
        assert self.table is not None
        recipe, folder = _Recipe.of(self.choices, self.model), self.table.digest
        place = Place(self.store, folder, recipe.digest)
        workbench = Workbench(self._table_file(), self.choices, self.model, place, self.lang)
        last = msgspec.json.encode(_LastOpened(recipe, self._command))
        self.store.write(last, folder, _LAST_OPENED)
        self._keep_table()
        self.workbench, self.previous = workbench, self.table

    def _keep_table(self) -> None:
        if self.table is not None and self._needs_keeping:
            self.store.keep_dropped(self.table)
            self._needs_keeping = False

    def _cells(self, options: ReadOptions) -> FileCells:
        assert self.table is not None
        return read_cells(self.table.stream(), options)

    def _table_file(self) -> TableFile:
        options = self.choices.reading.options
        if self._read is None or self._read[0] != options:
            self._read = options, type_cells(self._cells(options), options)
        return self._read[1]

    @contextmanager
    def _noting_problem(self, key: str | None = None) -> Iterator[None]:
        try:
            yield
        except (InputError, msgspec.DecodeError) as error:
            self.problem = say(self.lang, key, reason=error) if key else str(error)


def _known(cells: FileCells, given: tuple[str, ...]) -> list[str]:
    """The columns that an option names. Another separator can leave it naming none."""
    try:
        return named_columns(given, cells, "")
    except InputError:
        return []
