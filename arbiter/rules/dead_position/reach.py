"""The squares that each man can ever stand on, whatever is played.

Start by supposing that nothing moves and nothing is captured, then admit every move that the supposition itself
allows, until no new one appears. What is left holds in every position that can follow: by induction, no legal move
is the first to break it. The result may allow too much, but never too little.
"""

import chess
from chess import KING, KNIGHT, PAWN, QUEEN
from msgspec import Struct

from arbiter.rules.dead_position.geometry import (
    STEPS,
    Squares,
    castling_squares,
    flood_fill,
    pawn_attacks,
    pawn_steps,
    squares_in,
)
from arbiter.rules.dead_position.move_generator import CASTLING, EN_PASSANT, THEM, US, PositionTuple, piece_sets


class PieceReach(Struct):
    color: chess.Color
    kind: int
    home: Squares
    squares: Squares
    """Where it may stand as its present kind."""
    capturable: bool = False
    """It may be captured."""
    after_capture: Squares = 0
    """Where a pawn may stand after it has made a capture."""
    promoted: Squares = 0
    """Where a pawn may stand as a piece."""


class Reach(Struct):
    pieces: list[PieceReach]
    fixed: Squares
    """The men that never move and are never captured."""


def reach_of(position: PositionTuple) -> Reach:
    all_pieces = [
        PieceReach(color, kind, 1 << square, 1 << square)
        for color, kind, squares in piece_sets(position)
        for square in squares_in(squares)
    ]
    pawns = [piece for piece in all_pieces if piece.kind == PAWN]
    non_pawns = [piece for piece in all_pieces if piece.kind != PAWN]
    fixed = position[US] | position[THEM]
    if passed := position[EN_PASSANT]:
        # A later leap needs no such care: the pawn could as well have stopped on the square that it passed.
        for pawn in pawns:
            if pawn_steps(passed, pawn.color) == pawn.home:
                pawn.squares |= passed

    victims = [0, 0]
    while True:
        before = (
            fixed,
            victims,
            [(piece.squares, piece.after_capture, piece.promoted, piece.capturable) for piece in pawns],
        )
        guarded = _guarded(all_pieces, fixed)
        if position[CASTLING]:
            _add_castling(non_pawns, position[CASTLING], fixed)
        threats = [0, 0]
        for piece in non_pawns:
            allowed = ~guarded[not piece.color] if piece.kind == KING else -1
            piece.squares = flood_fill(piece.kind, piece.squares, allowed & ~fixed)
            threats[piece.color] |= STEPS[piece.kind](piece.squares) & allowed
        for pawn in pawns:
            if pawn.home & fixed and pawn_steps(pawn.home, pawn.color) & fixed:
                captures = pawn_attacks(pawn.home, pawn.color)
                if not captures & victims[not pawn.color]:
                    threats[pawn.color] |= captures
                    continue
            threats[pawn.color] |= _extend_pawn(pawn, pawns, fixed, victims[not pawn.color])

        victims = [0, 0]
        for piece in all_pieces:
            if piece.kind != KING:
                anywhere = piece.squares | piece.promoted
                victims[piece.color] |= anywhere
                if anywhere & threats[not piece.color]:
                    piece.capturable = True
            if piece.capturable or piece.squares != piece.home or piece.promoted:
                fixed &= ~piece.home
        if before == (
            fixed,
            victims,
            [(piece.squares, piece.after_capture, piece.promoted, piece.capturable) for piece in pawns],
        ):
            return Reach(all_pieces, fixed)


def _guarded(all_pieces: list[PieceReach], fixed: Squares) -> list[Squares]:
    """By colour, the squares that are attacked for ever."""
    guarded = [0, 0]
    pawns = [0, 0]
    for piece in all_pieces:
        if piece.home & fixed:
            if piece.kind == PAWN:
                pawns[piece.color] |= piece.home
            else:
                guarded[piece.color] |= STEPS[piece.kind](piece.home)
    return [guarded[color] | pawn_attacks(pawns[color], color) for color in (False, True)]


def _add_castling(pieces: list[PieceReach], rights: Squares, fixed: Squares) -> None:
    """In Chess960, castling can free a king or rook that has no other move."""
    kings = {piece.color: piece for piece in pieces if piece.kind == KING}
    for rook in pieces:
        if rook.home & rights:
            king = kings[rook.color]
            king_to, rook_to, path = castling_squares(chess.msb(king.home), chess.msb(rook.home))
            if not path & fixed:
                king.squares |= 1 << king_to
                rook.squares |= 1 << rook_to


def _extend_pawn(pawn: PieceReach, pawns: list[PieceReach], fixed: Squares, victims: Squares) -> Squares:
    """Extend a pawn's reach, and return the squares on which it may capture."""
    color = pawn.color
    free = ~(fixed | _barriers(pawn, pawns))
    squares = pawn.home
    while (grown := squares | pawn_steps(squares, color) & free) != squares:
        squares = grown
    after_capture = pawn.after_capture
    while (
        fresh := (pawn_attacks(squares | after_capture, color) & victims | pawn_steps(after_capture, color) & ~fixed)
        & ~after_capture
    ):
        after_capture |= fresh
    squares |= after_capture
    pawn.after_capture = after_capture
    pawn.squares |= squares & ~chess.BB_BACKRANKS
    threats = pawn_attacks(squares, color)
    if promotion := squares & chess.BB_BACKRANKS:
        for kind in (QUEEN, KNIGHT):  # A queen goes wherever a rook or bishop does.
            region = flood_fill(kind, promotion, ~fixed)
            pawn.promoted |= region
            threats |= STEPS[kind](region)
    return threats


def _barriers(pawn: PieceReach, pawns: list[PieceReach]) -> Squares:
    """Squares that a pawn cannot be pushed to, because another pawn stays ahead of it on the file."""
    file = chess.BB_FILE_A << (pawn.home.bit_length() - 1 & 7)
    barriers = 0
    for other in pawns:
        if other.home & file and not (other.capturable or other.after_capture) and other is not pawn:
            if (other.home > pawn.home) != pawn.color:
                continue
            if other.color != pawn.color:
                barriers |= other.home
            elif not other.promoted:
                barriers |= 1 << chess.msb(other.squares) if pawn.color else other.squares & -other.squares
    return barriers
