"""Lines over a transport, and waiting for them."""

from collections.abc import Callable, Sequence

import trio

from arbiter.engines.errors import EngineGone, EngineStalled
from arbiter.engines.timing import bound_now_ns, now_ns
from arbiter.engines.transport.stream import Transport
from arbiter.engines.transport.traffic import Traffic
from arbiter.protocol.text import LineSplitter
from arbiter.waiting import Changes

Tap = Callable[[str, str], None]  # The direction, ">" or "<", and a line.

_MOST_BUFFERED_BYTES = 8192


class LineConnection:
    """A driver takes it over once the protocol is known."""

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
        transport.listen(self._received, self._lost)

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
        """Until that word comes, whole lines may be added to `text`, unread, and not go to `on_lines`.

        An engine wakes us for each line, often on its own processor and always on its own clock.
        """
        if self.tap is None and not self._splitter.partial:
            self._buffer, self._buffer_end = buffer, until

    def stop_buffering(self) -> None:
        self._buffer = None

    async def wait(self, condition: Callable[[], object], within_s: float) -> bool:
        """Whether the condition came true in time. Raises EngineGone."""
        await self._changes.until(lambda: condition() or self.loss is not None, within_s)
        if not condition() and self.loss is None:
            await self.transport.drain()
        if condition():
            return True
        if self.loss is not None:
            raise EngineGone(self.loss)
        return False

    async def expect(self, condition: Callable[[], object], within_s: float, what: str) -> None:
        if not await self.wait(condition, within_s):
            raise EngineStalled(f"sent no {what} within {within_s:g} s")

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

    def _lost(self, cause: str) -> None:
        if self.loss is None:
            self.loss = cause
            if rest := self._splitter.rest():
                self.traffic.received.append((now_ns(), [rest]))
            self._changes.announce()
            self.on_loss(cause)
