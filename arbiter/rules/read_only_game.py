"""A game as players and spectators see it. They get this type, which has no way to change the game."""

import chess
from msgspec import Struct

from arbiter.rules.actions import Offer
from arbiter.rules.board import ReadOnlyBoard
from arbiter.rules.clock import Clock
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.timecontrol import TimeControl


class PlayerRules(Struct, frozen=True):
    """How the rules apply to one player."""

    time: TimeControl = TimeControl()
    person: bool = False  # A person's mistake is refused; an engine's loses.
    trusted: bool = False  # Its claims are not checked.
    confirms_at_once: bool = False  # This is for a person whose front-end has no "Done".


class Ply(Struct, frozen=True, gc=False):
    uci: str
    san: str
    spent_ns: int | None = None  # None for a book move.
    clock_ns: int | None = None  # What the mover has for the next move.


class ReadOnlyGame:
    """The state of a game, with the questions that can be asked of it.

    Sides are python-chess's colours, and index `player_rules` and `clocks`. Time stamps may have any origin.
    """

    rules: RuleSet
    player_rules: tuple[PlayerRules, ...]
    clocks: tuple[Clock, ...]
    board: ReadOnlyBoard
    plies: list[Ply]
    book_plies: int  # How many of `plies` the opening gave.
    outcome: Outcome | None
    provisional: str | None  # A move, in coordinates, that its player has not yet confirmed (rule 17).
    offer_by: chess.Color | None  # Whose offer of a draw stands.
    turn_started_ns: int | None  # None while no clock runs.
    carried_ns: int  # This much of the present turn was used before the game was interrupted.
    deadline_ns: int | None  # The last moment at which the player to move is in time.
    _held_offers: dict[chess.Color, Offer]  # Offers that wait for their maker's move (rule 14).

    def spent_ns(self, now_ns: int) -> int:
        """Return how long the present turn has lasted."""
        started_ns = self.turn_started_ns
        return self.carried_ns + (0 if started_ns is None or now_ns < started_ns else now_ns - started_ns)

    def time_left_ns(self, side: chess.Color, now_ns: int) -> int | None:
        """Return what a player's clock shows, or None without a limit of time."""
        if side == self.board.turn:
            return self.clocks[side].left_after_ns(self.spent_ns(now_ns))
        left_ns = self.clocks[side].left_after_ns(0)
        return None if left_ns is None else left_ns + self.clocks[not side].given_after_ns(self.spent_ns(now_ns))

    def both_have_moved(self) -> bool:
        return len(self.plies) >= self.book_plies + 2

    def holds_offer(self, side: chess.Color) -> bool:
        return side in self._held_offers

    def claimable(self) -> Outcome | None:
        """Return the draw that a claim would get now."""
        return claimable_draw(self.board.occurrences, self.board.halfmove_clock)

    def claimable_after(self, move: str) -> Outcome | None:
        """Return the draw that a claim would get together with a legal move, which is given in coordinates."""
        return claimable_draw(*self.board.counts_after(move))


def claimable_draw(occurrences: int, quiet_plies: int) -> Outcome | None:
    """Return the draw that can be claimed in a position with these counts (rules 11 and 12)."""
    if occurrences >= 3:
        return Outcome(Ending.REPETITION, detail="3")
    return Outcome(Ending.FIFTY_MOVES, detail="fifty") if quiet_plies >= 100 else None
