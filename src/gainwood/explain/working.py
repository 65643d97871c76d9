"""One node's arithmetic, as every part of an explanation reads it."""

from dataclasses import dataclass, field

from gainwood.criteria.base import TIE_BITS
from gainwood.explain.splits import WorkedSplit
from gainwood.runtime.memory import Floats, Ints


@dataclass(frozen=True, eq=False)
class Working:
    """One node's arithmetic.

    Attributes
    ----------
    rows, fractions
        As `rows_by_node` gives them.
    counts : array
        The weight of each class.
    impurity : float
        That of the node's rows, by the tree's criterion.
    is_searched : bool
        False at a leaf that is pure or at the depth limit, where the learner looked at no column.
    splits : list of WorkedSplit
        The best split of each column that offers one, in table order.
    winner : WorkedSplit or None
        The one of them that is best when this node is taken alone; None if costs or class
        weights steer the learner.
    taken : WorkedSplit or None
        The tree's own split; None at a leaf. After a search or pruning it may be none of `splits`.
    average_gain : float
        C4.5's bar.
    tie : float
        Scores this close are equal.
    weighed_winner : WorkedSplit or None
        With costs or class weights, the best split of the rows as the learner weighs them.
    is_weighed_winner : bool
        Whether that is the tree's own split.
    is_minor : bool
        Whether the node is too small, in a large tree, for its rivals' branches to be looked into.
    """

    node: int
    rows: Ints
    fractions: Floats | None
    counts: Floats
    impurity: float
    is_searched: bool = True
    splits: list[WorkedSplit] = field(default_factory=list)
    winner: WorkedSplit | None = None
    taken: WorkedSplit | None = None
    average_gain: float = 0.0
    tie: float = TIE_BITS
    weighed_winner: WorkedSplit | None = None
    is_weighed_winner: bool = False
    is_minor: bool = False

    def are_tied(self, one: WorkedSplit, other: WorkedSplit) -> bool:
        """Whether the learner finds two splits equally good."""
        return abs(one.merit - other.merit) <= self.tie
