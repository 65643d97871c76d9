"""One tree in the making: its editor, its scores, and its steps on disk."""

import secrets
from typing import Any, NamedTuple

import msgspec

from gainwood.app.choices import Choices
from gainwood.app.preview import shown_notes
from gainwood.app.rows import learn_start, open_start
from gainwood.app.steps import StepRequest, take_step
from gainwood.app.store import Place
from gainwood.app.validation import validation_quality
from gainwood.edit import Editor, encode_rows
from gainwood.errors import InputError
from gainwood.files.reading import TableFile
from gainwood.quality.evaluation import aim_of, read_rows
from gainwood.quality.results import ScoreName
from gainwood.quality.segments import compare, segments, worth_of_weight
from gainwood.report.findings import Findings, training_scores
from gainwood.report.page import Page
from gainwood.runtime.threads import thread_count
from gainwood.tree import model_file
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.languages import Language


class _History(msgspec.Struct):
    steps: list[dict[str, Any]]
    undone: list[dict[str, Any]]


class Headline(NamedTuple):
    """The score that the tree aims at. `change` is what the last action did to it in validation."""

    name: ScoreName
    training: float | None
    validation: float | None = None
    change: float = 0.0
    is_better: bool = False


class Workbench:
    """Opens as it was last left, if the same table and choices have been here before.

    Attributes
    ----------
    key
        The same for the same table, choices and saved model.
    revision
        Another after every step, so that a tab can tell whether what it shows still holds.
    notes, remarks
        What a person should know about how the table was read, and how the tree was opened.
    page, headline
        What is shown of the present tree.
    """

    def __init__(
        self,
        table: TableFile,
        choices: Choices,
        model: Tree | None,
        place: Place,
        lang: Language,
    ) -> None:
        self.lang, self.key, self._place = lang, place.folder + place.stem, place
        saved = place.read("tree")
        if model is None:
            start = learn_start(table, choices, model_file.from_json(saved) if saved else None)
            if not saved:
                place.write(model_file.to_json(start.tree), "tree")
        else:
            start = open_start(table, choices, model)
        self.rows, self._parting = start.training, start.parting
        self.notes = shown_notes(start.notes)
        self._n_threads = thread_count(choices.learning.jobs)
        self.training = encode_rows(start.tree.schema, *self.rows)
        self.editor = Editor(start.tree, self.training, lambda tree: tree, self._n_threads)
        self._worth = worth_of_weight(self.tree, self.training)
        self._validation, self.remarks = None, []
        if start.validation and start.parting:
            schema = self.training.schema
            columns = range(len(schema.columns))
            self._validation = read_rows(schema, columns, *start.validation, start.parting.units)
        if model is not None:
            is_said = {"recounted": self.tree is not model, "seen": bool(start.parting)}
            self.remarks = [say(lang, f"app.remark.{key}") for key in is_said if is_said[key]]
        self._saved_steps = place.read("steps")
        self._restore()
        self.page, self.headline = self._assess(None)
        self.revision = secrets.token_hex(8)

    @property
    def tree(self) -> Tree:
        """As it is now."""
        return self.editor.tree

    def take(self, step: StepRequest) -> None:
        """Make a change and save it. One that cannot be shown or saved is taken back."""
        if self._place.read("steps") != self._saved_steps:
            raise InputError(say(self.lang, "app.refusal.other_run"))
        take_step(self.editor, step)
        try:
            shown = self._assess(self.headline)
            steps = msgspec.json.encode(_History(self.editor.steps, self.editor.undone_steps))
            self._place.write(steps, "steps")
        except BaseException:
            (self.editor.redo if step.action == "undo" else self.editor.undo)()
            raise
        (self.page, self.headline), self._saved_steps = shown, steps
        self.revision = secrets.token_hex(8)

    def _restore(self) -> None:
        if saved := self._saved_steps:
            try:
                history = msgspec.json.decode(saved, type=_History)
                undoing = [{"action": "undo"}] * len(history.undone)
                self.editor.replay(history.steps + history.undone + undoing)
            except (InputError, msgspec.DecodeError) as error:
                # As when an upgrade has changed the learner. The next edit must not destroy them.
                self._place.write(saved, "unread-steps")
                self.remarks.append(say(self.lang, "app.refusal.not_restored", reason=error))

    def _assess(self, before: Headline | None) -> tuple[Page, Headline]:
        tree, lang, rows, threads = self.tree, self.lang, self._validation, self._n_threads
        scores, n_rows = training_scores(tree, self.training), self.training.table.n_rows
        if rows is None or self._parting is None:
            listed = segments(tree, lang=lang, worth=self._worth)
            findings = Findings(listed, n_rows, unmeasured="skipped", remarks=self.remarks)
            name = aim_of(tree) if aim_of(tree) in scores else "accuracy"
            return Page(tree, findings, lang), Headline(name, scores[name])
        quality = validation_quality(tree, self.training, rows, self._parting, threads)
        findings = Findings(
            compare(tree, rows, tree.schema.weighted, True, lang, threads, self._worth),
            n_rows,
            quality,
            new_rows="validation",
            training_scores=scores,
            remarks=self.remarks,
        )
        score = quality.score()
        change = 0.0 if before is None else score.tree.value - (before.validation or 0)
        is_better = (change < 0) == score.lower_is_better
        headline = Headline(score.name, scores.get(score.name), score.tree.value, change, is_better)
        return Page(tree, findings, lang), headline
