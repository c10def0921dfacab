"""The debugger of another process, asked as its own page would ask it."""

import json
import re
import socket
import threading
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

from tickwise.editor.access import LOOPBACK, LOOPBACK_HOST
from tickwise.editor.channel import RefusalError

_ADDRESS = re.compile(rf"http://({LOOPBACK_HOST})/([\w-]+)/(\?.*)?", re.ASCII)
_CONNECTING_SECONDS = 5.0
# A recording may have far to play before it can answer.
_ANSWERING_SECONDS = 60.0


class Remote:
    """It connects when it is first asked, and then counts as a page there until `hang_up`."""

    def __init__(self, url: str) -> None:
        found = _ADDRESS.fullmatch(str(url).strip())
        port = int(found[1].partition(":")[2] or 80) if found else 0
        if not found or not 0 < port < 65536:
            raise RefusalError(
                f"that is not the address of a debugger on {LOOPBACK}. Give the whole address that "
                "the other process printed. For one on another machine, forward its port first"
            )
        self._host, self.token, self._port = found[1], found[2], port
        self._connection: ClientConnection | None = None
        self._lock = threading.Lock()

    def ask(self, method: str, /, **params: object) -> Any:
        with self._lock:
            try:
                connection = self._connection = self._connection or self._connect()
                connection.send(json.dumps({"id": 1, "method": method, "params": params}))
                answer = json.loads(connection.recv(_ANSWERING_SECONDS))
            except (OSError, ValueError, WebSocketException) as error:
                self.hang_up()
                message = f"no debugger answers at port {self._port} with that address"
                raise RefusalError(message, stalled=True, gone=True) from error
        if "error" in answer:
            raise RefusalError(answer["error"], **answer["details"])
        return answer["result"]

    def hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _connect(self) -> ClientConnection:
        # With a socket of its own, it uses no proxy and follows no redirection.
        own = socket.create_connection((LOOPBACK, self._port), _CONNECTING_SECONDS)
        own.settimeout(None)
        own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return connect(
            f"ws://{self._host}/{self.token}/debugger",
            sock=own,
            origin=Origin(f"http://{self._host}"),
            open_timeout=_CONNECTING_SECONDS,
            close_timeout=1,
            max_size=None,
        ).__enter__()
