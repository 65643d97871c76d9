"""A file is read in chunks when it outgrows the memory that the process may really use."""

from types import SimpleNamespace

import proclimits

from gainwood.files import chunks
from gainwood.files.options import ReadOptions


def test_a_containers_limit_counts_before_the_machines_memory(tmp_path, monkeypatch):
    path = tmp_path / "rows.csv"
    path.write_text("a,b\n" * 2**19)
    assert 2**26 < chunks.memory_bytes() < float("inf")
    assert not chunks.is_partitioned(path, ReadOptions())
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=2**22))
    assert chunks.is_partitioned(path, ReadOptions())
