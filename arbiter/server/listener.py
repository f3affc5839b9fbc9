"""The daemon's port, which serves both HTTP and seats, and its ICS port, whose connections count with them.

An HTTP method is in capitals and a seat's greeting is in lower case, so a connection's first byte tells them apart.
We accept connections ourselves, look at that byte, put it back, and hand the stream to hypercorn or to the seat.

The invariant: no client can hold up a game. Connections are counted, every wait for a client has a time limit, and an
error in serving one connection is only logged.
"""

import math
import socket
import ssl
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp

from arbiter.config.tables.daemon import Daemon
from arbiter.errors import InputError
from arbiter.protocol import seat
from arbiter.server.connections import Connections
from arbiter.server.log import WriteLog

SEND_S = 30  # A client has this long to take each piece of an answer.
_PIECE_BYTES = 64 * 1024
# macOS has TCP_KEEPALIVE in the place of TCP_KEEPIDLE.
_KEEPALIVE = {"TCP_KEEPIDLE": 15, "TCP_KEEPALIVE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}


class ClientStream(trio.abc.Stream):
    """A stream whose first bytes can be put back, and which gives up on a client that does not read."""

    def __init__(self, plain: trio.SocketStream, tls: ssl.SSLContext | None) -> None:
        self.socket, self.transport_stream = plain.socket, plain
        self.unread, self.address = b"", ""
        self.ended = trio.Event()  # Nothing more will come from the client.
        with suppress(OSError):  # The client may have gone already.
            self.address = self.socket.getpeername()[0]
        self._stream = plain if tls is None else trio.SSLStream(plain, tls, server_side=True, https_compatible=True)
        if isinstance(self._stream, trio.SSLStream):  # hypercorn recognises HTTPS by these two attributes.
            self.do_handshake = self._stream.do_handshake
            self.selected_alpn_protocol = lambda: "http/1.1"

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self.unread:
            data, self.unread = self.unread, b""
            return data
        try:
            data = bytes(await self._stream.receive_some(max_bytes))
        except trio.BrokenResourceError:
            self.ended.set()
            raise
        if not data:
            self.ended.set()
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            with trio.move_on_after(SEND_S) as timeout:
                await self._stream.send_all(memoryview(data)[start : start + _PIECE_BYTES])
            if timeout.cancelled_caught:
                self.drop()
                raise trio.BrokenResourceError("the client does not read")

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        self.drop()
        await trio.lowlevel.checkpoint()

    def drop(self) -> None:
        self.socket.close()
        self.ended.set()


class SharedPort:
    def __init__(self, listeners: list[trio.SocketListener], settings: Daemon, tls: ssl.SSLContext | None) -> None:
        self._listeners, self._settings, self._tls = listeners, settings, tls
        self._ics_listeners: list[trio.SocketListener] = []
        self.connections: set[ClientStream] = set()
        self.limits = Connections(settings.max_connections)
        address, port = listeners[0].socket.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, settings.host)
        self.origin = seat.SeatLink(host, port, tls is not None, "").origin

    @classmethod
    async def open(cls, settings: Daemon) -> "SharedPort":
        """Start to listen. Raises InputError."""
        tls = await trio.to_thread.run_sync(_tls_context, settings)
        port = cls(await _listen(settings.host, settings.port), settings, tls)
        if settings.ics is not None:
            try:
                port._ics_listeners = await _listen(settings.host, settings.ics)
            except InputError:
                port.close()
                raise
        return port

    @property
    def ics_port(self) -> int | None:
        return self._ics_listeners[0].socket.getsockname()[1] if self._ics_listeners else None

    def close(self) -> None:
        for listener in self._listeners + self._ics_listeners:
            listener.socket.close()

    async def serve(
        self, app: ASGIApp, log: WriteLog, serve_seat: Callable[[ClientStream], Awaitable[None]] | None = None
    ) -> None:
        config = Config()
        config.keep_alive_timeout, config.include_server_header = self._settings.idle, False
        # The middleware limits the size of a body. hypercorn would hang if its own queue of pieces ever filled up.
        config.max_app_queue_size = cast(int, math.inf)
        wrapped = ASGIWrapper(cast(Any, app))

        async def serve_http(connection: ClientStream) -> None:
            context, state = WorkerContext(None), {"claim": partial(self.limits.claim, connection)}

            async def end_with_the_client() -> None:
                # Unless it is told to terminate, hypercorn waits out its keep-alive time even on a closed connection.
                await connection.ended.wait()
                await context.terminated.set()

            async with trio.open_nursery() as nursery:
                nursery.start_soon(end_with_the_client)
                await TCPServer(wrapped, config, context, cast(Any, state), cast(Any, connection)).run()
                nursery.cancel_scope.cancel()

        async def talk(connection: ClientStream) -> None:
            with trio.move_on_after(self._settings.idle):
                connection.unread = await connection.receive_some(seat.MAX_LINE_BYTES)
            if serve_seat is not None and _is_seat(connection.unread):
                await serve_seat(connection)
            elif connection.unread:
                await serve_http(connection)

        await self._accept(self._listeners, self._tls, talk, log)

    async def serve_ics(self, talk: Callable[[ClientStream], Awaitable[None]], log: WriteLog) -> None:
        await self._accept(self._ics_listeners, None, talk, log)

    async def _accept(
        self,
        listeners: list[trio.SocketListener],
        tls: ssl.SSLContext | None,
        talk: Callable[[ClientStream], Awaitable[None]],
        log: WriteLog,
    ) -> None:
        async def handle(stream: trio.SocketStream) -> None:
            connection = ClientStream(stream, tls)
            try:
                self.connections.add(connection)
                with self.limits.accept(connection):
                    _keep_alive(stream)
                    await talk(connection)
            except* (trio.BrokenResourceError, trio.ClosedResourceError, UnicodeError):
                pass
            except* Exception:  # No client may bring the games down.
                log("error", f"a connection failed: {traceback.format_exc()}")
            finally:
                self.connections.discard(connection)

        async with trio.open_nursery() as handlers:
            try:
                await trio.serve_listeners(handle, listeners, handler_nursery=handlers)
            finally:
                for connection in self.connections:  # hypercorn's writes cannot be cancelled.
                    connection.drop()


async def _listen(host: str, port: int) -> list[trio.SocketListener]:
    try:
        return await trio.open_tcp_listeners(port, host=host)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None


def _is_seat(first_bytes: bytes) -> bool:
    return first_bytes[:1].islower()


def _keep_alive(stream: trio.SocketStream) -> None:
    """Turn TCP keep-alive on, so that a machine that vanishes counts as a dropped connection."""
    with suppress(OSError):
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):
            with suppress(OSError):
                stream.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def _tls_context(settings: Daemon) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except OSError as error:
        raise InputError(
            f"daemon.certificate: cannot load {settings.certificate} with its key ({error.strerror}); "
            "both must be PEM, without a password"
        ) from None
    return context
