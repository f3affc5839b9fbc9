"""A game under way as the lobby shows it, whether it was made in the lobby or by a match."""

from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.views import BoardView, GameView, OutcomeView
from arbiter.server.lobby.events import GameEnded, Moved
from arbiter.server.lobby.terms import first_period_s
from arbiter.server.lobby.views import ListedGame
from arbiter.server.stored import now_ms
from arbiter.waiting import Changes

if TYPE_CHECKING:
    from arbiter.server.lobby.visit import Visit

View = TypeVar("View", bound=BoardView)


class Table:
    def __init__(self, number: int, live: LiveGame, white_handle: str, black_handle: str) -> None:
        self.number, self.live = number, live
        self.started_ms = now_ms()  # When the lobby first showed the game.
        self.changes = Changes()  # It is announced after each move, and at the end.
        self.over = False
        self.outcome: OutcomeView | None = None
        self.watchers: dict[Visit, None] = {}
        spec = live.spec
        base_s, increment_s = first_period_s(spec.white.time)
        self.listed = ListedGame(
            number=number,
            match=live.match,
            id=str(spec.key),
            white=spec.white.name,
            black=spec.black.name,
            white_handle=white_handle,
            black_handle=black_handle,
            base_s=base_s,
            increment_s=increment_s,
            variant=spec.rules.variant,
        )

    def board(self) -> BoardView:
        """Show the position, the clocks as they are now, and the last move."""
        return _without_analysis(self.live.board())

    def game(self) -> GameView:
        """Show the whole game."""
        game = _without_analysis(self.live.game())
        return replace(game, outcome=game.outcome or self.outcome)

    def tell_move(self) -> None:
        for visit in self.watchers:
            visit.hear(Moved(self, None))
        self.changes.announce()

    def tell_end(self, outcome: OutcomeView | None) -> None:
        self.over, self.outcome = True, outcome
        for visit in list(self.watchers):
            visit.unwatch(self.number)
            visit.hear(GameEnded(self, None, outcome))
        self.changes.announce()


def _without_analysis(view: View) -> View:
    """Leave out the engines' scores and variations, since a watcher may be a player, or a player's friend."""
    return replace(view, moves=[replace(move, score=None, depth=None, pv=None) for move in view.moves])
