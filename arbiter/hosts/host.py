"""The interface of a host, which is where games are played: this process, worker processes or a cluster."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from msgspec import Struct

from arbiter.engines.spec import Identity
from arbiter.errors import InputError
from arbiter.play.events import OnEvent, WantedEvents, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet


class CheckFailed(InputError):
    """An engine failed its check. `awaited` is the reply that it did not send in time, if that is how it failed."""

    def __init__(self, message: str, awaited: str = "") -> None:
        super().__init__(message)
        self.awaited = awaited


class HostSetup(Struct, frozen=True, tag=True):
    """How a host on this machine plays. It is also the first message that a worker process gets."""

    concurrency: int = 1
    watch: WantedEvents = WantedEvents()
    cpus: tuple[int, ...] = ()  # The processors to which the games' engines are pinned, if they are.


class Host(Protocol):
    @property
    def capacity(self) -> int:
        """How many calls of `play` should be under way at once."""

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        """Shake hands with an engine, and try its options and limits. Raises InputError."""

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        """Play one game. Raises RunError if the host fails; a player's failure is a result, not an error."""


OnWarning = Callable[[str, str], None]  # It takes a kind and a message.
OpenHost = Callable[[], AbstractAsyncContextManager[Host]]
