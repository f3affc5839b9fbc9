"""What the drivers of both protocols have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import chess
import trio

from engines.errors import EngineGone, EngineStalled, EngineUnfit
from engines.link import Link
from engines.options import checked_option
from engines.spec import EngineSpec, GameSetup, Identity, Limits, OptionValue
from engines.timing import now_ns
from engines.traffic import Traffic
from protocol.options import Option
from protocol.search import Info
from protocol.text import LineSplitter, one_line

Tap = Callable[[str, str], None]  # The direction, ">" or "<", and a line.


class Listener:
    """Told what an engine does, straight from the link's reader. This one ignores it all."""

    wants_thinking = False  # Parsing every report is the largest cost of a talkative engine.

    def moved(self, token: str, info: Info | None, read_ns: int) -> None:
        """The info has the last exact score of the best line, from the engine's side."""

    def thinking(self, info: Info) -> None: ...

    def offered_draw(self, read_ns: int) -> None: ...

    def resigned(self, read_ns: int) -> None: ...

    def claimed(self, result: str, reason: str, read_ns: int) -> None: ...

    def rejected_move(self, token: str, read_ns: int) -> None: ...

    def warned(self, kind: str, message: str) -> None: ...

    def lost(self, cause: str) -> None: ...


class Wire:
    """Lines over a link, and waiting for them. A driver takes it over once the protocol is known."""

    def __init__(self, link: Link, nursery: trio.Nursery, tap: Tap | None = None) -> None:
        self.link, self.nursery, self.tap = link, nursery, tap
        self.traffic = Traffic()
        self.loss: str | None = None
        self.on_lines: Callable[[Sequence[str], int], None] = lambda _lines, _read_ns: None
        self.on_loss: Callable[[str], None] = lambda _cause: None
        self._splitter = LineSplitter()
        self._waiters = trio.lowlevel.ParkingLot()
        self._waiting = 0
        link.listen(self._received, self._lost)

    def send(self, text: str) -> int:
        """Write lines, given without the last line end, and return the time just before the write."""
        data = (text + "\n").encode("utf-8", "replace")
        sent_ns = now_ns()
        self.link.send(data)
        self.traffic.sent.append((sent_ns, text))
        if self.tap is not None:
            for line in text.split("\n"):
                self.tap(">", line)
        return sent_ns

    async def wait(self, condition: Callable[[], object], within_s: float) -> bool:
        """Whether the condition came true in time. Raises EngineGone."""
        self._waiting += 1
        try:
            with trio.move_on_after(within_s):
                while not condition() and self.loss is None:
                    await self._waiters.park()
        finally:
            self._waiting -= 1
        if not condition() and self.loss is None:
            await self.link.drain()
        if condition():
            return True
        if self.loss is not None:
            raise EngineGone(self.loss)
        return False

    async def expect(self, condition: Callable[[], object], within_s: float, what: str) -> None:
        if not await self.wait(condition, within_s):
            raise EngineStalled(f"sent no {what} within {within_s:g} s")

    def _received(self, chunk: bytes, read_ns: int) -> None:
        if lines := self._splitter.feed(chunk):
            self.traffic.received.append((read_ns, lines))
            if self.tap is not None:
                for line in lines:
                    self.tap("<", line)
            self.on_lines(lines, read_ns)
            if self._waiting:
                self._waiters.unpark_all()

    def _lost(self, cause: str) -> None:
        if self.loss is None:
            self.loss = cause
            if rest := self._splitter.rest():
                self.traffic.received.append((now_ns(), [rest]))
            self._waiters.unpark_all()
            self.on_loss(cause)


class Engine(ABC):
    """One engine, in either protocol. In a game nothing blocks: commands are written at once, replies go to `listener`.

    The order is `handshake`, then for each game `new_game`, `go` for each turn, and `end_game`.
    """

    identity: Identity
    expected: str | None = None  # The reply that it predicted with its last move; unchecked.

    def __init__(self, spec: EngineSpec, wire: Wire) -> None:
        self.spec, self.wire = spec, wire
        self.listener = Listener()
        self.reusable = spec.reuse
        wire.on_lines = self._handle
        wire.on_loss = lambda cause: self.listener.lost(cause)

    @abstractmethod
    async def handshake(self) -> None:
        """Learn the identity, and set the spec's options."""

    @abstractmethod
    async def new_game(self, setup: GameSetup) -> None:
        """Raises EngineUnfit for a variant, a limit or a position that the engine cannot be told."""

    @abstractmethod
    def push(self, uci: str, san: str) -> None:
        """Note a move that was played, the engine's own too."""

    @abstractmethod
    def go(self, limits: Limits) -> int:
        """Ask for a move, and return the time from which the engine has had the question."""

    @abstractmethod
    def analyse(self) -> None:
        """Search the present position until `end_game`, for `listener.thinking`."""

    @abstractmethod
    def move_now(self) -> None: ...

    @abstractmethod
    async def end_game(self, result: str = "*", reason: str = "") -> None:
        """Bring the engine to rest. Afterwards `reusable` says whether it can play again."""

    def ponder(self, limits: Limits, board: chess.Board) -> None:  # noqa: B027
        """Use the opponent's time, after the engine's own move was pushed. XBoard engines see to that alone."""

    def offer_draw(self) -> None:  # noqa: B027
        """Pass the opponent's offer on, if the protocol can."""

    def search_lines(self) -> Sequence[str]:
        """The UCI `info` lines of the last search, as far as they are kept."""
        return ()

    def set_option(self, name: str, value: OptionValue) -> None:
        """Only while the engine is at rest. Raises EngineUnfit."""
        option, text = checked_option(self.identity.options, name, value)
        if option.kind != "button" or text == "true":
            self.wire.send(self._option_line(option, text))

    @abstractmethod
    def _handle(self, lines: Sequence[str], read_ns: int) -> None: ...

    @abstractmethod
    def _option_line(self, option: Option, text: str) -> str: ...

    def _set_spec_options(self) -> tuple[str, ...]:
        """Returns the warnings."""
        faults = []
        # Stockfish and others clear the hash table when the number of threads changes.
        for name, value in sorted(self.spec.options, key=lambda option: option[0].lower() != "threads"):
            try:
                self.set_option(name, value)
            except EngineUnfit as fault:
                faults.append(str(fault))
        if faults and self.spec.strict_options:
            raise EngineUnfit("\nand ".join(faults))
        return tuple(faults)

    def _fen(self, board: chess.Board) -> str:
        return board.fen(shredder=board.chess960 and self.spec.castling_fen == "shredder")


def send_init(spec: EngineSpec, wire: Wire) -> None:
    for line in spec.init:
        wire.send(one_line(line))
