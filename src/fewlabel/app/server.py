"""Starting and ending the server."""

import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import uvicorn

from fewlabel.app.guard import HOST, Access, Guard
from fewlabel.app.routes import application
from fewlabel.errors import InputError
from fewlabel.messages import Message, current_voice
from fewlabel.session.workspace import Workspace
from fewlabel.sheets.options import FillOptions, PathLike

_LAST_PORT = 65_535


def serve(
    file: PathLike | None,
    label: str | None,
    *,
    demo: bool,
    port: int,
    announce: Callable[[str], None],
    **options: Any,
) -> None:
    """Serve the page until Ctrl-C. ``announce`` gets its address, once it can be opened.

    The options are those of `fewlabel.workflows.fill`.
    """
    settings = FillOptions(**options)
    if settings.scheduler is not None:
        raise InputError(Message("page_without_cluster"))
    if demo and file is not None:
        raise InputError(Message("demo_with_file"))
    with _listening(port) as listener, closing(Workspace(settings)) as workspace:
        if demo:
            workspace.take_demo()
        elif file is not None:
            workspace.take_table(Path(file), label)
        access = Access(listener.getsockname()[1])
        app = Guard(
            application(workspace, access, lambda: server.should_exit), access, current_voice()
        )
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,  # it would hold the token
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        with suppress(KeyboardInterrupt):
            announce(access.address)
            server.run([listener])


def _listening(port: int) -> socket.socket:
    """A socket of this machine alone. Port 0 is any that is free."""
    if not 0 <= port <= _LAST_PORT:
        raise InputError(Message("bad_port", port=port))
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(Message("bad_port", port=port)) from error
