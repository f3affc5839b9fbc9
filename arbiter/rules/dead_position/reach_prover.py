"""Proves that a side cannot mate, by material or by reach, for the many positions of one search.

The proof by reach computes where each piece can ever stand (reach.py), and finds that no mate can be built from those
squares (mate_conditions.py). It costs as much as searching many positions, so this module saves work in two ways. It
remembers results, and it stops trying where attempts keep failing.

A remembered proof is used for another position only if that has the same pawns and rights, and the same number of each
kind of piece in each region. The reach that was computed then holds for that position too. Not trying is always safe,
because False claims nothing.
"""

import chess

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import Squares
from arbiter.rules.dead_position.mate_conditions import lacks_material, mating_squares
from arbiter.rules.dead_position.move_generator import PositionTuple, checkers, piece_sets
from arbiter.rules.dead_position.reach import Reach, reach_of

_NODES_PER_PIECE = 10
"""What an attempt at a proof costs, for each piece on the board."""

_NODES_SAVED = 1000
"""What a successful proof is taken to save the search. Successes thus pay for further attempts."""

_Regions = dict[tuple[tuple[chess.Color, int], Squares], int]
"""The number of pieces in each region, keyed by their colour and kind and by the region's squares."""


class ReachProver:
    """Makes and remembers the proofs for one winner."""

    def __init__(self, winner: chess.Color, budget: NodeBudget) -> None:
        self._winner = winner
        self._budget = budget
        self._known: dict[tuple[int, ...], list[tuple[_Regions, bool]]] = {}
        # Attempts are made only while the budget is at or below this level. It starts above the budget, as a credit.
        self._resume_at = budget.nodes + 8 * _NODES_SAVED

    def rules_out_mate(self, position: PositionTuple) -> bool:
        """Return True only if it is proved that the winner can never mate from this position."""
        if lacks_material(position, self._winner):
            return True
        turn, us, them, pawns, _, _, _, _, _, en_passant, castling = position
        count = (us | them).bit_count()
        # A king in check may stand on a square to which it can never return. The checking pieces are part of the key,
        # so that a failure caused by that square is not reused for the positions that follow.
        key = pawns, pawns & (us if turn else them), count, en_passant, castling, checkers(position)
        if known := self._known.get(key):
            placed = {(color, kind): squares for color, kind, squares in piece_sets(position)}
            for regions, proved in known:
                if all((placed.get(who, 0) & region).bit_count() == n for (who, region), n in regions.items()):
                    return proved
        if self._budget.nodes > self._resume_at:
            return False
        reach = reach_of(position)
        proved = next(mating_squares(reach, self._winner), None) is None
        cost = _NODES_PER_PIECE * count
        self._budget.nodes -= cost
        # Where attempts keep failing, as in open positions, this holds them to an eighth of the budget.
        self._resume_at += _NODES_SAVED if proved else -8 * cost
        # Castling can make the regions of two rooks overlap, and then counting the pieces in each would be unsound.
        if not (proved and castling):
            self._known.setdefault(key, []).append((_regions(reach), proved))
        return proved


def _regions(reach: Reach) -> _Regions:
    """Count the pieces of each kind in each region. Without castling, two regions of one kind are equal or disjoint."""
    regions: _Regions = {}
    for piece in reach.pieces:
        if piece.kind != chess.PAWN:
            key = (piece.color, piece.kind), piece.squares
            regions[key] = regions.get(key, 0) + 1
    return regions
