"""Compiling on two cores when a fit finds no kernels on the disk.

numba compiles one kernel at a time in a process. So this process takes the engine, which is over
half of the work, while a second one runs this module and leaves the other kernels on the disk. If
that fails, they are compiled here when they are needed.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from gainwood.engine.dataset import prepare
from gainwood.engine.grower import grow
from gainwood.engine.plan import Plan
from gainwood.engine.steps import take_step
from gainwood.runtime import jit
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.table.encoded import Training
from gainwood.tree.membership import rows_through

_ROWS_FOR_EVERY_KERNEL = 5000
_BYTES_FOR_TWO_COMPILERS = 3 * 2**29
_PATIENCE_SECONDS = 10


def compile_on_two_cores() -> None:
    """Compile the kernels of a fit now, unless that is done or nothing could be kept."""
    helper = _second_process() if take_step.is_still_to_keep() else None
    if helper is None:
        return
    try:
        grow(prepare(_two_rows(1)), Plan())
        with suppress(subprocess.TimeoutExpired):
            helper.wait(_PATIENCE_SECONDS)
    finally:
        helper.kill()
        helper.wait()


def _second_process() -> subprocess.Popen[bytes] | None:
    import proclimits

    # Where Python is embedded or frozen, `sys.executable` is the application.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    container = proclimits.get_memory_budget()
    if not is_python or (container and container.limit < _BYTES_FOR_TWO_COMPILERS):
        return None
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    try:
        return subprocess.Popen(
            command, env=variables, stdin=nowhere, stdout=nowhere, stderr=nowhere
        )
    except OSError:
        return None


def _two_rows(n_copies: int) -> Training:
    labels = np.tile(["a", "b"], n_copies)
    return encode_training({"x": (labels == "a") / 2}, labels)


if __name__ == "__main__":
    from gainwood.learn import learn_tree

    take_step.leave_uncompiled()
    with jit.forced(compiled=True):
        training = _two_rows(_ROWS_FOR_EVERY_KERNEL // 2)
        tree = learn_tree(training, Settings())
        list(rows_through(tree.nodes, training.table, None))
