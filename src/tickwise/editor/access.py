"""Lets in only the page that this process opened.

Any program on the machine can reach a loopback port, and so can any web page in the user's
browser. So every path must begin with a secret token, the Host header must name the loopback
address (which defeats DNS rebinding), and an Origin header must be the page's own.
"""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
# With any port, since one that is forwarded may have another number than the server's.
LOOPBACK_HOST = r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; worker-src blob:; connect-src ws://{host}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


class AccessControl:
    """Wraps an application that is mounted at `/token`."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._port = port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if reason := self._refusal(scope, headers):
            is_socket = scope["type"] == "websocket"
            answer = WebSocketClose() if is_socket else PlainTextResponse(reason, 403, _HEADERS)
            await answer(scope, receive, send)
            return

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _POLICY.format(host=headers["host"])
                MutableHeaders(scope=message).update(_HEADERS | {"content-security-policy": policy})
            await send(message)

        await self._app(scope, receive, send_with_policy)

    def _refusal(self, scope: Scope, headers: Headers) -> str | None:
        host = headers.get("host")
        if not re.fullmatch(LOOPBACK_HOST, host or ""):
            return f"Tickwise answers only at {LOOPBACK}:{self._port}."
        origin = headers.get("origin")
        if origin != f"http://{host}" and (origin is not None or scope["type"] == "websocket"):
            return "Tickwise answers only its own page."
        token = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(token.encode(errors="replace"), self._token):
            return "Open the whole address that Tickwise printed. It is new each time."
        return None
