"""Conditions that every mate must meet. A side that cannot meet them cannot mate.

In a mate, the loser's king is attacked, and each of its flights is attacked or holds one of its own pieces. Call the
king's square and its flights the *zone*. Given the squares on which each piece might ever stand, this module asks
whether the pieces can cover a whole zone at once, each from a single square.

The invariant is that every doubt is settled in favour of mate. Attacks pass through all pieces but those that never
move, and the loser is not allowed to capture the checking piece or to interpose. So "no mate" is a proof, and "perhaps
mate" proves nothing.
"""

from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, KING, KNIGHT, PAWN, QUEEN, scan_reversed

from arbiter.rules.dead_position.geometry import STEPS, Squares, attacks, pawn_attacks
from arbiter.rules.dead_position.move_generator import PositionTuple
from arbiter.rules.dead_position.reach import PieceReach, Reach

_MAX_TRIES = 300
"""The most steps of `can_cover` for one zone. Past it a mate is taken to be possible, which is the safe answer."""


def lacks_material(position: PositionTuple, winner: chess.Color) -> bool:
    """Return whether `winner` could not mate with the pieces on the board, wherever they stood."""
    turn, us, them, pawns, knights, diagonals, straights, _, _, _, _ = position
    ours, theirs = (us, them) if turn == winner else (them, us)
    if ours & (pawns | straights):
        return False
    if ours & knights:
        # A lone knight needs one of the loser's pieces to block a flight, and a queen there could capture the knight.
        return ours.bit_count() == 2 and not theirs & (pawns | knights | diagonals ^ straights)
    if ours & diagonals:
        # Bishops of one colour need blocked flights too, and a rook or queen there could interpose.
        bishops = diagonals & ~straights
        return not (pawns | knights) and not (bishops & chess.BB_LIGHT_SQUARES and bishops & chess.BB_DARK_SQUARES)
    return True


def mating_squares(reach: Reach, winner: chess.Color) -> Iterator[int]:
    """Yield the squares on which the loser's king might be in check with every flight attacked or blocked."""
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
    for square in scan_reversed(their_king.squares & checks):
        flights = BB_KING_ATTACKS[square] & ~reach.fixed
        # This quick test lets a piece stand on all its squares at once, and spares most of the exact ones.
        if not flights & ~coverable:
            zone = flights | 1 << square
            choices = [_attack_sets_of(piece, square, zone, reach.fixed & ~their_king.home) for piece in attackers]
            if can_cover(zone, flights, choices, blockers):
                yield square


def _attack_sets_of(piece: PieceReach, king: int, zone: Squares, fixed: Squares) -> set[Squares]:
    """Return `attack_sets` for one piece, including what a pawn could attack after it has promoted."""
    found = attack_sets(piece.kind, piece.color, piece.squares, king, zone, fixed)
    if piece.promoted:
        for kind in (QUEEN, KNIGHT):
            found |= attack_sets(kind, piece.color, piece.promoted, king, zone, fixed)
    return found


def _ever_attacked(piece: PieceReach) -> Squares:
    """Return all squares that the piece might attack at some time."""
    if piece.kind != PAWN:
        return STEPS[piece.kind](piece.squares)
    found = pawn_attacks(piece.squares, piece.color)
    return found | STEPS[QUEEN](piece.promoted) | STEPS[KNIGHT](piece.promoted) if piece.promoted else found


def attack_sets(
    kind: int, color: chess.Color, squares: Squares, king: int, zone: Squares, fixed: Squares
) -> set[Squares]:
    """Return the different parts of the zone that a piece attacks, when it is put on each of `squares` in turn.

    `king` is the square of the loser's king, and only the squares in `fixed` stop a slide.
    """
    squares &= ~(1 << king | BB_KING_ATTACKS[king] if kind == KING else 1 << king)
    return {attacks(kind, color, square, fixed) & zone for square in scan_reversed(squares)}


def can_cover(zone: Squares, flights: Squares, attackers: list[set[Squares]], blockers: list[Squares]) -> bool:
    """Return whether the whole zone can be covered at once, or True if that is too costly to find out.

    Each attacker contributes one of its attack sets. Each blocker, a piece of the loser's given by the squares that it
    can reach, fills one flight. This is a set cover problem, and is solved by backtracking.
    """
    choices = [_maximal(options) for options in attackers]
    choices += [[1 << square for square in scan_reversed(squares & flights)] for squares in blockers]
    tries = 0

    def cover(still_open: Squares, unused: list[list[Squares]]) -> bool:
        nonlocal tries
        tries += 1
        if not still_open or tries > _MAX_TRIES:
            return True
        # Some piece must cover the lowest open square, so it is enough to try the pieces that do.
        needed = still_open & -still_open
        for index, options in enumerate(unused):
            # A piece with the same options as an earlier one would fail in the same way.
            if options in unused[:index]:
                continue
            others = unused[:index] + unused[index + 1 :]
            if any(option & needed and cover(still_open & ~option, others) for option in options):
                return True
        return False

    return cover(zone, [options for options in choices if options])


def _maximal(options: set[Squares]) -> list[Squares]:
    """Return the attack sets that are not contained in another, largest first. A cover never needs the rest."""
    maximal: list[Squares] = []
    for covered in sorted(options, key=lambda covered: (-covered.bit_count(), covered)):
        if covered and all(covered & ~wider for wider in maximal):
            maximal.append(covered)
    return maximal
