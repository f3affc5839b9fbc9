"""The two halves of posing as an engine, in words that belong to neither protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import trio

from arbiter.engines.spec import Limits, ProtocolName
from arbiter.gui.position import Shown
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.rules.outcome import Ending, Outcome

CHESS960_OPTION = Option("UCI_Chess960", "check", "false")  # A backend lists it if it can play that.

_GRACE_S = 0.5  # For a search to finish when more work is waiting, as in a piped script.
_HURRY_S = 2.0


class Purpose(Enum):
    MOVE = auto()
    PONDER = auto()  # The position's last move is a guess.
    ANALYSIS = auto()


@dataclass(frozen=True, slots=True)
class Request:
    """The GUI waits for a search."""

    position: Shown
    limits: Limits
    read_ns: int
    purpose: Purpose = Purpose.MOVE


class Backend:
    """What stands behind a face. The GUI's next line waits for each call. Options go by their UCI names."""

    face: "Face"
    name = "Chess Arbiter"
    castling = "standard"  # How a UCI GUI wants it written.

    async def close(self) -> None: ...

    async def options(self) -> Sequence[Option]:
        return ()

    async def set_option(self, name: str, value: str | None) -> None:
        """None presses a button."""

    async def get_ready(self) -> None:
        """The GUI waits, off the clock."""

    async def new_game(self) -> None: ...

    async def ask(self, request: Request) -> None:
        """Answer now or later, with the face's `move`, `refuse` or `end`."""

    async def show(self, position: Shown) -> None:
        """The person may have made a move to which no answer is wanted."""

    async def hurry(self) -> None:
        """The GUI wants its answer now."""

    async def cancel(self) -> None:
        """The GUI wants no answer, and no more thinking."""

    async def took_back(self) -> None:
        """The person has taken a move back."""

    async def offer_draw(self, read_ns: int) -> None: ...

    async def claim(self, result: str, reason: str, read_ns: int) -> None:
        """The GUI has ended its game."""


class Face(ABC):
    """One protocol, from the engine's side."""

    protocol: ProtocolName

    def __init__(self, backend: Backend, send: Callable[[bytes], None]) -> None:
        self.backend, self._send = backend, send
        self.request: Request | None = None  # Still to be answered.
        self._answered = trio.Event()

    @abstractmethod
    async def obey(self, line: str, read_ns: int) -> None: ...

    @abstractmethod
    def move(self, token: str, *, guess: str | None = None) -> None:
        """Answer the request with a legal move, and perhaps the reply that is expected."""

    @abstractmethod
    def refuse(self, reason: str) -> None:
        """Answer the request without a move."""

    @abstractmethod
    def end(self, result: str, reason: str) -> None:
        """Give a verdict. It answers a request for a move."""

    @abstractmethod
    def say(self, text: str) -> None:
        """Tell the person something that may interrupt them."""

    @abstractmethod
    def think(self, info: Info) -> None:
        """Show a report on the request's search."""

    @abstractmethod
    def offer_draw(self) -> None: ...

    def conclude(self, outcome: Outcome) -> None:
        if outcome.ending is Ending.AGREEMENT and self.protocol == "xboard":
            self.offer_draw()  # To a GUI that checks claims, the result alone would be a false one.
        self.end(outcome.result, outcome.reason)

    async def settle(self) -> None:
        """See that the request is answered, soon."""
        if self.request is not None and self.request.purpose is Purpose.MOVE:
            with trio.move_on_after(_GRACE_S):
                await self._answered.wait()
        if self.request is not None:
            await self.backend.hurry()
            with trio.move_on_after(_HURRY_S):
                await self._answered.wait()
        if self.request is not None:
            self.refuse("")
            await self.backend.cancel()

    async def leave(self) -> None:
        """The GUI quits."""
        await self.settle()

    def write(self, *lines: str) -> None:
        if lines:
            self._send("".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))

    async def _ask(self, request: Request) -> None:
        self.request, self._answered = request, trio.Event()
        await self.backend.ask(request)

    def _close_request(self) -> None:
        self.request = None
        self._answered.set()
