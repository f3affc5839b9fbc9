"""The heuristic that leads the search toward one target mate of target_mates.py.

It scores a position by the moves that the pieces still need to reach their squares in the target, as read from tables
of distances that are made once. The distances are rough, since they ignore most other pieces. They only order the
search, so they cannot make a verdict wrong.
"""

import chess
from chess import KING, PAWN, scan_reversed
from msgspec import Struct

from arbiter.rules.dead_position.geometry import STEPS, Squares, pawn_attacks, pawn_steps
from arbiter.rules.dead_position.move_generator import PAWNS, PositionTuple
from arbiter.rules.dead_position.reach import Reach, reach_of
from arbiter.rules.dead_position.search import Heuristic

_UNREACHABLE = 40


class Placement(Struct, frozen=True):
    """A square that one piece could go to, its kind when it is there, and about how many moves it needs."""

    moves: int
    index: int
    """The piece's index in `Reach.pieces`."""
    color: chess.Color
    kind: int
    square: int


TargetMate = tuple[Placement, ...]
"""The placements of a mate: first the mated king, then the checking piece, then the pieces that cover the flights."""


def distances(kind: int, color: chess.Color, start: Squares, allowed: Squares, pawns: Squares) -> dict[int, int]:
    """Return roughly how many moves a piece needs from `start` to each square that it can reach over `allowed` squares.

    A step counts as one move. A pawn's capture counts as four, since a victim must come first, and a step onto one of
    `pawns` counts as five, since that pawn must go first.
    """
    found: dict[int, int] = {}
    # Item n of this queue holds the squares that are reached n moves from now.
    arrivals = [start, 0, 0, 0, 0]
    seen = moves = 0
    while any(arrivals):
        here = arrivals.pop(0) & ~seen
        arrivals.append(0)
        seen |= here
        for square in scan_reversed(here):
            found[square] = moves
        if kind == PAWN:
            reached = pawn_steps(here, color) & allowed
            arrivals[3] |= pawn_attacks(here, color) & allowed
        else:
            reached = STEPS[kind](here) & allowed
        arrivals[0] |= reached & ~pawns
        arrivals[4] |= reached & pawns
        moves += 1
    return found


def target_heuristic(start: PositionTuple, target: TargetMate) -> Heuristic:
    """Return a function that scores a position, lower for one that is fewer moves from the target."""
    reach = reach_of(start)
    mated_king, checker, *_ = target
    king_costs = [[0] * 64, [0] * 64]
    tables: dict[tuple[chess.Color, int], list[_Distances]] = {}
    for placement in target:
        table = _Distances(placement, reach, start[PAWNS])
        if placement is checker:
            # The checking piece has to arrive last, so this penalty makes it wait one move away.
            table.as_piece[placement.square] = 3
        if placement.kind == KING:
            king_costs[placement.color] = table.as_piece
        else:
            tables.setdefault((placement.color, placement.kind), []).append(table)
    # Most moves leave a group of pieces as it was, so each group has a cache of its sums.
    groups: list[tuple[chess.Color, int, list[_Distances], dict[tuple[Squares, Squares], int]]] = [
        (color, kind, group, {}) for (color, kind), group in tables.items()
    ]

    def cost(position: PositionTuple) -> int:
        turn, us, them, pawns, knights, diagonals, straights, king, their_king, _, _ = position
        queens = diagonals & straights
        kinds = 0, pawns, knights, diagonals ^ queens, straights ^ queens, queens
        total = king_costs[turn][king] + king_costs[not turn][their_king]
        for color, kind, group, known in groups:
            side = us if color == turn else them
            key = kinds[kind] & side, pawns & side
            moves = known.get(key)
            if moves is None:
                moves = known[key] = _moves_to_fill(group, *key)
            total += moves
        # The loser's pieces could capture the checking piece or interpose, so fewer of them is better.
        defenders = (us if turn == mated_king.color else them) & (knights | diagonals | straights)
        return 3 * total + defenders.bit_count()

    return cost


class _Distances:
    """The moves from each square to one placement, for a piece of its kind and for a pawn that must promote first."""

    def __init__(self, placement: Placement, reach: Reach, pawns: Squares) -> None:
        piece = reach.pieces[placement.index]
        allowed = piece.squares if placement.kind == KING else ~reach.fixed
        # Distances are measured backward from the placement. A pawn moves backward as one of the other colour.
        moves = distances(placement.kind, not placement.color, 1 << placement.square, allowed | piece.home, pawns)
        self.as_piece = [moves.get(square, _UNREACHABLE) for square in chess.SQUARES]
        self.as_pawn = [_UNREACHABLE] * 64
        if placement.kind not in (PAWN, KING) and piece.kind == PAWN:
            for promotion in scan_reversed(chess.BB_RANK_8 if placement.color else chess.BB_RANK_1):
                if promotion in moves:
                    for square, count in distances(PAWN, not placement.color, 1 << promotion, ~reach.fixed, 0).items():
                        self.as_pawn[square] = min(self.as_pawn[square], count + moves[promotion])


def _moves_to_fill(tables: list[_Distances], pieces: Squares, pawns: Squares) -> int:
    """Return the moves needed to fill a group of placements, if each in turn takes the nearest piece or pawn left."""
    total = 0
    for table in tables:
        offers = [(table.as_piece[square], square) for square in scan_reversed(pieces)]
        offers += [(table.as_pawn[square], square) for square in scan_reversed(pawns)]
        moves, square = min(offers, default=(_UNREACHABLE, 64))
        total += moves
        pieces &= ~(1 << square)
        pawns &= ~(1 << square)
    return total
