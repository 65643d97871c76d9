"""The list of commands. Each is loaded when it is named, and its heavy libraries when it runs."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from gainwood.cli.options import with_groups_expanded
from gainwood.cli.terminal import show

# Each is a function in the module of its name, but for `app`, which is in serve.py.
_COMMANDS = (
    "fit",
    "explain",
    "rank",
    "exercise",
    "check",
    "report",
    "app",
    "edit",
    "predict",
    "evaluate",
    "export",
)


def app_for(arguments: Sequence[str] = ()) -> typer.Typer:
    """The program with just the command that the arguments name, or else with all of them."""
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(gainwood)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        module = import_module(f"gainwood.cli.{'serve' if name == 'app' else name}")
        command = getattr(module, name)
        # Given no summary, the list of commands cuts each one's off in mid-sentence.
        summary = " ".join((command.__doc__ or "").partition("\n\n")[0].split())
        app.command(short_help=summary)(with_groups_expanded(command))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        show(f"gainwood {version('gainwood')}")
        raise typer.Exit


def gainwood(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """One readable decision tree from any table, with every number behind it shown.

    Start with: gainwood fit table.csv --target COLUMN -o model.json
    """
