"""The workbench's addresses, and the server that answers them on the loopback address."""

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
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from lexc.errors import LexcError
from lexc.report.site import shared_views
from lexc.system.process import keep_pauses_short
from lexc.workbench import review, rules, search, start, teach, versions
from lexc.workbench.calls import Jobs, RemoteCall, failure_of
from lexc.workbench.guard import HOST, Guard
from lexc.workbench.workspace import Workspace

_STATIC = Path(__file__).with_name("static")
_PARTS = (start, search, rules, teach, review, versions)
# Only these files of django-ace are used. Neither it nor Django is imported.
_EDITOR_FILES = ("ace.js", "ext-language_tools.js", "ext-searchbox.js", "css/ace.css")
# A browser keeps a page's storage by its port, so the same one is tried first each time.
_USUAL_PORT = 8392
_TYPES = {".js": "text/javascript", ".css": "text/css"}


def workbench(workspace: Workspace, jobs: Jobs, token: str, port: int) -> ASGIApp:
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
        Mount("/static", _Scripts(directory=_STATIC)),
    ]
    first = Route("/", lambda _: HTMLResponse(page))
    return Guard(Starlette(routes=[first, Mount(f"/{token}", routes=routes)]), token, port)


def _calls(workspace: Workspace, jobs: Jobs) -> Iterator[BaseRoute]:
    for part in _PARTS:
        for function in part.CALLS:
            path = f"/{part.__name__.rpartition('.')[2]}/{function.__name__}"
            yield Route(path, RemoteCall(function, workspace, jobs), methods=["POST"])


def _borrowed_files() -> Iterator[BaseRoute]:
    """The report's views and style sheet, and the Ace editor."""

    def route(path: str, content: str | bytes) -> Route:
        return Route(path, lambda _: Response(content, media_type=_TYPES[Path(path).suffix]))

    for name, text in shared_views().items():
        yield route(f"/report/{name}", text)
    ace = Path(str(distribution("django-ace").locate_file("django_ace/static/django_ace/ace")))
    for name in _EDITOR_FILES:
        yield route(f"/ace/{name}", (ace / name).read_bytes())
    yield Mount("/ace/css", StaticFiles(directory=ace / "css"))


class _Scripts(StaticFiles):
    """Windows may have another type on record for scripts, which a browser would refuse."""

    def file_response(self, full_path: object, *_: object, **__: object) -> Response:
        path = Path(str(full_path))
        return FileResponse(path, media_type=_TYPES.get(path.suffix))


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
