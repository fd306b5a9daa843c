"""Who may ask: a browser on this machine that was given the printed address, and only from our own pages."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Access:
    """The token starts every path. A cookie would also be sent to every other server on this machine."""

    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # Any port, since an SSH tunnel may have another. Any other name is a site that points itself here.
        if host.partition(":")[0] not in (LOOPBACK, "localhost"):
            return f"vidsum open answers only at {LOOPBACK} and localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "vidsum open answers only its own pages."
        if not secrets.compare_digest(scope["path"][1:].partition("/")[0].encode(), self.token.encode()):
            return "This address is not the current one. Use the whole address that vidsum open printed."
        return None
