"""The checks that both protocols share."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence

import chess
import trio

from arbiter.engines.spec import EngineSpec
from arbiter.protocol.options import Option
from arbiter.testing.probe import positions
from arbiter.testing.probe.positions import WHITE_TO_MOVE, ProbePosition
from arbiter.testing.probe.session import Breach, ProbeSession, Risk

Check = Callable[[], Awaitable[str | None]]  # A check raises a Fault, or may return a remark.

SETTLE_S = 0.3  # This is long enough for a search to be under way, and for a wrong answer to show.
START_PATIENCE = 6  # Starting gets this many times the usual wait, as loading a network or clearing a table is slow.
_ATTEMPTS = 3
_WAIT_FOR_CPU_S = 0.1  # A timed check allows this much for each other task that wants the processor.


class ProtocolChecks(ABC):
    """The checks of one protocol. One object serves all of an engine's processes; the runner replaces `session`."""

    session: ProbeSession
    quick_limits: str  # These are the limits of a brief search, in the protocol's words.

    def __init__(self, spec: EngineSpec) -> None:
        self.spec = spec
        self.name = ""

    @abstractmethod
    async def shake_hands(self) -> None:
        """Bring a new process to where it can play. A Fault here ends the probe."""

    @abstractmethod
    def listed(self) -> dict[str, Check]:
        """Return the checks by name, in the order in which they run."""

    @abstractmethod
    async def go(self, setup: ProbePosition, limits: str) -> None:
        """Start a search in a new game."""

    @abstractmethod
    async def move(self, board: chess.Board, allowed_s: float = 1.0) -> chess.Move:
        """Wait for the end of a search that may take so long. Raises Breach unless the move is legal and well spelt."""

    @abstractmethod
    async def start_long_search(self) -> None: ...

    def notation(self) -> dict[str, Check]:
        return {
            "FEN and Black to move": lambda: self.moves_in(*positions.FENS),
            "castling": self._castling,
            "promotion": lambda: self.moves_in(positions.PROMOTED, positions.MUST_PROMOTE),
            "en passant": lambda: self.moves_in(positions.TAKEN_EN_PASSANT, positions.MUST_TAKE_EN_PASSANT),
            "en passant in a FEN": lambda: self.moves_in(positions.EN_PASSANT_IN_FEN),
            "long game": lambda: self.moves_in(positions.long_game()),
        }

    def exits(self) -> dict[str, Check]:
        return {"quit": self.quit, "quit during a search": self.quit_in_search, "end of input": self._end_of_input}

    async def search(self, setup: ProbePosition, limits: str = "") -> chess.Move:
        """Return the engine's move in a new game. Without limits, the search is brief."""
        await self.go(setup, limits or self.quick_limits)
        return await self.move(setup.board())

    async def in_time(self, limits: str, allowed_s: float, what: str, setup: ProbePosition = WHITE_TO_MOVE) -> None:
        async def attempt() -> float:
            await self.go(setup, limits)
            return await timed(self.move(setup.board(), allowed_s))

        await self.best_of(attempt, allowed_s, what)

    async def moves_in(self, *setups: ProbePosition) -> None:
        for setup in setups:
            self.session.forget()
            await self.search(setup)

    async def best_of(self, attempt: Callable[[], Awaitable[float]], allowed_s: float, what: str) -> None:
        """Raise Risk only if every attempt is late, because a busy machine makes any engine late now and then."""
        times_s = []
        for _ in range(_ATTEMPTS):
            self.session.forget()
            times_s.append(await attempt())
            if times_s[-1] <= allowed_s + _WAIT_FOR_CPU_S * (self.session.load - 1):
                return
        raise Risk(f"took {min(times_s):.2f} s at best in {_ATTEMPTS} tries; expected {what}")

    async def quit(self) -> None:
        self.session.send("quit")
        await self._exit("`quit`", Breach)

    async def quit_in_search(self) -> None:
        await self.start_long_search()
        await self.quit()

    async def _end_of_input(self) -> None:
        await self.session.process.close_input()
        await self._exit("the end of its input, or it outlives a controller that crashes", Risk)

    async def _exit(self, cause: str, fault: type[Breach | Risk]) -> None:
        process, patience_s = self.session.process, self.session.patience_s
        if not await process.await_exit(patience_s):
            raise fault(f"still ran after {patience_s:g} s; expected it to exit on {cause}")
        if status := process.exit_status:
            crashed = not 0 < status < 256  # Such a status is a signal, or an exception's code on Windows.
            raise (fault if crashed else Risk)(
                f"{await self.session.fate()}; expected status 0 on {cause.split(',')[0]}"
            )

    async def _castling(self) -> str | None:
        await self.moves_in(*positions.CASTLED)
        self.session.forget()
        move = await self.search(positions.SHOULD_CASTLE)
        castled = positions.SHOULD_CASTLE.board().is_castling(move)
        return None if castled else "it reads castling, and chose not to castle"


def check_declarations(options: Sequence[Option]) -> None:
    names: set[str] = set()
    for option in options:
        if fault := _misdeclared(option):
            raise Breach(f'option "{option.name}" {fault}')
    for option in options:
        if option.name.lower() in names:
            raise Risk(f'option "{option.name}" is declared twice; expected each name once')
        names.add(option.name.lower())


def _misdeclared(option: Option) -> str | None:
    default = f'has the default "{option.default}"'
    if option.kind == "check" and option.default not in ("true", "false"):
        return f"{default}; expected true or false"
    if option.kind == "combo" and option.default.lower() not in map(str.lower, option.choices):
        return f"{default}; expected one of its choices"
    if option.kind == "spin":
        if option.minimum is None or option.maximum is None:
            return "lacks a bound; expected a whole number for both min and max"
        try:
            if option.minimum <= int(option.default) <= option.maximum:
                return None
        except ValueError:
            pass
        return f"{default}; expected a whole number from {option.minimum} to {option.maximum}"
    return None


async def timed(work: Awaitable[object]) -> float:
    began_s = trio.current_time()
    await work
    return trio.current_time() - began_s
