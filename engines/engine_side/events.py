"""What a controller wants, in terms that belong to neither protocol. Times are nanoseconds on the caller's clock."""

from enum import Enum, auto

import chess
from msgspec import Struct

from arbiter.engines.engine_side.history import History
from arbiter.engines.spec import Limits
from arbiter.protocol.xboard.commands import Result


class Notice(Enum):
    """The events that carry no data."""

    PROTOCOL_CHOSEN = auto()  # `ProtocolSwitch.side` is now another one.
    HANDSHAKE = auto()  # The caller must answer with `introduce`.
    READY_CHECK = auto()  # The controller waits, off the clock, until the caller takes the next event.
    NEW_GAME = auto()
    TAKEN_BACK = auto()
    MOVE_NOW = auto()
    FINISH_SEARCH = auto()  # More work is waiting. The request must be answered before the next event is taken.
    QUIT = auto()


class Purpose(Enum):
    MOVE = auto()
    PONDER = auto()  # The position's last move is a guess.
    ANALYSIS = auto()


class SearchRequest(Struct, frozen=True, kw_only=True):
    """The controller asks for a search. The caller answers, now or later, with `move`, `refuse` or `end`."""

    position: History
    limits: Limits
    read_ns: int  # When the line arrived. The controller's clock has run since then.
    purpose: Purpose = Purpose.MOVE
    open_ended: bool = False  # The controller takes no answer until it has ended the search itself.
    nodes_per_s: int = 0  # XBoard's `nps`. Above 0, the clocks in `limits` count nodes at this rate.


class CancelSearch(Struct, frozen=True):
    """The controller wants no more thinking, and no answer."""

    was_requested: bool  # False if no request was open. An XBoard engine may still be pondering on its own.


class OptionChange(Struct, frozen=True):
    name: str  # As UCI names it.
    value: str | None  # None presses a button.
    implied: bool = False  # It stands for an XBoard command of its own, such as `hard` or `memory`.


class PositionShown(Struct, frozen=True):
    """The controller has a position on its board, and has not asked for a move in it."""

    position: History
    final: bool  # False while more moves or a request are likely to follow.


class PositionSet(Struct, frozen=True):
    """An XBoard controller has sent `setboard`. PyChess tells of its own book's moves in no other way."""

    position: History


class Replaying(Struct, frozen=True):
    """A long list of moves has been played up to here. A caller that shares its thread can let others run now."""

    position: History


class BadMove(Struct, frozen=True):
    """An XBoard controller has sent a move that cannot be played. The caller answers with `reject_move`."""

    token: str
    reason: str


class BadPosition(Struct, frozen=True):
    """A UCI controller asks for a search in a position that cannot be played. The caller may `say` why."""

    reason: str
    token: str | None = None  # The move at fault, if one is.


class DrawOffer(Struct, frozen=True):
    read_ns: int


class HintRequest(Struct, frozen=True):
    """The caller may answer with `hint`."""

    position: History
    expected: chess.Move | None  # The reply that the caller predicted with its last move.


class GameOver(Struct, frozen=True):
    """The controller has ended its game. Any request is withdrawn."""

    result: Result
    read_ns: int


Event = (
    Notice | SearchRequest | CancelSearch | OptionChange | PositionShown | Replaying | BadMove | BadPosition
    | PositionSet | DrawOffer | HintRequest | GameOver
)  # fmt: skip
