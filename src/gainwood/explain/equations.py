"""A node's and a split's arithmetic written out, with the counts put in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from gainwood.explain.document import Equation, Factor, Fraction, Logarithm, Power, Term, sum_of
from gainwood.explain.impurities import Group, entropy_terms, impurity_terms
from gainwood.explain.notation import Notation
from gainwood.explain.splits import WorkedSplit
from gainwood.explain.working import Working
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe
from gainwood.words.languages import localised

# Past this, the groupings of k categories are written as 2^(k - 1).
_MOST_SPLITS_COUNTED = 1e12
_SCALE_DIGITS = 6  # further ones are the noise of working it out backwards


@dataclass(frozen=True)
class Equations:
    """Writes a tree's equations. Sums longer than `most_terms` are cut short."""

    tree: Tree
    notation: Notation
    most_terms: int | None

    def of_node(self, working: Working) -> Equation:
        """A node's impurity."""
        mean = float(self.tree.nodes.mean[working.node])
        return self._impurity(Group(working.counts, working.impurity, mean), "")

    def of_split(self, working: Working, split: WorkedSplit) -> Iterator[Equation]:
        """From each branch's impurity to whatever the learner compares splits by."""
        notation, known, means = self.notation, split.sizes.sum(), split.branches.means
        if split.missing_counts is not None:
            group = Group(split.counts.sum(axis=0), split.known_impurity)
            classes = notation.classes(group.counts, self.tree.schema.classes, self.most_terms)
            yield self._impurity(group, notation.say("node.known", classes=classes))
        products: list[tuple[Factor, ...]] = []
        for at in range(len(split.sizes))[: self.most_terms]:
            group = Group(split.counts[at], split.impurities[at], 0 if means is None else means[at])
            yield self._impurity(group, self._branch_label(split, at))
            products.append(
                (notation.fraction(split.sizes[at], known), notation.amount(group.impurity))
            )
        remainder = notation.amount(split.remainder)
        terms = *sum_of(products, len(split.sizes), "+"), Term("=", (remainder,))
        yield Equation(notation.name("remainder"), terms)
        yield from self._gain(working, split, remainder)
        if split.correction:
            yield from self._correction(working, split)
        if self.tree.settings.algorithm == "c45" and not split.is_outweighed:
            yield from self._ratio(split)

    def of_average(self, working: Working) -> Equation:
        """C4.5's bar."""
        notation = self.notation
        gains = [split.corrected_gain for split in working.splits if split.counts_toward_average]
        share = notation.fraction(1, len(gains))
        products = [(share, notation.amount(gain)) for gain in gains[: self.most_terms]]
        average = Term("=", (notation.amount(working.average_gain),))
        return Equation(
            notation.name("average_gain"), (*sum_of(products, len(gains), "+"), average)
        )

    def _branch_label(self, split: WorkedSplit, branch: int) -> str:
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
        rows = notation.count(split.sizes[branch])
        mean = notation.figure(split.branches.means[branch])
        return notation.say("node.branch_mean", branch=words, rows=rows, mean=mean)

    def _impurity(self, group: Group, label: str) -> Equation:
        terms = impurity_terms(group, self.notation, self.most_terms)
        return Equation(self.notation.name("impurity"), terms, label)

    def _gain(self, working: Working, split: WorkedSplit, remainder: str) -> Iterator[Equation]:
        notation = self.notation
        gain = Term("=", (notation.amount(split.gain),))
        fall = Term("=", (notation.amount(split.known_impurity),)), Term("-", (remainder,))
        if split.missing_counts is None:
            yield Equation(notation.name("gain"), (*fall, gain))
            return
        known_gain = notation.amount(max(0.0, split.known_impurity - split.remainder))
        yield Equation(notation.name("known_gain"), (*fall, Term("=", (known_gain,))))
        share = notation.fraction(split.sizes.sum(), working.counts.sum())
        yield Equation(notation.name("gain"), (Term("=", (share, known_gain)), gain))

    def _correction(self, working: Working, split: WorkedSplit) -> Iterator[Equation]:
        """Naming one of n splits costs log n, shared among the rows; a learner may scale that."""
        notation, rows = self.notation, working.counts.sum()
        n_splits: str | Power = localised(f"{split.n_splits:.12g}", notation.lang)
        shown, bits = n_splits, math.log2(split.n_splits)
        if split.n_splits > _MOST_SPLITS_COUNTED and split.column.kind == "category":
            slots = sum(len(each.categories or ()) + each.missing for each in split.conditions)
            n_splits, shown, bits = Power("2", str(slots - 1)), f"2^{slots - 1}", slots - 1
        factors: tuple[Factor, ...] = (notation.log(n_splits),)
        if not notation.is_information:  # Chance gains are in proportion to the impurity.
            factors = notation.amount(working.impurity), Logarithm("e", n_splits)
            bits *= working.impurity * math.log(2)
        scale = float(f"{split.correction * rows / bits:.{_SCALE_DIGITS}g}")
        correction = notation.amount(split.correction)
        terms = [Term("=", (notation.fraction(scale, rows), *factors)), Term("=", (correction,))]
        # C4.5 counts a node's thresholds; the default tree takes a bound on their number.
        is_counted = self.tree.settings.algorithm == "c45"
        note = notation.say(f"node.splits_{'offered' if is_counted else 'at_most'}", count=shown)
        yield Equation(notation.name("correction"), tuple(terms), note=note)
        gain, corrected = notation.amount(split.gain), notation.amount(split.corrected_gain)
        terms = [Term("=", (gain,)), Term("-", (correction,)), Term("=", (corrected,))]
        yield Equation(notation.name("corrected_gain"), tuple(terms))

    def _ratio(self, split: WorkedSplit) -> Iterator[Equation]:
        notation = self.notation
        gain, information = map(notation.amount, (split.corrected_gain, split.split_information))
        sizes = Group(split.sizes_with_missing, split.split_information)
        terms = *entropy_terms(sizes, notation, self.most_terms), Term("=", (information,))
        yield Equation(notation.name("split_information"), terms)
        ratio = Term("=", (Fraction(gain, information),))
        yield Equation(
            notation.name("gain_ratio"), (ratio, Term("=", (notation.figure(split.gain_ratio),)))
        )
