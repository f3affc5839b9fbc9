"""What the terminal needs of a game, whether it is refereed here or at a daemon."""

from abc import ABC, abstractmethod
from typing import Literal

import trio
from msgspec import Struct

Phase = Literal["idle", "waiting", "playing", "over"]


class View(Struct, frozen=True):
    """A seat at one moment. Pairs are Black's and then White's, so that a colour indexes them."""

    phase: Phase  # Between games, before both are ready, in play, or after the last game.
    game: str = ""  # Tells one game from the next. Empty if there has been none.
    side: bool = True
    names: tuple[str, str] = ("", "")
    fen: str = ""  # With the unconfirmed move, if there is one.
    turn: bool = True
    clocks_ms: tuple[int | None, int | None] = (None, None)
    seen_s: float = 0.0  # When the clocks stood so.
    plies: int = 0
    last_move: tuple[str, str] | None = None  # As UCI and SAN.
    unconfirmed: tuple[str, str] | None = None
    offer_by: bool | None = None
    offer_held: bool = False
    ready: bool = True
    opponent_away: bool = False
    verdict: str | None = None

    @property
    def is_own_turn(self) -> bool:
        return self.phase == "playing" and self.verdict is None and self.turn == self.side


class TerminalSeat(ABC):
    def __init__(self) -> None:
        self.view = View("idle")
        self.changed = trio.Event()  # Replaced after each change.
        self.notes: list[str] = []  # For the person. Whoever shows them empties it.

    @abstractmethod
    async def run(self) -> None:
        """Keep `view` current, until its phase is "over"."""

    @abstractmethod
    async def act(self, action: str, move: str | None = None) -> str | None:
        """An action by its name in the API. Returns why it was refused."""

    def _publish(self, view: View) -> None:
        self.view = view
        self.changed.set()
        self.changed = trio.Event()
