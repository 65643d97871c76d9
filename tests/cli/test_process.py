"""The command as a process: pipes, signals, locales, terminals and what it imports."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest

from gainwood.cli import progress, run, terminal

GAINWOOD = [sys.executable, "-m", "gainwood"]
SKY = "небо,play\n" + "晴れ,yes\n" * 4 + "fog,no\n" * 2
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


@pytest.fixture
def model(tmp_path):
    (tmp_path / "d.csv").write_text(SKY, encoding="utf-8")
    assert run(["fit", str(tmp_path / "d.csv"), "-a", "id3", "-o", str(tmp_path / "m.json")]) == 0
    return tmp_path / "m.json"


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "gainwood", *map(str, arguments)]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_loads_no_heavy_library():
    assert not imported_by("--help") & {"numpy", "polars", "numba", "jinja2", "sqlglot"}


def test_a_small_fit_loads_neither_the_compiler_nor_scikit_learn(examples):
    assert not imported_by("fit", examples / "liangshan.csv") & {
        "numba",
        "sklearn",
        "scipy",
        "pandas",
    }


def test_standard_input_and_utf8_output_under_an_ascii_locale():
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*GAINWOOD, "fit", "-", "-a", "id3"]
    done = subprocess.run(command, input=SKY.encode(), capture_output=True, env=ascii_locale)
    assert done.returncode == 0
    assert "небо = 晴れ" in done.stdout.decode()


@posix_only
@pytest.mark.parametrize("n_rows", [1, 5_000])
def test_a_closed_pipe_ends_the_command_quietly(model, n_rows):
    with subprocess.Popen([*GAINWOOD, "predict", model, "-"], **PIPES) as process:
        process.stdout.close()
        process.stdin.write(("небо\n" + "fog\n" * n_rows).encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("platform", "expected"), [("win32", terminal.ClosedPipeError), ("linux", OSError)]
)
def test_an_invalid_argument_means_a_closed_pipe_only_on_windows(platform, expected, monkeypatch):
    def refuse(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch, pytest.raises(expected):
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys.stdout, "write", refuse)
        terminal.write("text")


@posix_only
@pytest.mark.parametrize("closed", [(1,), (2,), (0, 1, 2)])
def test_closed_standard_streams_do_not_stop_the_work(model, closed):
    again = model.with_name("again.json")
    command = [*GAINWOOD, "fit", model.with_name("d.csv"), "-a", "id3", "-o", again]
    done = subprocess.run(command, preexec_fn=lambda: list(map(os.close, closed)))
    assert (done.returncode, again.read_bytes()) == (0, model.read_bytes())


@posix_only
def test_ctrl_c_ends_the_command_quietly():
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"

    with subprocess.Popen([*GAINWOOD, "fit", "-"], preexec_fn=listen, **PIPES) as process:
        process.stdin.write(b"a,b\n" * 100_000)  # more than a pipe holds: returns once it reads
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30), process.returncode) == ((b"", b""), 130)


@posix_only
def test_redirected_input_is_not_overwritten(model):
    data = model.with_name("d.csv")
    with data.open("rb") as stream:
        done = subprocess.run([*GAINWOOD, "predict", model, "-", "-o", data], stdin=stream)
    assert (done.returncode, data.read_text(encoding="utf-8")) == (2, SKY)


def test_cells_are_exact_in_a_pipe_and_inert_in_a_terminal(capsys, monkeypatch):
    terminal.write(b"\x1b[2J\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    terminal.write(b"\x1b[2J\n")
    assert capsys.readouterr().out == "\x1b[2J\n\\x1b[2J\n"


def test_long_work_draws_a_bar_only_in_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.working("Fitting") as report:
        report(0.5)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    drawn = ""
    with progress.working("Fitting") as report:
        report(0.5)
        for _ in range(500):
            if "50%" in (drawn := drawn + capsys.readouterr().err):
                break
            time.sleep(0.02)
    assert "Fitting" in drawn
    assert "50%" in drawn


@posix_only
@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_full_disk_gives_one_message_and_leaves_the_earlier_file(model, extension):
    import resource

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    output = model.with_name(f"out.{extension}")
    output.write_text("earlier")
    command = [*GAINWOOD, "predict", model, model.with_name("d.csv"), "-o", output]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=fill_disk)
    assert (done.returncode, done.stderr) == (2, f"Error: {output}: File too large\n")
    assert output.read_text() == "earlier"
