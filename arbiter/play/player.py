"""The interface between the referee and a player, which may be an engine, a person or a script."""

from abc import ABC, abstractmethod
from collections.abc import Callable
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
    """The part of the referee that a player may call."""

    def act(self, side: chess.Color, action: Action, at_ns: int, search: Search | None = None) -> Effect | Refusal:
        """Apply an action, which either player may take at any time.

        From within `take_turn` or `hear`, the action is deferred until they return, and the answer is `NOTHING`.
        """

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
    """Plays one side of one game. The methods that are not async are called while a clock runs, and must not block."""

    is_person = False
    confirms_at_once = False  # True for a person whose front-end cannot confirm a move with "Done".
    hears_moves = True  # If neither player of a game needs `hear` after a move, the referee spares both calls.
    patience_ns: int | None = None  # The longest that a turn may take in a game without a clock.

    @abstractmethod
    async def prepare(self, context: PlayerContext) -> None:
        """Get ready, off the clock. Raises PlayerFailed. It is cancelled if the game ends first."""

    @abstractmethod
    def take_turn(self) -> int:
        """Tell the player that it is to move, and return the time from which its clock runs."""

    @abstractmethod
    def hear(self, side: chess.Color, effect: Effect) -> None:
        """Tell the player what either side's action did. After a move, this follows the opponent's `take_turn`."""

    @abstractmethod
    async def finish(self, outcome: Outcome) -> None:
        """Tell the player that the game is over, even if `prepare` failed or was never called."""

    def hear_of_delay(self, why: str | None) -> None:  # noqa: B027
        """Tell a person why the game cannot begin yet, in a sentence. None says that the delay is over."""

    def abandon(self) -> None:  # noqa: B027
        """Give up whatever is still held. This is called last, even if the game was cancelled."""

    async def drain(self) -> None:  # noqa: B027
        """Act on all that has arrived, as the flag is about to be called."""

    async def await_late_move(self, has_come: Callable[[], bool]) -> bool | None:
        """After a loss on time, wait a while for the move. Return whether it was asked for, or None without waiting."""
        return None

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        """Explain a forfeit, before `finish`: its cause, if the player knows it better, and the evidence."""
        return "", Evidence()

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return PlayerRecord(spec.name, spec.time)
