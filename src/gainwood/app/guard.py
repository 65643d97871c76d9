"""Who may talk to the app: only its own page, opened by the person who started it."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gainwood.errors import InputError

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class TooLargeError(InputError):
    """A request's body is past its limit."""


class Guard:
    """Serves an application under ``/TOKEN/``, and refuses every other request.

    The token is in the path, since a cookie would also go to other ports of this machine. The Host
    check stops a site whose name has been pointed at loopback; the Origin check, a site's script.
    """

    def __init__(self, application: ASGIApp, port: int, refusal: str) -> None:
        self._application, self._refusal = application, refusal
        # A browser leaves out the default port.
        suffix = "" if port == 80 else f":{port}"
        self._hosts = (LOOPBACK + suffix, "localhost" + suffix)
        self._token = secrets.token_urlsafe(24)
        self._tickets: list[str] = []
        self.address = f"http://{self._hosts[0]}/{self._token}/"

    def ticket(self) -> str:
        """An address that leads to the app once. Other users can read a browser's command line."""
        self._tickets.append(secrets.token_urlsafe(24))
        return f"http://{self._hosts[0]}/{self._tickets[-1]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(scope) or self._application
        await answer({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers, given = Headers(scope=scope), scope["path"].partition("/")[2].partition("/")[0]
        host, origin = headers.get("host"), headers.get("origin")
        if host in self._hosts and origin in (None, f"http://{host}"):
            if _is_same(given, self._token):
                return None
            if any(_is_same(given, ticket) for ticket in self._tickets):
                self._tickets.remove(given)
                return RedirectResponse(f"/{self._token}/", 303)
        return PlainTextResponse(self._refusal, 403)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def read_body(request: Request, most_bytes: int, refusal: str) -> bytes:
    """A request's body, refused by its stated length or as soon as it grows past the limit."""
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise TooLargeError(refusal)
    chunks, size = [], 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > most_bytes:
            raise TooLargeError(refusal)
        chunks.append(chunk)
    return b"".join(chunks)
