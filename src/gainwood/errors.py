"""The exceptions and warnings that gainwood raises on purpose."""


class InputError(ValueError):
    """A table, setting or file that cannot be used; the message says where, and what to do."""


class IdentifierWarning(UserWarning):
    """The tree tests, or leaves out, a column that seems to name rows rather than describe them."""


class OutlierWarning(UserWarning):
    """A number to predict lies so far beyond all the others that it may be mistyped."""
