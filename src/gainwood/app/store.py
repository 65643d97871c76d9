"""What the app keeps on disk, where only its user can read it.

dropped        the name and bytes of the last table that was dropped and got a tree
DIGEST/NAME    the choices, trees and edits that belong to a table's bytes
"""

import hashlib
import io
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from gainwood.atomic import atomic_write


@dataclass(frozen=True)
class TableBytes:
    """A file's bytes. Its name is for messages and for telling the format; it is never opened."""

    name: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        return digest_of(self.content)

    def stream(self) -> io.BytesIO:
        """The bytes as the readers take them."""
        stream = io.BytesIO(self.content)
        stream.name = self.name
        return stream


def digest_of(content: bytes) -> str:
    """A name that only this content has."""
    return hashlib.sha256(content).hexdigest()[:32]


class Store:
    """Small files, each replaced whole or not at all."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or platformdirs.user_state_path("gainwood", appauthor=False) / "app"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self, *names: str) -> bytes | None:
        """A file's content, if it is there."""
        path = self.folder.joinpath(*names)
        return path.read_bytes() if path.is_file() else None

    def write(self, content: bytes, *names: str) -> None:
        path = self.folder.joinpath(*names)
        path.parent.mkdir(exist_ok=True)
        with atomic_write(path) as stream:
            stream.write(content)

    def dropped_table(self) -> TableBytes | None:
        """The last table that came through the browser and got a tree."""
        name, separator, content = (self.read("dropped") or b"").partition(b"\0")
        return TableBytes(name.decode(), content) if separator else None

    def keep_dropped(self, table: TableBytes) -> None:
        self.write(table.name.encode() + b"\0" + table.content, "dropped")

    def forget(self, table: TableBytes) -> None:
        """Delete all that is kept of a table."""
        if self.dropped_table() == table:
            (self.folder / "dropped").unlink()
        if (self.folder / table.digest).is_dir():
            shutil.rmtree(self.folder / table.digest)


@dataclass(frozen=True)
class Place:
    """The files of one tree: in its table's `folder`, with names that start alike."""

    store: Store
    folder: str
    stem: str

    def read(self, name: str) -> bytes | None:
        return self.store.read(self.folder, f"{self.stem}.{name}.json")

    def write(self, content: bytes, name: str) -> None:
        self.store.write(content, self.folder, f"{self.stem}.{name}.json")
