"""The worker protocol: the messages between a client and a worker process. Each is MessagePack behind its length."""

import socket
from collections.abc import AsyncGenerator
from typing import Generic, Self, TypeVar

import msgspec
import trio
from msgspec import Struct

from arbiter.engines.spec import Identity
from arbiter.errors import RunError
from arbiter.hosts.host import CheckFailed, HostSetup
from arbiter.play.events import GameStarted, MovePlayed, ProtocolLine
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet

_LIVE_BACKLOG_BYTES = 8 * 1024 * 1024
HEARTBEAT_S = 1.0


class Check(Struct, tag=True):
    player: PlayerSpec
    rules: RuleSet
    opening: Opening
    job: int = 0  # The client numbers each order as it sends it.


class Play(Struct, tag=True):
    spec: GameSpec
    job: int = 0


class Cancel(Struct, tag=True):
    job: int


class Finish(Struct, tag=True):
    """Asks the worker to let its engines quit in their own time. If the connection just closes, it hurries them."""


class Done(Struct, tag=True, kw_only=True):
    """The answer to `Play` or `Check`: a record, an identity, or the message of an error."""

    job: int = 0
    record: GameRecord | None = None
    identity: Identity | None = None
    error: str | None = None
    bad_input: bool = False
    awaited: str = ""  # As `CheckFailed` has it.

    def unless_failed(self) -> Self:
        """Return this answer, or raise the InputError or RunError that the worker met."""
        if self.error is not None:
            raise CheckFailed(self.error, self.awaited) if self.bad_input else RunError(self.error)
        return self


class Live(Struct, tag=True):
    job: int  # It is 0 for a line of an engine's traffic, which belongs to no job.
    event: GameStarted | MovePlayed | ProtocolLine


class Heartbeat(Struct, tag=True):
    """Shows that the worker's loop still runs."""


Order = HostSetup | Check | Play | Cancel | Finish
Answer = Done | Live | Heartbeat
Received = TypeVar("Received")


class Channel(Generic[Received]):
    """One end of a connection. `send` only adds to a backlog, so that a slow reader never holds up a game."""

    def __init__(self, connection: socket.socket, received_type: object) -> None:
        self._stream = trio.SocketStream(trio.socket.from_stdlib_socket(connection))
        self._decoder: msgspec.msgpack.Decoder[Received] = msgspec.msgpack.Decoder(received_type)
        self._unread = bytearray()  # It outlives a `receive` that is cancelled in the middle of a message.
        self._encoder = msgspec.msgpack.Encoder()
        self._backlog = bytearray()
        self._wanted = trio.lowlevel.ParkingLot()

    def send(self, message: Order | Answer) -> None:
        if isinstance(message, Live) and len(self._backlog) > _LIVE_BACKLOG_BYTES:
            return  # Live events are only for show, so they are dropped when the reader is far behind.
        if isinstance(message, Heartbeat) and self._backlog:
            return  # Any message shows as much, and a client that is idle reads none.
        data = self._encoder.encode(message)
        self._backlog += len(data).to_bytes(4, "big") + data
        self._wanted.unpark()

    async def send_backlog(self) -> None:
        """Write whatever `send` queues. Return when the other side has gone, which `receive` shows too."""
        while True:
            while not self._backlog:
                await self._wanted.park()
            data, self._backlog = self._backlog, bytearray()
            try:
                await self._stream.send_all(data)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                return

    async def receive(self) -> AsyncGenerator[Received, None]:
        """Yield each message until the other side has gone."""
        buffer = self._unread
        while True:
            try:
                chunk = await self._stream.receive_some()
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                return
            if not chunk:
                return
            buffer += chunk
            while len(buffer) >= (end := 4 + int.from_bytes(buffer[:4], "big")):
                message = self._decoder.decode(buffer[4:end])
                del buffer[:end]
                yield message
