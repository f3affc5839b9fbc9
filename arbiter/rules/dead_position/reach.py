"""The squares that each man can ever stand on, whatever is played.

Start by supposing that nothing moves and nothing is captured, then admit every move that the supposition itself
allows, until no new one appears. What is left holds in every position that can follow: by induction, no legal move
is the first to break it. The result may allow too much, but never too little.
"""

import chess
from chess import KING, KNIGHT, PAWN, QUEEN
from msgspec import Struct

from arbiter.rules.dead_position.geometry import STEPS, Squares, castling_squares, each, flood, pawn_attacks, pawn_steps
from arbiter.rules.dead_position.position import CASTLING, EN_PASSANT, THEM, US, Position, men


class Man(Struct):
    color: chess.Color
    kind: int
    home: Squares
    squares: Squares
    """Where it may stand as its present kind."""
    mortal: bool = False
    """It may be captured."""
    strayed: Squares = 0
    """Where a pawn may stand after it has made a capture."""
    promoted: Squares = 0
    """Where a pawn may stand as a piece."""


class Reach(Struct):
    men: list[Man]
    walls: Squares
    """The men that never move and are never captured."""


def reach_of(position: Position) -> Reach:
    everyone = [
        Man(color, kind, 1 << square, 1 << square) for color, kind, squares in men(position) for square in each(squares)
    ]
    pawns = [man for man in everyone if man.kind == PAWN]
    pieces = [man for man in everyone if man.kind != PAWN]
    walls = position[US] | position[THEM]
    if passed := position[EN_PASSANT]:
        # A later leap needs no such care: the pawn could as well have stopped on the square that it passed.
        for pawn in pawns:
            if pawn_steps(passed, pawn.color) == pawn.home:
                pawn.squares |= passed

    prey = [0, 0]
    while True:
        before = walls, prey, [(man.squares, man.strayed, man.promoted, man.mortal) for man in pawns]
        guarded = _guarded(everyone, walls)
        if position[CASTLING]:
            _castle(pieces, position[CASTLING], walls)
        threats = [0, 0]
        for piece in pieces:
            allowed = ~guarded[not piece.color] if piece.kind == KING else -1
            piece.squares = flood(piece.kind, piece.squares, allowed & ~walls)
            threats[piece.color] |= STEPS[piece.kind](piece.squares) & allowed
        for pawn in pawns:
            if pawn.home & walls and pawn_steps(pawn.home, pawn.color) & walls:
                captures = pawn_attacks(pawn.home, pawn.color)
                if not captures & prey[not pawn.color]:
                    threats[pawn.color] |= captures
                    continue
            threats[pawn.color] |= _advance(pawn, pawns, walls, prey[not pawn.color])

        prey = [0, 0]
        for man in everyone:
            if man.kind != KING:
                anywhere = man.squares | man.promoted
                prey[man.color] |= anywhere
                if anywhere & threats[not man.color]:
                    man.mortal = True
            if man.mortal or man.squares != man.home or man.promoted:
                walls &= ~man.home
        if before == (walls, prey, [(man.squares, man.strayed, man.promoted, man.mortal) for man in pawns]):
            return Reach(everyone, walls)


def _guarded(everyone: list[Man], walls: Squares) -> list[Squares]:
    """By colour, the squares that are attacked for ever."""
    guarded = [0, 0]
    pawns = [0, 0]
    for man in everyone:
        if man.home & walls:
            if man.kind == PAWN:
                pawns[man.color] |= man.home
            else:
                guarded[man.color] |= STEPS[man.kind](man.home)
    return [guarded[color] | pawn_attacks(pawns[color], color) for color in (False, True)]


def _castle(pieces: list[Man], rights: Squares, walls: Squares) -> None:
    """In Chess960, castling can free a king or rook that has no other move."""
    kings = {piece.color: piece for piece in pieces if piece.kind == KING}
    for rook in pieces:
        if rook.home & rights:
            king = kings[rook.color]
            king_to, rook_to, path = castling_squares(chess.msb(king.home), chess.msb(rook.home))
            if not path & walls:
                king.squares |= 1 << king_to
                rook.squares |= 1 << rook_to


def _advance(pawn: Man, pawns: list[Man], walls: Squares, prey: Squares) -> Squares:
    """Extend a pawn's reach, and return the squares on which it may capture."""
    color = pawn.color
    free = ~(walls | _barriers(pawn, pawns))
    squares = pawn.home
    while (grown := squares | pawn_steps(squares, color) & free) != squares:
        squares = grown
    strayed = pawn.strayed
    while fresh := (pawn_attacks(squares | strayed, color) & prey | pawn_steps(strayed, color) & ~walls) & ~strayed:
        strayed |= fresh
    squares |= strayed
    pawn.strayed = strayed
    pawn.squares |= squares & ~chess.BB_BACKRANKS
    threats = pawn_attacks(squares, color)
    if crowned := squares & chess.BB_BACKRANKS:
        for kind in (QUEEN, KNIGHT):  # A queen goes wherever a rook or bishop does.
            region = flood(kind, crowned, ~walls)
            pawn.promoted |= region
            threats |= STEPS[kind](region)
    return threats


def _barriers(pawn: Man, pawns: list[Man]) -> Squares:
    """Squares that a pawn cannot be pushed to, because another pawn stays ahead of it on the file."""
    file = chess.BB_FILE_A << (pawn.home.bit_length() - 1 & 7)
    barriers = 0
    for other in pawns:
        if other.home & file and not (other.mortal or other.strayed) and other is not pawn:
            if (other.home > pawn.home) != pawn.color:
                continue
            if other.color != pawn.color:
                barriers |= other.home
            elif not other.promoted:
                barriers |= 1 << chess.msb(other.squares) if pawn.color else other.squares & -other.squares
    return barriers
