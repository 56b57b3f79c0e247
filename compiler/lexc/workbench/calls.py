"""Let the page call a function: its arguments come as JSON, and each result as a line of JSON."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from inspect import Parameter, signature
from itertools import chain
from threading import Event
from typing import Any
from urllib.parse import quote

import anyio
from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from lexc import api
from lexc.errors import LexcError
from lexc.workbench.failures import failure_of
from lexc.workbench.jobs import Jobs
from lexc.workbench.workspace import Workspace

_MAX_REQUEST_BYTES = 64 << 20


@dataclass(frozen=True)
class Download:
    name: str
    content: Iterator[bytes]


class RemoteCall:
    """A parameter called `workspace`, `jobs` or `desk` is filled in here.

    The function runs in a thread, and is cancelled when the page no longer waits for it. One that
    yields sends each result as it comes.
    """

    def __init__(self, function: Callable[..., Any], workspace: Workspace, jobs: Jobs) -> None:
        self._function, self._workspace = function, workspace
        parameters = signature(function).parameters
        shared = {"workspace": workspace, "jobs": jobs}
        self._shared = {name: value for name, value in shared.items() if name in parameters}
        self._needs_desk = "desk" in parameters
        fields: dict[str, Any] = {"lexicon": (str, "")} | {
            name: (own.annotation, ... if own.default is Parameter.empty else own.default)
            for name, own in parameters.items()
            if name not in (*shared, "desk")
        }
        self._names = fields.keys() & parameters.keys()
        self._model = create_model("Given", __config__=ConfigDict(extra="forbid"), **fields)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        written, stop = await _arguments_of(Request(scope, receive)), Event()

        async def notice_departure() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            stop.set()

        async def pass_on(message: Message) -> None:
            await send(message)

        def answer() -> None:
            with api.cancellable(stop):
                for message in self._messages(written):
                    if stop.is_set():
                        break
                    anyio.from_thread.run(pass_on, message)

        try:
            async with anyio.create_task_group() as group:
                group.start_soon(notice_departure)
                await anyio.to_thread.run_sync(answer, abandon_on_cancel=True)
                group.cancel_scope.cancel()
        finally:
            stop.set()

    def _messages(self, written: bytes | None) -> Iterator[Message]:
        """The status is that of the first result. A later failure is the last line."""
        has_begun = is_download = False
        try:
            found = self._function(**self._checked(written))
            is_download = isinstance(found, Download)
            results = found if isinstance(found, Iterator) else [found]
            parts = found.content if is_download else map(partial(_line, "result"), results)
            for part in chain(parts, [b""]):
                if not has_begun:
                    has_begun = True
                    yield _head(200, found.name if is_download else None)
                yield {"type": "http.response.body", "body": part, "more_body": True}
            last = b""
        except api.CancelledWorkError:
            return
        except Exception as error:
            if has_begun and is_download:
                # Breaking off tells the browser that the file is not whole.
                return
            last = _line("failure", failure := failure_of(error))
            if not has_begun:
                yield _head(failure.status)
        yield {"type": "http.response.body", "body": last}

    def _checked(self, written: bytes | None) -> dict[str, Any]:
        if written is None:
            raise LexcError(f"the request has more than {_MAX_REQUEST_BYTES >> 20} MB")
        try:
            given: Any = self._model.model_validate_json(written)
        except ValidationError as error:
            first = error.errors()[0]
            raise LexcError(f"bad request: {json.dumps(first['loc'])}: {first['msg']}") from None
        desk = {"desk": self._workspace.desk(given.lexicon)} if self._needs_desk else {}
        return {name: getattr(given, name) for name in self._names} | self._shared | desk


async def _arguments_of(request: Request) -> bytes | None:
    """Return the request's body, or None if it is too large."""
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > _MAX_REQUEST_BYTES:
            return None
    return bytes(body)


def _line(kind: str, value: object) -> bytes:
    return to_json({kind: value}, inf_nan_mode="null") + b"\n"


def _head(status: int, download: str | None = None) -> Message:
    headers = {"content-type": "application/x-ndjson"}
    if download:
        saved_as = f"attachment; filename*=UTF-8''{quote(download, safe='')}"
        headers = {"content-type": "application/octet-stream", "content-disposition": saved_as}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    return {"type": "http.response.start", "status": int(status), "headers": encoded}
