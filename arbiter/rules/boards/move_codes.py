"""Moves as numbers of 16 bits, for code that reads millions of them.

From the lowest bit, a *move code* has the origin (6 bits), the target (6), the piece of a promotion (2: knight, bishop,
rook, queen) and the kind of move (2). The target of castling is the king's own rook, in both variants. `move_code` in
c/notation.c makes the same numbers.
"""

from collections.abc import Sequence
from functools import cache

import chess

from arbiter.rules.notation import IllegalMove, read_move

PLAIN, EN_PASSANT, CASTLING, PROMOTION = range(4)


class IllegalLine(IllegalMove):
    """A move of a line cannot be played. `plies` counts the moves before it."""

    def __init__(self, reason: str, plies: int) -> None:
        super().__init__(reason)
        self.plies = plies


@cache
def parts_of(code: int) -> tuple[int, int, int, int]:
    """Give a move's origin, target, piece of promotion and kind."""
    return code & 63, code >> 6 & 63, code >> 12 & 3, code >> 14


@cache
def token_of(code: int) -> str:
    """Spell a move so that `Board.play` takes it."""
    origin, target, piece, kind = parts_of(code)
    return chess.Move(origin, target, chess.KNIGHT + piece if kind == PROMOTION else None).uci()


def read_line(position: chess.Board, tokens: Sequence[str]) -> list[int]:
    """Play the moves on a position, and return their codes. Raises IllegalLine."""
    codes: list[int] = []
    for token in tokens:
        try:
            move = read_move(position, token)
        except IllegalMove as error:
            raise IllegalLine(str(error), len(codes)) from None
        codes.append(_code(position, move))
        position.push(move)
    return codes


def _code(position: chess.Board, move: chess.Move) -> int:
    target, piece, kind = move.to_square, 0, PLAIN
    if move.promotion:
        piece, kind = move.promotion - chess.KNIGHT, PROMOTION
    elif position.is_en_passant(move):
        kind = EN_PASSANT
    elif position.is_castling(move):
        rooks = position.clean_castling_rights() & position.occupied_co[position.turn]
        target, kind = chess.msb(rooks) if position.is_kingside_castling(move) else chess.lsb(rooks), CASTLING
    return move.from_square | target << 6 | piece << 12 | kind << 14
