"""Watching a run as a whole: its games' events, its finished games and its warnings."""

from arbiter.play.events import Event
from arbiter.play.record import GameRecord


class RunObserver:
    """Is told of a run's progress. The methods run in the run's own loop, so they must not block.

    This base class ignores everything, so a subclass overrides only what it needs.
    """

    def event(self, event: Event) -> None:
        """Take the start of a game, a move, or a line of an engine's traffic."""

    def finished(self, record: GameRecord) -> None:
        """Take a game that has been saved and counted in the scoreboard."""

    def warned(self, kind: str, message: str) -> None:
        """Take a warning. `kind` is a fixed word for programs, and `message` is for people."""


class RunObservers(RunObserver):
    """Passes everything on to several observers, in order."""

    def __init__(self, observers: list[RunObserver]) -> None:
        self._observers = observers

    def event(self, event: Event) -> None:
        for observer in self._observers:
            observer.event(event)

    def finished(self, record: GameRecord) -> None:
        for observer in self._observers:
            observer.finished(record)

    def warned(self, kind: str, message: str) -> None:
        for observer in self._observers:
            observer.warned(kind, message)
