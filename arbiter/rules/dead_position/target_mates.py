"""Composes mates that the pieces might be able to set up, as targets for the search.

With little material, or in a blocked position, a mate needs several pieces on exact squares, often the loser's own as
blockers, and the general heuristic does not find them. So this module works backward: it picks a square for the loser's
king, places a checking piece, and then covers the flights one by one, preferring squares that are few moves away.
target_heuristic.py then leads a search toward that arrangement.

A target may be impossible to reach. That only wastes nodes, because a verdict of "can" needs the legal moves that the
search finds.
"""

from collections import Counter
from collections.abc import Iterator

import chess
from chess import BB_KING_ATTACKS, BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import Squares, attacks, king_steps
from arbiter.rules.dead_position.mate_conditions import mating_squares
from arbiter.rules.dead_position.move_generator import PAWNS, PositionTuple, is_mate
from arbiter.rules.dead_position.reach import PieceReach, Reach, reach_of
from arbiter.rules.dead_position.target_heuristic import Placement, TargetMate, distances

_MOST_KING_SQUARES = 10
_TRIES_PER_SQUARE = 600
_TRIES_PER_CHECK = 50


def target_mates(position: PositionTuple, winner: chess.Color, budget: NodeBudget) -> list[TargetMate]:
    """Return mates that the pieces might be able to set up, those that need the fewest moves first."""
    reach = reach_of(position)
    placements = [
        placement
        for index, piece in enumerate(reach.pieces)
        for placement in _placements_of(index, piece, reach, position[PAWNS])
    ]
    placements.sort(key=lambda placement: placement.moves)
    budget.nodes -= len(placements) + 500
    squares = set(mating_squares(reach, winner))
    kings = [each for each in placements if each.kind == KING and each.color != winner and each.square in squares]
    # Squares that are near and have few flights are tried first.
    kings.sort(key=lambda king: king.moves + 2 * (BB_KING_ATTACKS[king.square] & ~reach.fixed).bit_count())
    found = []
    for mated_king in kings[:_MOST_KING_SQUARES]:
        found += _TargetFinder(reach, placements, mated_king, budget).target_mates()
    return sorted(found, key=lambda target: sum(placement.moves + 1 for placement in target))


def _placements_of(index: int, piece: PieceReach, reach: Reach, pawns: Squares) -> Iterator[Placement]:
    """Yield each square that the piece can reach, and for a pawn also those that it can reach after promoting."""
    moves = distances(piece.kind, piece.color, piece.home, piece.squares | piece.promoted & chess.BB_BACKRANKS, pawns)
    for square, count in moves.items():
        if piece.squares >> square & 1:
            yield Placement(count, index, piece.color, piece.kind, square)
    promotions = [(count, square) for square, count in moves.items() if not piece.squares >> square & 1]
    if promotions:
        before, promotion = min(promotions)
        for kind in (QUEEN, KNIGHT, ROOK, BISHOP):
            for square, count in distances(kind, piece.color, 1 << promotion, ~reach.fixed, pawns).items():
                yield Placement(before + count, index, piece.color, kind, square)


class _TargetFinder:
    """Finds mates with the loser's king on one given square, by backtracking over the other pieces' placements."""

    def __init__(self, reach: Reach, placements: list[Placement], mated_king: Placement, budget: NodeBudget) -> None:
        self._budget = budget
        self._mated_king = mated_king
        self._fixed = [
            Placement(0, index, piece.color, piece.kind, chess.msb(piece.home))
            for index, piece in enumerate(reach.pieces)
            if piece.home & reach.fixed and index != mated_king.index
        ]
        self._winner_king_squares = next(
            piece.squares for piece in reach.pieces if piece.kind == KING and piece.color != mated_king.color
        )
        self._tries = self._last_try = 0
        self._fewest_moves = 1 << 30
        fixed = reach.fixed & ~reach.pieces[mated_king.index].home
        self._zone = BB_KING_ATTACKS[mated_king.square] & ~fixed | 1 << mated_king.square
        self._options = list(self._useful(placements, fixed))
        budget.nodes -= len(placements) // 4

    def target_mates(self) -> list[TargetMate]:
        """Try each placement that gives check, and return the two nearest mates found."""
        found: list[TargetMate] = []
        for placement, covered in self._options:
            if covered >> self._mated_king.square & 1 and self._tries < _TRIES_PER_SQUARE:
                self._last_try = self._tries + _TRIES_PER_CHECK
                found += self._cover((self._mated_king, placement), self._zone & ~covered, placement.moves)
        # A mate is kept only if it needs fewer moves than all before it, so the last ones are the nearest.
        return found[-2:]

    def _useful(self, placements: list[Placement], fixed: Squares) -> Iterator[tuple[Placement, Squares]]:
        """Yield the placements that cover part of the zone, each with the part that it covers.

        Of the placements that cover the same part with the same kind of piece, only the nearest two are kept.
        """
        mated_king, zone = self._mated_king, self._zone
        offered: Counter[tuple[int, ...]] = Counter()
        for placement in placements:
            if placement.index == mated_king.index or placement.square == mated_king.square:
                continue
            if placement.color == mated_king.color:
                covered = 1 << placement.square & zone
            else:
                covered = attacks(placement.kind, placement.color, placement.square, fixed) & zone
            if covered and not (placement.kind == KING and covered >> mated_king.square & 1):
                way = placement.color, placement.kind, covered, zone >> placement.square & 1
                offered[way] += 1
                if offered[way] <= 2:
                    yield placement, covered

    def _cover(self, target: TargetMate, flights: Squares, moves: int) -> Iterator[TargetMate]:
        """Extend a partial target until it covers the remaining `flights`, and yield each result that is mate."""
        self._tries += 1
        self._budget.nodes -= 4
        if not flights:
            self._budget.nodes -= 8
            if self._is_mate(target):
                self._fewest_moves = moves
                yield target
            return
        needed = flights & -flights
        for placement, covered in self._options:
            if moves + placement.moves + 1 >= self._fewest_moves or self._tries > self._last_try:
                return
            if covered & needed and all(
                placement.index != other.index and placement.square != other.square for other in target
            ):
                yield from self._cover((*target, placement), flights & ~covered, moves + placement.moves + 1)

    def _is_mate(self, target: TargetMate) -> bool:
        """Return whether the target is mate on a board that holds only its pieces, the fixed pieces and the kings."""
        sides, kinds, kings = [0, 0], [0] * 7, {}
        for placement in (*self._fixed, *target):
            sides[placement.color] |= 1 << placement.square
            kinds[placement.kind] |= 1 << placement.square
            if placement.kind == KING:
                kings[placement.color] = placement.square
        loser = self._mated_king.color
        # The winner's king has no part in this mate, so it is put on a square where it does not interfere.
        if (not loser) not in kings:
            spare = self._winner_king_squares & ~(sides[0] | sides[1] | self._zone)
            if not spare:
                return False
            kings[not loser] = chess.msb(spare & ~king_steps(self._zone) or spare)
        bitboards = kinds[PAWN], kinds[KNIGHT], kinds[BISHOP] | kinds[QUEEN], kinds[ROOK] | kinds[QUEEN]
        return is_mate((loser, sides[loser], sides[not loser], *bitboards, kings[loser], kings[not loser], 0, 0))
