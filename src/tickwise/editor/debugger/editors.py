"""The editor, for the assets that a game is running."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path

from starlette.websockets import WebSocket

from tickwise.data.errors import TickwiseError
from tickwise.editor.channel import Channel
from tickwise.editor.session import Session

_REFUSED = 1008


class Editors(Channel):
    """Hands each page to the session of the population that its address names.

    `locate(name)` gives that population's file, so a page never names one itself, and a function
    that loads its logic.
    """

    def __init__(
        self,
        locate: Callable[[str], tuple[Path, Callable[[], object]]],
        on_save: Callable[[], None],
    ) -> None:
        super().__init__({})
        self._locate = locate
        self._on_save = on_save
        self._sessions: dict[Path, Session] = {}
        self._lock = threading.Lock()

    async def serve(self, socket: WebSocket) -> None:
        try:
            session = await asyncio.to_thread(self._open, socket.query_params.get("edit", ""))
        except TickwiseError:
            await socket.close(_REFUSED)
            return
        stop_following = session.follow()
        try:
            await session.channel.serve(socket)
        finally:
            await asyncio.to_thread(stop_following)

    def _open(self, population: str) -> Session:
        path, load_logic = self._locate(population)
        with self._lock:
            if path not in self._sessions:
                self._sessions[path] = Session(path, load_logic, lambda _: self._on_save())
            return self._sessions[path]
