"""The key under which a compiled kernel is kept on disk.

numba's cache watches only a function's own file, although it freezes the constants and callees of
other files into the code, and it ignores its own settings.
"""

import functools
import hashlib
import re
import sys
from pathlib import Path
from typing import Any

import numba

_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@functools.cache
def fingerprint(*modules: str) -> str:
    """A digest of numba's settings, these modules, and all that they import of their package."""
    reached = list(modules)
    for module in reached:
        reached += [name for name in _imports(module) if name not in reached]
    config: Any = numba.config
    settings = repr((config.BOUNDSCHECK, config.OPT, config.DEBUGINFO_DEFAULT))
    text = "".join([settings, *map(_source, reached)])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@functools.cache
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text("utf-8")


@functools.cache
def _imports(module: str) -> list[str]:
    """The modules of the same package that a module imports when it is loaded."""
    package = module.partition(".")[0]
    names = [
        name
        for origin, imported in _IMPORT.findall(_source(module))
        if origin.partition(".")[0] == package
        for name in (origin, *(f"{origin}.{word}" for word in re.findall(r"\w+", imported)))
    ]
    return [name for name in dict.fromkeys(names) if name in sys.modules]
