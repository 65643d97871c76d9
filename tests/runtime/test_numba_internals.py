"""numba's private API stays in one file, and does there what it is meant to."""

import re
from pathlib import Path

import numba
import pytest

import gainwood
from gainwood.runtime import numba_internals


def test_one_file_imports_numbas_private_modules():
    # numba documents its events as public.
    private = re.compile(r"numba\.core(?! import event$)", re.MULTILINE)
    sources = Path(gainwood.__path__[0]).rglob("*.py")
    using = [path.name for path in sources if private.search(path.read_text("utf-8"))]
    assert using == ["numba_internals.py"]


@pytest.mark.parametrize("inline", [False, True])
def test_a_kernel_is_kept_out_of_line_unless_it_asks(inline):
    numba.njit(lambda: 0)()  # This loads numba's registries, as an entry point's compilation does.
    translated = numba_internals.translate(lambda x: x % 7, (numba.int64,), inline)
    text = translated.library.get_llvm_str()
    assert ("noinline" in text, "alwaysinline" in text) == (not inline, inline)
