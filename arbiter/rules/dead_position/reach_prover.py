"""The static proof that a side cannot mate, remembered across the positions of one search."""

import chess

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import Squares
from arbiter.rules.dead_position.mate_conditions import lacks_material, mating_squares
from arbiter.rules.dead_position.move_generator import PositionTuple, checkers, piece_sets
from arbiter.rules.dead_position.reach import Reach, reach_of

_NODES_PER_PIECE = 10
"""What one attempt costs."""

_NODES_SAVED = 1000
"""What one success is reckoned to save."""

_Regions = dict[tuple[tuple[chess.Color, int], Squares], int]


class ReachProver:
    def __init__(self, winner: chess.Color, budget: NodeBudget) -> None:
        self._winner = winner
        self._budget = budget
        self._known: dict[tuple[int, ...], list[tuple[_Regions, bool]]] = {}
        self._resume_at = budget.nodes + 8 * _NODES_SAVED

    def rules_out_mate(self, position: PositionTuple) -> bool:
        """True only if the winner can never mate from here."""
        if lacks_material(position, self._winner):
            return True
        turn, us, them, pawns, _, _, _, _, _, en_passant, castling = position
        count = (us | them).bit_count()
        # A king in check may stand where it can never return, so a failure then says little about what follows.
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
        # Where attempts keep failing, as in open positions, they get an eighth of the budget.
        self._resume_at += _NODES_SAVED if proved else -8 * cost
        if not (proved and castling):  # Castling can make two rooks' regions overlap.
            self._known.setdefault(key, []).append((_regions(reach), proved))
        return proved


def _regions(reach: Reach) -> _Regions:
    """How many pieces of each kind stand in each region. Two regions of one kind are equal or disjoint."""
    regions: _Regions = {}
    for piece in reach.pieces:
        if piece.kind != chess.PAWN:
            key = (piece.color, piece.kind), piece.squares
            regions[key] = regions.get(key, 0) + 1
    return regions
