"""One offline HTML page about a tree: what it says, how good it is, and why."""

from gainwood.report.document import to_html

__all__ = ["to_html"]
