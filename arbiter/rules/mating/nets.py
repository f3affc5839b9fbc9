"""Whether the men, each somewhere within its reach, could form a mating net."""

from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, KING, KNIGHT, PAWN, QUEEN

from arbiter.rules.mating.geometry import STEPS, Squares, attacks, each, pawn_attacks
from arbiter.rules.mating.position import Position
from arbiter.rules.mating.reach import Man, Reach

_MAX_TRIES = 300
"""For one king square. Past this a net is supposed possible, which proves nothing and so is safe."""


def lacks_material(position: Position, winner: chess.Color) -> bool:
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
    attackers = [man for man in reach.men if man.color == winner]
    victim = next(man for man in reach.men if man.color != winner and man.kind == KING)
    blockers = [
        man.squares | man.promoted
        for man in reach.men
        if man.color != winner and man is not victim and not man.home & reach.walls
    ]
    checks = closable = 0
    for man in attackers:
        if man.kind == KING:
            closable |= STEPS[KING](man.squares)
        else:
            checks |= _ever_attacked(man)
    for squares in blockers:
        closable |= squares
    closable |= checks
    for square in each(victim.squares & checks):
        exits = BB_KING_ATTACKS[square] & ~reach.walls
        if not exits & ~closable and _can_close(square, exits, attackers, blockers, reach.walls & ~victim.home):
            yield square


def _ever_attacked(man: Man) -> Squares:
    if man.kind != PAWN:
        return STEPS[man.kind](man.squares)
    found = pawn_attacks(man.squares, man.color)
    return found | STEPS[QUEEN](man.promoted) | STEPS[KNIGHT](man.promoted) if man.promoted else found


def _can_close(king: int, exits: Squares, attackers: list[Man], blockers: list[Squares], walls: Squares) -> bool:
    """Whether check can be given and all exits closed at once, with each man on one square only."""
    zone = exits | 1 << king
    choices = [options for man in attackers if (options := _coverings(man, king, zone, walls))]
    choices += [[1 << square for square in each(squares & exits)] for squares in blockers if squares & exits]
    tries = 0

    def close(still_open: Squares, unused: list[list[Squares]]) -> bool:
        nonlocal tries
        tries += 1
        if not still_open or tries > _MAX_TRIES:
            return True
        needed = still_open & -still_open
        for index, options in enumerate(unused):
            if options in unused[:index]:
                continue
            others = unused[:index] + unused[index + 1 :]
            if any(option & needed and close(still_open & ~option, others) for option in options):
                return True
        return False

    return close(zone, choices)


def _coverings(man: Man, king: int, zone: Squares, walls: Squares) -> list[Squares]:
    """The parts of the zone that one attacker can cover from one square, largest first."""
    squares = man.squares & ~(1 << king)
    if man.kind == KING:
        squares &= ~BB_KING_ATTACKS[king]
    found = {attacks(man.kind, man.color, square, walls) & zone for square in each(squares)}
    for kind in (QUEEN, KNIGHT):
        found.update(attacks(kind, man.color, square, walls) & zone for square in each(man.promoted & ~(1 << king)))
    widest: list[Squares] = []
    for covered in sorted(found, key=lambda covered: (-covered.bit_count(), covered)):
        if covered and all(covered & ~wider for wider in widest):
            widest.append(covered)
    return widest
