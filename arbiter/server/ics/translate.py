"""Turns the lobby's views into the values of `arbiter.protocol.ics`, and back."""

import math

from arbiter.protocol.ics import messages
from arbiter.protocol.ics.commands import IcsTerms
from arbiter.protocol.ics.style12 import GameHeader, PlayedMove, Position, Relation, style12
from arbiter.rules.outcome import Ending
from arbiter.server.events.views import BoardView, Color, MoveView, OutcomeView
from arbiter.server.lobby import views

_ONLY_INCREMENT_S = 10  # On FICS, a game of no minutes with an increment starts with this much time.
# Clients tell endings apart by words of FICS's phrases, such as "resigns", "time" and "material".
_LOSSES: dict[str, str] = {
    Ending.CHECKMATE: "{loser} checkmated",
    Ending.RESIGNATION: "{loser} resigns",
    Ending.TIME: "{loser} forfeits on time",
    Ending.DISCONNECT: "{loser} forfeits by disconnection",
    Ending.STALL: "{loser} forfeits by disconnection",
    Ending.ILLEGAL_MOVE: "{loser} forfeits by an illegal move",
    Ending.FALSE_CLAIM: "{loser} forfeits by a false claim",
}
_DRAWS: dict[str, str] = {
    Ending.STALEMATE: "Game drawn by stalemate",
    Ending.REPETITION: "Game drawn by repetition",
    Ending.FIFTY_MOVES: "Game drawn by the 50 move rule",
    Ending.INSUFFICIENT_MATERIAL: "Neither player has mating material",
    Ending.DEAD_POSITION: "Game drawn by dead position",
    Ending.AGREEMENT: "Game drawn by mutual agreement",
    Ending.MOVE_LIMIT: "Game drawn due to length",
    Ending.TIME: "{culprit} ran out of time and {other} has no material to mate",
    Ending.RESIGNATION: "Game drawn because {culprit} gave up and {other} has no material to mate",
}


def header(game: views.ListedGame) -> GameHeader:
    white, black = messages.handle(game.white_handle), messages.handle(game.black_handle)
    if white.lower() == black.lower():  # Clients find their own colour by name.
        black = black[: messages.LONGEST_HANDLE - 1] + ("Y" if black[-1] in "xX" else "X")
    return GameHeader(game.number, white, black, _terms(game.base_s, game.increment_s, None, game.variant))


def position(board: BoardView) -> Position:
    clocks, last = board.clocks, played(board.moves[-1]) if board.moves else None
    return Position(board.fen, clocks.white_ms or 0, clocks.black_ms or 0, last, clocks.running is not None)


def played(move: MoveView) -> PlayedMove:
    return PlayedMove(move.uci, move.san, move.spent_ms or 0)


def board_line(game: views.ListedGame, board: BoardView, color: Color | None, *, ms: bool) -> str:
    """Show a board to the player of a colour, or with None to an observer."""
    own_turn = Relation.TO_MOVE if color == board.turn else Relation.OPPONENT_TO_MOVE
    relation = Relation.OBSERVING if color is None else own_turn
    return style12(header(game), position(board), relation, ms=ms, flipped=color == "black")


def end_line(game: GameHeader, outcome: OutcomeView | None) -> str:
    """An outcome's own reason may quote an engine, so only its kind is used."""
    if outcome is None:
        return messages.game_end(game, "Game adjourned by the server", "*")
    if outcome.result == "*":
        return messages.game_end(game, "Game aborted", "*")
    if outcome.winner is None:
        culprit, other = _names(game, outcome.culprit)
        reason = _DRAWS.get(outcome.ending, "Game drawn by adjudication").format(culprit=culprit, other=other)
    else:
        winner, loser = _names(game, outcome.winner)
        reason = _LOSSES.get(outcome.ending, "{winner} wins by adjudication").format(winner=winner, loser=loser)
    return messages.game_end(game, reason, outcome.result)


def opponent(game: views.ListedGame, color: Color | None) -> str:
    return _names(header(game), color)[1]


def proposed_terms(proposal: views.Proposal) -> IcsTerms:
    white = {"white": True, "black": False, "lot": None}[proposal.terms.color]
    return _terms(proposal.base_s, proposal.increment_s, white, proposal.terms.variant)


def lobby_terms(terms: IcsTerms, *, allow_undo: bool) -> views.Terms:
    timed = terms.minutes or terms.increment_s
    return views.Terms(
        time=f"{terms.minutes * 60 or _ONLY_INCREMENT_S}+{terms.increment_s}" if timed else "inf",
        color="lot" if terms.white is None else "white" if terms.white else "black",
        allow_undo=allow_undo,
    )


def _terms(base_s: float, increment_s: float, white: bool | None, variant: str) -> IcsTerms:
    """Minutes are rounded up, since a client shows no clocks in a game of no minutes. Each board has the true times."""
    return IcsTerms(math.ceil(base_s / 60), round(increment_s), white, variant)


def _names(game: GameHeader, first: Color | None) -> tuple[str, str]:
    return (game.white, game.black) if first == "white" else (game.black, game.white)
