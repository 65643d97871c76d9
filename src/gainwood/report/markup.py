"""The templates, scripts and styles that the report and the app share."""

import base64
import hashlib
from functools import cache, partial
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup, escape

from gainwood.draw.palette import SCALE
from gainwood.draw.svg import templates
from gainwood.explain.printers.html import stylesheet
from gainwood.quality.wording import score_name, show_score
from gainwood.report import chart
from gainwood.words import catalogue
from gainwood.words.languages import localised
from gainwood.words.nodes import show_answer
from gainwood.words.values import show_count, show_share

# In the order of their use; they become one script.
_SCRIPTS = (
    *("dom", "words", "cells", "route", "layout", "camera", "view", "growth"),
    *("panel", "form", "rules", "paper", "controls", "explorer"),
)


def say(lang: str, key: str, /, **fields: Any) -> Markup:
    """A message as HTML. Text in its fields is escaped, unless it is marked up already."""
    safe = {name: escape(each) if isinstance(each, str) else each for name, each in fields.items()}
    return Markup(catalogue.say(lang, key, **safe))


def bold(text: str) -> Markup:
    """A user's text, set off from the sentence around it."""
    return Markup("<b><bdi>{}</bdi></b>").format(text)


def render(template: str, lang: str, package: str = "gainwood.report", /, **context: Any) -> str:
    """Fill in a template of the report, or of a `package` that adds its own."""
    return _environment(lang, package).get_template(template).render(context)


def asset(package: str, name: str) -> str:
    """A file from a package's folder `assets`."""
    return (files(package) / "assets" / name).read_text("utf-8")


def explorer_script() -> str:
    """All that draws a tree and its panel, without the code that starts it."""
    return "".join(asset("gainwood.report", f"{name}.js") for name in _SCRIPTS)


def styles() -> str:
    """Those of the page, and of the arithmetic in its panel."""
    return asset("gainwood.report", "report.css") + stylesheet()


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _environment(lang: str, package: str) -> jinja2.Environment:
    shared = templates()
    assert shared.loader is not None
    own = [jinja2.PackageLoader(name) for name in (package, "gainwood.report")]
    environment = shared.overlay(loader=jinja2.ChoiceLoader([*own, shared.loader]))
    in_language = (score_name, show_answer, show_count, show_score, show_share)
    environment.globals = {
        **shared.globals,
        **{show.__name__: partial(show, lang=lang) for show in in_language},
        "bold": bold,
        "digest": _digest,
        "frame": chart,
        "lang": lang,
        "say": partial(say, lang),
        "scale": SCALE,
        "script_messages": catalogue.messages(lang, "report")["script"],
        "show_lift": lambda lift: localised(f"{lift:.2f}", lang),
    }
    return environment
