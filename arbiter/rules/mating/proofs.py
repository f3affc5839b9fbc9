"""The static proof that a side cannot mate, remembered across the positions of one search."""

import chess

from arbiter.rules.mating.geometry import Squares
from arbiter.rules.mating.nets import mating_squares
from arbiter.rules.mating.position import Position, men
from arbiter.rules.mating.reach import Reach, reach_of


class Proofs:
    def __init__(self, winner: chess.Color) -> None:
        self._winner = winner
        self._known: dict[tuple[int, ...], list[tuple[_Regions, bool]]] = {}
        self.attempts = 0

    def rules_out_mate(self, position: Position) -> bool:
        turn, us, them, pawns, _, _, _, _, _, en_passant, castling = position
        white = us if turn else them
        known = self._known.setdefault((pawns, pawns & white, (us | them).bit_count(), en_passant, castling), [])
        if known:
            placed = {(color, kind): squares for color, kind, squares in men(position)}
            for regions, proved in known:
                if all((placed.get(who, 0) & region).bit_count() == count for (who, region), count in regions.items()):
                    return proved
        self.attempts += 1
        reach = reach_of(position)
        proved = next(mating_squares(reach, self._winner), None) is None
        known.append((_regions(reach), proved))
        return proved


_Regions = dict[tuple[tuple[chess.Color, int], Squares], int]


def _regions(reach: Reach) -> _Regions:
    """How many pieces of each kind stand in each region. Regions of one kind are equal or disjoint."""
    regions: _Regions = {}
    for man in reach.men:
        if man.kind != chess.PAWN:
            key = (man.color, man.kind), man.squares
            regions[key] = regions.get(key, 0) + 1
    return regions
