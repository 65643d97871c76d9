"""Installed outside the checkout, with no extras, the package does the same job."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from gainwood.cli import run
from support import needs

ROOT = Path(__file__).parent.parent
# Between them these read every kind of file that ships beside the code.
JOB = [
    ["fit", "weather.csv", "--algorithm", "id3", "-o", "model.json"],
    ["predict", "model.json", "weather.csv", "--why"],
    ["explain", "example:weather", "--lang", "zh", "--format", "html"],
    ["export", "model.json", "--format", "svg"],
    ["export", "model.json", "--format", "html"],
    ["export", "model.json", "--format", "sql"],
]


def call(*command, cwd=None, **variables):
    # These would lead git, or Python, back to the checkout.
    left_out = ("GIT_", "PYTHONPATH")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments, **variables):
    return call(os.environ.get("UV") or needs.program("uv"), *arguments, **variables)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "uv.lock", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def programs(source, tmp_path_factory):
    """The programs of an environment that holds the required dependencies and nothing else."""
    folder = tmp_path_factory.mktemp("environment")
    only_required = ["--frozen", "--no-dev", "--no-install-project", "--no-compile-bytecode"]
    place = {"cwd": source, "UV_PROJECT_ENVIRONMENT": str(folder)}
    uv("sync", *only_required, "--python", sys.executable, **place)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def wheel(source):
    uv("build", "--out-dir", "dist", cwd=source)  # by way of the source distribution
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    git = [needs.program("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        call(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_does_the_same_job(
    package, source, programs, examples, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(examples / "weather.csv", tmp_path)
    python = shutil.which("python", path=programs)
    uv("pip", "install", "--python", python, "--no-deps", "--reinstall", package(source))
    uv("pip", "check", "--python", python)
    home = Path(call(python, "-c", "import gainwood; print(gainwood.__path__[0])").strip())
    assert home.is_relative_to(programs.parent)
    assert (home / "py.typed").exists()

    for arguments in JOB:
        # Some machines forbid bytecode, and each run would then compile every library again.
        installed = call(programs / "gainwood", *arguments, PYTHONDONTWRITEBYTECODE="")
        assert run(arguments) == 0
        assert installed == capsys.readouterr().out != ""


def test_the_lock_file_names_only_pypi():
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    registries = {package["source"].get("registry") for package in packages}
    hosts = {urlsplit(file["url"]).netloc for each in packages for file in each.get("wheels", [])}
    assert registries == {"https://pypi.org/simple", None}
    assert hosts == {"files.pythonhosted.org"}
