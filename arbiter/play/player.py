"""The referee's view of whoever sits at the board."""

from abc import ABC, abstractmethod
from typing import Protocol

import chess
from msgspec import Struct

from arbiter.engines.launcher import Evidence
from arbiter.engines.search import Search
from arbiter.play.record import PlayerRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.read_only_game import ReadOnlyGame


class Inbox(Protocol):
    def act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None = None) -> Effect | Refusal:
        """Either player may act at any time. Called from within `take_turn` or `hear`, it is put off until they end."""

    def warn(self, side: chess.Color, kind: str, message: str) -> None: ...


class PlayerContext(Struct, frozen=True):
    """One side of one game. The game is for reading; it changes only through the inbox."""

    game: ReadOnlyGame
    spec: GameSpec
    side: chess.Color
    inbox: Inbox

    @property
    def own(self) -> PlayerSpec:
        return self.spec.white if self.side else self.spec.black

    @property
    def opponent(self) -> PlayerSpec:
        return self.spec.black if self.side else self.spec.white


class PlayerFailed(Exception):
    """A player could not get ready, and forfeits."""

    def __init__(self, ending: Ending, cause: str) -> None:
        super().__init__(cause)
        self.ending = ending


class Player(ABC):
    """One for each side of each game. The plain methods are called while a clock runs, and must not block."""

    is_person = False
    confirms_at_once = False  # A person whose front-end has no "Done".
    patience_ns: int | None = None  # The longest turn where there is no clock.

    @abstractmethod
    async def prepare(self, context: PlayerContext) -> None:
        """Get ready, off the clock. Raises PlayerFailed. It is cancelled if the game ends first."""

    @abstractmethod
    def take_turn(self) -> int:
        """Tell the player that it is to move, and return the time from which its clock runs."""

    @abstractmethod
    def hear(self, side: chess.Color, effect: Effect) -> None:
        """Either side's action had an effect. After a move, this follows the opponent's `take_turn`."""

    @abstractmethod
    async def finish(self, outcome: Outcome) -> None:
        """The game is over; also called if `prepare` did not succeed."""

    def abandon(self) -> None:  # noqa: B027
        """Called last, however the game ended, even if it was cancelled: give up whatever is still held."""

    async def drain(self) -> None:  # noqa: B027
        """Act on all that has arrived, as the flag is about to be called."""

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        """After a forfeit, before `finish`: the cause if the player knows better, and what led to it."""
        return "", Evidence()

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return PlayerRecord(spec.name, spec.time)
