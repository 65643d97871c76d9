"""Writing the report: one file that holds the page, its script and its data."""

from typing import Any

from gainwood.errors import InputError
from gainwood.explain import explain
from gainwood.quality import segments
from gainwood.report import findings, markup, payload
from gainwood.report.findings import Findings, TableArguments
from gainwood.report.histograms import histograms
from gainwood.report.page import Page
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.languages import Language, check_language


def to_html(
    tree: Tree,
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    *,
    groups: Any = None,
    time: Any = None,
    test: TableArguments | None = None,
    with_quality: bool = True,
    lang: Language = "en",
    n_jobs: int | None = None,
) -> str:
    """An interactive report. `ReportMethods.to_html` describes the arguments."""
    check_language(lang)
    if X is None and all(given is None for given in (y, sample_weight, groups, time, test)):
        return write_report(Page(tree, Findings(segments(tree, lang=lang)), lang))
    if X is None or y is None:
        raise InputError(
            "Give both X and y, or no table at all. The page is returned as text, not saved."
        )
    table = X, y, sample_weight
    training = findings.as_training(tree, table)
    if training is None:
        if time is not None or test is not None:
            raise InputError(
                "A time or a test table measures quality from the table that the model was fitted "
                "on, but this is another. Give that table, or leave them out."
            )
        found = findings.of_other_table(tree, table, groups=groups, lang=lang, n_jobs=n_jobs)
        return write_report(Page(tree, found, lang))
    found = findings.of_training_table(
        tree,
        table,
        training,
        groups=groups,
        time=time,
        test=test,
        with_quality=with_quality,
        lang=lang,
        n_jobs=n_jobs,
    )
    return write_report(Page(tree, found, lang), table, training)


def write_report(page: Page, table: TableArguments = (), training: Training | None = None) -> str:
    """The page as a file. The training table adds each drawn node's arithmetic and histogram."""
    tree, lang, drawn = page.tree, page.lang, list(page.scene.figures)
    data: dict[str, Any] = page.data() | {"arithmetic": {}, "histograms": {}}
    if training is not None:
        X, y, weights = table
        data["arithmetic"] = explain(
            tree, X, y, weights, drawn, lang=lang, brief=True
        ).html_by_node()
        data["histograms"] = histograms(tree, training, drawn, lang)
    return markup.render(
        "report.html",
        lang,
        page=page,
        data=payload.packed(data),
        styles=markup.styles(),
        script=markup.explorer_script() + markup.asset("gainwood.report", "main.js"),
    )
