"""A game as every writer gets it, wherever it came from."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from arbiter.rules.board import Board
from arbiter.rules.boards.move_codes import EN_PASSANT, parts_of, token_of

# Mates are written as Stockfish writes them. Even the longest stays above 31,339, where viriformat's filter begins.
MATE = 32_000
_LONGEST_MATE_PLIES = 600
MOST_CP = 30_000

Reason = Literal["unfinished", "forfeited", "variant", "damaged", "unscored"]


class TrainingGame(Struct):
    board: Board  # It stands before the first move. A writer plays the moves on it, so a game is written only once.
    moves: list[int]  # These are move codes, and all are legal.
    scores: list[int | None]  # Each is for the position before its move, from the side to move.
    result: int  # It is 1 if White won, 0 for a draw, and -1 if Black won.


class LeftOut(Struct, frozen=True):
    """A game that gives no data."""

    reason: Reason
    detail: str = ""  # This is the name of the variant, or where the damage is.


class PositionFilter(Struct, frozen=True):
    """Which positions to leave out."""

    checks: bool = False
    captures: bool = False
    max_score: int | None = None


def cp_score(cp: int) -> int:
    return max(-MOST_CP, min(MOST_CP, cp))


def mate_score(plies: int) -> int | None:
    """Give the score of a mate, whose plies are negative for the side that is mated."""
    if not plies:  # A side that is mated already makes no move, so the engine's report is wrong.
        return None
    score = MATE - min(abs(plies), _LONGEST_MATE_PLIES)
    return score if plies > 0 else -score


def plies_to_mate(moves: int) -> int:
    """Convert the moves to mate, counted from the side to move."""
    return 2 * moves - 1 if moves > 0 else 2 * moves


def kept_positions(game: TrainingGame, unwanted: PositionFilter) -> Iterator[tuple[int, int, int]]:
    """Play through a game. While its board shows a position to keep, yield the index, code and score of the move."""
    board, bitboards = game.board, game.board.bitboards
    most = MATE if unwanted.max_score is None else unwanted.max_score
    for index, (move, score) in enumerate(zip(game.moves, game.scores, strict=True)):
        if not (
            score is None
            or abs(score) > most
            or (unwanted.checks and bitboards.is_check())
            or (unwanted.captures and _is_capture(move, bitboards.occupied_co[not board.turn]))
        ):
            yield index, move, score
        board.play(token_of(move))


def _is_capture(move: int, their_pieces: int) -> bool:
    _, target, _, kind = parts_of(move)
    return kind == EN_PASSANT or bool(their_pieces >> target & 1)
