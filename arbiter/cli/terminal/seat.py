"""What the terminal needs of a game, whether it is refereed in this process or at a daemon."""

from abc import ABC, abstractmethod

import trio

from arbiter.server.seats.view import SeatView
from arbiter.waiting import Changes


class TerminalSeat(ABC):
    def __init__(self) -> None:
        self.view = SeatView(phase="idle")
        self.seen_s = 0.0  # When the clocks stood as the view shows them.
        self.changes = Changes()
        self.notes: list[str] = []  # Messages for the person. Whoever shows them empties the list.

    @abstractmethod
    async def run(self) -> None:
        """Keep `view` current, until its phase is "over"."""

    @abstractmethod
    async def act(self, name: str, move: str | None = None) -> str | None:
        """Take an action by its name in the API. If it is refused, return why."""

    def _publish(self, view: SeatView) -> None:
        self.view, self.seen_s = view, trio.current_time()
        self.changes.announce()
