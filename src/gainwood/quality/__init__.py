"""Honest quality: how a tree does on rows that it has not seen, and which leaves carry the risk."""

from gainwood.quality.assessment import assess, assess_on_test, assess_training
from gainwood.quality.evaluation import evaluate
from gainwood.quality.results import Quality, Segments
from gainwood.quality.segments import segments

__all__ = [
    "Quality",
    "Segments",
    "assess",
    "assess_on_test",
    "assess_training",
    "evaluate",
    "segments",
]
