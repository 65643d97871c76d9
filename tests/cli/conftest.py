"""Fixtures for the tests of the command line."""

import shlex
from pathlib import Path

import pytest

from gainwood.cli import run


@pytest.fixture
def gainwood(capsys, tmp_path, monkeypatch):
    """Run a command line in a scratch folder; keywords are CSV files to write there first."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0, **files):
        for name, text in files.items():
            Path(f"{name}.csv").write_text(text, encoding="utf-8")
        actual = run(shlex.split(line))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed

    return command
