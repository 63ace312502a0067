"""Reject requests from other sites, and add security headers to every response."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class HostPolicy:
    """The values of the Host header under which a server that listens on `host` may be reached.

    DNS rebinding needs a name, so a server that other machines can reach accepts any IP address.
    """

    def __init__(self, host: str, allowed_hosts: Iterable[str] = ()) -> None:
        self.is_local = is_loopback(host)
        machine_names = () if self.is_local else (socket.gethostname(), f"{socket.gethostname()}.local")
        self.names = {name.lower() for name in ("localhost", host, *machine_names, *allowed_hosts)}

    def allows(self, host_header: str) -> bool:
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            return name in self.names or ipaddress.ip_address(name).is_loopback or not self.is_local
        except ValueError:
            return False


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware that applies a `HostPolicy`, and requires any Origin header to name the same host and port."""

    def __init__(self, app: ASGIApp, policy: HostPolicy) -> None:
        self.app, self.policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        reason = self._find_refusal_reason(Headers(scope=scope))
        app = JSONResponse({"error": reason}, 403) if reason else self.app
        await app(scope, receive, send_with_headers)

    def _find_refusal_reason(self, headers: Headers) -> str:
        host = headers.get("host", "").lower()
        if not self.policy.allows(host):
            return "the Host header is not a name of this server; start it with --allow-host NAME to add one"
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return "the request comes from another site"
        return ""
