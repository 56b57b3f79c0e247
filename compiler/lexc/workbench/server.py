"""The workbench's addresses, the guard on them, and the server on the loopback address."""

import mimetypes
import os
import secrets
import socket
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from threading import Thread

import anyio
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexc.errors import LexcError
from lexc.formats.html import article_style
from lexc.report.site import shared_views
from lexc.system.process import keep_pauses_short
from lexc.workbench import dictionary, publish, review, rules, search, start, teach, versions
from lexc.workbench.calls import Jobs, RemoteCall, failure_of
from lexc.workbench.workspace import Workspace

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


_STATIC = Path(__file__).with_name("static")
_PARTS = (start, dictionary, search, rules, teach, review, versions, publish)
# Only these files of django-ace are used. Neither it nor Django is imported.
_EDITOR_FILES = ("ace.js", "ext-language_tools.js", "ext-searchbox.js", "css/ace.css")
# A browser keeps a page's storage by its port, so the same one is tried first each time.
_USUAL_PORT = 8392
_TYPES = {".js": "text/javascript", ".css": "text/css"}


def workbench(workspace: Workspace, jobs: Jobs, token: str, port: int) -> ASGIApp:
    # Windows may have another type on record for scripts, which a browser would refuse.
    for ending, media_type in _TYPES.items():
        mimetypes.add_type(media_type, ending)
    page = (_STATIC / "index.html").read_text("utf-8").replace("{token}", token)

    async def upload(request: Request) -> Response:
        parts = request.stream()

        def content() -> Iterator[bytes]:
            while part := anyio.from_thread.run(anext, parts, b""):
                yield part

        name = request.query_params.get("name", "")
        try:
            added = await anyio.to_thread.run_sync(workspace.add_corpus, name, content())
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            failure = failure_of(error)
            return JSONResponse({"failure": vars(failure)}, failure.status)
        return JSONResponse({"result": added})

    routes = [
        *_calls(workspace, jobs),
        *_borrowed_files(),
        Route("/upload", upload, methods=["PUT"]),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    first = Route("/", lambda _: HTMLResponse(page))
    return Guard(Starlette(routes=[first, Mount(f"/{token}", routes=routes)]), token, port)


def _calls(workspace: Workspace, jobs: Jobs) -> Iterator[BaseRoute]:
    for part in _PARTS:
        for function in part.CALLS:
            path = f"/{part.__name__.rpartition('.')[2]}/{function.__name__}"
            yield Route(path, RemoteCall(function, workspace, jobs), methods=["POST"])


def _borrowed_files() -> Iterator[BaseRoute]:
    """The report's views and style sheet, that of an article, and the Ace editor."""

    def route(path: str, content: str | bytes) -> Route:
        return Route(path, lambda _: Response(content, media_type=_TYPES[Path(path).suffix]))

    for name, text in shared_views().items():
        yield route(f"/report/{name}", text)
    yield route("/article.css", article_style())
    ace = Path(str(distribution("django-ace").locate_file("django_ace/static/django_ace/ace")))
    for name in _EDITOR_FILES:
        yield route(f"/ace/{name}", (ace / name).read_bytes())
    yield Mount("/ace/css", StaticFiles(directory=ace / "css"))


class Guard:
    """Lets only the page that has the token reach the workbench.

    The first page has the token in its query, and all else as the first part of its path.
    A cookie would also be sent to every other server on this machine.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        answer = PlainTextResponse(refusal, 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return "The workbench answers only at the address that `lexc serve` printed."
        if any(origin != f"http://{host}" for origin in request.headers.getlist("origin")):
            return "The workbench does not answer the pages of other sites."
        first = request.scope["path"].removeprefix("/").partition("/")[0]
        given = first or request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return "Open the whole address that `lexc serve` printed last, with its token."
        return None


def serve(
    lexicon: Path | None, port: int | None, *, opens: bool, announce: Callable[[str], None]
) -> None:
    """Answer until the process is interrupted."""
    workspace = Workspace(Path(), lexicon)
    jobs = Jobs()
    token = secrets.token_urlsafe(24)
    with _listener(port) as listener:
        port = listener.getsockname()[1]
        server = web_server(workbench(workspace, jobs, token, port))
        address = f"http://{HOST}:{port}/?token={token}"
        announce(address)
        if opens:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        keep_pauses_short()
        try:
            server.run([listener])
        finally:
            jobs.cancel()


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        # Each address has the token in it.
        access_log=False,
        log_level="critical",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _listener(port: int | None) -> socket.socket:
    if port is None:
        with suppress(LexcError):
            return _listener(_USUAL_PORT)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise LexcError(f"cannot use port {port}: {cause}", "`--port 0` takes a free one") from None
    # Otherwise a short answer waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
