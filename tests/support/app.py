"""The app on loopback, with a client that speaks to it as its page does."""

import http.client
import json
import threading
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from gainwood.app.server import Server
from gainwood.app.session import Session
from gainwood.app.store import Store, digest_of


class Client:
    def __init__(self, address):
        self.address, self.parts = address, urlsplit(address)
        self.table = self.view = None

    def send(self, method, path, body=None, headers=None, **query):
        """The status, headers and content of an answer. A path is taken from the app's address."""
        connection = http.client.HTTPConnection(self.parts.hostname, self.parts.port, timeout=120)
        path = path if path.startswith("/") else self.parts.path + path
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, f"{path}?{urlencode(query)}", body, headers or {})
        answer = connection.getresponse()
        content = answer.read()
        connection.close()
        is_json = answer.headers["Content-Type"] == "application/json"
        return answer.status, answer.headers, json.loads(content) if is_json else content

    def ask(self, method, path, body=None, status=200, **query):
        found, _, content = self.send(method, path, body, **query)
        assert found == status, content
        return content

    def upload(self, content, name="table.csv"):
        self.ask("PUT", "table", content, name=name)
        self.table = digest_of(content)

    def form(self, **options):
        fields = {name: v if isinstance(v, list) else [str(v)] for name, v in options.items()}
        return {"table": self.table, "fields": fields}

    def build(self, **options):
        self.ask("POST", "tree", self.form(**options))
        return self.refresh()

    def refresh(self):
        self.view = self.ask("GET", "tree")
        return self.view

    def edit(self, action, **step):
        step |= {"action": action, "revision": self.view["revision"]}
        self.view = self.ask("POST", "edit", step)
        return self.view

    def get(self, path, **query):
        return self.ask("GET", path, revision=self.view["revision"], **query)


@contextmanager
def running(folder, lang="en"):
    """A client of a server that keeps its files in `folder`, and opens the table left there."""
    session = Session(Store(folder), lang)
    if table := session.store.dropped_table():
        session.open(table)
    server = Server(session)
    thread = threading.Thread(target=server.run)
    thread.start()
    client = Client(server.guard.address)
    client.session, client.guard = session, server.guard
    try:
        yield client
    finally:
        server.stop()
        thread.join()
