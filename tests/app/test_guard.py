"""Who is answered, and how much they may send."""

import os
import stat
from urllib.parse import urlsplit

import pytest

from gainwood import limits
from gainwood.app.server import Server
from gainwood.errors import InputError
from support.app import running


def test_it_listens_on_loopback_with_a_new_token_each_run(client, tmp_path):
    assert client.parts.hostname == "127.0.0.1"
    with running(tmp_path / "other") as other:
        assert other.parts.path != client.parts.path
        assert other.send("GET", client.parts.path + "start")[0] == 403
    with pytest.raises(InputError, match="Cannot listen on port"):
        Server(client.session, client.parts.port)


@pytest.mark.parametrize("path", ["/", "/start", "/tree", "/wrong/start", "/%C3%A9/", "//start"])
def test_nothing_is_answered_without_the_token(client, path):
    status, _, content = client.send("GET", path)
    assert status == 403
    assert client.parts.path.strip("/").encode() not in content


def test_another_host_or_origin_is_refused_even_with_the_token(client, loans):
    port = client.parts.port
    for headers in (
        {"Host": f"other.invalid:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://other.invalid"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert client.send("PUT", "table", loans, headers)[0] == 403
    assert client.session.table is None
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    status, headers, _ = client.send("GET", "start", None, own)
    assert status == 200
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"


def test_the_address_that_is_given_to_the_browser_works_once(client):
    ticket = urlsplit(client.guard.ticket()).path
    status, headers, _ = client.send("GET", ticket)
    assert (status, headers["Location"]) == (303, client.parts.path)
    assert client.send("GET", ticket)[0] == 403


def test_an_upload_past_the_limit_is_refused_by_its_length_or_as_it_comes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 1000)
    with running(tmp_path) as client:
        status, _, answer = client.send("PUT", "table", None, {"Content-Length": str(2**40)})
        assert status == 413
        assert "gainwood app FILE" in answer["problem"]
        assert client.send("PUT", "table", iter([b"a,b\n" * 200] * 2))[0] == 413
        assert client.session.table is None


def test_no_name_or_option_makes_it_read_or_write_a_file(client, tmp_path):
    secret = tmp_path / "secret.csv"
    secret.write_text("hidden,y\n1,a\n2,b\n")
    before = set(tmp_path.iterdir())
    for name in (str(secret), "../escaped.csv", "example:weather"):
        client.upload(b"x,y\n1,a\n2,b\n", name)
        preview = client.ask("PUT", "choices", client.form(test=secret))
        assert [name for name, _ in preview["names"]] == ["x", "y"]
    assert client.send("GET", "../secret.csv")[0] == 404
    assert set(tmp_path.iterdir()) == before


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_only_its_user_can_read_what_it_keeps(client):
    assert stat.S_IMODE(client.session.store.folder.stat().st_mode) == 0o700
