"""Whether the men, each somewhere within its reach, could form a mating net."""

from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, KING, KNIGHT, PAWN, QUEEN

from arbiter.rules.dead_position.geometry import STEPS, Squares, attacks, each, pawn_attacks
from arbiter.rules.dead_position.position import Position
from arbiter.rules.dead_position.reach import Man, Reach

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
        if not exits & ~closable:
            zone = exits | 1 << square
            choices = [_coverings_of(man, square, zone, reach.walls & ~victim.home) for man in attackers]
            if can_close(zone, exits, choices, blockers):
                yield square


def _coverings_of(man: Man, king: int, zone: Squares, walls: Squares) -> set[Squares]:
    found = coverings(man.kind, man.color, man.squares, king, zone, walls)
    if man.promoted:
        for kind in (QUEEN, KNIGHT):
            found |= coverings(kind, man.color, man.promoted, king, zone, walls)
    return found


def _ever_attacked(man: Man) -> Squares:
    if man.kind != PAWN:
        return STEPS[man.kind](man.squares)
    found = pawn_attacks(man.squares, man.color)
    return found | STEPS[QUEEN](man.promoted) | STEPS[KNIGHT](man.promoted) if man.promoted else found


def coverings(
    kind: int, color: chess.Color, squares: Squares, king: int, zone: Squares, walls: Squares
) -> set[Squares]:
    """The parts of the zone around the other king that a man can attack from any one of `squares`."""
    squares &= ~(1 << king | BB_KING_ATTACKS[king] if kind == KING else 1 << king)
    return {attacks(kind, color, square, walls) & zone for square in each(squares)}


def can_close(zone: Squares, exits: Squares, attackers: list[set[Squares]], blockers: list[Squares]) -> bool:
    """Whether the whole zone can be closed at once: each attacker makes one covering, each blocker fills one exit."""
    choices = [_widest(options) for options in attackers]
    choices += [[1 << square for square in each(squares & exits)] for squares in blockers]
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

    return close(zone, [options for options in choices if options])


def _widest(options: set[Squares]) -> list[Squares]:
    """The coverings that are not part of another, largest first."""
    widest: list[Squares] = []
    for covered in sorted(options, key=lambda covered: (-covered.bit_count(), covered)):
        if covered and all(covered & ~wider for wider in widest):
            widest.append(covered)
    return widest
