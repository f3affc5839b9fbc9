"""The `Board` that games are refereed on: the reference board, with quicker answers for ordinary moves."""

from collections.abc import Sequence

from arbiter.rules.board import Variation, VariationFault
from arbiter.rules.boards.reference import ReferenceBoard
from arbiter.rules.boards.shortcuts import make_plain_move, surely_can_move
from arbiter.rules.boards.variation_walk import leading_moves, walk_variations
from arbiter.rules.boards.variations import Variations


class QuickBoard(ReferenceBoard):
    _make_quickly = staticmethod(make_plain_move)
    _surely_can_move = staticmethod(surely_can_move)

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        """Nearly all variations pass the quick proof, and only the rest are walked with python-chess."""
        position = self._before_last_move()
        surely_sound = Variations(position).surely_sound
        doubtful = {
            index: variation
            for index, variation in enumerate(variations)
            if variation.mate is not None
            or not (surely_sound(variation.words) or surely_sound(leading_moves(variation.words)))
        }
        return walk_variations(position, doubtful) if doubtful else {}
