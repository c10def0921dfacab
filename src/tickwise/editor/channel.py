"""A WebSocket on which a page makes requests and hears news. Its other end is `channel.ts`."""

import asyncio
import contextlib
import inspect
import json
import logging
from collections.abc import Callable, Mapping
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from tickwise.data.errors import TickwiseError

MAX_MESSAGE_BYTES = 4 * 1024 * 1024

_BAD_MESSAGE = 1008
_log = logging.getLogger("tickwise.editor")


class RefusalError(TickwiseError):
    """A request that was turned down, with `details` that help the page ask a better one."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


def call(function: Callable[..., Any], name: str, /, *args: object, **kwargs: object) -> Any:
    """Calls `function` with arguments that came from a page, refusing any that do not fit."""
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise RefusalError(f"{name}: {error}") from None
    return function(*args, **kwargs)


class _Page:
    """The news that one page has not yet been sent: only the newest on each topic."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self._news: dict[str, object] = {}
        self._has_news = asyncio.Event()

    def post(self, topic: str, data: object) -> None:
        self._news[topic] = data
        self._has_news.set()

    async def deliver(self, socket: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            while await self._has_news.wait():
                self._has_news.clear()
                while self._news:
                    topic = next(iter(self._news))
                    await socket.send_text(_encode({"news": topic, "data": self._news.pop(topic)}))


class Channel:
    """Answers each page's requests in order, by calling `methods` on a worker thread.

    A method takes the request's parameters as keywords and returns plain data. The text of a
    TickwiseError that it raises is shown to the user.
    """

    def __init__(self, methods: Mapping[str, Callable[..., object]]) -> None:
        self._methods = methods
        self._pages: tuple[_Page, ...] = ()

    @property
    def pages(self) -> int:
        """How many are connected."""
        return len(self._pages)

    def publish(self, topic: str, data: object) -> None:
        """Tells every page, from any thread, without waiting. A slow page misses older news."""
        for page in self._pages:
            # The server may have stopped since the page was listed.
            with contextlib.suppress(RuntimeError):
                page.loop.call_soon_threadsafe(page.post, topic, data)

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        page = _Page()
        self._pages += (page,)
        delivery = asyncio.create_task(page.deliver(socket))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                request = _decode(message.get("text"))
                if request is None:
                    await socket.close(_BAD_MESSAGE, "expected {id, method, params} in JSON")
                    return
                await socket.send_text(await asyncio.to_thread(self._answer, *request))
        except (WebSocketDisconnect, asyncio.CancelledError):
            # The page has left, or the server is closing.
            pass
        finally:
            delivery.cancel()
            self._pages = tuple(other for other in self._pages if other is not page)

    def _answer(self, number: int, method: str, params: dict[str, Any]) -> str:
        try:
            if method not in self._methods:
                raise RefusalError(f'there is no request "{method}"')
            return _encode({"id": number, "result": call(self._methods[method], method, **params)})
        except TickwiseError as error:
            text, details = str(error), getattr(error, "details", {})
        except Exception as error:
            # The user's unsaved work is in this process, so it must outlive a fault.
            _log.exception("the request %r failed", method)
            text, details = f"Tickwise failed, and its terminal has the details: {error!r}", {}
        return _encode({"id": number, "error": text, "details": details})


def _encode(message: object) -> str:
    return json.dumps(message, separators=(",", ":"), allow_nan=False)


def _decode(text: str | None) -> tuple[int, str, dict[str, Any]] | None:
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(text or ""):
            case {"id": int(number), "method": str(method), "params": dict(params)}:
                return number, method, params
    return None
