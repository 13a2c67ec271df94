"""A viser server on loopback that only its own page can talk to."""

from collections.abc import Callable
from contextlib import redirect_stdout
from http import HTTPStatus
from io import StringIO
from typing import Any
from unittest.mock import patch

import viser
from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

type Handler = Callable[[ServerConnection, Request], Response | None]


def start_server(port: int) -> viser.ViserServer:
    """On that port, or the next free one."""

    def guarded_serve(*arguments: Any, process_request: Handler, **options: Any) -> Any:
        return serve(*arguments, process_request=_guarded(process_request), **options)

    # viser takes a socket from any page, and has no hook to refuse one.
    with patch("websockets.asyncio.server.serve", guarded_serve), redirect_stdout(StringIO()):
        server = viser.ViserServer("127.0.0.1", port, "Pickplay", verbose=False)
    server.gui.configure_theme(show_logo=False, show_share_button=False)
    server.gui.main_panel.dock_right()
    return server


def _guarded(answer: Handler) -> Handler:
    def guard(connection: ServerConnection, request: Request) -> Response | None:
        host = ",".join(request.headers.get_all("Host"))
        origins = request.headers.get_all("Origin")
        # Another site can make its own name lead to 127.0.0.1. Any port will do, for a tunnel.
        is_ours = host.rpartition(":")[0] in ("127.0.0.1", "localhost")
        if not is_ours or ("Upgrade" in request.headers and origins != [f"http://{host}"]):
            return connection.respond(
                HTTPStatus.FORBIDDEN, "Only Pickplay's own page may connect.\n"
            )
        if "?" in request.path:  # A query can make the page run another server's scripts.
            response = connection.respond(HTTPStatus.SEE_OTHER, "")
            response.headers["Location"] = "/"
            return response
        if (page := answer(connection, request)) is not None:
            page.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
        return page

    return guard
