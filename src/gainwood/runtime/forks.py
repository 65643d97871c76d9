"""Keeping a forked child from waiting for a lock that a thread of its parent held."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

held_across_forks: list[Any] = []
"""The locks of compilation, in the order in which it takes them. A fork waits for them."""


def _on_each_lock(method: str) -> Callable[[], None]:
    def call() -> None:
        for lock in held_across_forks:
            getattr(lock, method)()

    return call


def _unlock_cached_properties() -> None:
    """In Python 3.11 each `cached_property` has one lock for all instances of its class."""
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("gainwood.")]
    classes = {
        each for module in modules for each in vars(module).values() if isinstance(each, type)
    }
    for attribute in (each for kind in classes for each in vars(kind).values()):
        if isinstance(attribute, cached_property):
            vars(attribute)["lock"] = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_on_each_lock("acquire"),
        after_in_parent=_on_each_lock("release"),
        after_in_child=_on_each_lock("_at_fork_reinit"),
    )
    if sys.version_info < (3, 12):
        os.register_at_fork(after_in_child=_unlock_cached_properties)
