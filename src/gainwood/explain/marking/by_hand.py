"""A split's figures as they come out when each step is rounded before the next."""

import math
from dataclasses import dataclass

from gainwood.explain.marking.precision import Rounding
from gainwood.explain.notation import Notation
from gainwood.explain.splits import WorkedSplit
from gainwood.explain.working import Working
from gainwood.runtime.memory import Floats


def impurity_by_hand(notation: Notation, counts: Floats, exact: float, short: Rounding) -> float:
    """The impurity of rows with these class counts, which is `exact` without rounding."""
    if short.every_term and notation.is_information:
        return _entropy(notation, counts, short)
    if short.every_term and notation.criterion == "gini":
        return short(1 - sum(short(short(share) ** 2) for share in counts / counts.sum()))
    return short(notation.convert(exact))


def _entropy(notation: Notation, counts: Floats, short: Rounding) -> float:
    shares = filter(None, map(short.term, (counts / counts.sum()).tolist()))
    return short(sum(short.term(-share * math.log(share, notation.base)) for share in shares))


@dataclass(frozen=True)
class SplitByHand:
    """Each method takes a way of rounding, and gives that figure in the notation's base."""

    notation: Notation
    working: Working
    split: WorkedSplit

    def remainder(self, short: Rounding) -> float:
        split = self.split
        branches = zip(split.sizes / split.sizes.sum(), split.counts, split.impurities, strict=True)
        return sum(
            short.term(short.term(share) * impurity_by_hand(self.notation, counts, exact, short))
            for share, counts, exact in branches
        )

    def gain(self, short: Rounding) -> float:
        split, working = self.split, self.working
        before = impurity_by_hand(
            self.notation, split.counts.sum(axis=0), split.known_impurity, short
        )
        known_share = short.term(split.sizes.sum() / working.counts.sum())
        return known_share * (before - short(self.remainder(short)))

    def corrected_gain(self, short: Rounding) -> float:
        return short(self.gain(short)) - short(self.notation.convert(self.split.correction))

    def split_information(self, short: Rounding) -> float:
        return _entropy(self.notation, self.split.sizes_with_missing, short)

    def gain_ratio(self, short: Rounding) -> float:
        information = self.split_information(short)
        return self.corrected_gain(short) / information if information else self.split.gain_ratio
