"""The processes that one page follows. It reaches them all through its own debugger."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from starlette.websockets import WebSocket

from tickwise.data.errors import TickwiseError
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.debugger.comparison import Ask, Comparison
from tickwise.editor.debugger.remote import Remote
from tickwise.editor.view import Json

_MOST_FOLLOWED = 16


class _Process(NamedTuple):
    name: str
    ask: Ask
    remote: Remote | None = None


class Processes(Channel):
    """Process 0 is this one, whose requests are `own`. The others are let go with the last page."""

    def __init__(self, own: Mapping[str, Callable[..., object]]) -> None:
        requests = (self.survey, self.add, self.remove)
        super().__init__({each.__name__: each for each in requests})
        self._all = {0: _Process("this process", lambda name, **params: own[name](**params))}
        self._numbers = count(1)
        self._compared: tuple[list[int], Comparison] | None = None
        self._lock = threading.Lock()

    def follow(self, remote: Remote, name: str | None) -> None:
        """An address that is followed already only takes the new name."""
        known = (n for n, p in self._all.items() if p.remote and p.remote.token == remote.token)
        number = next(known, None)
        if number is None and len(self._all) > _MOST_FOLLOWED:
            raise RefusalError(f"a debugger can follow at most {_MOST_FOLLOWED} other processes")
        if number is None:
            number = next(self._numbers)
        else:
            self.remove(number)
        process = _Process(name or f"process {number + 1}", remote.ask, remote)
        self._all, self._compared = self._all | {number: process}, None

    def add(self, url: str, name: str = "") -> None:
        """For the page, which is told at once if nothing answers."""
        remote = Remote(url)
        try:
            remote.ask("extent")
            self.follow(remote, str(name))
        except TickwiseError:
            remote.hang_up()
            raise

    def remove(self, process: int) -> None:
        self._remote(process).hang_up()
        self._all = {number: each for number, each in self._all.items() if number != process}

    def relay(self, process: int, method: str, params: Json) -> Any:
        """Passes a page's request on to another process."""
        answer = self._remote(process).ask(method, **params)
        if method == "look" and answer:
            # This server's editor has only this process's assets.
            answer["status"]["editable"] = []
        return answer

    def survey(self) -> Json:
        """Where each process is, and how far those that answer have been compared."""
        followed = self._all
        if len(followed) == 1:
            return {"processes": [], "comparison": None}
        views = [
            {"number": number, "name": each.name, **_extent(each)}
            for number, each in followed.items()
        ]
        answering = [each for each in views if "oldest" in each]
        numbers, outcome = [each["number"] for each in answering], None
        if len(numbers) > 1:
            # A process may end, or drop a tick, in the middle. The next survey goes on.
            with self._lock, suppress(TickwiseError):
                compared = self._compared
                if compared is None or compared[0] != numbers:
                    asks = [followed[number].ask for number in numbers]
                    compared = self._compared = numbers, Comparison(asks)
                names = [each["name"] for each in answering]
                outcome = compared[1].update(answering) | {"names": names}
        return {"processes": views, "comparison": outcome}

    def hang_up(self) -> None:
        for each in self._all.values():
            if each.remote:
                each.remote.hang_up()

    async def serve(self, socket: WebSocket) -> None:
        try:
            await super().serve(socket)
        finally:
            if not self.pages:
                with suppress(asyncio.CancelledError):
                    await asyncio.to_thread(self.hang_up)

    def _remote(self, process: object) -> Remote:
        found = self._all.get(process) if type(process) is int else None
        if found is None or found.remote is None:
            raise RefusalError("that process is not followed", stalled=True)
        return found.remote


def _extent(process: _Process) -> Json:
    try:
        extent: Json = process.ask("extent")
    except RefusalError as error:
        return {"mode": "gone" if error.details.get("gone") else "stalled"}
    return extent
