"""What every request goes through first: Host, Origin, token, rate, connections, and the size and speed of its body."""

import ipaddress
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import trio
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arbiter.config.tables.daemon import Daemon
from arbiter.server.connections import TooManyConnections
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.http.replies import as_error
from arbiter.server.http.requests import NO_TOKEN
from arbiter.server.rate_limiter import RateLimiter
from arbiter.server.tokens import Caller, TokenRegistry

MAX_BODY_BYTES = 2 * 2**20  # The largest config fits in this, even as JSON.
_SMALL_BODY_BYTES = 64 * 2**10  # This is for those who cannot submit, as they may have many connections.
_LINGER_S = 1.0
# These are defaults, which the web page's own replies replace.
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, tokens: TokenRegistry, settings: Daemon) -> None:
        self._app, self._tokens, self._settings = app, tokens, settings
        self._public_origin = (settings.url or "").rstrip("/").lower()
        self._limiter = RateLimiter(settings.max_requests)
        self._local = is_loopback(settings.host)
        self._names = {settings.host.lower(), urlsplit(self._public_origin).hostname}
        if not self._local:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, body = Request(scope), _BufferedBody(receive)
        with ExitStack() as claimed:
            try:
                self._check_host_and_origin(request)
                scope["caller"] = caller = self._identify(request)
                # The limit is by token as well, so that a stranger behind the same proxy cannot use a player's share.
                if not self._limiter.admits((request.client and request.client.host, caller)):
                    most = self._settings.max_requests
                    raise Rejected(ErrorCode.TOO_MANY, f"over {most} requests a second; slow down")
                if caller is None and (token := _bearer(request)):  # This reads the disk, so it follows the limit.
                    scope["caller"] = caller = await self._tokens.find(token)
                if caller is not None:
                    # The claim is for one request, since a proxy may send the next client's on the same connection.
                    claimed.enter_context(scope["state"]["claim"](caller, watching=scope["path"] == "/api/events"))
                await body.read(request, self._settings.idle, caller)
            except Rejected as rejection:
                await body.discard()
                reply = as_error(rejection)
                if isinstance(rejection, TooManyConnections):
                    reply.headers["Connection"] = "close"
                await reply(scope, receive, send_with_headers)
            else:
                await self._app(scope, body.replay, send_with_headers)

    def _check_host_and_origin(self, request: Request) -> None:
        """Refuse another site's page, also one that has pointed its own name at our address (DNS rebinding)."""
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Rejected(ErrorCode.FORBIDDEN, "the daemon does not go by that host name; name it in daemon.url")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (
            f"{request.scope['scheme']}://{host}",
            self._public_origin or None,
        ):
            raise Rejected(ErrorCode.FORBIDDEN, "requests from other sites' pages are refused")

    def _is_ours(self, host: str) -> bool:
        try:
            parts = urlsplit(f"//{host}")
            name, _ = parts.hostname, parts.port
            if not name or parts.netloc != host or "@" in host:
                return False
            return name in self._names or is_loopback(name) or (not self._local and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False

    def _identify(self, request: Request) -> Caller | None:
        if (token := _bearer(request)) is not None:
            return self._tokens.holder_of(token)
        if request.method in ("GET", "HEAD") and (ticket := request.query_params.get("ticket")):
            return self._tokens.holder_of_ticket(ticket)
        return None


def _bearer(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


class _BufferedBody:
    """A request's body. It is read whole before a route sees it, so that its limits are checked in one place."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._content: bytearray | None = bytearray()
        self._complete = False

    async def read(self, request: Request, within_s: float, caller: Caller | None) -> None:
        declared = request.headers.get("content-length", "0")
        self._check_size(int(declared) if declared.isdecimal() else 0, caller)
        content = bytearray()
        with trio.move_on_after(within_s):
            while not self._complete:
                message = await self._next()
                if message["type"] == "http.disconnect":
                    raise Rejected(ErrorCode.BAD_REQUEST, "the body was cut short")
                content += message.get("body", b"")
                self._check_size(len(content), caller)
        if not self._complete:
            raise Rejected(ErrorCode.TIMEOUT, f"the body did not arrive within {within_s:g} s")
        self._content = content

    async def discard(self) -> None:
        """Read the rest for a moment, since closing on a client that is still sending may lose the reply."""
        with trio.move_on_after(_LINGER_S):
            while not self._complete:
                await self._next()

    async def replay(self) -> Message:
        content, self._content = self._content, None
        return await self._receive() if content is None else {"type": "http.request", "body": bytes(content)}

    async def _next(self) -> Message:
        message = await self._receive()
        self._complete = not message.get("more_body")
        return message

    @staticmethod
    def _check_size(size: int, caller: Caller | None) -> None:
        if caller is None:
            if size:
                raise Rejected(ErrorCode.UNAUTHORIZED, NO_TOKEN)
        elif size > _SMALL_BODY_BYTES and caller.role not in ("submitter", "admin"):
            raise Rejected(ErrorCode.TOO_LARGE, f"the body is larger than 64 KiB, the limit for a {caller.role}")
        elif size > MAX_BODY_BYTES:
            raise Rejected(ErrorCode.TOO_LARGE, "the body is larger than 2 MiB")
