"""The app's three screens, and the parts of them that are replaced in place."""

from functools import cache
from typing import Any

from gainwood.app.choices import fields_of
from gainwood.app.preview import USES
from gainwood.app.session import Session
from gainwood.app.validation import FEWEST_ROWS_TO_SET_ASIDE
from gainwood.export.dialects import DIALECTS
from gainwood.report import markup
from gainwood.words.catalogue import messages
from gainwood.words.values import show_value

_PACKAGE = "gainwood.app"
_SCRIPTS = ("requests", "start", "setup", "editing", "workbench", "main")
# The elements that an edit replaces, and the template of each.
_TREE_PARTS = {
    "tree": "picture.html",
    "key": "key.html",
    "score": "score.html",
    "sections": "sections.html",
}


def start_screen(session: Session) -> str:
    """Where a table comes in."""
    return _screen("start.html", session)


def setup_screen(session: Session) -> str:
    """Where its reading is corrected, and the target and the learner are chosen."""
    fields = {
        group: {field.name: field for field in fields_of(options)}
        for group, options in vars(session.choices).items()
    }
    names = messages(session.lang, "app")["option"]
    return _screen(
        "setup.html",
        session,
        fields=fields,
        option_names=names,
        fewest_rows=FEWEST_ROWS_TO_SET_ASIDE,
        uses=USES,
    )


def workbench_screen(session: Session) -> str:
    """Where the tree is edited. Its script then asks for the `tree_view`."""
    assert session.workbench is not None
    return _screen("workbench.html", session, page=session.workbench.page, dialects=DIALECTS)


def preview_parts(session: Session) -> dict[str, Any]:
    """How the table was read, as setup.js shows it."""
    preview = session.preview()
    problem, session.problem = session.problem, ""
    aside = session.choices.validation
    others = (session.choices.problem.weight, aside.group, aside.time)
    used = [
        each.name for each in preview.columns if each.use != "ignore" and each.name not in others
    ]
    return {
        "lastColumn": show_value(used[-1]) if used else "",
        "verdict": markup.render("verdict.html", session.lang, _PACKAGE, preview=preview),
        "columns": markup.render(
            "columns.html", session.lang, _PACKAGE, preview=preview, uses=USES
        ),
        "names": [(each.name, show_value(each.name)) for each in preview.columns],
        "isRead": not preview.problem,
        "problem": "" if problem == preview.problem else problem,
    }


def tree_view(session: Session) -> dict[str, Any]:
    """All that depends on the tree, as workbench.js shows it; nothing if there is none."""
    workbench = session.workbench
    if workbench is None:
        return {"revision": ""}
    page = workbench.page
    parts = {
        element: markup.render(template, session.lang, _PACKAGE, page=page, workbench=workbench)
        for element, template in _TREE_PARTS.items()
    }
    return {
        "revision": workbench.revision,
        "work": workbench.key,
        "canUndo": bool(workbench.editor.steps),
        "canRedo": bool(workbench.editor.undone_steps),
        "parts": parts,
        "notes": page.tree_notes(),
        "data": page.data(),
    }


def _screen(template: str, session: Session, **context: Any) -> str:
    words = [messages(session.lang, area)["script"] for area in ("report", "app")]
    return markup.render(
        template,
        session.lang,
        _PACKAGE,
        session=session,
        styles=markup.styles() + markup.asset(_PACKAGE, "app.css"),
        script=_script(),
        script_messages=words[0] | words[1],
        **context,
    )


@cache
def _script() -> str:
    own = (markup.asset(_PACKAGE, f"{name}.js") for name in _SCRIPTS)
    return markup.explorer_script() + "".join(own)
