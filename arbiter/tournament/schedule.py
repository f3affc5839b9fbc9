"""What a format offers to the runner."""

from typing import Protocol

from msgspec import Struct

from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result


class Fixture(Struct, frozen=True):
    """One game of a schedule."""

    key: GameKey
    number: int  # From 1.
    white: int  # An index into the config's players.
    black: int
    opening: int  # An index for the book, which wraps around.
    armageddon: bool = False


class Schedule(Protocol):
    """Lazy, and a function of config, seed and earlier results, whatever the order in which they arrive."""

    @property
    def total(self) -> int:
        """The number of games, as far as it is known; tie-breaks add to it."""

    def next_fixture(self) -> Fixture | None:
        """None until more results are in. With no game under way, None is the end."""

    def record(self, fixture: Fixture, result: Result) -> None:
        """Take the result of a fixture that was handed out."""
