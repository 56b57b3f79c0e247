"""The workbench's addresses: its page, its scripts, and the functions that they call."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import anyio
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from lexc.report.site import shared_views
from lexc.workbench import review, rules, search, sentences, start, teach, versions
from lexc.workbench.calls import RemoteCall
from lexc.workbench.failures import failure_of
from lexc.workbench.guard import Guard
from lexc.workbench.jobs import Jobs
from lexc.workbench.workspace import Workspace

_STATIC = Path(__file__).with_name("static")
_PARTS = (start, search, sentences, rules, teach, review, versions)
# Only these files of django-ace are used. Neither it nor Django is imported.
_EDITOR_FILES = ("ace.js", "ext-language_tools.js", "ext-searchbox.js", "css/ace.css")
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
            return JSONResponse({"failure": vars(failure := failure_of(error))}, failure.status)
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
