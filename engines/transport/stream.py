"""The interface that carries bytes to and from an engine, and its portable implementation on trio's streams."""

from collections.abc import Callable
from typing import Protocol

import trio

from arbiter.engines.timing import now_ns

READ_BYTES = 16 * 1024
MAX_BACKLOG_BYTES = 1024 * 1024
# These causes of a lost connection each complete a sentence that begins with the engine's name.
CLOSED_OUTPUT = "closed its output"
CLOSED_INPUT = "closed its input"
INPUT_NOT_READ = "does not read its input"

OnData = Callable[[bytes, int], None]
"""A function that is given each chunk, and the time in nanoseconds at which it was read."""
OnLoss = Callable[[str], None]
"""A function that is given the cause when the connection fails. It may be called more than once."""


class Transport(Protocol):
    """Carries bytes to and from one engine.

    Its reader calls the listener directly, with the time of the read, so a delay in handling a move is not charged to
    the engine's clock.
    """

    def listen(self, on_data: OnData, on_loss: OnLoss) -> None: ...

    def send(self, data: bytes) -> None:
        """Write the data, or queue it. This never blocks and never raises: a failure goes to `on_loss`."""

    async def drain(self) -> None:
        """Pass what has arrived by now to the listener."""

    async def close_input(self) -> None:
        """Close the engine's input, and go on reading its output."""

    async def aclose(self) -> None: ...


class FloodLimiter:
    """Keeps an engine that floods us with output to a quarter of the loop's time.

    It adds up the time spent on large chunks, and then has the reader pause for three times as long. The pipe fills
    meanwhile, which slows the engine down. Ordinary output comes in small chunks, and is never delayed.
    """

    LARGE_BYTES = 4096
    _BURST_NS = 2_000_000

    def __init__(self) -> None:
        self._spent_ns = 0

    def pause_s(self, read_ns: int) -> float:
        """Return for how many seconds not to read, having just handled a large chunk that was read at `read_ns`."""
        self._spent_ns += now_ns() - read_ns
        if self._spent_ns < self._BURST_NS:
            return 0
        pause_ns, self._spent_ns = 3 * min(self._spent_ns, 10 * self._BURST_NS), 0
        return pause_ns / 1e9


class StreamTransport:
    """A `Transport` with a reading task and a writing task. It serves sockets, and pipes where there is no epoll."""

    def __init__(
        self, nursery: trio.Nursery, receive: trio.abc.ReceiveStream, send: trio.abc.SendStream | None = None
    ) -> None:
        self._nursery, self._receive, self._send = nursery, receive, send
        self._backlog = bytearray()
        self._writer_waiting = trio.lowlevel.ParkingLot()
        self._scope = trio.CancelScope()
        self._on_loss: OnLoss = lambda _cause: None

    def listen(self, on_data: OnData, on_loss: OnLoss) -> None:
        self._on_loss = on_loss
        self._nursery.start_soon(self._serve, on_data)

    def send(self, data: bytes) -> None:
        if len(self._backlog) > MAX_BACKLOG_BYTES:
            self._on_loss(INPUT_NOT_READ)
        else:
            self._backlog += data
            self._writer_waiting.unpark()

    async def drain(self) -> None:
        # A stream cannot be polled from here, so give the reading task time to run.
        await trio.sleep(0.002)

    async def close_input(self) -> None:
        if self._send is not None:
            await self.drain()
            await trio.aclose_forcefully(self._send)

    async def aclose(self) -> None:
        self._scope.cancel()
        for stream in (self._send, self._receive):
            if stream is not None:
                await trio.aclose_forcefully(stream)

    async def _serve(self, on_data: OnData) -> None:
        with self._scope:
            async with trio.open_nursery() as nursery:
                if self._send is not None:
                    nursery.start_soon(self._write, self._send)
                await self._read(on_data)

    async def _read(self, on_data: OnData) -> None:
        limiter = FloodLimiter()
        while True:
            try:
                chunk = await self._receive.receive_some(READ_BYTES)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                chunk = b""
            if not chunk:
                self._on_loss(CLOSED_OUTPUT)
                return
            read_ns = now_ns()
            on_data(bytes(chunk), read_ns)
            if len(chunk) >= limiter.LARGE_BYTES:
                await trio.sleep(limiter.pause_s(read_ns))

    async def _write(self, stream: trio.abc.SendStream) -> None:
        while True:
            while not self._backlog:
                await self._writer_waiting.park()
            data, self._backlog = self._backlog, bytearray()
            try:
                await stream.send_all(data)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                self._on_loss(CLOSED_INPUT)
                return
