"""The arithmetic behind a tree, for people.

    tree + table ─▶ arithmetic ─▶ narrative ─▶ document ─▶ printers
                        └▶ marking (a student's answers)

`arithmetic` searches the rows at a node again, and gives `splits`. `narrative` joins a node's
`row_listing`, `equations`, `candidates`, `candidate_tables` and `decisions`, as far as `detail`
allows and as `notation` writes them; `pruning` adds its sections. `explanation` is what users call.
"""

from gainwood.explain.explanation import Explanation, explain

__all__ = ["Explanation", "explain"]
