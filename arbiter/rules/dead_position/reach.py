"""Computes each piece's reach: the squares on which it can ever stand, whatever is played.

Listing all positions that can follow is far too slow, so this finds a bound on them. It starts by supposing that
nothing moves and nothing is captured. It then admits every move that the supposition allows, weakens the supposition to
match, and repeats until nothing changes. The pieces that then still neither move nor can be captured are called
*fixed*. ("Piece" includes kings and pawns here.)

The invariant is that a reach may be too large, but never too small. A first legal move that left these sets would start
from a position within them, and so would have been admitted. Pins, checks and whose turn it is are ignored, which only
admits more.
"""

from collections.abc import Iterator

import chess
from chess import KING, KNIGHT, PAWN, QUEEN, scan_reversed
from msgspec import Struct

from arbiter.rules.dead_position.geometry import (
    STEPS,
    Squares,
    castling_squares,
    flood_fill,
    pawn_attacks,
    pawn_steps,
)
from arbiter.rules.dead_position.move_generator import CASTLING, EN_PASSANT, THEM, US, PositionTuple, piece_sets


class PieceReach(Struct):
    """What can ever happen to one piece. `home` is its present square, as a bitboard."""

    color: chess.Color
    kind: int
    home: Squares
    squares: Squares
    """The squares on which it may stand without having promoted."""
    capturable: bool = False
    """Whether it may ever be captured."""
    after_capture: Squares = 0
    """The squares on which a pawn may stand after it has made a capture, and so has left its file."""
    promoted: Squares = 0
    """The squares on which a pawn may stand after it has promoted."""


class Reach(Struct):
    """The reach of all pieces of a position."""

    pieces: list[PieceReach]
    fixed: Squares
    """The squares of the pieces that never move and are never captured."""


def reach_of(position: PositionTuple) -> Reach:
    """Return the reach of every piece."""
    *_, last = _rounds(position)
    return last


def has_fixed_pieces(position: PositionTuple) -> bool:
    """Return whether some piece never moves and is never captured. This stops as soon as none is left."""
    return all(reach.fixed for reach in _rounds(position))


def _rounds(position: PositionTuple) -> Iterator[Reach]:
    """Yield the supposition after each round. Only the last is true. A round only adds squares and unfixes pieces."""
    all_pieces = [
        PieceReach(color, kind, 1 << square, 1 << square)
        for color, kind, squares in piece_sets(position)
        for square in scan_reversed(squares)
    ]
    pawns = [piece for piece in all_pieces if piece.kind == PAWN]
    non_pawns = [piece for piece in all_pieces if piece.kind != PAWN]
    fixed = position[US] | position[THEM]
    if passed := position[EN_PASSANT]:
        # The pawn that has just made a double step can be captured on the square that it crossed. A later double step
        # needs no such care, because that pawn could as well have stopped on that square.
        for pawn in pawns:
            if pawn_steps(passed, pawn.color) == pawn.home:
                pawn.squares |= passed

    # For each colour, these are the squares on which it may have something to be captured.
    victims = [0, 0]
    while True:
        before = fixed, victims, _snapshot(pawns)
        guarded = _guarded(all_pieces, fixed)
        if position[CASTLING]:
            _add_castling(non_pawns, position[CASTLING], fixed)
        # For each colour, these are the squares on which it may capture.
        threats = [0, 0]
        for piece in non_pawns:
            allowed = ~guarded[not piece.color] if piece.kind == KING else -1
            piece.squares = flood_fill(piece.kind, piece.squares, allowed & ~fixed)
            threats[piece.color] |= STEPS[piece.kind](piece.squares) & allowed
        for pawn in pawns:
            # A blocked pawn with nothing to capture stays where it is, so the costlier work below is spared.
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
        yield Reach(all_pieces, fixed)
        if before == (fixed, victims, _snapshot(pawns)):
            return


def _snapshot(pawns: list[PieceReach]) -> list[tuple[Squares, Squares, Squares, bool]]:
    return [(pawn.squares, pawn.after_capture, pawn.promoted, pawn.capturable) for pawn in pawns]


def _guarded(all_pieces: list[PieceReach], fixed: Squares) -> list[Squares]:
    """Return, for each colour, the squares that its fixed pieces attack for ever, which bar the other king."""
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
    """Add the squares on which castling puts king and rook. In Chess960 it may be the only move that they have."""
    kings = {piece.color: piece for piece in pieces if piece.kind == KING}
    for rook in pieces:
        if rook.home & rights:
            king = kings[rook.color]
            king_to, rook_to, path = castling_squares(chess.msb(king.home), chess.msb(rook.home))
            if not path & fixed:
                king.squares |= 1 << king_to
                rook.squares |= 1 << rook_to


def _extend_pawn(pawn: PieceReach, pawns: list[PieceReach], fixed: Squares, victims: Squares) -> Squares:
    """Extend a pawn's reach by pushes, captures and promotion, and return the squares on which it may capture."""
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
        # A queen goes wherever a rook or a bishop does, so two promotions stand for all four.
        for kind in (QUEEN, KNIGHT):
            region = flood_fill(kind, promotion, ~fixed)
            pawn.promoted |= region
            threats |= STEPS[kind](region)
    return threats


def _barriers(pawn: PieceReach, pawns: list[PieceReach]) -> Squares:
    """Return the squares that a pawn cannot be pushed to, because another pawn stays ahead of it on its file.

    Only a pawn that can neither capture nor be captured is sure to stay. If that is an enemy pawn, ours never reaches
    its present square. If it is one of our own that cannot promote, ours never reaches its furthest square.
    """
    file = chess.BB_FILE_A << (pawn.home.bit_length() - 1 & 7)
    barriers = 0
    for other in pawns:
        if other.home & file and not (other.capturable or other.after_capture) and other is not pawn:
            # A pawn behind this one is no obstacle.
            if (other.home > pawn.home) != pawn.color:
                continue
            if other.color != pawn.color:
                barriers |= other.home
            elif not other.promoted:
                barriers |= 1 << chess.msb(other.squares) if pawn.color else other.squares & -other.squares
    return barriers
