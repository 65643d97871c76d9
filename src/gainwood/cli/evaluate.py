"""`gainwood evaluate`."""

from gainwood.cli.options import Answers, AsJson, Data, Group, Lang, ModelFile, Reading
from gainwood.cli.progress import working
from gainwood.cli.terminal import note_all, show, show_json


def evaluate(
    model: ModelFile,
    data: Data,
    answers: Answers,
    reading: Reading,
    group: Group = None,
    lang: Lang = "en",
    as_json: AsJson = False,
) -> None:
    """Score a saved model on a table that has the right answers, and name what has shifted.

    Use rows that the model was not fitted on: its own training rows flatter it.
    """
    from gainwood import quality
    from gainwood.cli import printing, steps
    from gainwood.cli.scored import scored_rows
    from gainwood.files.reading import read_cells

    tree = steps.load_model(model)
    with working("Evaluating"):
        cells = read_cells(data, reading.options)
        rows = scored_rows(cells, reading.options, answers, tree.schema, tree.tested_columns, group)
        table = rows.X, rows.y, rows.weights
        result = quality.evaluate(tree, *table, groups=rows.group)
        segments = quality.segments(tree, *table, groups=rows.group, lang=lang)
    note_all(rows.notes)
    if as_json:
        facts = {"target": rows.y.name, "notes": rows.notes}
        show_json(facts | {"quality": result, **printing.segments_record(segments)})
    else:
        show(printing.segments_text(segments) + result.to_text(lang))
