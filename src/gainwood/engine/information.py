"""Entropy of NumPy counts, for whatever reads a tree or a table rather than growing one."""

from gainwood.criteria.entropy import CRITERION, entropy_bits

__all__ = ["entropy_bits", "remainder_bits"]

remainder_bits = CRITERION.remainder
