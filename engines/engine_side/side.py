"""What the engine's sides of UCI and XBoard have in common."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import chess
from msgspec import Struct

from arbiter.engines.engine_side.events import Event, Notice, Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.protocol import ProtocolName
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info
from arbiter.rules.variant import VARIANTS, Variant

CHESS960_OPTION = Option("UCI_Chess960", "check", "false")  # In either protocol, a caller lists it if it plays that.
# So it is with this one, for the variants with rules of their own. A caller may list it with fewer choices.
VARIANT_OPTION = Option(
    "UCI_Variant", "combo", "chess", choices=("chess", *(name for name, each in VARIANTS.items() if each.own_rules))
)


class SideSettings(Struct, frozen=True, kw_only=True):
    """What a side needs from its caller."""

    send: Callable[[bytes], None]  # It gets whole lines for the controller.
    now_ns: Callable[[], int]
    start: Callable[[str | None, Variant], History] = History.start
    max_plies: int = sys.maxsize


class EngineSide(ABC):
    """One conversation in one protocol. `receive` takes the controller's lines, and the other methods answer."""

    protocol: ProtocolName
    castling = "standard"  # How UCI writes it: "standard", "O-O" or "king-takes-rook". XBoard leaves no choice.

    def __init__(self, settings: SideSettings) -> None:
        self._settings = settings
        self.request: SearchRequest | None = None  # The one that is still to be answered.
        self.is_chessx = False
        self.on_answer: Callable[[], None] = lambda: None

    @property
    def move_request(self) -> SearchRequest | None:
        """The open request, unless it is for pondering or analysis."""
        return self.request if self.request is not None and self.request.purpose is Purpose.MOVE else None

    @abstractmethod
    def receive(self, line: str, read_ns: int) -> Iterator[Event]: ...

    def finish_search(self) -> Iterator[Event]:
        """Have the open request answered."""
        if self.request is not None:
            yield Notice.FINISH_SEARCH

    @abstractmethod
    def leave(self) -> Iterator[Event]:
        """End the game under way: have the open request answered, and show the controller's last position."""

    @abstractmethod
    def introduce(self, name: str, options: Sequence[Option]) -> None: ...

    @abstractmethod
    def move(self, moves: Sequence[chess.Move], claim: tuple[str, str] | None = None) -> None:
        """Answer the request with a legal move, which the expected reply may follow.

        `claim` is the result and the reason, if the move ends the game. Only XBoard can carry it.
        """

    @abstractmethod
    def refuse(self, reason: str) -> None:
        """Answer the request without a move. The reason may be empty."""

    @abstractmethod
    def end(self, result: str, reason: str) -> None:
        """Announce a result. That also answers a request for a move."""

    def agree_draw(self, reason: str) -> None:
        """Announce a draw by agreement."""
        self.end("1/2-1/2", reason)

    @abstractmethod
    def say(self, text: str) -> None:
        """Show a message to the person at the controller."""

    @abstractmethod
    def report(self, info: Info, pv: Sequence[chess.Move]) -> None:
        """Show how the request's search stands. `pv` replaces the text in `info.pv`."""

    @abstractmethod
    def offer_draw(self) -> None: ...

    def reopen(self, request: SearchRequest) -> bool:
        """Open again a request that was answered with a result, if the controller still waits for the move."""
        return False

    def hint(self, move: chess.Move) -> None:  # noqa: B027
        """Answer a `HintRequest`."""

    def reject_move(self, token: str, reason: str = "") -> None:  # noqa: B027
        """Answer a `BadMove`."""

    def _write(self, *lines: str) -> None:
        if lines:
            self._settings.send("".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))

    def _close_request(self) -> None:
        self.request = None
        self.on_answer()


def write_moves(start: History, moves: Sequence[chess.Move], write: Callable[[chess.Board, chess.Move], str]) -> str:
    """Write a variation. `write` is given each move with the position in which it is made."""
    board, tokens = start.board.copy(stack=False), []
    for move in moves:
        tokens.append(write(board, move))
        board.push(move)
    return " ".join(tokens)
