"""A conversation with a GUI, in whichever protocol it settles on."""

from collections import deque

import trio

from arbiter.engines.timing import now_ns
from arbiter.engines.transport.stream import Transport
from arbiter.gui.backend import Backend, Face
from arbiter.gui.uci_face import UciFace
from arbiter.gui.xboard_face import XBoardFace
from arbiter.protocol.text import BYTE_ORDER_MARK, LineSplitter
from arbiter.protocol.uci import commands as uci
from arbiter.protocol.xboard import commands as xboard

MAX_WAITING_CHARACTERS = 4 * 1024 * 1024
_GREETINGS: dict[str, type[Face]] = {"uci": UciFace, "xboard": XBoardFace, "protover": XBoardFace}


class GuiConnection:
    """Lines are obeyed one after the other, each under the lock `turns`.

    Arena sends `xboard` and then `uci`, and Scid the reverse, so the latest greeting wins. A GUI that has used both
    may yet go on in the earlier one, and its next command tells.
    """

    def __init__(self, link: Transport, backend: Backend, turns: trio.Lock | None = None) -> None:
        self._link, self._backend, self._turns = link, backend, turns or trio.Lock()
        self._faces: dict[type[Face], Face] = {}
        self.face: Face | None = None
        self._lines: deque[tuple[str, int]] = deque()
        self._waiting_characters = 0
        self._splitter = LineSplitter()
        self._ended = False
        self._reader = trio.lowlevel.ParkingLot()

    async def run(self) -> None:
        """Until `quit` or the end of input."""
        self._link.listen(self._received, self._lost)
        while self._lines or not self._ended:
            if not self._lines:
                await self._reader.park()
                continue
            line, read_ns = self._lines.popleft()
            self._waiting_characters -= len(line)
            word = line.split(maxsplit=1)[0]
            if word == "quit":
                return
            async with self._turns:
                if (face := await self._face_for(word, line)) is not None:
                    await face.obey(line, read_ns)

    async def _face_for(self, word: str, line: str) -> Face | None:
        kind = _GREETINGS.get(word)
        if kind is None and len(self._faces) != 1:
            speaks_uci, speaks_xboard = uci.parse(line) is not None, xboard.parse(line) is not None
            if speaks_uci != speaks_xboard or (speaks_uci and self.face is None):
                kind = UciFace if speaks_uci else XBoardFace
        if kind is not None and type(self.face) is not kind:
            if self.face is not None:
                await self.face.settle()
            self.face = self._faces[kind] = self._faces.get(kind) or kind(self._backend, self._link.send)
            self._backend.face = self.face
        return self.face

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
        if not self._ended and (line := text.lstrip(BYTE_ORDER_MARK).strip()):
            self._lines.append((line, read_ns))
            self._waiting_characters += len(line)
