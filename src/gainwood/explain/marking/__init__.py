"""Checking a student's arithmetic.

    questions ─▶ key ─▶ worksheet ─▶ (the student) ─▶ answers ─▶ marks ─▶ feedback, gradebook

`following` turns the key to the student's own tree, and `precision` says which numbers are right.
"""
