"""What the drivers of both protocols have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import chess

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.options import OptionsByName, checked_option
from arbiter.engines.quirks import Quirks
from arbiter.engines.search import Search
from arbiter.engines.spec import EngineSpec, GameSetup, Identity, Limits, NumericOptions, OptionValue
from arbiter.engines.transport.lines import LineConnection
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.protocol.text import one_line
from arbiter.rules.variant import variant_of


class Listener:
    """Is told what an engine does, by the task that reads its output. This base class ignores it all."""

    wants_thinking = False  # Parsing every report is the largest cost of a talkative engine.

    def moved(self, token: str, search: Search, read_ns: int) -> None: ...

    def thinking(self, info: Info) -> None: ...

    def offered_draw(self, read_ns: int) -> None: ...

    def resigned(self, read_ns: int) -> None: ...

    def claimed(self, result: str, reason: str, read_ns: int) -> None: ...

    def rejected_move(self, token: str, read_ns: int) -> None: ...

    def may_have_claimed(self, result: str, reason: str, read_ns: int) -> None:
        """The engine wrote what may be a claim, or a mere remark."""

    def may_have_rejected(self, token: str, read_ns: int) -> None:
        """The engine wrote what may be a complaint about this move, or about something else."""

    def warned(self, kind: str, message: str) -> None: ...

    def lost(self, cause: str) -> None: ...


class Engine(ABC):
    """The driver of one engine, in either protocol.

    The order is `handshake`, then for each game `new_game`, `go` for each turn, and `end_game`. Within a game nothing
    blocks: commands are written at once, and replies go to `listener`.
    """

    identity: Identity
    quirks = Quirks()  # Those that are known before the handshake, from an earlier process of the same command.
    plays_again = True  # It is False if the engine says that a process of it can play only one game.
    expected: str | None = None  # The reply that the engine predicted with its last move. It may be illegal.

    def __init__(self, spec: EngineSpec, connection: LineConnection) -> None:
        self.spec, self.connection = spec, connection
        self.listener = Listener()
        self.reusable = spec.reuse
        self._tuned: NumericOptions = ((), ())  # These were the last to be sent.
        self._tuned_lines: list[str] = []  # These are the lines that set them, each without its value.
        connection.on_lines = self._handle
        connection.on_loss = lambda cause: self.listener.lost(cause)

    @abstractmethod
    async def handshake(self) -> None:
        """Learn the identity, and set the spec's options."""

    @abstractmethod
    async def new_game(self, setup: GameSetup) -> None:
        """Set a game up. Raises EngineUnfit for a variant, a limit or a position that the engine cannot be told."""

    @abstractmethod
    def push(self, uci: str, san: str) -> None:
        """Note a move that was played, the engine's own too."""

    @abstractmethod
    def go(self, limits: Limits) -> int:
        """Ask for a move, and return the time from which the engine has had the question."""

    @abstractmethod
    def move_now(self) -> None: ...

    @abstractmethod
    async def end_game(self, result: str = "*", reason: str = "") -> None:
        """Bring the engine to rest. Afterwards `reusable` says whether it can play again."""

    def ponder(self, limits: Limits, board: chess.Board) -> None:  # noqa: B027
        """Use the opponent's time, after the engine's own move was pushed. XBoard engines see to that alone."""

    def offer_draw(self) -> None:  # noqa: B027
        """Pass the opponent's offer on, if the protocol can."""

    def set_option(self, name: str, value: OptionValue) -> None:
        """Set an option, while the engine is not searching. Raises EngineUnfit."""
        option, text = checked_option(self.identity.options, name, value)
        if option.kind != "button" or text == "true":
            self.connection.send(self._option_line(option, text))

    @abstractmethod
    def _handle(self, lines: Sequence[str], read_ns: int) -> None: ...

    @abstractmethod
    def _option_line(self, option: Option, text: str) -> str: ...

    def _set_game_options(self, setup: GameSetup) -> None:
        """Set the options of one game. Raises EngineUnfit."""
        for name, value in setup.options:
            self.set_option(name, value)
        names, values = setup.tuned
        if not names or setup.tuned == self._tuned:
            return
        if names != self._tuned[0]:
            declared = OptionsByName(self.identity.options)
            self._tuned_lines = [self._option_line(declared.required(name), "0")[:-1] for name in names]
        # Unchanged values are sent too, as Stockfish can be built to take them all in when its last parameter is set.
        self.connection.send("\n".join([f"{line}{each}" for line, each in zip(self._tuned_lines, values, strict=True)]))
        self._tuned = setup.tuned

    def _set_spec_options(self) -> tuple[str, ...]:
        """Set the spec's options, and return a warning for each that could not be set."""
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
        return variant_of(board).shredder_fen(board) if self.spec.castling_fen == "shredder" else board.fen()


def send_init(spec: EngineSpec, connection: LineConnection) -> None:
    for line in spec.init:
        connection.send(one_line(line))
