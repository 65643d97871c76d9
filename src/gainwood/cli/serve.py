"""`gainwood app`."""

import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gainwood.cli.options import Lang, Learning, Problem, Reading
from gainwood.cli.options.validation import SetAside
from gainwood.cli.progress import working
from gainwood.cli.report import model_and_data
from gainwood.cli.terminal import flush, note, show
from gainwood.errors import InputError


def app(
    problem: Problem,
    set_aside: SetAside,
    learning: Learning,
    reading: Reading,
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[[MODEL] DATA]",
            readable=False,
            help="A table to learn from, or a saved model and its table. Without them, bring a "
            "table in the browser.",
        ),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Listen here; 0 takes a free port.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    lang: Lang = "en",
) -> None:
    """Build and change a tree in the browser. Nothing leaves this machine.

    Example: gainwood app loans.csv --target repaid
    """
    import webbrowser

    from gainwood.app.choices import Choices
    from gainwood.app.server import Server
    from gainwood.app.session import Session
    from gainwood.app.store import Store, TableBytes
    from gainwood.cli import steps
    from gainwood.files.source import open_source
    from gainwood.words.catalogue import say

    choices = Choices(reading, problem, learning, set_aside)
    given = None if choices == Choices() else choices
    session = Session(Store(), lang)
    server = Server(session, port)
    with working("Opening"):
        if files:
            model, data = model_and_data(files, problem, learning)
            tree, source = steps.load_model(model) if model else None, open_source(data)
            session.open(TableBytes(Path(source.name).name, bytes(source.data)), given, tree)
        elif given:
            raise InputError("These options are about a table. Name it too: gainwood app DATA.")
        elif table := session.store.dropped_table():
            session.open(table)
    show(say(lang, "app.terminal.running", address=server.guard.address))
    flush()
    note(say(lang, "app.terminal.how_to_stop"))
    if not no_browser:
        # A browser that runs in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[server.guard.ticket()], daemon=True).start()
    server.run()
