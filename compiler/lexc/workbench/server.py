"""Start the workbench on this machine's loopback address."""

import os
import secrets
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from lexc import api
from lexc.errors import LexcError
from lexc.workbench.app import workbench
from lexc.workbench.guard import HOST
from lexc.workbench.jobs import Jobs
from lexc.workbench.workspace import Workspace

# A browser keeps a page's storage by its port, so the same one is tried first each time.
_USUAL_PORT = 8392


def serve(
    lexicon: Path | None, port: int | None, *, opens: bool, announce: Callable[[str], None]
) -> None:
    """Answer until the process is interrupted."""
    workspace, jobs, token = Workspace(Path(), lexicon), Jobs(), secrets.token_urlsafe(24)
    with _listener(port) as listener:
        port = listener.getsockname()[1]
        server = web_server(workbench(workspace, jobs, token, port))
        announce(address := f"http://{HOST}:{port}/?token={token}")
        if opens:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        api.keep_pauses_short()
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
