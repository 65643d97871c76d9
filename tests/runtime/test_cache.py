"""Compiled code that is kept on disk is never stale, and trouble with it never stops a job."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from gainwood.runtime.jit import EntryPoint, kernel
from toy import fields as f

@kernel
def wanted(row):
    return row[f.WANTED]

@EntryPoint
def pick(row):
    return wanted(row)
"""
JOB = """
import numpy as np
from gainwood.runtime import jit
from toy.kernel import pick

jit.compile_listeners.append(lambda: print("compiled", end=" "))
try:
    print(pick.sized({work})(np.arange(10, 20)[:3]))
except IndexError:
    print("out of bounds")
"""
# A limit on the size of files cuts a write short, as a full disk does.
FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""


@pytest.fixture
def toy(tmp_path):
    """A package with one kernel, whose constant is two imports away."""
    package = tmp_path / "toy"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)
    (package / "fields.py").write_text("from toy.places import (\n    WANTED,\n)")
    (package / "places.py").write_text("WANTED = 1")
    return package


def run(toy, before="", work=10**9, **variables):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(toy.parent / "cache")} | variables
    command = [sys.executable, "-B", "-c", before + JOB.format(work=work)]
    done = subprocess.run(command, cwd=toy.parent, env=variables, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.strip()


@pytest.mark.parametrize(("expected", "output"), [(2000, "11"), (10**6, "compiled 11")])
def test_a_small_job_is_compiled_only_if_a_large_one_is_expected(toy, expected, output):
    before = f"from gainwood.runtime import jit; jit.expect({expected})"
    assert run(toy, before, work=2000) == output


def test_a_program_with_no_listener_is_told_of_a_compilation(toy):
    job = "import numpy, toy.kernel; toy.kernel.pick.sized(10**9)(numpy.arange(3))"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(toy.parent / "cache")}
    first, again = (
        subprocess.run(
            [sys.executable, "-c", job], cwd=toy.parent, env=variables, capture_output=True
        ).stderr
        for _ in range(2)
    )
    assert (first.count(b"compiling"), again) == (1, b"")


def test_a_kernel_is_compiled_again_only_when_a_constant_or_a_flag_changes(toy):
    assert [run(toy), run(toy)] == ["compiled 11", "11"]
    (toy / "places.py").write_text("WANTED = 5")
    assert run(toy, NUMBA_BOUNDSCHECK="0") == "compiled 15"
    assert run(toy, NUMBA_BOUNDSCHECK="1") == "compiled out of bounds"


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_file_is_replaced(toy, ending):
    run(toy)
    (kept,) = toy.parent.rglob(f"*.{ending}")
    kept.write_bytes(kept.read_bytes()[:60])
    assert [run(toy), run(toy)] == ["compiled 11", "11"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_does_not_stop_the_job(toy):
    assert run(toy, FULL_DISK) == "compiled 11"


def test_numbas_switch_for_debugging_runs_the_plain_function(toy):
    assert run(toy, NUMBA_DISABLE_JIT="1") == "11"
