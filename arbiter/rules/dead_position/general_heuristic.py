"""The heuristic that leads the search to a mate in ordinary positions.

With enough material, nearly every cooperative mate is reached by one plan: get a queen or a rook, capture the
defenders, and bring the pieces near the loser's king at an edge. The heuristic gives a penalty for each part of that
plan that is still to do. Its weights only order the search, so no choice of them can make a verdict wrong.
"""

from functools import cache, lru_cache

import chess
from chess import scan_reversed

from arbiter.rules.dead_position.geometry import Squares, king_steps
from arbiter.rules.dead_position.move_generator import PositionTuple
from arbiter.rules.dead_position.search import Heuristic


def general_heuristic(winner: chess.Color) -> Heuristic:
    """Return a function that scores a position, lower for one in which `winner` seems nearer to giving mate."""
    neighbourhoods, kings_costs = _neighbourhoods(), _kings_costs()

    def cost(position: PositionTuple) -> int:
        turn, ours, theirs, pawns, knights, diagonals, straights, king, their_king, _, _ = position
        if turn != winner:
            ours, theirs, king, their_king = theirs, ours, their_king, king
        total = 3 * (theirs & ~pawns).bit_count() + (theirs & pawns).bit_count()
        heavy = ours & straights
        # The winner has no queen yet, so promoting a pawn comes first.
        if not heavy & diagonals:
            if ours & pawns:
                steps = _promotion_distance(ours & pawns, theirs & pawns, winner)
                if not heavy:
                    return total + 60 + 4 * steps
                total += 10 + 2 * steps
            else:
                total += 22 if heavy else 130
        near, around = neighbourhoods[their_king]
        pieces = ours & (knights | diagonals | straights)
        pressure = 2 * min(3, (pieces & near).bit_count()) + min(3, (pieces & around).bit_count())
        return total + kings_costs[their_king][king] - pressure - (3 if heavy & around else 0)

    return cost


@lru_cache(maxsize=4096)
def _promotion_distance(ours: Squares, theirs: Squares, color: chess.Color) -> int:
    """Return the moves that the best placed pawn needs to promote, plus a penalty for each pawn in its way."""
    distances = []
    for square in scan_reversed(ours):
        file = chess.BB_FILE_A << (square & 7)
        ahead = file & -(2 << square) if color else file & ((1 << square) - 1)
        distances.append(ahead.bit_count() + 3 * (ahead & (ours | theirs)).bit_count())
    return min(distances)


@cache
def _neighbourhoods() -> list[tuple[Squares, Squares]]:
    """Return, for each square, the squares within two king steps and the squares within three."""
    near = [king_steps(around) for around in chess.BB_KING_ATTACKS]
    return [(squares, king_steps(squares)) for squares in near]


@cache
def _kings_costs() -> list[list[int]]:
    """Return a table of penalties, indexed by the square of the loser's king and then by that of the winner's.

    A penalty is low if the loser's king is at an edge and the kings are near each other, as they are in most mates.
    """
    costs = []
    for their_king in chess.SQUARES:
        file, rank = their_king & 7, their_king >> 3
        to_side, to_end = min(file, 7 - file), min(rank, 7 - rank)
        exposure = 2 * min(to_side, to_end) + max(to_side, to_end)
        costs.append([exposure + 2 * max(2, abs(file - (king & 7)), abs(rank - (king >> 3))) for king in chess.SQUARES])
    return costs
