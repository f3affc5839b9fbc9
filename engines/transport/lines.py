"""Turns a transport's bytes into lines for a driver, and lets tasks wait for what those lines bring about.

Lines are handled at once, in a callback from the transport's reader, so a move reaches the referee with no task switch.
A task that needs a reply waits for a condition, which is tested again after each batch of lines.

Most of an engine's output is `info` lines that nobody reads, and handling them takes processor time from the engine
while its clock runs. A driver can therefore have them buffered as bytes, undecoded, until the move comes. The buffer
only ever holds whole lines, and they come before all lines that are then passed on, so no line is lost or reordered.
"""

from collections.abc import Callable, Sequence

import trio

from arbiter.engines.errors import EngineGone, EngineStalled
from arbiter.engines.timing import bound_now_ns, now_ns
from arbiter.engines.transport.stream import Transport
from arbiter.engines.transport.traffic import Traffic
from arbiter.protocol.text import LineSplitter
from arbiter.waiting import Changes

Tap = Callable[[str, str], None]
"""A function that is shown every line, with its direction: ">" to the engine, or "<" from it."""

_MOST_BUFFERED_BYTES = 8192


class LineConnection:
    """Sends and receives lines. A driver sets `on_lines` and `on_loss` once the protocol is known.

    `loss` is None while the connection works, and afterwards says how it was lost.
    """

    def __init__(self, transport: Transport, nursery: trio.Nursery, tap: Tap | None = None) -> None:
        self.transport, self.nursery, self.tap = transport, nursery, tap
        self.traffic = Traffic()
        self.loss: str | None = None
        self.on_lines: Callable[[Sequence[str], int], None] = lambda _lines, _read_ns: None
        self.on_loss: Callable[[str], None] = lambda _cause: None
        self._splitter = LineSplitter()
        self._changes = Changes()
        self._now_ns = bound_now_ns()
        self._buffer: bytearray | None = None
        self._buffer_end = b""
        transport.listen(self._received, self.mark_lost)

    def send(self, text: str) -> int:
        """Write lines, given without the last line end, and return the time just before the write."""
        data = (text + "\n").encode("utf-8", "replace")
        sent_ns = self._now_ns()
        self.transport.send(data)
        self.traffic.sent.append((sent_ns, text))
        if self.tap is not None:
            for line in text.split("\n"):
                self.tap(">", line)
        return sent_ns

    def buffer_until(self, buffer: bytearray, *, until: bytes) -> None:
        """Append whole lines to `buffer`, and keep them from `on_lines`, until the word `until` arrives.

        This is only an optimisation, and the caller must accept lines by both ways. Buffering ends early if the buffer
        is full or a read ends within a line, and it does not begin if a tap wants to see every line.
        """
        if self.tap is None and not self._splitter.partial:
            self._buffer, self._buffer_end = buffer, until

    def stop_buffering(self) -> None:
        self._buffer = None

    async def wait(self, condition: Callable[[], object], within_s: float) -> bool:
        """Wait for the condition, and return whether it came true in time. Raises EngineGone."""
        await self._changes.until(lambda: condition() or self.loss is not None, within_s)
        # The answer may have arrived in time while this process was busy, so read it before blaming the engine.
        if not condition() and self.loss is None:
            await self.transport.drain()
        if condition():
            return True
        if self.loss is not None:
            raise EngineGone(self.loss)
        return False

    async def expect(self, condition: Callable[[], object], within_s: float, what: str) -> None:
        """Wait for the condition, and raise EngineStalled, naming `what`, if it does not come true in time."""
        if not await self.wait(condition, within_s):
            raise EngineStalled(f"sent no {what} within {within_s:g} s", what.strip("`"))

    def _received(self, chunk: bytes, read_ns: int) -> None:
        if (buffer := self._buffer) is not None:
            before, word, after = chunk.partition(self._buffer_end)
            if before[-1:] == b"\n" and len(buffer) + len(before) <= _MOST_BUFFERED_BYTES:
                buffer += before
                self.traffic.received.append((read_ns, before))
                if not word:
                    return
                chunk = word + after
            self._buffer = None
        if lines := self._splitter.feed(chunk):
            self.traffic.received.append((read_ns, lines))
            if self.tap is not None:
                for line in lines:
                    self.tap("<", line)
            self.on_lines(lines, read_ns)
            if self._changes.waiters:
                self._changes.announce()

    def mark_lost(self, cause: str) -> None:
        """Treat the engine as gone from now on. The transport calls it, and so may an owner that hangs up."""
        if self.loss is None:
            self.loss = cause
            if rest := self._splitter.rest():
                self.traffic.received.append((now_ns(), [rest]))
            self._changes.announce()
            self.on_loss(cause)
