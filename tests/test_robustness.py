"""Interruptions, failing writes, threads, forks and read-only installs."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from joblib import Parallel, delayed

import gainwood as gw

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def python(code):
    return [sys.executable, "-c", textwrap.dedent(code)]


@pytest.fixture(scope="module")
def job():
    """A table large enough for compiled kernels on threads, and the answers of a lone fit."""
    rng = np.random.default_rng(0)
    X = {"a": rng.random(70_000), "b": rng.choice(list("pqrs"), 70_000), "c": rng.random(70_000)}
    y = (X["a"] + (X["b"] == "p") + rng.random(70_000) > 1.2).astype(int)
    return X, y, fit_and_predict(X, y)


def learner():
    return gw.ID3Classifier(max_depth=6, n_jobs=2)


def fit_and_predict(X, y):
    return learner().fit(X, y).predict_proba(X)


def test_several_threads_at_once(job):
    X, y, expected = job
    model, frame = learner().fit(X, y), pl.DataFrame(X)
    with ThreadPoolExecutor(6) as pool:
        fits = [pool.submit(fit_and_predict, table, y) for table in (X, frame, frame)]
        predictions = [pool.submit(model.predict_proba, table) for table in (X, frame, frame)]
    for future in fits + predictions:
        np.testing.assert_array_equal(future.result(), expected)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork(job):
    X, y, expected = job
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(fit_and_predict, (X, y)).get(120), expected)


def test_under_joblib_with_read_only_memory_maps(job):
    X, y, expected = job
    model = learner().fit(X, y)
    calls = [delayed(learner().fit)(X, y), delayed(model.predict_proba)(X)]
    fitted, answers = Parallel(2, backend="loky", max_nbytes=0, mmap_mode="r")(calls)
    np.testing.assert_array_equal(fitted.predict_proba(X), expected)
    np.testing.assert_array_equal(answers, expected)


@posix_only
def test_ctrl_c_stops_a_long_fit_and_its_threads():
    # The child counts its own CPU time from the signal on, which a busy machine does not stretch.
    code = """
        import os, signal, threading, time
        import numpy as np
        from support.fitting import fit_tree
        from gainwood.settings import Settings

        def interrupt():
            global sent
            start = time.process_time()
            while time.process_time() < start + 0.5:
                time.sleep(0.01)
            sent = time.process_time()
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        rng = np.random.default_rng(0)
        X, y = rng.random((600_000, 20), dtype=np.float32), rng.integers(0, 26, 600_000)
        for algorithm in ("id3", "c45", "auto"):
            # Compilation comes first, as it cannot be cut short.
            fit_tree(X[:20_000], y[:20_000], Settings(algorithm=algorithm, max_depth=2), n_jobs=2)
            threading.Thread(target=interrupt).start()
            try:
                fit_tree(X, y, Settings(algorithm=algorithm), n_jobs=2)
            except KeyboardInterrupt:
                for thread in set(threading.enumerate()) - {threading.main_thread()}:
                    thread.join()
                print(time.process_time() - sent)
    """
    done = subprocess.run(python(code), capture_output=True, text=True, timeout=900, check=True)
    seconds = list(map(float, done.stdout.split()))
    assert len(seconds) == 3
    assert max(seconds) < 2  # A second on each of two threads.


SAVE_A_MODEL = """
    import os, resource, signal
    from support.fitting import fit_tree
    from gainwood.model import Model
    from gainwood.settings import Settings

    model = Model(fit_tree([[1], [2]], [0, 1], Settings(algorithm="id3")))
    import gainwood.tree.model_file
    # A limit on the size of files cuts the write short, as a full disk does.
    signal.signal(signal.SIGXFSZ, signal.{on_overflow})
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    model.save("model.json")
"""


@posix_only
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "model.json").write_text("earlier")
    code = SAVE_A_MODEL.format(on_overflow="SIG_IGN")
    done = subprocess.run(python(code), cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr.endswith("File too large: 'model.json'\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@posix_only
def test_a_kill_in_mid_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "model.json").write_text("earlier")
    done = subprocess.run(python(SAVE_A_MODEL.format(on_overflow="SIG_DFL")), cwd=tmp_path)
    assert done.returncode == -signal.SIGXFSZ
    assert (tmp_path / "model.json").read_text() == "earlier"


def test_an_install_with_nowhere_to_keep_compiled_code(tmp_path):
    # Permissions do not bind root, so a file stands wherever a cache folder would go.
    package = tmp_path / "gainwood"
    shutil.copytree(Path(gw.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for source in package.rglob("*.py"):
        (source.parent / "__pycache__").touch()
    nowhere = str(package / "__pycache__" / "home")
    before = set(tmp_path.rglob("*"))
    code = """
        import sys
        import numpy as np
        from gainwood import learn, model, settings
        from support.fitting import fit_tree

        tree = fit_tree([[1], [2]], [0, 1], settings.Settings(algorithm="id3"))
        print(model.Model(tree).predict(np.full((100_000, 1), 2.0)).sum(), "numba" in sys.modules)
        print(learn.__file__)
    """
    environment = os.environ | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    environment.pop("NUMBA_CACHE_DIR", None)
    done = subprocess.run(
        python(code), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout == f"100000 True\n{package / 'learn' / '__init__.py'}\n"
    assert re.fullmatch("gainwood is compiling code .*\n", done.stderr)
    assert set(tmp_path.rglob("*")) == before
