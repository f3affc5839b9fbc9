"""What a format offers to the runner and to reports."""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

from arbiter.config.tables.match import Decider
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.standings import Standing

# Games start in order, so a run of missing ones is never longer than the number played at once.
_LONGEST_GAP = 20_000


class ScheduledGame(Struct, frozen=True):
    """One game of a schedule."""

    key: GameKey
    number: int  # From 1.
    white: int  # An index into the config's players.
    black: int
    opening: int  # An index for the book, which wraps around.
    armageddon: bool = False
    playoff: bool = False  # An extra game or Armageddon: it decides a place, and is not in the table's points.


class Tie(Struct, frozen=True):
    """One meeting of a knockout."""

    first: int  # The better seed.
    second: int | None  # None is a bye.
    points: tuple[float, float] = (0.0, 0.0)  # Without the play-off's.
    winner: int | None = None
    decided_by: Literal["games", "bye", "seed"] | Decider | None = None


class Schedule(Protocol):
    """Lazy, and a function of config, seed and earlier results, whatever the order in which they arrive."""

    @property
    def total(self) -> int:
        """The number of games, as far as it is known; tie-breaks add to it."""

    @property
    def finished(self) -> bool:
        """Whether every game has its result."""

    @property
    def winner(self) -> int | None:
        """None until the end, and if first place stays shared."""

    def next_game(self) -> ScheduledGame | None:
        """None until more results are in. With no game under way, None is the end."""

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        """Take the result of a scheduled that was handed out, once."""

    def standings(self) -> list[Standing]:
        """The table so far, the best first."""

    def bracket(self) -> list[list[Tie]]:
        """A knockout's rounds so far; empty in the other formats."""


def replay(schedule: Schedule, lookup: Callable[[GameKey], Result | None]) -> None:
    """Feed stored results to a fresh schedule, for a report. It passes over missing games, so it cannot then be run."""
    gap = 0
    while gap < _LONGEST_GAP and (scheduled := schedule.next_game()) is not None:
        result = lookup(scheduled.key)
        if result is None:
            gap += 1
        else:
            gap = 0
            schedule.record(scheduled, result)
