"""The guide for slender material and closed positions: walk the men to their posts in a pictured mate."""

import chess
from chess import KING, PAWN
from msgspec import Struct

from arbiter.rules.dead_position.geometry import STEPS, Squares, each, pawn_attacks, pawn_steps
from arbiter.rules.dead_position.position import PAWNS, Position
from arbiter.rules.dead_position.reach import Reach, reach_of
from arbiter.rules.dead_position.search import Guide

_FAR = 40


class Post(Struct, frozen=True):
    """Where one man could go, and as what."""

    moves: int
    man: int
    """Its index in the position's `Reach`."""
    color: chess.Color
    kind: int
    square: int


Picture = tuple[Post, ...]
"""The mated king, the man that checks it, and those that close its exits."""


def distances(kind: int, color: chess.Color, start: Squares, allowed: Squares, pawns: Squares) -> dict[int, int]:
    """Roughly how many moves lead to each square. Passing a pawn, or finding something to capture, takes longer."""
    found: dict[int, int] = {}
    arrivals = [start, 0, 0, 0, 0]
    seen = moves = 0
    while any(arrivals):
        here = arrivals.pop(0) & ~seen
        arrivals.append(0)
        seen |= here
        for square in each(here):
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


def picture_guide(start: Position, picture: Picture) -> Guide:
    reach = reach_of(start)
    victim, checker, *_ = picture
    king_costs = [[0] * 64, [0] * 64]
    goals: dict[tuple[chess.Color, int], list[_Goal]] = {}
    for post in picture:
        goal = _Goal(post, reach, start[PAWNS])
        if post is checker:
            goal.as_piece[post.square] = 3  # It has to arrive last, so it waits a move away.
        if post.kind == KING:
            king_costs[post.color] = goal.as_piece
        else:
            goals.setdefault((post.color, post.kind), []).append(goal)
    groups: list[tuple[chess.Color, int, list[_Goal], dict[tuple[Squares, Squares], int]]] = [
        (color, kind, group, {}) for (color, kind), group in goals.items()
    ]

    def cost(position: Position) -> int:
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
        defenders = (us if turn == victim.color else them) & (knights | diagonals | straights)
        return 3 * total + defenders.bit_count()

    return cost


class _Goal:
    """The moves to a post from each square, for a man of the post's kind and for a pawn that has yet to become one."""

    def __init__(self, post: Post, reach: Reach, pawns: Squares) -> None:
        allowed = reach.men[post.man].squares if post.kind == KING else ~reach.walls
        # Moves run backward as well as forward, a pawn's as those of the other colour.
        moves = distances(post.kind, not post.color, 1 << post.square, allowed | reach.men[post.man].home, pawns)
        self.as_piece = [moves.get(square, _FAR) for square in chess.SQUARES]
        self.as_pawn = [_FAR] * 64
        if post.kind not in (PAWN, KING) and reach.men[post.man].kind == PAWN:
            for crowned in each(chess.BB_RANK_8 if post.color else chess.BB_RANK_1):
                if crowned in moves:
                    for square, count in distances(PAWN, not post.color, 1 << crowned, ~reach.walls, 0).items():
                        self.as_pawn[square] = min(self.as_pawn[square], count + moves[crowned])


def _moves_to_fill(goals: list[_Goal], pieces: Squares, pawns: Squares) -> int:
    total = 0
    for goal in goals:
        offers = [(goal.as_piece[square], square) for square in each(pieces)]
        offers += [(goal.as_pawn[square], square) for square in each(pawns)]
        moves, square = min(offers, default=(_FAR, 64))
        total += moves
        pieces &= ~(1 << square)
        pawns &= ~(1 << square)
    return total
