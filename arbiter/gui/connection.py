"""Reading a GUI's lines from a transport, and passing their events to a backend."""

from collections import deque

import trio

from arbiter.engines.engine_side.events import Notice
from arbiter.engines.engine_side.side import SideSettings
from arbiter.engines.engine_side.switch import ProtocolSwitch
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.stream import Transport
from arbiter.gui.backend import Backend
from arbiter.gui.position import MAX_PLIES, start_position
from arbiter.protocol.text import LineSplitter

MAX_WAITING_CHARACTERS = 4 * 1024 * 1024  # A GUI that is further ahead of us than this is disconnected.


class GuiConnection:
    """Lines are handled one after the other. `lock` is held during each, so that other tasks can keep out of one."""

    def __init__(self, transport: Transport, backend: Backend, lock: trio.Lock | None = None) -> None:
        self.transport, self._backend, self._lock = transport, backend, lock or trio.Lock()
        settings = SideSettings(send=transport.send, now_ns=now_ns, start=start_position, max_plies=MAX_PLIES)
        self.switch = ProtocolSwitch(settings)
        self._lines: deque[tuple[str, int]] = deque()
        self._waiting_characters = 0
        self._splitter = LineSplitter()
        self._ended = False
        self._reader = trio.lowlevel.ParkingLot()

    async def run(self) -> None:
        """Serve the GUI until `quit` or the end of input."""
        self.transport.listen(self._received, self._lost)
        while self._lines or not self._ended:
            if not self._lines:
                await self._reader.park()
                continue
            line, read_ns = self._lines.popleft()
            self._waiting_characters -= len(line)
            async with self._lock:
                for event in self.switch.receive(line, read_ns):
                    if event is Notice.QUIT:
                        return
                    if self.switch.side is not None:
                        self._backend.gui = self.switch.side
                    await self._backend.handle(event)

    def _received(self, chunk: bytes, read_ns: int) -> None:
        for text in self._splitter.feed(chunk):
            self._put(text, read_ns)
        if self._waiting_characters > MAX_WAITING_CHARACTERS:
            self._lines.clear()
            self._ended = True
        self._reader.unpark()

    def _lost(self, _cause: str) -> None:
        self._put(self._splitter.rest(), now_ns())
        self._ended = True
        self._reader.unpark()

    def _put(self, text: str, read_ns: int) -> None:
        if not self._ended and (line := text.strip()):
            self._lines.append((line, read_ns))
            self._waiting_characters += len(line)
