"""What can be watched while games are played. Events are plain data, so that they can come from another process."""

from collections.abc import Callable

import chess
from msgspec import Struct

from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey, GameSpec
from arbiter.rules.actions import Effect


class GameStarted(Struct, frozen=True, tag=True):
    spec: GameSpec


class MovePlayed(Struct, frozen=True, tag=True):
    """A move, with all that is needed to draw the board, since earlier events may have been dropped."""

    key: GameKey
    ply: int  # How many half-moves have been played, book moves included.
    move: MoveRecord
    fen: str
    white_clock_ns: int | None
    black_clock_ns: int | None


class ProtocolLine(Struct, frozen=True, tag=True):
    player: str
    direction: str  # ">" to the engine, "<" from it.
    line: str


Event = GameStarted | MovePlayed | ProtocolLine
OnEvent = Callable[[Event], None]


class WantedEvents(Struct, frozen=True):
    """Which of the costlier events are wanted."""

    moves: bool = False
    traffic: bool = False


def ignore(_event: Event) -> None:
    pass


class GameObserver:
    """Follows one game in the referee's own process, and takes no part in it. This base class ignores everything.

    The methods are called while a clock runs, so they must not block.
    """

    def prepared(self, side: chess.Color) -> None:
        """That side's player is ready to play."""

    def play_began(self) -> None:
        """The first clock is about to start. A game that ends earlier never gets here."""

    def moved(self, event: MovePlayed) -> None:
        """A move was played, and the opponent has been told. The move may have ended the game."""

    def acted(self, side: chess.Color, effect: Effect) -> None:
        """An action had an effect other than a move, and the players have been told."""


class MoveForwarder(GameObserver):
    """Passes a game's moves on as events."""

    def __init__(self, on_event: OnEvent) -> None:
        self._on_event = on_event

    def moved(self, event: MovePlayed) -> None:
        self._on_event(event)
