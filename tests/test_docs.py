"""The manual's examples run, and its reference pages list what really exists."""

import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main
from markdown_it import MarkdownIt

import gainwood as gw
from gainwood import limits
from gainwood.cli import run
from gainwood.cli.app import app_for
from gainwood.model import ClassifierMethods

ROOT = Path(__file__).parent.parent
MANUAL = sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
COMMANDS = typer.main.get_command(app_for()).commands
ESTIMATORS = [gw.TreeClassifier, gw.TreeRegressor, gw.ID3Classifier, gw.C45Classifier]
ESTIMATORS += [gw.CARTClassifier, gw.CARTRegressor]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    tokens = MarkdownIt().parse(read(page))
    return [token for token in tokens if token.type == "fence" and token.info in languages]


def sections(page):
    return dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", read(page), re.MULTILINE))


def commands_in(block):
    """The arguments of each gainwood command in a shell block."""
    lines = block.content.replace("\\\n", "").splitlines()
    found = (re.match(r"(?:\$ )?(?:uv run )?gainwood (.*?)(?: [|&>].*)?$", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def flags_of(command):
    return {
        flag for parameter in COMMANDS[command].params for flag in parameter.opts if "-" in flag
    }


def pages_with(*languages):
    return [page for page in ["README.md", *MANUAL] if blocks(page, *languages)]


@pytest.mark.parametrize("page", pages_with("python", "sh"))
def test_examples_run(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for block in blocks(page, "python", "sh"):
        if block.info == "sh":
            for arguments in commands_in(block):
                assert run(arguments) == 0, arguments
        else:
            # The padding gives a traceback the page's own line numbers.
            script = tmp_path / "example.py"
            script.write_text("\n" * (block.map[0] + 1) + block.content, encoding="utf-8")
            names = runpy.run_path(str(script), names)


@pytest.mark.parametrize("page", ["README.md", "docs/analyst.md", "docs/rates.md"])
def test_the_output_shown_is_the_real_one(page, examples, tmp_path, monkeypatch, capsys):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "sh"):
        for arguments in commands_in(block):
            # Its reasons are wanted here, not in a file.
            is_scoring = arguments[0] == "predict" and "-o" in arguments
            run(arguments[: arguments.index("-o")] if is_scoring else arguments)
    printed = " ".join("".join(capsys.readouterr()).split())
    lines = (line for block in blocks(page, "text") for line in block.content.splitlines())
    assert [line for line in lines if " ".join(line.strip(" …").split()) not in printed] == []


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_that_are_only_shown_use_real_options(page):
    for block in blocks(page, "console"):
        for command, *arguments in commands_in(block):
            assert {word for word in arguments if re.match("--?[a-z]", word)} <= flags_of(command)


def test_the_command_reference_has_each_command_in_order():
    assert [name for name in sections("docs/commands.md") if name.islower()] == list(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_reference_has_exactly_the_real_options(command):
    parts = sections("docs/commands.md")
    groups = re.findall(r"\(#(\w+)-options\)", parts[command])
    text = parts[command] + "".join(parts[f"{group.title()} options"] for group in groups)
    assert set(re.findall(r"`(--?[a-z][a-z-]*)", text)) == flags_of(command)


def test_the_limits_page_has_exactly_the_real_limits():
    rows = re.findall(r"\| ([\d,]+)(?: (\w+))? \| `(\w+)` \|", read("docs/limits.md"))
    units = {"": 1, "MiB": 2**20, "GiB": 2**30}
    stated = {name: int(number.replace(",", "")) * units[unit] for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_the_python_reference_has_every_public_name():
    methods = {name for name in dir(ClassifierMethods) if not name.startswith("_")}
    assert {*gw.__all__, *methods} <= set(re.findall(r"`(\w+)", read("docs/api.md")))


def test_the_python_reference_names_real_arguments():
    for name, arguments in re.findall(r"`(\w+)\((.*?)\)`", read("docs/api.md")):
        owners = [gw] if name in gw.__all__ else [x for x in ESTIMATORS if hasattr(x, name)]
        function = getattr(owners[0], name)
        real = inspect.signature(function).parameters
        assert set(re.findall(r"(?:^|, )(\w+)", arguments)) <= set(real), name


def test_the_learners_page_has_exactly_the_real_parameters():
    table = sections("docs/learners.md")["Parameters"]
    real = {name for estimator in ESTIMATORS for name in estimator().get_params()}
    assert set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == real


def test_the_readme_leads_to_every_page():
    listed = re.findall(r"\]\((docs/.+?\.md)\)", sections("README.md")["Manual"])
    assert sorted([*listed, "docs/index.md"]) == MANUAL


@pytest.mark.parametrize("page", [path.name for path in sorted(ROOT.glob("*.md"))])
def test_links_outside_the_manual_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", read(page))
    assert [target for target in targets if not (ROOT / target).exists()] == []
