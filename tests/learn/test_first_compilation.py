"""The first fit on a machine shares its compiling with a second process, where it can."""

import os
import subprocess
import sys
from types import SimpleNamespace

import proclimits
import pytest

from gainwood.engine.steps import take_step
from gainwood.learn import first_compilation

JOB = """
import numpy as np
from numba.core import event
from gainwood.learn import learn_tree
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.predict import predict_classes

X = np.random.default_rng(0).random((5000, 3))
training = encode_training(X, X[:, 0] > 0.5)
with event.install_recorder("numba:compile") as compiled:
    tree = learn_tree(training, Settings(), n_threads=2)
    assert (predict_classes(tree, training.table) == training.target).all()
print(*{each.data["dispatcher"].py_func.__module__ for _, each in compiled.buffer})
"""


def test_the_other_kernels_come_from_a_second_process(tmp_path):
    # A script beside the user's table must not be imported in place of a library.
    (tmp_path / "numpy.py").write_text("raise SystemExit(1)")
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    command = [sys.executable, "-P", "-c", JOB]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.stderr.count("compiling") == 1
    assert "gainwood.engine.steps" in done.stdout
    assert "gainwood.engine.coding" not in done.stdout
    assert "gainwood.tree.batch" not in done.stdout


@pytest.mark.parametrize(
    ("executable", "is_to_keep", "memory", "n_started"),
    [
        ("/bin/sh", True, 2**33, 0),
        (None, True, 2**33, 0),
        (sys.executable, False, 2**33, 0),
        (sys.executable, True, 2**29, 0),
        (sys.executable, True, 2**33, 1),
    ],
)
def test_a_process_is_tried_only_where_it_suits_and_may_fail_to_start(
    monkeypatch, executable, is_to_keep, memory, n_started
):
    def refuse(command, **options):
        started.append(command)
        raise PermissionError

    started = []
    monkeypatch.setattr(sys, "executable", executable)
    monkeypatch.setattr(take_step, "is_still_to_keep", lambda: is_to_keep)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=memory))
    monkeypatch.setattr(subprocess, "Popen", refuse)
    first_compilation.compile_on_two_cores()
    assert len(started) == n_started
