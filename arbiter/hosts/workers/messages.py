"""What the coordinator and a worker say to each other: MessagePack, each message behind its length."""

from collections.abc import AsyncGenerator
from typing import Generic, TypeVar

import msgspec
import trio
from msgspec import Struct

from arbiter.engines.spec import Identity
from arbiter.play.events import GameStarted, MovePlayed, ProtocolLine, Watch
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet

_LIVE_BACKLOG_BYTES = 8 * 1024 * 1024


class WorkerSetup(Struct, tag=True):
    concurrency: int
    watch: Watch
    cpus: tuple[int, ...]


class Check(Struct, tag=True):
    job: int
    player: PlayerSpec
    rules: RuleSet
    opening: Opening


class Play(Struct, tag=True):
    job: int
    spec: GameSpec


class Cancel(Struct, tag=True):
    job: int


class Finish(Struct, tag=True):
    """Close the engines at leisure. The end of input alone means: hurry."""


class Done(Struct, tag=True):
    job: int
    record: GameRecord | None = None
    identity: Identity | None = None
    error: str | None = None
    bad_input: bool = False


class Live(Struct, tag=True):
    job: int  # 0 for protocol lines, which belong to no job.
    event: GameStarted | MovePlayed | ProtocolLine


Order = WorkerSetup | Check | Play | Cancel | Finish
Answer = Done | Live
Received = TypeVar("Received")


class Channel(Generic[Received]):
    """Sending never waits: `pump` does."""

    def __init__(self, stream: trio.abc.Stream, decoder: "msgspec.msgpack.Decoder[Received]") -> None:
        self._stream, self._decoder = stream, decoder
        self._encoder = msgspec.msgpack.Encoder()
        self._backlog = bytearray()
        self._wanted = trio.lowlevel.ParkingLot()

    def send(self, message: Order | Answer) -> None:
        if isinstance(message, Live) and len(self._backlog) > _LIVE_BACKLOG_BYTES:
            return
        data = self._encoder.encode(message)
        self._backlog += len(data).to_bytes(4, "big") + data
        self._wanted.unpark()

    async def pump(self) -> None:
        """Returns if the other side has gone, which `receive` shows too."""
        while True:
            while not self._backlog:
                await self._wanted.park()
            data, self._backlog = self._backlog, bytearray()
            try:
                await self._stream.send_all(data)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                return

    async def receive(self) -> AsyncGenerator[Received, None]:
        buffer = bytearray()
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
