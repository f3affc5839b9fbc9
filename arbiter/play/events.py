"""What can be watched while games are played. Plain data, so that it can come from another process."""

from collections.abc import Callable

from msgspec import Struct

from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey, GameSpec


class GameStarted(Struct, frozen=True, tag=True):
    spec: GameSpec


class MovePlayed(Struct, frozen=True, tag=True):
    """Live updates may be dropped, so each one is enough to draw the board."""

    key: GameKey
    ply: int  # How many have been played, book moves included.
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


class Watch(Struct, frozen=True):
    """Which of the costlier events are wanted."""

    moves: bool = False
    traffic: bool = False


def ignore(_event: Event) -> None:
    pass
