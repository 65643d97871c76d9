"""The rows at each node, under the name that the report imports."""

from gainwood.tree.membership import keys_at, rows_by_node, weights_at

__all__ = ["keys_at", "rows_by_node", "weights_at"]
