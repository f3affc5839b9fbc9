"""A seat as its own player sees it."""

from typing import Literal

import chess
from msgspec import Struct
from msgspec.structs import replace

from arbiter.server.events import views
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.seat import Seat


class SeatView(Struct):
    version: int
    match: int
    match_state: str
    player: str
    kind: str
    phase: Literal["idle", "waiting", "playing", "over"]
    connected: bool
    allow_undo: bool
    ready: bool
    color: views.Color | None = None
    opponent_ready: bool = False
    opponent_away: bool = False
    game: views.GameView | None = None
    check: bool = False
    legal_moves: list[dict[str, str]] = []
    claiming_moves: list[dict[str, str]] = []
    provisional: dict[str, str] | None = None
    offer: views.Color | None = None
    offer_held: bool = False
    can_claim: bool = False
    previous: views.OutcomeView | None = None


def seat_view(seat: Seat) -> SeatView:
    status, table = seat.status, seat.table
    state = SeatView(
        seat.changes.count,
        status.id,
        status.state,
        seat.name,
        seat.kind,
        "over" if status.ended else "idle",
        seat.connected,
        status.config.rules.allow_undo,
        seat.declared_ready,
    )
    if table is not None and table.closed and table.game.outcome is None:  # It was put away for a pause.
        table = seat.previous
    if table is None:
        if seat.last_game is not None:
            state.game, state.color = _unscored(seat.last_game), views.color_of(seat.last_game.white == seat.name)
        return state
    side = table.side_of(seat)
    state.color, state.game, state.check = (
        views.color_of(side),
        _unscored(table.live.game()),
        table.game.board.position().is_check(),
    )
    if table.waiting or table.running:
        opponent = table.seats.get(not side)
        state.phase = "playing" if table.running else "waiting"
        state.ready |= table.ready[side]
        state.opponent_ready = opponent is None or table.ready[not side]
        state.opponent_away = opponent is not None and opponent.away_since is not None
        state.offer, state.offer_held = views.color_of(table.game.offer_by), table.game.holds_offer(side)
    if table.waiting and seat.previous is not None:
        state.previous = views.outcome_view(seat.previous.game.outcome)
    if table.running:
        _add_choices(state, table, side)
    return state


def _unscored(game: views.GameView) -> views.GameView:
    return replace(game, moves=[replace(move, score=None, depth=None, pv=None) for move in game.moves])


def _add_choices(state: SeatView, table: SeatedGame, side: chess.Color) -> None:
    game = table.game
    state.can_claim = game.claimable() is not None
    if game.board.turn != side:
        return
    board = game.board.position()
    if (move := game.provisional) is None:
        state.legal_moves = [{"uci": move.uci(), "san": board.san(move)} for move in board.legal_moves]
        if game.rules.draws == "fide":
            draws = {move.uci() for move in board.legal_moves if game.claimable_after(move.uci())}
            state.claiming_moves = [move for move in state.legal_moves if move["uci"] in draws]
    else:
        state.can_claim |= game.claimable_after(move) is not None
        state.provisional = {"uci": move, "san": board.san_and_push(board.parse_uci(move)), "fen": board.fen()}
