"""How pieces move, computed on bitboards, so that one call moves a whole set of squares."""

from collections.abc import Callable
from functools import lru_cache

import chess
from chess import BB_DIAG_ATTACKS, BB_DIAG_MASKS, BB_FILE_ATTACKS, BB_FILE_MASKS, BB_RANK_ATTACKS, BB_RANK_MASKS

Squares = int
"""A set of squares as a bitboard: bit 0 is a1, bit 7 is h1, and bit 63 is h8."""

# A sideways shift wraps around the edge of the board. These masks remove the squares that wrapped.
_NOT_A = chess.BB_ALL ^ chess.BB_FILE_A
_NOT_H = chess.BB_ALL ^ chess.BB_FILE_H
_NOT_AB = _NOT_A ^ chess.BB_FILE_B
_NOT_GH = _NOT_H ^ chess.BB_FILE_G


def pawn_steps(squares: Squares, color: chess.Color) -> Squares:
    return squares << 8 & chess.BB_ALL if color else squares >> 8


def pawn_attacks(squares: Squares, color: chess.Color) -> Squares:
    if color:
        return squares << 7 & _NOT_H | squares << 9 & _NOT_A
    return squares >> 9 & _NOT_H | squares >> 7 & _NOT_A


def knight_steps(squares: Squares) -> Squares:
    one = squares >> 1 & _NOT_H | squares << 1 & _NOT_A
    two = squares >> 2 & _NOT_GH | squares << 2 & _NOT_AB
    return (one << 16 | one >> 16 | two << 8 | two >> 8) & chess.BB_ALL


def diagonal_steps(squares: Squares) -> Squares:
    beside = squares >> 1 & _NOT_H | squares << 1 & _NOT_A
    return (beside << 8 | beside >> 8) & chess.BB_ALL


def straight_steps(squares: Squares) -> Squares:
    return (squares >> 1 & _NOT_H | squares << 1 & _NOT_A | squares << 8 | squares >> 8) & chess.BB_ALL


def king_steps(squares: Squares) -> Squares:
    beside = squares >> 1 & _NOT_H | squares << 1 & _NOT_A
    row = beside | squares
    return (beside | row << 8 | row >> 8) & chess.BB_ALL


STEPS: dict[int, Callable[[Squares], Squares]] = {
    chess.KNIGHT: knight_steps,
    chess.BISHOP: diagonal_steps,
    chess.ROOK: straight_steps,
    chess.QUEEN: king_steps,
    chess.KING: king_steps,
}
"""The shortest moves of each kind of piece, which nothing can obstruct. A longer slide is a series of them."""


@lru_cache(maxsize=4096)
def flood_fill(kind: int, start: Squares, passable: Squares) -> Squares:
    """Return `start` and all squares that a piece reaches from there in any number of moves over `passable` squares."""
    step = STEPS[kind]
    region = start
    while (grown := region | step(region) & passable) != region:
        region = grown
    return region


def diagonal_attacks(square: int, occupied: Squares) -> Squares:
    return BB_DIAG_ATTACKS[square][BB_DIAG_MASKS[square] & occupied]


def straight_attacks(square: int, occupied: Squares) -> Squares:
    return (
        BB_RANK_ATTACKS[square][BB_RANK_MASKS[square] & occupied]
        | BB_FILE_ATTACKS[square][BB_FILE_MASKS[square] & occupied]
    )


def attacks(kind: int, color: chess.Color, square: int, occupied: Squares) -> Squares:
    """Return the squares that a piece on `square` attacks, if only the `occupied` squares stop a slide."""
    if kind == chess.PAWN:
        return chess.BB_PAWN_ATTACKS[color][square]
    if kind == chess.KNIGHT:
        return chess.BB_KNIGHT_ATTACKS[square]
    if kind == chess.BISHOP:
        return diagonal_attacks(square, occupied)
    if kind == chess.ROOK:
        return straight_attacks(square, occupied)
    if kind == chess.QUEEN:
        return diagonal_attacks(square, occupied) | straight_attacks(square, occupied)
    return chess.BB_KING_ATTACKS[square]


def castling_squares(king: int, rook: int) -> tuple[int, int, Squares]:
    """Return where the king lands, where the rook lands, and the squares that must be free of other pieces."""
    rank_start = king & 56
    king_to, rook_to = (rank_start + 2, rank_start + 3) if rook < king else (rank_start + 6, rank_start + 5)
    path = chess.between(king, king_to) | chess.between(rook, rook_to) | 1 << king_to | 1 << rook_to
    return king_to, rook_to, path & ~(1 << king | 1 << rook)
