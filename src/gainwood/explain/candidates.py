"""Each column's best split at a node: worked out, side by side, and the columns that have none."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from gainwood.engine.candidates import candidate_splits
from gainwood.explain.detail import Detail
from gainwood.explain.document import Block, Derivation, Paragraph, Table
from gainwood.explain.equations import Equations
from gainwood.explain.notation import Notation
from gainwood.explain.splits import WorkedSplit, most_telling
from gainwood.explain.working import Working
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe
from gainwood.words.values import show_value

# With fewer, a discreet explanation keeps back the values of a rival split.
_FEWEST_ROWS_TO_A_VALUE = 5
_MOST_BRANCHES = _MOST_IDENTIFIERS = 6
_MOST_VALUES = 2
# Characters for a split's branches, so that the table fits a page; C4.5's has more figures.
_ROOM, _C45_ROOM = 44, 26


@dataclass(frozen=True)
class CandidateListing:
    """Sets out the candidate splits at one node. `tested` are the columns on its path."""

    tree: Tree
    training: Training
    notation: Notation
    detail: Detail
    equations: Equations
    working: Working
    tested: Collection[int]

    def blocks(self) -> Iterator[Block]:
        notation, working, taken = self.notation, self.working, self.working.taken
        own = [] if taken is None or taken in working.splits else [taken]
        splits = working.splits + own
        # Those that the decision may name come first, so that abridging keeps them.
        ranked = most_telling(splits, taken, working.winner)
        worked = set(filter(self._may_show, ranked[: self.detail.worked_splits]))
        listed = set(ranked[: self.detail.listed_splits])
        for split in filter(worked.__contains__, splits):
            key = "node.split_taken" if split in own else "node.split_on"
            title = notation.say(key, column=show_value(split.column.name))
            yield Derivation(title, tuple(self.equations.of_split(working, split)))
        if len(splits) > 1 or (splits and not worked):
            yield self._table([split for split in splits if split in listed])
        remarks = [*self._absent(), *self._not_averaged()]
        if len(listed) < len(splits):
            remarks.insert(0, notation.say("node.more_splits", count=len(splits) - len(listed)))
        if remarks:
            yield Paragraph(notation.sentences(remarks))
        is_averaged = any(split.counts_toward_average for split in working.splits)
        if self._is_c45 and len(working.splits) > 1 and is_averaged:
            yield Derivation("", (self.equations.of_average(working),))

    @property
    def _is_c45(self) -> bool:
        return self.tree.settings.algorithm == "c45"

    def _table(self, splits: list[WorkedSplit]) -> Table:
        is_minor, taken = self.working.is_minor, self.working.taken
        is_corrected = any(split.correction for split in splits)
        is_shown = {
            # With all of C4.5's figures the table would be too wide for a page.
            "remainder": not is_minor and not (self._is_c45 and is_corrected),
            "gain": True,
            "corrected_gain": is_corrected,
            "split_information": self._is_c45 and not is_minor,
            "gain_ratio": self._is_c45,
        }
        words = ["column"] if is_minor else ["column", "split"]
        figures = [name for name in is_shown if is_shown[name]]
        return Table(
            tuple(map(self.notation.name, words + figures)),
            tuple(tuple(self._cell(split, name) for name in words + figures) for split in splits),
            (False,) * len(words) + (True,) * len(figures),
            splits.index(taken) if taken in splits else None,
        )

    def _cell(self, split: WorkedSplit, name: str) -> str:
        if name == "column":
            return show_value(split.column.name)
        if name == "split":
            return self._summary(split)
        if name == "gain_ratio":
            return "-" if split.is_outweighed else self.notation.figure(split.gain_ratio)
        if name == "corrected_gain" and split not in self.working.splits:
            return "-"  # The search took it, and no correction was ever applied.
        return self.notation.amount(getattr(split, name))

    def _may_show(self, split: WorkedSplit) -> bool:
        """Whether a split's values may be printed. The tree's own are in the model anyway."""
        if not self.detail.is_discreet or split is self.working.taken:
            return True
        if self.working.is_minor:
            return False
        n_values = len(split.counts)
        if split.column.kind == "category":
            n_values = sum(len(condition.categories or ()) for condition in split.conditions)
        return len(self.working.rows) >= _FEWEST_ROWS_TO_A_VALUE * n_values

    def _summary(self, split: WorkedSplit) -> str:
        """A split in a few words: its branches, or the shorter of two, or else their number."""
        notation, n_branches = self.notation, len(split.counts)
        if n_branches <= _MOST_BRANCHES and self._may_show(split):
            branches = [
                describe(condition, with_name=False, lang=notation.lang, most_values=_MOST_VALUES)
                for condition in split.conditions
            ]
            wordings = [" | ".join(branches)]
            if n_branches == 2:
                wordings.append(notation.say("node.or_rest", branch=min(branches, key=len)))
            for words in wordings:
                if len(words) <= (_C45_ROOM if self._is_c45 else _ROOM):
                    return words
        return notation.say("node.branches", count=n_branches)

    def _absent(self) -> Iterator[str]:
        """Why some columns are not among the rivals."""
        settings, working, columns = self.tree.settings, self.working, self.training.schema.columns
        rivals = {split.column.name for split in (*working.splits, working.taken) if split}
        absent = [
            at
            for at, column in enumerate(columns)
            if column.name not in rivals and at not in self.tested
        ]
        left_out = {at for at in absent if settings.skips_identifiers and columns[at].identifier}
        if names := [columns[at].name for at in absent if at not in left_out]:
            key = "node.no_split_c45" if self._is_c45 else "node.no_split"
            least = self.notation.exact(settings.leaf_rows)
            yield self.notation.say(key, columns=self.notation.names(names), least=least)
        if left_out and working.node == 0:
            yield from self._identifiers(sorted(left_out)[:_MOST_IDENTIFIERS])

    def _identifiers(self, positions: list[int]) -> Iterator[str]:
        """What each column that the learner leaves out would have gained in ID3."""
        notation, gains = self.notation, {}
        if notation.is_information:
            textbook = candidate_splits(self.training, Settings(algorithm="id3")).candidates
            gains = {each.column: notation.amount(each.gain) for each in textbook if each}
        for at in positions:
            key = "node.left_out" if at in gains else "node.identifier"
            name = show_value(self.training.schema.columns[at].name)
            yield notation.say(key, column=name, gain=gains.get(at))

    def _not_averaged(self) -> Iterator[str]:
        """Why some rivals are not in C4.5's average."""
        if not self._is_c45:
            return
        splits = [split for split in self.working.splits if not split.counts_toward_average]
        for key, is_out in (("choice.outweighed", True), ("choice.not_averaged", False)):
            if names := [split.column.name for split in splits if split.is_outweighed == is_out]:
                yield self.notation.say(key, columns=self.notation.names(names))
