"""The app's addresses, and the server that answers at them."""

import logging
import socket
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from gainwood import limits
from gainwood.app import downloads, screens
from gainwood.app.choices import choices_of
from gainwood.app.guard import LOOPBACK, Guard, TooLargeError, read_body
from gainwood.app.node import node_arithmetic, node_details
from gainwood.app.session import Session
from gainwood.app.steps import StepRequest
from gainwood.app.store import TableBytes
from gainwood.app.workbench import Workbench
from gainwood.errors import InputError
from gainwood.tree import model_file
from gainwood.tree.file_format import FORMAT
from gainwood.words.catalogue import say
from gainwood.words.values import printable, show_count

_LONGEST_NAME = 200
_MODEL_HEAD_BYTES = 40
_SECONDS_TO_FINISH = 2


class _StaleError(InputError):
    """A request is about a tree that has since changed."""


class _Form(msgspec.Struct):
    table: str
    fields: dict[str, list[str]]


class _NodeQuery(msgspec.Struct):
    revision: str
    node: int
    column: int | None = None


class _Handlers:
    """Each takes a request's query and body, and gives a response or what to send as JSON.

    A slow job that needs nothing more of the session is given as a function, to be called unlocked.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        # One job at a time: all tabs share the session.
        self._lock = threading.Lock()

    def home(self, query: dict[str, str], body: bytes) -> Response:
        if self.session.workbench is None:
            return RedirectResponse("setup", 303)
        return HTMLResponse(screens.workbench_screen(self.session))

    def start(self, query: dict[str, str], body: bytes) -> Response:
        return HTMLResponse(screens.start_screen(self.session))

    def setup(self, query: dict[str, str], body: bytes) -> Response:
        if self.session.table is None:
            return RedirectResponse("start", 303)
        return HTMLResponse(screens.setup_screen(self.session))

    def put_table(self, query: dict[str, str], body: bytes) -> Any:
        if self.session.table is not None and FORMAT.encode() in body[:_MODEL_HEAD_BYTES]:
            return self.put_model(query, body)  # A saved model was dropped on its table.
        self.session.open_dropped(TableBytes(_name(query), body))
        return {"next": "./"}

    def post_previous(self, query: dict[str, str], body: bytes) -> Any:
        if self.session.previous is not None:
            self.session.open(self.session.previous)
        return {"next": "./"}

    def delete_table(self, query: dict[str, str], body: bytes) -> Any:
        self.session.forget()
        return {"next": "start"}

    def put_model(self, query: dict[str, str], body: bytes) -> Any:
        self.session.model = model_file.from_json(body, _name(query))
        return {"next": "setup"}

    def delete_model(self, query: dict[str, str], body: bytes) -> Any:
        self.session.model = None
        return {"next": "setup"}

    def put_choices(self, query: dict[str, str], body: bytes) -> Any:
        self._choose(body)
        return screens.preview_parts(self.session)

    def post_tree(self, query: dict[str, str], body: bytes) -> Any:
        self._choose(body)
        self.session.build()
        return {"next": "./"}

    def get_tree(self, query: dict[str, str], body: bytes) -> Any:
        workbench = self.session.workbench
        if workbench and workbench.revision == query.get("revision"):
            return {"revision": workbench.revision}
        return screens.tree_view(self.session)

    def get_node(self, query: dict[str, str], body: bytes) -> Any:
        asked = msgspec.convert(query, _NodeQuery, strict=False)
        return node_details(self._workbench(asked.revision), asked.node, asked.column)

    def get_arithmetic(self, query: dict[str, str], body: bytes) -> Any:
        asked = msgspec.convert(query, _NodeQuery, strict=False)
        workbench = self._workbench(asked.revision)
        return partial(node_arithmetic, workbench.tree, workbench.rows, asked.node, workbench.lang)

    def post_edit(self, query: dict[str, str], body: bytes) -> Any:
        step = msgspec.json.decode(body, type=StepRequest)
        self._workbench(step.revision).take(step)
        return screens.tree_view(self.session)

    def download(self, query: dict[str, str], body: bytes) -> Response:
        workbench = self._workbench(query.get("revision"))
        name, content = downloads.file_of(workbench, query["kind"], query.get("dialect"))
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    def _choose(self, body: bytes) -> None:
        session, form = self.session, msgspec.json.decode(body, type=_Form)
        if session.table is None or session.table.digest != form.table:
            raise InputError(say(session.lang, "app.refusal.stale_table"))
        session.choices = choices_of(form.fields)

    def _workbench(self, revision: str | None) -> Workbench:
        workbench = self.session.workbench
        if workbench is None or workbench.revision != revision:
            raise _StaleError(say(self.session.lang, "app.refusal.stale"))
        return workbench

    def endpoint(
        self, handler: Callable[[dict[str, str], bytes], Any], most_bytes: int
    ) -> Callable[[Request], Awaitable[Response]]:
        """A handler as Starlette calls one. It runs on a thread, and its failures become JSON."""
        lang = self.session.lang
        too_large = say(lang, "app.refusal.too_large", megabytes=show_count(most_bytes >> 20, lang))

        def answer(query: dict[str, str], body: bytes) -> Response:
            with self._lock:
                try:
                    result = handler(query, body)
                except _StaleError as error:
                    return _json(
                        {"problem": str(error), "view": screens.tree_view(self.session)}, 409
                    )
            if isinstance(result, Response):
                return result
            return _json(result() if callable(result) else result)

        async def respond(request: Request) -> Response:
            try:
                body = await read_body(request, most_bytes, too_large)
                query = {**request.query_params, **request.path_params}
                return await run_in_threadpool(answer, query, body)
            except Exception as error:
                problem, status = _explain(error, lang)
                return _json({"problem": printable(problem)}, status)

        return respond


def _explain(error: Exception, lang: str) -> tuple[str, int]:
    """A failure's message, as the command line would give it, and its status."""
    if isinstance(error, InputError):
        return str(error), 413 if isinstance(error, TooLargeError) else 400
    if isinstance(error, msgspec.DecodeError | ClientDisconnect):
        return say(lang, "app.refusal.request", reason=error), 400
    if isinstance(error, OSError):
        return f"{error.filename or 'gainwood'}: {error.strerror or error}", 500
    logging.getLogger("gainwood.app").error("A request failed.", exc_info=error)
    return say(lang, "app.refusal.failed"), 500


def _json(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _name(query: dict[str, str]) -> str:
    return printable(query.get("name") or "table")[-_LONGEST_NAME:]


def _application(session: Session) -> Starlette:
    handlers = _Handlers(session)

    def route(method: str, path: str, handler: Any, most_bytes: int = 0) -> Route:
        most_bytes = most_bytes or limits.MAX_FORM_BYTES
        return Route(path, handlers.endpoint(handler, most_bytes), methods=[method])

    return Starlette(
        routes=[
            route("GET", "/", handlers.home),
            route("GET", "/start", handlers.start),
            route("GET", "/setup", handlers.setup),
            route("PUT", "/table", handlers.put_table, limits.MAX_UPLOAD_BYTES),
            route("DELETE", "/table", handlers.delete_table),
            route("POST", "/previous", handlers.post_previous),
            route("PUT", "/model", handlers.put_model, limits.MAX_MODEL_BYTES),
            route("DELETE", "/model", handlers.delete_model),
            route("PUT", "/choices", handlers.put_choices),
            route("POST", "/tree", handlers.post_tree),
            route("GET", "/tree", handlers.get_tree),
            route("GET", "/node", handlers.get_node),
            route("GET", "/arithmetic", handlers.get_arithmetic),
            route("POST", "/edit", handlers.post_edit),
            route("GET", "/download/{kind}", handlers.download),
        ]
    )


class Server:
    """Listens on loopback from the moment that it is made, and answers while it `run`s."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Leave out --port to take any."
            ) from error
        # Or each small answer would wait for the browser to acknowledge its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        refusal = say(session.lang, "app.refusal.guard")
        self.guard = Guard(_application(session), self._socket.getsockname()[1], refusal)
        config = uvicorn.Config(
            self.guard,
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until Ctrl+C, or until `stop` is called."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
