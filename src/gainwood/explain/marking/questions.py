"""The quantities that a student can be asked for at a node, and the usual slips in each."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from gainwood.explain.marking.by_hand import SplitByHand, impurity_by_hand
from gainwood.explain.marking.precision import Rounding
from gainwood.explain.notation import Notation
from gainwood.explain.splits import WorkedSplit
from gainwood.explain.working import Working
from gainwood.runtime.memory import Floats
from gainwood.tree.conditions import Condition
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import messages, say
from gainwood.words.conditions import describe
from gainwood.words.values import show_value


class Remark(NamedTuple):
    """What is said of an answer. `key` names it in every language."""

    key: str
    text: str

    @classmethod
    def of(cls, lang: str, key: str, **fields: object) -> "Remark":
        return cls(key, say(lang, f"marking.remark.{key}", **fields))


@dataclass(frozen=True)
class Question:
    """One line of a worksheet. `column` and `branch` are empty where they do not apply.

    Attributes
    ----------
    path : str
        The node's name, which is the same in any tree that has the node.
    quantity : str
        A key of the messages ``marking.quantity``.
    name : str
        What a worksheet calls the quantity.
    right : float or tuple of str
        The right number or, for the best column, the right names.
    condition : Condition or None
        What `branch` puts in words.
    slips : dict
        The number that each usual slip gives.
    by_hand : callable or None
        Gives the number under a way of rounding the steps.
    remarks : dict
        For the best column, what to say to an answer of each name, right or wrong.
    extra_digits : int
        Decimals needed beyond the stated ones, where the target's own scale is small.
    is_asked : bool
        Whether a blank worksheet has it; the others are marked if a student adds them.
    """

    node: int
    path: str
    quantity: str
    right: float | tuple[str, ...]
    name: str = ""
    column: str = ""
    branch: str = ""
    condition: Condition | None = None
    slips: dict[Remark, float] = field(default_factory=dict)
    by_hand: Callable[[Rounding], float] | None = None
    remarks: dict[str, Remark] = field(default_factory=dict)
    extra_digits: int = 0
    is_asked: bool = True

    @property
    def identity(self) -> tuple[str, str, str, str]:
        """The same for two lines that ask the same."""
        return self.path, self.quantity, self.column, self.branch


@dataclass(frozen=True)
class Examiner:
    """Sets the questions of one node, whose name is `path`."""

    tree: Tree
    working: Working
    notation: Notation
    path: str

    def questions(self) -> Iterator[Question]:
        """In the order in which they are worked out."""
        notation = self.notation
        for question in self._unnamed():
            name = quantity_name(question.quantity, notation.lang)
            is_remainder = question.quantity == "remainder"
            yield replace(question, name=notation.name("remainder") if is_remainder else name)

    def _unnamed(self) -> Iterator[Question]:
        working = self.working
        yield self._impurity(working.counts, working.impurity)
        splits = {split.column.name: split for split in (*working.splits, working.taken) if split}
        for split in splits.values():
            for question in self._of_split(split):
                yield replace(question, column=show_value(split.column.name))
        if working.taken is not None:
            yield self._best_column(working.taken)

    def _remark(self, key: str, **fields: object) -> Remark:
        return Remark.of(self.notation.lang, key, **fields)

    def _of_split(self, split: WorkedSplit) -> Iterator[Question]:
        branches = zip(split.conditions, split.counts, split.impurities.tolist(), strict=True)
        for condition, counts, impurity in branches:
            branch = describe(condition, with_name=False, lang=self.notation.lang)
            yield replace(self._impurity(counts, impurity), branch=branch, condition=condition)
        by_hand = SplitByHand(self.notation, self.working, split)
        yield from self._gain(split, by_hand)
        yield from self._ratio(split, by_hand)

    def _impurity(self, counts: Floats, impurity: float) -> Question:
        slips, rows = {}, float(counts.sum())
        if self.notation.criterion in ("gini", "error"):
            slips["complement"] = 1 - impurity
        if self.notation.criterion == "squared_error":
            slips["deviation"] = math.sqrt(impurity)
            if rows > 1:
                slips["one_less"] = impurity * rows / (rows - 1)
        by_hand = partial(impurity_by_hand, self.notation, counts, impurity)
        return self._amount(self.notation.criterion, impurity, by_hand, slips)

    def _gain(self, split: WorkedSplit, by_hand: SplitByHand) -> Iterator[Question]:
        """A split's remainder and gain."""
        working = self.working
        known_share = split.sizes.sum() / working.counts.sum()
        whole = split.known_impurity
        remainders = {
            "unweighted_mean": float(split.impurities.mean()),
            "unweighted_sum": float(split.impurities.sum()),
        }
        slips = {**remainders, "gain_for_remainder": split.gain}
        yield self._amount("remainder", split.remainder, by_hand.remainder, slips)

        slips = {slip: known_share * (whole - value) for slip, value in remainders.items()}
        slips["remainder_for_gain"] = split.remainder
        slips["remainder_added"] = whole + split.remainder
        slips["known_share"] = whole - split.remainder
        yield self._amount("gain", split.gain, by_hand.gain, slips)

    def _ratio(self, split: WorkedSplit, by_hand: SplitByHand) -> Iterator[Question]:
        """What C4.5 makes of a gain. A worksheet asks for these only of that learner."""
        is_c45, slips = self.tree.settings.algorithm == "c45", {"uncorrected": split.gain}
        corrected = self._amount(
            "corrected_gain", split.corrected_gain, by_hand.corrected_gain, slips
        )
        yield replace(corrected, is_asked=is_c45 and split.correction > 0)
        if not self.notation.is_information or (is_c45 and split.is_outweighed):
            return
        information = self._amount(
            "split_information", split.split_information, by_hand.split_information, {}
        )
        yield replace(information, is_asked=is_c45)
        ratio = split.gain_ratio
        slips = {"sign": -ratio}
        if ratio:
            slips["upside_down"] = 1 / ratio
            slips["uncorrected_ratio"] = split.gain / split.split_information
        yield Question(
            self.working.node,
            self.path,
            "gain_ratio",
            ratio,
            slips={self._remark(key): value for key, value in slips.items()},
            by_hand=by_hand.gain_ratio,
            is_asked=is_c45,
        )

    def _best_column(self, taken: WorkedSplit) -> Question:
        """The winner by the node's own arithmetic is right, and so is what the tree tests."""

        def name(split: WorkedSplit) -> str:
            return show_value(split.column.name)

        working = self.working
        winner = working.winner or taken
        tied = [
            split for split in working.splits if working.winner and working.are_tied(split, winner)
        ]
        remarks = {
            name(split): self._remark("tie", column=name(winner))
            for split in tied
            if split is not winner
        }
        if name(taken) not in (name(winner), *remarks):
            remarks[name(winner)] = remarks[name(taken)] = self._remark(
                "pruned", winner=name(winner), taken=name(taken)
            )
        right = tuple(dict.fromkeys([name(winner), *remarks]))
        largest = name(max([*working.splits, taken], key=lambda split: split.gain))
        if largest not in right:
            remarks[largest] = self._remark("largest_gain")
        return Question(working.node, self.path, "best_column", right, remarks=remarks)

    def _amount(
        self,
        quantity: str,
        bits: float,
        by_hand: Callable[[Rounding], float],
        slips: dict[str, float],
    ) -> Question:
        """A question whose answer is an impurity, or a fall in one."""
        notation, working = self.notation, self.working
        right = notation.convert(bits)
        usual = {self._remark("sign"): -right}
        usual |= {self._remark(key): notation.convert(value) for key, value in slips.items()}
        for base in (2.0, math.e, 10.0) if notation.is_information else ():
            if base != notation.base:
                used, wanted = map(notation.show_base, (base, notation.base))
                bases = {"base": used, "wanted": wanted}
                usual[self._remark("base", **bases)] = bits / math.log2(base)
                usual[self._remark("base_and_sign", **bases)] = -bits / math.log2(base)
        extra_digits = 0
        if notation.is_regression and working.impurity:
            extra_digits = max(0, -1 - math.floor(math.log10(working.impurity)))
        return Question(
            working.node,
            self.path,
            quantity,
            right,
            slips=usual,
            by_hand=by_hand,
            extra_digits=extra_digits,
        )


def quantity_name(quantity: str, lang: str) -> str:
    """The first of a quantity's names."""
    return messages(lang, "marking")["quantity"][quantity].split(", ")[0]
