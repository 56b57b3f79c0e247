"""Run what the page asks for: a call that it waits for, or a build that goes on without it.

A call's arguments come as JSON, and each result or failure goes back as a line of JSON.
"""

import json
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from inspect import Parameter, signature
from itertools import chain, count
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, Literal
from urllib.parse import quote

import anyio
from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from lexc.builds.build import Build
from lexc.corpus.options import Reading
from lexc.errors import ConflictError, LexcError
from lexc.model.source import RuleError
from lexc.system.workers import CancelledWorkError, cancellable
from lexc.workbench.messages import page_hints, page_text
from lexc.workbench.workspace import Workspace


@dataclass(frozen=True)
class Failure:
    """An error as the page shows it. `mistakes` are its places in rule text or a pattern."""

    status: int
    message: str
    hints: tuple[str, ...] = ()
    mistakes: list[dict[str, Any]] = field(default_factory=list)


def failure_of(error: Exception) -> Failure:
    match error:
        case RuleError():
            found = [
                mistake.record() for mistake in error.diagnostics if mistake.severity == "error"
            ]
            first = found[0]
            return Failure(HTTPStatus.BAD_REQUEST, first["message"], first["hints"], found)
        case ConflictError():
            return Failure(HTTPStatus.CONFLICT, error.message, error.hints)
        case LexcError():
            return Failure(
                HTTPStatus.BAD_REQUEST, page_text(error.message), page_hints(error.hints)
            )
        case OSError(strerror=str(cause)):
            place = f"{error.filename}: " if error.filename else ""
            return Failure(HTTPStatus.BAD_REQUEST, place + cause)
        case MemoryError():
            return Failure(HTTPStatus.BAD_REQUEST, "out of memory")
    traceback.print_exception(error)
    hint = "this is a fault of lexc; the terminal that runs `lexc serve` has the details"
    return Failure(HTTPStatus.INTERNAL_SERVER_ERROR, f"{type(error).__name__}: {error}", (hint,))


# Given the options that report its progress, builds a lexicon and returns the lexicon's name.
Work = Callable[[Reading], tuple[str, Build]]


@dataclass
class Job:
    """A build, which may read the corpus in several `passes`."""

    number: int
    lexicon: str
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    fraction: float = 0
    passes: int = 1
    warnings: list[str] = field(default_factory=list)
    failure: Failure | None = None
    built: dict[str, object] | None = None
    seconds_left: int | None = None

    def __post_init__(self) -> None:
        self._first_step: tuple[float, float] | None = None

    def advance(self, fraction: float) -> None:
        """The pace is measured from a pass's first step, as that one waits for a model to load."""
        is_new_pass = fraction < self.fraction
        self.passes += is_new_pass
        self.fraction = fraction
        if is_new_pass or not self._first_step:
            self._first_step = monotonic(), fraction
        start, done = self._first_step
        pace = (monotonic() - start) / (fraction - done) if fraction > done else None
        self.seconds_left = None if pace is None else round(pace * (1 - fraction))


class Jobs:
    """Runs builds, one at a time, which go on when their page is reloaded or closed."""

    def __init__(self) -> None:
        self.latest: Job | None = None
        self._numbers = count(1)
        self._stop = Event()
        self._lock = Lock()

    def start(self, lexicon: str, work: Work) -> Job:
        with self._lock:
            if self.latest and self.latest.state == "running":
                raise LexcError(f"{self.latest.lexicon} is being built", "wait for it, or stop it")
            self.latest = Job(next(self._numbers), lexicon)
            self._stop = Event()
            Thread(target=_run, args=(self.latest, work, self._stop)).start()
            return self.latest

    def cancel(self) -> None:
        self._stop.set()


def _run(job: Job, work: Work, stop: Event) -> None:
    def warn(doubt: object) -> None:
        job.warnings.append(page_text(str(doubt)))

    try:
        with cancellable(stop):
            job.lexicon, built = work({"on_progress": job.advance, "on_warning": warn})
    except CancelledWorkError:
        job.state = "cancelled"
    except Exception as error:
        job.failure = failure_of(error)
        job.state = "failed"
    else:
        shown = ("version", "is_new", "summary", "skipped", "moved_verdicts", "verdicts_to_review")
        job.built = {name: getattr(built, name) for name in shown}
        job.state = "done"


_MAX_REQUEST_BYTES = 64 << 20


@dataclass(frozen=True)
class Download:
    name: str
    content: Iterator[bytes]


class RemoteCall:
    """A function that the page calls. Its `workspace`, `jobs` or `desk` is filled in here.

    The function runs in a thread, and is cancelled when the page no longer waits for it. One that
    yields sends each result as it comes.
    """

    def __init__(self, function: Callable[..., Any], workspace: Workspace, jobs: Jobs) -> None:
        self._function = function
        self._workspace = workspace
        parameters = signature(function).parameters
        shared = {"workspace": workspace, "jobs": jobs}
        self._shared = {name: value for name, value in shared.items() if name in parameters}
        self._needs_desk = "desk" in parameters
        fields: dict[str, Any] = {"lexicon": (str, "")} | {
            name: (taken.annotation, ... if taken.default is Parameter.empty else taken.default)
            for name, taken in parameters.items()
            if name not in (*shared, "desk")
        }
        self._names = fields.keys() & parameters.keys()
        self._model = create_model("Given", __config__=ConfigDict(extra="forbid"), **fields)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        written = await _arguments_of(Request(scope, receive))
        stop = Event()

        async def notice_departure() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            stop.set()

        async def pass_on(message: Message) -> None:
            await send(message)

        def answer() -> None:
            with cancellable(stop):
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
        except CancelledWorkError:
            return
        except Exception as error:
            if has_begun and is_download:
                # Breaking off tells the browser that the file is not whole.
                return
            failure = failure_of(error)
            last = _line("failure", failure)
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
