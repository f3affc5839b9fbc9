"""One ICS connection: its lines in, its bytes out, and the settings that shape them.

The invariant: sending never waits. Bytes go to a buffer, which a task of the connection's own empties, so a client that
does not read delays nobody. It is dropped when its buffer is full.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from arbiter.protocol.ics import framing
from arbiter.server.listener import ClientStream

MOST_UNSENT_BYTES = 1 << 20  # A list of a thousand games takes a tenth of this.
_READ_BYTES = 4096


class Hangup(Exception):
    """The connection is to end. The arguments are the last lines for the client."""


class Client:
    def __init__(self, stream: ClientStream) -> None:
        self.stream = stream
        self.switches = {"seek"}  # The variables of `set` and `iset` that are on.
        self._reader = framing.LineReader()
        self._lines: deque[str] = deque()
        self._unsent = bytearray()
        self._held: list[bytes] | None = None
        self._has_work = trio.Event()
        self._closing = False

    async def read_line(self) -> str:
        """Wait for the client's next line. Raises Hangup."""
        await trio.lowlevel.checkpoint()  # Lines that came together must not keep other clients waiting.
        if self._closing:
            raise Hangup
        while not self._lines:
            if self._reader.too_long:
                raise Hangup(f"A line may have at most {framing.MAX_LINE_BYTES} bytes.")
            if not (data := await self.stream.receive_some(_READ_BYTES)):
                raise Hangup
            self._lines.extend(self._reader.feed(data))
        return self._lines.popleft()

    def send(self, data: bytes) -> None:
        if len(self._unsent) + len(data) > MOST_UNSENT_BYTES:
            self.stream.drop()
        elif not self._closing:
            self._unsent += data
            self._has_work.set()

    def tell(self, *lines: str) -> None:
        """Send lines that answer no command."""
        if not lines:
            return
        if self._held is None:
            self.send(framing.output(lines))
        else:
            self._held.append(framing.output(lines))

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Keep back what `tell` is given until the block has ended well.

        A command's answer thus comes before its consequences, and a player's own move comes only once it is saved.
        """
        held: list[bytes] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
        if held:
            self.send(b"".join(held))

    def close(self, *lines: str) -> None:
        """Send some last lines, after which `keep_sending` returns."""
        self.send(framing.output(lines, prompt=""))
        self._closing = True

    async def keep_sending(self) -> None:
        while self._unsent or not self._closing:
            await self._has_work.wait()
            self._has_work = trio.Event()
            data, self._unsent = self._unsent, bytearray()
            await self.stream.send_all(data)
