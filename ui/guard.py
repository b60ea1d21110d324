"""Keeps other web sites away from the app, and the app's pages away from other web sites."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)?", re.IGNORECASE)


def _security_headers(host: str) -> dict[str, str]:
    # Streamlit and plotly need inline scripts and styles. What matters is that no other address is listed.
    policy = [
        "default-src 'self' data: blob:",
        "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:",
        "style-src 'self' 'unsafe-inline'",
        f"connect-src 'self' data: blob: ws://{host}",
        "form-action 'self'",
        "frame-ancestors 'self'",
    ]
    return {"Content-Security-Policy": "; ".join(policy), "Referrer-Policy": "same-origin"}


class LocalOnly:
    """Answers only requests that name this machine and come from the app's own pages.

    It runs before Streamlit's own check, which would look up the machine's public address for a foreign Origin.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK_HOST.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
            refusal = PlainTextResponse("Proofboard answers only its own pages. Open it at localhost.", 403)
            await (refusal if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_security_headers(host))
            await send(message)

        await self._app(scope, receive, send_with_headers)
