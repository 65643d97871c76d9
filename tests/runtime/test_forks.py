"""A child that is forked while another thread works does not wait for that thread."""

import multiprocessing
import os
import threading

import pytest

import gainwood as gw
from gainwood.model import fitted


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_a_cached_property_is_computed(monkeypatch):
    busy, idle = (gw.ID3Classifier().fit([[0], [1]], ["a", "b"]) for _ in range(2))
    entered, released, walker = threading.Event(), threading.Event(), fitted.Walker

    def slow_walker(tree):
        if tree is busy.tree_:
            entered.set()
            released.wait()
        return walker(tree)

    monkeypatch.setattr(fitted, "Walker", slow_walker)
    thread = threading.Thread(target=busy.predict_one, args=([0],))
    thread.start()
    child = multiprocessing.get_context("fork").Process(target=idle.predict_one, args=([1],))
    try:
        assert entered.wait(30)
        child.start()
        child.join(30)
        assert child.exitcode == 0
    finally:
        released.set()
        thread.join()
        child.kill()
