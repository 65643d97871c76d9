"""Changing a fitted tree by hand, and counting it again on other rows."""

from gainwood.edit.candidates import Branch, Candidate, Candidates
from gainwood.edit.editor import Editor
from gainwood.edit.recounting import encode_rows, recount

__all__ = ["Branch", "Candidate", "Candidates", "Editor", "encode_rows", "recount"]
