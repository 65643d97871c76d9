"""The files that the app gives of the tree on the screen."""

import re
from typing import Any

from gainwood.app.workbench import Workbench
from gainwood.errors import InputError
from gainwood.model import Model
from gainwood.report.document import write_report
from gainwood.tree import model_file

_LONGEST_STEM = 60


def file_of(workbench: Workbench, kind: str, dialect: Any) -> tuple[str, str | bytes]:
    """A file's name and content."""
    tree = workbench.tree
    stem = re.sub(r"\W+", "-", tree.schema.target)[:_LONGEST_STEM].strip("-") or "tree"
    if kind == "model":
        return f"{stem}-model.json", model_file.to_json(tree)
    if kind == "sql":
        return f"{stem}.sql", Model(tree).to_sql(dialect=dialect or "duckdb") + "\n"
    if kind == "picture":
        return f"{stem}.svg", Model(tree).to_svg(lang=workbench.lang)
    if kind == "report":
        report = write_report(workbench.page, workbench.rows, workbench.training)
        return f"{stem}-report.html", report
    raise InputError(f"There is no download {kind!r}. Choose model, sql, picture or report.")
