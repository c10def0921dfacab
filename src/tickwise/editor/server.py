"""Serves the page and its channels on the loopback address, from a thread of its own."""

import secrets
import shutil
import socket
import threading
from collections.abc import Mapping
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute

from tickwise.data.errors import TickwiseError
from tickwise.editor.access import LOOPBACK, AccessControl
from tickwise.editor.channel import MAX_MESSAGE_BYTES, Channel

BUNDLE = Path(__file__).parent / "static"
# A browser keeps its preferences for each port, so the same one is tried first.
USUAL_PORT = 8642

# The only files that are ever served. Windows may guess their types wrongly.
_FILES = {
    "index.html": "text/html",
    "page.css": "text/css",
    "page.js": "text/javascript",
    "THIRD-PARTY-NOTICES.txt": "text/plain",
}


def require_bundle() -> None:
    """Raises TickwiseError, saying what is missing, if the page was not built."""
    if all((BUNDLE / name).is_file() for name in _FILES):
        return
    cause = "" if shutil.which("npm") else ", and Node.js is not installed (npm is not on the PATH)"
    raise TickwiseError(
        f"this copy of Tickwise was installed without the editor's page{cause}. Building the page "
        "needs Node.js 20 (from 20.19), or 22.12 or later. "
        "With that, install Tickwise again with --force-reinstall "
        '--no-cache-dir, or in an editable clone run "npm ci" and "npm run build" in web/'
    )


class Server:
    """Listens from the moment it is made until `close`. Each channel is at `url` plus its name.

    `port` is None for the usual one if that is free, and 0 for any.
    """

    def __init__(self, channels: Mapping[str, Channel], port: int | None = None) -> None:
        require_bundle()
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        token = secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK}:{self.port}/{token}/"
        routes = [
            *(WebSocketRoute(f"/{name}", channel.serve) for name, channel in channels.items()),
            Route("/", _file),
            Route("/{name}", _file),
        ]
        config = uvicorn.Config(
            AccessControl(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, self.port),
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), name="tickwise-server", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        # A request that is still being answered is cancelled at once, and not logged as overdue.
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()
        self._socket.close()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        reason = "it is in use or not allowed" if isinstance(error, OSError) else "there is none"
        message = f"cannot listen on port {port}: {reason}. Choose another, or leave it out"
        raise TickwiseError(message) from error


def _file(request: Request) -> Response:
    name = request.path_params.get("name", "index.html")
    if name not in _FILES:
        return PlainTextResponse("There is no such file.", 404)
    return FileResponse(BUNDLE / name, media_type=_FILES[name])
