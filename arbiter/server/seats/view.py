"""A seat as its own player sees it. The API sends this view, and the terminal draws it, also for a game of its own."""

from typing import Literal

import chess
from msgspec import Struct
from msgspec.structs import replace

from arbiter.rules.read_only_game import ReadOnlyGame
from arbiter.server.events.sse import HEARTBEAT_S, LIVE_HEARTBEAT_S
from arbiter.server.events.views import Color, GameView, OutcomeView, color_of

Phase = Literal["idle", "waiting", "playing", "over"]  # Between games, until both are ready, in play, after the match.
Failure = Literal["engine-start", "engine-variant", "broken-off"]
WAITS_FOR_SLOT = "Waiting for a free place: the server is busy with other games. Yours begins when one of them ends."


class LegalMove(Struct, frozen=True):
    uci: str
    san: str


class ProvisionalMove(LegalMove, frozen=True):
    """A move that its player has not yet confirmed (rule 17)."""

    fen: str  # The position after the move.


class SeatView(Struct, kw_only=True):
    """The fields are the keys of the API's JSON, and docs/reference/playing-api.md describes them."""

    version: int = 0
    match: int = 0
    match_state: str = "running"
    player: str = ""
    kind: str = "human"
    phase: Phase
    connected: bool = False
    allow_undo: bool = False
    ready: bool = False
    color: Color | None = None
    opponent_ready: bool = False
    opponent_away: bool = False
    waits_for_slot: bool = False
    game: GameView | None = None
    check: bool = False
    legal_moves: list[LegalMove] = []
    claiming_moves: list[LegalMove] = []
    provisional: ProvisionalMove | None = None
    offer: Color | None = None
    offer_held: bool = False
    can_claim: bool = False
    can_abort: bool = False
    previous: OutcomeView | None = None
    previous_game: GameView | None = None
    previous_color: Color | None = None
    failure: Failure | None = None

    @property
    def heartbeat_s(self) -> float:
        """How long a stream may be quiet. While the clocks run, a client must soon notice a dead connection."""
        return LIVE_HEARTBEAT_S if self.phase == "playing" else HEARTBEAT_S

    @property
    def outcome(self) -> OutcomeView | None:
        return None if self.game is None else self.game.outcome

    @property
    def is_own_turn(self) -> bool:
        game = self.game
        return self.phase == "playing" and game is not None and game.outcome is None and game.turn == self.color

    @property
    def fen(self) -> str:
        """The position on the player's own board, with a provisional move made. It is empty before any game."""
        shown = self.provisional or self.game
        return "" if shown is None else shown.fen

    def set_game(self, game: GameView, side: chess.Color) -> None:
        self.game, self.color = _without_searches(game), color_of(side)

    def set_previous_game(self, game: GameView, side: chess.Color) -> None:
        self.previous_game, self.previous_color = _without_searches(game), color_of(side)

    def set_choices(self, game: ReadOnlyGame, side: chess.Color) -> None:
        """Show what only a refereed game can tell: check, offers, and what the player may do. Set `phase` first."""
        board = game.board.position()
        self.check = board.is_check()
        if self.phase in ("waiting", "playing"):
            self.offer, self.offer_held = color_of(game.offer_by), game.holds_offer(side)
        if self.phase != "playing":
            return
        self.can_claim = game.claimable() is not None
        if game.board.turn != side:
            return
        if (uci := game.provisional) is None:
            self.legal_moves = [LegalMove(move.uci(), board.san(move)) for move in board.legal_moves]
            if game.rules.draws == "fide":
                self.claiming_moves = [move for move in self.legal_moves if game.claimable_after(move.uci)]
        else:
            self.can_claim |= game.claimable_after(uci) is not None
            self.provisional = ProvisionalMove(uci, board.san_and_push(board.parse_uci(uci)), board.fen())


def _without_searches(game: GameView) -> GameView:
    """Leave out the engines' scores and variations, which would help a player."""
    return replace(game, moves=[replace(move, score=None, depth=None, pv=None) for move in game.moves])
