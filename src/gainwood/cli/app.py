"""The list of commands. Their modules import the heavy libraries only when they run."""

from collections.abc import Callable
from typing import Annotated

import typer

from gainwood.cli.check import check
from gainwood.cli.edit import edit
from gainwood.cli.evaluate import evaluate
from gainwood.cli.exercise import exercise
from gainwood.cli.explain import explain
from gainwood.cli.export import export
from gainwood.cli.fit import fit
from gainwood.cli.options import with_groups_expanded
from gainwood.cli.predict import predict
from gainwood.cli.rank import rank
from gainwood.cli.report import report
from gainwood.cli.serve import app as serve
from gainwood.cli.terminal import show

COMMANDS: list[Callable[..., None]] = [
    fit,
    explain,
    rank,
    exercise,
    check,
    report,
    serve,
    edit,
    predict,
    evaluate,
    export,
]

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        show(f"gainwood {version('gainwood')}")
        raise typer.Exit


@app.callback()
def gainwood(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """One readable decision tree from any table, with every number behind it shown.

    Start with: gainwood fit table.csv --target COLUMN -o model.json
    """


for command in COMMANDS:
    app.command()(with_groups_expanded(command))
