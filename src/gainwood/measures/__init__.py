"""Entropy and the measures built on it, for columns and for whole tables."""

from gainwood.measures.columns import (
    conditional_entropy,
    entropy,
    gain_ratio,
    gini,
    information_gain,
    self_information,
    split_information,
)
from gainwood.measures.ranking import rank_columns
from gainwood.measures.results import ColumnScore, Ranking

__all__ = [
    "ColumnScore",
    "Ranking",
    "conditional_entropy",
    "entropy",
    "gain_ratio",
    "gini",
    "information_gain",
    "rank_columns",
    "self_information",
    "split_information",
]
