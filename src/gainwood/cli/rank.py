"""`gainwood rank`."""

from dataclasses import replace

from gainwood.cli.options import (
    AsJson,
    Base,
    Lang,
    LargeData,
    Learning,
    Problem,
    Reading,
    Scheduler,
)
from gainwood.cli.progress import working
from gainwood.cli.terminal import show, show_json
from gainwood.errors import InputError


def rank(
    data: LargeData,
    problem: Problem,
    reading: Reading,
    base: Base = "2",
    lang: Lang = "en",
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Rank a table's columns by how much each tells of the target.

    Gives each column's information gain, gain ratio and Gini impurity. A column of numbers is cut
    at its best threshold, and missing values count as a value of their own.
    """
    from gainwood.cli import steps
    from gainwood.explain.notation import parse_base
    from gainwood.runtime.threads import thread_count

    log_base = parse_base(base)
    learning = Learning(algorithm="id3")
    with steps.opened_training(data, reading, problem, learning, scheduler) as examples:
        if examples.task == "regression":
            raise InputError(
                f"Entropy needs classes, but the target {examples.target!r} is read as numbers. "
                "Name another with --target, or give --task classification to make each number a "
                "class."
            )
        with working("Ranking"):
            ranking = examples.rank(log_base, thread_count(None))
    if not as_json:
        show(str(replace(ranking, lang=lang)))
        return
    show_json(
        {
            "target": ranking.target,
            "entropy": ranking.entropy,
            "gini": ranking.gini,
            "base": ranking.base,
            "columns": ranking.records(),
            "notes": examples.notes,
        }
    )
