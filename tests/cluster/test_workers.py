"""A real cluster: two worker processes that listen on 127.0.0.1 only."""

import os
import signal

import dask
import dask.dataframe as dd
import distributed
import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.cluster.source import DaskSource
from gainwood.engine.shards import ShareMissing
from support.partitions import assert_same_tree, mixed_table


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("workers"))
    with (
        dask.config.set({"gainwood.rows-in-memory": 5000, "temporary-directory": folder}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frame():
    return mixed_table(16_000, gaps=0.03).drop(columns=["amount", "town"])


@pytest.fixture(scope="module")
def folder(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for at in range(4):
        frame.iloc[at::4].to_parquet(folder / f"{at}.parquet", index=False)
    return folder


def test_the_command_line_uses_the_scheduler(client, frame, folder, tmp_path):
    path, address = tmp_path / "model.json", client.scheduler.address
    options = ["-a", "id3", "--max-depth", "3", "--no-quality", "-o", str(path)]
    assert run(["fit", str(folder), "--scheduler", address, *options]) == 0
    whole = gw.ID3Classifier(max_depth=3).fit(frame.drop(columns="label"), frame["label"])
    assert_same_tree(gw.load(path).tree_, whole.tree_)
    assert any("encode-alone" in name for name in client.cluster.scheduler.task_prefixes)


def test_killing_a_worker_in_mid_fit_gives_the_same_tree(client, frame, folder, monkeypatch):
    ask, killed = DaskSource.ask, []

    def ask_then_kill(source, questions):
        answers = ask(source, questions)
        if not killed and any(isinstance(question, ShareMissing) for question in questions):
            held = client.has_what()
            busiest = max(held, key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid, workers=[busiest])[busiest])
            os.kill(killed[0], signal.SIGKILL)
        return answers

    monkeypatch.setattr(DaskSource, "ask", ask_then_kill)
    survived = gw.C45Classifier().fit(dd.read_parquet(folder), "label")
    whole = gw.C45Classifier().fit(frame.drop(columns="label"), frame["label"])
    assert killed
    assert_same_tree(survived.tree_, whole.tree_)
