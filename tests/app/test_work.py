"""Tables, trees and edits, through the server."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from gainwood.app.store import digest_of
from gainwood.cli import run
from gainwood.quality import evaluate
from gainwood.quality.wording import show_score
from gainwood.tree import model_file
from support import english
from support.app import Client, running

QUICK = {"algorithm": "cart", "max_depth": 2, "ignore": ["loan_id"]}


def shape(view):
    return view["data"]["model"]["conditions"]


def downloaded_tree(client):
    return model_file.from_json(client.get("download/model"))


def position(client, name):
    return client.session.workbench.training.schema.names.index(name)


def numbered_table(n_rows=300):
    rng = np.random.default_rng(0)
    x, at = rng.normal(size=n_rows).round(3), np.arange(n_rows)
    y = np.where(x + rng.normal(size=n_rows) > 0.5, "yes", "no")
    return pl.DataFrame({"x": x, "z": at / 7, "shop": at % 30, "day": at // 10, "y": y})


def as_csv(table):
    return table.write_csv().encode()


def test_after_each_edit_the_scores_are_the_trees_own_on_the_rows_set_aside(client):
    table = numbered_table()
    client.upload(as_csv(table))
    client.build(algorithm="cart", max_depth=2)
    training = client.session.workbench.rows
    aside = table.filter(~pl.col("z").is_in(training.X["z"].implode()))
    assert (len(training.y), len(aside)) == (240, 60)
    for step in (
        {"action": "prune"},
        {"action": "split", "at": "1.5"},
        {"action": "grow", "node": 1},
    ):
        parts, tree = client.edit(**step)["parts"], downloaded_tree(client)
        own, validation = evaluate(tree, *training), evaluate(tree, aside.drop("y"), aside["y"])
        for score in validation.scores:
            row = re.search(f'(?s)data-score="{score.name}".*?</tr>', parts["sections"])[0]
            expected = [
                show_score(score.name, x.tree.value) for x in (own.score(score.name), score)
            ]
            assert re.findall(r'<td class="figure(?: own)?">(.*?)<', row) == expected
        assert show_score(validation.aim, validation.score().tree.value) in parts["score"]
        assert len(client.view["data"]["beside"]) == tree.nodes.n_leaves
    assert b"cross-validation" not in client.get("download/report")


def test_rows_are_set_aside_by_group_or_time_or_not_at_all(client, examples):
    table = numbered_table()
    client.upload(as_csv(table))

    def sides(column, **options):
        client.build(algorithm="cart", max_depth=1, **options)
        is_kept = pl.col("z").is_in(client.session.workbench.rows.X["z"].implode())
        return [set(table.filter(side)[column]) for side in (is_kept, ~is_kept)]

    kept, aside = sides("shop", group="shop")
    assert (len(kept), len(aside)) == (24, 6)
    assert sides("day", time="day") == [set(range(24)), set(range(24, 30))]
    assert sides("day", no_validation="true")[1] == set()
    client.upload((examples / "weather.csv").read_bytes())
    assert client.build(algorithm="id3")["data"]["model"]["counts"][0] == [5, 9]


def test_moving_a_threshold_keeps_the_tests_below_it(client):
    client.upload(as_csv(numbered_table()))
    before = shape(client.build(algorithm="cart", max_depth=2, ignore=["z", "shop", "day"]))
    stops = client.get("node", node=0)["column"]
    assert before[1] == f"x ≤ {stops['stops'][stops['start']]['text']}"
    nearby = stops["stops"][stops["start"] + 1]
    after = shape(client.edit("split", node=0, column=0, at=nearby["value"]))
    assert after == ["", f"x ≤ {nearby['text']}", f"x > {nearby['text']}", *before[3:]]


@pytest.mark.parametrize(
    "cells",
    [
        lambda at: at * 1000,
        lambda at: 2**60 + at,
        lambda at: f"2031-01-{1 + at % 28:02}",
        lambda at: f"2031-01-{1 + at % 28:02} {at % 24:02}:17:05",
        lambda at: f"{at % 24:02}:30:10",
        lambda at: f"{at + 5}:30:00",
    ],
)
def test_every_stop_of_the_slider_is_a_split_that_can_be_made(client, cells):
    client.upload(
        as_csv(pl.DataFrame({"x": [cells(at // 2) for at in range(40)], "y": ["a", "b"] * 20}))
    )
    client.build(algorithm="id3", max_depth=1)
    stops = client.get("node", node=0, column=0)["column"]["stops"]
    for stop in (stops[0], stops[len(stops) // 2], stops[-1]):
        assert shape(client.edit("split", at=stop["value"]))[1] == f"x ≤ {stop['text']}"


def test_categories_too_rare_to_list_go_with_the_largest_branch(client):
    towns = ["big"] * 300 + ["small"] * 100 + [f"t{at // 2}" for at in range(500)]
    client.upload(as_csv(pl.DataFrame({"town": towns, "y": ["a", "b", "b"] * 300})))
    client.build(algorithm="cart", max_depth=1, no_validation="true")
    column = client.get("node", node=0, column=0)["column"]
    assert (len(column["categories"]), "52" in column["remark"]) == (200, True)
    small = [each["code"] for each in column["categories"] if each["name"] == "small"]
    rest = [each["code"] for each in column["categories"] if each["name"] != "small"]
    counts = client.edit("split", groups=[small, rest])["data"]["model"]["counts"]
    assert [sum(each) for each in counts] == [900, 100, 800]


def test_a_second_tab_cannot_act_on_a_tree_that_has_changed(client, loans):
    client.upload(loans)
    old = client.build(**QUICK)
    new = client.edit("prune", node=1)
    answer = client.ask("POST", "edit", {"action": "prune", "revision": old["revision"]}, 409)
    assert "another tab" in answer["problem"]
    assert shape(answer["view"]) == shape(new) == shape(client.refresh()) != shape(old)


def test_edits_come_back_with_the_settings_that_they_were_made_under(client, loans):
    client.upload(loans)
    client.build(**QUICK)
    edited = shape(client.edit("prune", node=1))
    assert not client.build(**QUICK | {"max_depth": 1})["canUndo"]
    assert shape(client.build(**QUICK)) == edited
    client.ask("DELETE", "table")
    assert list(client.session.store.folder.iterdir()) == []


def test_a_file_dropped_by_mistake_does_not_displace_a_pasted_table(client, loans):
    client.upload(loans, "pasted table")
    client.build(**QUICK)
    edited = shape(client.edit("prune", node=1))
    client.upload(b"\0 no table", "photo.jpg")
    with running(client.session.store.folder) as again:
        assert shape(again.refresh()) == edited
    assert b"Back to pasted table" in client.ask("GET", "setup")
    client.ask("POST", "previous")
    assert shape(client.refresh()) == edited


def test_one_run_does_not_overwrite_the_edits_of_another(client, loans):
    client.upload(loans)
    revision = client.build(**QUICK)["revision"]
    with running(client.session.store.folder) as other:
        other.refresh()
        edited = shape(other.edit("prune", node=1))
    answer = client.ask("POST", "edit", {"action": "prune", "revision": revision}, 400)
    assert "Another run" in answer["problem"]
    assert shape(client.build(**QUICK)) == edited


def test_an_edit_that_cannot_be_saved_is_not_made(client, loans, monkeypatch):
    client.upload(loans)
    before = client.build(**QUICK)

    def fail(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(client.session.store, "write", fail)
    answer = client.ask("POST", "edit", {"action": "prune", "revision": before["revision"]}, 500)
    assert "No space left" in answer["problem"]
    assert downloaded_tree(client).nodes.n_leaves == 4


def test_a_restart_after_a_kill_loses_no_edit(examples, tmp_path):
    folders = dict.fromkeys(("XDG_STATE_HOME", "HOME", "LOCALAPPDATA"), str(tmp_path))

    def session(work, *options):
        command = [sys.executable, "-m", "gainwood", "app", examples / "loans.csv", "--no-browser"]
        environment = os.environ | folders
        with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, env=environment) as app:
            try:
                client = Client(re.search(r"http\S+", app.stdout.readline().decode())[0])
                client.refresh()
                return work(client)
            finally:
                app.kill()

    def edit(client):
        client.table = digest_of((examples / "loans.csv").read_bytes())
        client.build(**QUICK)
        first, second = (shape(client.edit("prune", node=node)) for node in (1, 0))
        client.edit("undo")
        return first, second

    def look(client):
        return shape(client.view), shape(client.edit("redo"))

    assert session(edit, "--ignore", "loan_id") == session(look, "--ignore", "loan_id")


def test_a_saved_model_opens_with_its_table(client, examples, loans, tmp_path):
    path = tmp_path / "model.json"
    assert (
        run(["fit", str(examples / "loans.csv"), "-a", "c45", "--no-quality", "-o", str(path)]) == 0
    )
    client.upload(loans)
    client.ask("PUT", "table", path.read_bytes(), name="model.json")
    client.build(no_validation="true")
    assert client.get("download/model") == path.read_bytes()
    sections = client.build() and client.ask("GET", "").decode()
    assert "counted again" in sections
    assert "may have learnt from the validation rows" in sections
    client.edit("prune", node=1)
    with running(client.session.store.folder) as again:
        assert shape(again.refresh()) == shape(client.view)
    assert "model.json" in client.ask("PUT", "model", b"{}", 400, name="model.json")["problem"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"", {}),
        (b"a,b\n", {}),
        (b"a,b\n1,x\n2,y,3\n4,x\n", {}),
        (b"a,b\n1,x\n2,\n", {}),
        (b"a,b\n1,x\n2,y\n", {"target": "c"}),
        (b"a,b\n1,x\n2,y\n", {"algorithm": "id3", "max_leaves": 3}),
    ],
)
def test_bad_input_gets_the_command_lines_message(
    client, tmp_path, monkeypatch, capsys, content, options
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(content)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert run(["fit", "table.csv", *flags]) == 2
    client.upload(content)
    problem = client.ask("POST", "tree", client.form(**options), 400)["problem"]
    assert capsys.readouterr().err.endswith(f"Error: {problem}\n")


def test_a_request_that_makes_no_sense_is_refused_and_changes_nothing(client, loans):
    client.upload(loans)
    revision = client.build(**QUICK)["revision"]
    for step in (
        {"action": "undo"},
        {"action": "model"},
        {"action": "prune", "node": -1},
        {"action": "split", "column": 99},
        *(
            {"action": "split", "column": position(client, "income"), "at": at}
            for at in ("x", "nan", "-5")
        ),
        {"action": "split", "column": position(client, "purpose"), "groups": [[0], [99]]},
    ):
        assert client.ask("POST", "edit", step | {"revision": revision}, 400)["problem"]
    assert "--max-depth" in client.ask("POST", "tree", client.form(max_depth="0"), 400)["problem"]
    assert "--decimal" in client.ask("PUT", "choices", client.form(decimal="x"), 400)["problem"]
    assert client.refresh()["revision"] == revision


@pytest.mark.parametrize("lang", ["ru", "zh"])
def test_no_english_is_left(tmp_path, lang):
    X, y = english.table(lang, n_rows=120)
    with running(tmp_path, lang) as client:
        client.upload(as_csv(X[:, :4].with_columns(y).fill_nan(None)), "表")
        preview = client.ask("PUT", "choices", client.form())
        client.build(max_depth=2, search="greedy")
        view = client.edit("split", column=1)
        screens = [client.ask("GET", path).decode() for path in ("start", "setup", "")]
        script = json.loads(re.search('id="messages">(.*?)</script>', screens[0])[1])
        details = [client.get("node", node=0, column=at) for at in (0, 2)]
        markup = [*screens, *view["parts"].values(), preview["verdict"], preview["columns"]]
        markup.append(client.get("arithmetic", node=0)["arithmetic"])
    # An option's values are typed as on the command line, and the state's folder is a path.
    text = re.sub(
        r"<option[^>]*>[a-z0-9_-]+</option>|" + re.escape(str(tmp_path)), "", "".join(markup)
    )
    texts = [
        english.visible_text(text),
        view["notes"],
        details[0]["column"]["histogram"]["caption"],
    ]
    texts += [re.sub(r"\{\w+\}", "", message) for message in script.values()]
    names = "Ctrl Shift Enter CSV Excel Parquet JSON Lines ARFF SVG HTML SQL app"
    assert english.english_words(" ".join(texts), names.split()) == []
