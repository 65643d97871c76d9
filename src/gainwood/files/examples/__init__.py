"""The tables that ship with gainwood. ``example:weather`` stands for a file wherever one is read.

`examples/README.md`, in the repository, gives each one's source.
"""

from pathlib import Path

from gainwood.errors import InputError

PREFIX = "example:"

_FOLDER = Path(__file__).parent


def example_path(name: str) -> Path:
    """Where an example's file lies."""
    paths = {path.stem: path for path in sorted(_FOLDER.glob("*.csv"))}
    if not isinstance(name, str) or name.removesuffix(".csv") not in paths:
        raise InputError(f"There is no example {name!r}. Choose from {', '.join(paths)}.")
    return paths[name.removesuffix(".csv")]
