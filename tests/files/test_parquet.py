"""Parquet as other tools write it: in folders, with row labels, and on a server."""

import os
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gainwood.errors import InputError
from gainwood.files.reading import read_table

SALES = pd.DataFrame({"region": ["north", "so uth", "north"], "n": [1, 2, 3], "sold": list("yny")})


def test_row_labels_are_not_a_column_and_never_come_last(tmp_path):
    dd.from_pandas(SALES, npartitions=2).to_parquet(tmp_path / "dask")
    assert read_table(tmp_path / "dask").columns == ["region", "n", "sold"]
    assert read_table(tmp_path / "dask" / "part.0.parquet").columns == ["region", "n", "sold"]
    SALES.set_index("region").to_parquet(tmp_path / "named.parquet")
    assert read_table(tmp_path / "named.parquet").columns == ["region", "n", "sold"]


def test_hive_partitions_are_the_first_columns(tmp_path):
    SALES.to_parquet(tmp_path, partition_cols=["region"])
    (tmp_path / "_SUCCESS").touch()
    assert read_table(tmp_path).sort("n").rows() == list(SALES.itertuples(index=False))


def test_columns_that_polars_cannot_read_can_be_ignored(tmp_path):
    wide, spans = tmp_path / "wide.parquet", tmp_path / "spans.parquet"
    pq.write_table(pa.table({"a": [1], "odd": pa.array([Decimal(1)], pa.decimal256(50, 2))}), wide)
    duckdb.sql("select 1 as a, interval 3 day as odd").write_parquet(str(spans))
    for path in (wide, spans):
        with pytest.raises(InputError, match=r"column 'odd'.*--ignore"):
            read_table(path)
        assert read_table(path, ignore="odd").rows() == [(1,)]


@pytest.fixture
def address(tmp_path, monkeypatch):
    """A server on this machine that gives one Parquet file under any name."""
    pl.from_pandas(SALES).write_parquet(tmp_path / "sales.parquet")
    content = (tmp_path / "sales.parquet").read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            first, _, last = self.headers.get("Range", "=0-").partition("=")[2].partition("-")
            start = int(first) if first else max(len(content) - int(last), 0)
            part = content[start : int(last) + 1 if first and last else None]
            self.send_response(206 if "Range" in self.headers else 200)
            self.send_header("Content-Length", str(len(part)))
            self.send_header(
                "Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(content)}"
            )
            self.end_headers()
            return part

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("kind", [str, Path])
def test_remote_parquet_is_read_and_any_other_remote_file_is_refused(address, kind):
    assert read_table(kind(f"{address}/sales.parquet"))["n"].to_list() == [1, 2, 3]
    with pytest.raises(InputError, match=f"^{address}/sales.csv is a remote path"):
        read_table(kind(f"{address}/sales.csv?token=secret"))


def test_an_s3_address_goes_to_polars_with_the_environments_settings(address, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    # With an endpoint, keys and a region all given, no other host is asked for any of them.
    settings = {"ENDPOINT_URL": address, "ALLOW_HTTP": "true", "REGION": "us-east-1"}
    settings |= {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}
    for name, value in (settings | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    assert read_table(Path("s3://bucket/sales.parquet"))["n"].to_list() == [1, 2, 3]
