"""What the terminal needs of a game, whether it is refereed in this process or at a daemon."""

from abc import ABC, abstractmethod

import trio

from arbiter.server.events.views import GameView
from arbiter.server.seats.view import SeatView
from arbiter.waiting import Changes


def is_same_game(one: GameView, other: GameView) -> bool:
    """Compare the matches too, since a member's seat has the games of many."""
    return (one.match, one.id) == (other.match, other.id)


class TerminalSeat(ABC):
    lobby_help: tuple[str, ...] = ()  # It is empty where there is no lobby.

    def __init__(self) -> None:
        self.view = SeatView(phase="idle")
        self.seen_s = 0.0  # When the clocks stood as the view shows them.
        self.changes = Changes()
        self.notes: list[str] = []  # Messages for the person. Whoever shows them empties the list.
        self.watched: GameView | None = None  # News of someone else's game. Whoever shows it resets this.

    @abstractmethod
    async def run(self) -> None:
        """Keep `view` current, until its phase is "over"."""

    @abstractmethod
    async def act(self, name: str, move: str | None = None) -> str | None:
        """Take an action by its name in the API. If it is refused, return why."""

    async def command(self, word: str, arguments: list[str]) -> list[str] | None:
        """Carry out a command of the lobby, and return the lines to show. None says that it is no such command."""
        return None

    def _publish(self, view: SeatView) -> None:
        self.view, self.seen_s = view, trio.current_time()
        self.changes.announce()
