"""A node's and a split's arithmetic written out, with the counts put in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gainwood.explain.arithmetic import Working
from gainwood.explain.document import Equation, Factor, Fraction, Logarithm, Term
from gainwood.explain.notation import Notation, show_base
from gainwood.explain.splits import Split
from gainwood.runtime.memory import Floats
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe
from gainwood.words.nodes import listed_classes

_MOST_SPLITS_COUNTED = 2.0**999  # the engine's count stops just above this
_SCALE_DIGITS = 9  # further ones are the noise of working it out backwards


@dataclass(frozen=True)
class Equations:
    """Writes a tree's equations. Sums longer than `most_terms` are cut short."""

    tree: Tree
    notation: Notation
    most_terms: int | None

    def of_node(self, working: Working) -> Equation:
        """A node's entropy, or variance."""
        return self._impurity(working.counts, working.impurity, "")

    def of_split(self, working: Working, split: Split) -> Iterator[Equation]:
        """From each branch's entropy to whatever the learner compares splits by."""
        notation, known = self.notation, split.sizes.sum()
        if split.missing_counts is not None:
            counts = split.counts.sum(axis=0)
            classes = notation.classes(counts, self.tree.schema.classes, self.most_terms)
            yield self._impurity(
                counts, split.known_entropy, notation.say("node.known", classes=classes)
            )
        shown = range(len(split.sizes))[: self.most_terms]
        for branch in shown:
            label = self._branch_label(split, branch)
            yield self._impurity(split.counts[branch], split.impurities[branch], label)
        shares = [self._fraction(split.sizes[branch], known) for branch in shown]
        products: list[tuple[Factor, ...]] = [
            (share, notation.amount(impurity))
            for share, impurity in zip(shares, split.impurities, strict=False)
        ]
        remainder = notation.amount(split.remainder)
        yield self._sum(self.name("remainder"), products, len(split.sizes), "+", remainder)
        yield self._gain(working, split, remainder)
        if split.correction:
            yield from self._correction(working, split)
        if self.tree.settings.algorithm == "c45" and not split.is_outweighed:
            yield from self._ratio(split)

    def of_average(self, working: Working) -> Equation:
        """C4.5's bar."""
        amount = self.notation.amount
        gains = [split.corrected_gain for split in working.splits if split.counts_toward_average]
        share = self._fraction(1, len(gains))
        products: list[tuple[Factor, ...]] = [(share, amount(gain)) for gain in gains]
        name, average = self.name("average_gain"), amount(working.average_gain)
        return self._sum(name, products[: self.most_terms], len(gains), "+", average)

    def name(self, key: str) -> str:
        """What a quantity is called."""
        if key == "remainder" and self.tree.is_regression:
            key = "variance_remainder"
        return self.notation.say(f"name.{key}")

    def _branch_label(self, split: Split, branch: int) -> str:
        notation = self.notation
        words = describe(
            split.conditions[branch],
            with_name=split.column.two_values is not None,
            lang=notation.lang,
            most_values=self.most_terms,
        )
        if split.branches.means is None:
            classes = notation.classes(
                split.counts[branch], self.tree.schema.classes, self.most_terms
            )
            return notation.say("node.branch_classes", branch=words, classes=classes)
        rows, mean = (
            notation.count(split.sizes[branch]),
            notation.figure(split.branches.means[branch]),
        )
        return notation.say("node.branch_mean", branch=words, rows=rows, mean=mean)

    def _impurity(self, counts: Floats, impurity: float, label: str) -> Equation:
        if not self.tree.is_regression:
            return self._entropy(self.name("entropy"), counts, impurity, label)
        notation, weight = self.notation, counts.sum()
        squares = Fraction(notation.figure(impurity * weight), notation.count(weight))
        terms = Term("=", (squares,)), Term("=", (notation.figure(impurity),))
        return Equation(self.name("variance"), terms, label)

    def _entropy(self, name: str, counts: Floats, bits: float, label: str = "") -> Equation:
        listed, _ = listed_classes(counts, self.most_terms)
        shares = [self._fraction(counts[at], counts.sum()) for at in listed]
        products: list[tuple[Factor, ...]] = [(share, self._log(share)) for share in shares]
        return self._sum(
            name, products, int((counts > 0).sum()), "-", self.notation.amount(bits), label
        )

    def _gain(self, working: Working, split: Split, remainder: str) -> Equation:
        notation = self.notation
        whole, known_share = notation.amount(working.impurity), tuple[Factor, ...]()
        if split.missing_counts is not None:
            whole = notation.amount(split.known_entropy)
            known_share = (self._fraction(split.sizes.sum(), working.counts.sum()),)
        terms = Term("=", (*known_share, whole)), Term("-", (*known_share, remainder))
        return Equation(self.name("gain"), (*terms, Term("=", (notation.amount(split.gain),))))

    def _correction(self, working: Working, split: Split) -> Iterator[Equation]:
        notation = self.notation
        correction, n_splits = notation.amount(split.correction), f"{split.n_splits:.6g}"
        terms = [Term("=", (correction,))]
        # C4.5 counts a node's thresholds; the default tree takes a bound on their number.
        is_counted = self.tree.settings.algorithm == "c45"
        note = notation.say(f"node.splits_{'offered' if is_counted else 'at_most'}", count=n_splits)
        if not self.tree.is_regression and split.n_splits < _MOST_SPLITS_COUNTED:
            rows = working.counts.sum()
            # Naming one of n splits costs log n, shared among the rows; a learner may scale that.
            scale = round(split.correction * rows / math.log2(split.n_splits), _SCALE_DIGITS)
            terms.insert(0, Term("=", (self._fraction(scale, rows), self._log(n_splits))))
        yield Equation(self.name("correction"), tuple(terms), note=note)
        gain, corrected = notation.amount(split.gain), notation.amount(split.corrected_gain)
        terms = [Term("=", (gain,)), Term("-", (correction,)), Term("=", (corrected,))]
        yield Equation(self.name("corrected_gain"), tuple(terms))

    def _ratio(self, split: Split) -> Iterator[Equation]:
        notation, sizes = self.notation, split.sizes
        if split.missing_counts is not None:
            sizes = np.append(sizes, split.missing_counts.sum())
        yield self._entropy(self.name("split_information"), sizes, split.split_information)
        parts = map(notation.amount, (split.corrected_gain, split.split_information))
        terms = Term("=", (Fraction(*parts),)), Term("=", (notation.figure(split.gain_ratio),))
        yield Equation(self.name("gain_ratio"), terms)

    def _sum(
        self,
        name: str,
        products: list[tuple[Factor, ...]],
        n_terms: int,
        sign: str,
        value: str,
        label: str = "",
    ) -> Equation:
        if len(products) < n_terms:
            products = [*products, ("…",)]
        terms = [Term("=" if sign == "+" else "= -", products[0])]
        terms += [Term(sign, product) for product in products[1:]]
        return Equation(name, (*terms, Term("=", (value,))), label)

    def _fraction(self, part: float, whole: float) -> Fraction:
        return Fraction(self.notation.count(part), self.notation.count(whole))

    def _log(self, argument: Fraction | str) -> Logarithm:
        return Logarithm(show_base(self.notation.base), argument)
