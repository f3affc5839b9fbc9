"""Whether the men, each somewhere within its reach, could form a mating net."""

from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, KING, KNIGHT, PAWN, QUEEN

from arbiter.rules.dead_position.geometry import STEPS, Squares, attacks, pawn_attacks, squares_in
from arbiter.rules.dead_position.move_generator import PositionTuple
from arbiter.rules.dead_position.reach import PieceReach, Reach

_MAX_TRIES = 300
"""For one king square. Past this a net is supposed possible, which proves nothing and so is safe."""


def lacks_material(position: PositionTuple, winner: chess.Color) -> bool:
    """Whether `winner` could not mate with these men wherever they stood."""
    turn, us, them, pawns, knights, diagonals, straights, _, _, _, _ = position
    ours, theirs = (us, them) if turn == winner else (them, us)
    if ours & (pawns | straights):
        return False
    if ours & knights:
        # A queen that blocks an exit can always take a lone knight.
        return ours.bit_count() == 2 and not theirs & (pawns | knights | diagonals ^ straights)
    if ours & diagonals:
        # A rook or queen that blocks an exit can always step into the bishop's line.
        bishops = diagonals & ~straights
        return not (pawns | knights) and not (bishops & chess.BB_LIGHT_SQUARES and bishops & chess.BB_DARK_SQUARES)
    return True


def mating_squares(reach: Reach, winner: chess.Color) -> Iterator[int]:
    """The squares on which the other king might be in check with every exit attacked or blocked."""
    attackers = [piece for piece in reach.pieces if piece.color == winner]
    their_king = next(piece for piece in reach.pieces if piece.color != winner and piece.kind == KING)
    blockers = [
        piece.squares | piece.promoted
        for piece in reach.pieces
        if piece.color != winner and piece is not their_king and not piece.home & reach.fixed
    ]
    checks = coverable = 0
    for piece in attackers:
        if piece.kind == KING:
            coverable |= STEPS[KING](piece.squares)
        else:
            checks |= _ever_attacked(piece)
    for squares in blockers:
        coverable |= squares
    coverable |= checks
    for square in squares_in(their_king.squares & checks):
        flights = BB_KING_ATTACKS[square] & ~reach.fixed
        if not flights & ~coverable:
            zone = flights | 1 << square
            choices = [_attack_sets_of(piece, square, zone, reach.fixed & ~their_king.home) for piece in attackers]
            if can_cover(zone, flights, choices, blockers):
                yield square


def _attack_sets_of(piece: PieceReach, king: int, zone: Squares, fixed: Squares) -> set[Squares]:
    found = attack_sets(piece.kind, piece.color, piece.squares, king, zone, fixed)
    if piece.promoted:
        for kind in (QUEEN, KNIGHT):
            found |= attack_sets(kind, piece.color, piece.promoted, king, zone, fixed)
    return found


def _ever_attacked(piece: PieceReach) -> Squares:
    if piece.kind != PAWN:
        return STEPS[piece.kind](piece.squares)
    found = pawn_attacks(piece.squares, piece.color)
    return found | STEPS[QUEEN](piece.promoted) | STEPS[KNIGHT](piece.promoted) if piece.promoted else found


def attack_sets(
    kind: int, color: chess.Color, squares: Squares, king: int, zone: Squares, fixed: Squares
) -> set[Squares]:
    """The parts of the zone around the other king that a man can attack from any one of `squares`."""
    squares &= ~(1 << king | BB_KING_ATTACKS[king] if kind == KING else 1 << king)
    return {attacks(kind, color, square, fixed) & zone for square in squares_in(squares)}


def can_cover(zone: Squares, flights: Squares, attackers: list[set[Squares]], blockers: list[Squares]) -> bool:
    """Whether the whole zone can be closed at once: each attacker makes one covering, each blocker fills one exit."""
    choices = [_maximal(options) for options in attackers]
    choices += [[1 << square for square in squares_in(squares & flights)] for squares in blockers]
    tries = 0

    def cover(still_open: Squares, unused: list[list[Squares]]) -> bool:
        nonlocal tries
        tries += 1
        if not still_open or tries > _MAX_TRIES:
            return True
        needed = still_open & -still_open
        for index, options in enumerate(unused):
            if options in unused[:index]:
                continue
            others = unused[:index] + unused[index + 1 :]
            if any(option & needed and cover(still_open & ~option, others) for option in options):
                return True
        return False

    return cover(zone, [options for options in choices if options])


def _maximal(options: set[Squares]) -> list[Squares]:
    """The coverings that are not part of another, largest first."""
    maximal: list[Squares] = []
    for covered in sorted(options, key=lambda covered: (-covered.bit_count(), covered)):
        if covered and all(covered & ~wider for wider in maximal):
            maximal.append(covered)
    return maximal
