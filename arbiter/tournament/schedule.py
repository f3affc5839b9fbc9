"""The interface of a schedule, which says who plays whom. Each tournament format implements it, in schedules/."""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

from arbiter.config.tables.match import Decider
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.scoring.standings import Standing

# Games start in order, so without an amendment no more are missing in a row than were played at once.
_LONGEST_GAP = 20_000


class ScheduledGame(Struct, frozen=True):
    """One game of a schedule."""

    key: GameKey
    number: int  # Games are numbered from 1.
    white: int  # White and Black are indexes into the config's players.
    black: int
    opening: int  # This is an index into the book, which wraps around at its end.
    armageddon: bool = False
    playoff: bool = False  # An extra game or an Armageddon game decides a place, but earns no points in the table.


class Tie(Struct, frozen=True):
    """Two opponents in one round of a knockout, and how they fared."""

    first: int  # The better seed comes first.
    second: int | None  # None is a bye.
    points: tuple[float, float] = (0.0, 0.0)  # Play-off games are left out.
    winner: int | None = None
    decided_by: Literal["games", "bye", "seed"] | Decider | None = None


class Schedule(Protocol):
    """Hands out games one by one.

    They depend only on the config, the seed and earlier results, never on the order in which results arrive.
    """

    @property
    def total(self) -> int:
        """The number of games, as far as it is known; play-offs add to it."""

    @property
    def finished(self) -> bool:
        """Whether every game has its result."""

    @property
    def winner(self) -> int | None:
        """The winner's index. It is None until the end, and if first place stays shared."""

    @property
    def decided_by(self) -> Decider | None:
        """What parted the winner from players who were level with it. A knockout has this in its bracket instead."""

    def next_game(self) -> ScheduledGame | None:
        """Return the next game, or None if it must wait for results. With no game under way, None is the end."""

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        """Take the result of a game that was handed out. Call this once for each game."""

    def standings(self) -> list[Standing]:
        """Return the table so far, with the best player first."""

    def bracket(self) -> list[list[Tie]]:
        """Return a knockout's rounds so far. The other formats return an empty list."""


def replay(schedule: Schedule, lookup: Callable[[GameKey], Result | None], at_least: int = 0) -> None:
    """Feed stored results to a fresh schedule, for a report. It passes over missing games, so it cannot then be run.

    No gap ends the search before `at_least` games are found.
    """
    gap = 0
    while (gap < _LONGEST_GAP or at_least > 0) and (scheduled := schedule.next_game()) is not None:
        result = lookup(scheduled.key)
        if result is None:
            gap += 1
        else:
            gap, at_least = 0, at_least - 1
            schedule.record(scheduled, result)
