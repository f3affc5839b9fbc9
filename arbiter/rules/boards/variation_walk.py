"""Finding the faults in a search's variations, with python-chess.

The variations of one search mostly begin alike. Sorted, they form a tree, and the walk moves through that tree on one
position, so that a shared beginning is played once. The position is put back afterwards.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

import chess

from arbiter.rules.board import Variation, VariationFault

_LEAST_REPEATING_PLIES = 8  # A position cannot stand for the third time in fewer.

COORDINATES = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?")
_move = cache(chess.Move.from_uci)


def leading_moves(words: list[str]) -> list[str]:
    """The moves of a variation, without any field of the engine's line that follows them."""
    return list(takewhile(COORDINATES.fullmatch, words))


def mate_fault(plies: int, mate: int, ends_in_mate: bool) -> VariationFault | None:
    """Hold a legal variation against the mate that its engine announced."""
    needed = 2 * mate - 1 if mate > 0 else -2 * mate
    if plies != needed:
        return VariationFault.SHORT_MATE if plies < needed else VariationFault.LONG_MATE
    return None if ends_in_mate else VariationFault.NO_MATE


def walk_variations(position: chess.Board, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
    walk, faults = _Walk(position), {}
    try:
        for moves, index in sorted((leading_moves(each.words), index) for index, each in enumerate(variations)):
            mate = variations[index].mate
            if found := walk.follow(moves):
                faults[index] = found
            elif moves and mate is not None and (fault := mate_fault(len(moves), mate, walk.mates_after(len(moves)))):
                faults[index] = fault, ""
    finally:
        walk.go_back()
    return faults


class _Walk:
    """Tries moves on the position itself, as a copy with its history would cost more than the checks."""

    def __init__(self, position: chess.Board) -> None:
        self._position = position
        self._path: list[str] = []  # The moves of the last variation, as far as they were sound.
        self._pushed = 0  # A line's last move is only made when another one follows it.

    def follow(self, pv: list[str]) -> tuple[VariationFault, str] | None:
        position, path = self._position, self._path
        shared = len(path)
        if pv[:shared] != path:
            shared = next((place for place, (a, b) in enumerate(zip(path, pv, strict=False)) if a != b), len(pv))
        for place in range(shared, len(pv)):
            self._stand_after(place)
            del path[place:]
            token = pv[place]
            if token[:2] == token[2:4] or not position.is_legal(_move(token)):
                return self._why_no_move(), token
            if place and position.halfmove_clock >= _LEAST_REPEATING_PLIES and (draw := self._draw()):
                return draw, token
            path.append(token)
        return None

    def mates_after(self, plies: int) -> bool:
        """Whether so many moves of the variation that was last followed end in mate."""
        self._stand_after(plies)
        return self._position.is_checkmate()

    def go_back(self) -> None:
        self._stand_after(0)

    def _stand_after(self, plies: int) -> None:
        while self._pushed > plies:
            self._position.pop()
            self._pushed -= 1
        while self._pushed < plies:
            self._position.push(_move(self._path[self._pushed]))
            self._pushed += 1

    def _why_no_move(self) -> VariationFault:
        if any(self._position.generate_legal_moves()):
            return self._draw() or VariationFault.ILLEGAL
        return VariationFault.AFTER_CHECKMATE if self._position.is_check() else VariationFault.AFTER_STALEMATE

    def _draw(self) -> VariationFault | None:
        """Engines may search on with bare kings, so there nothing but the fifty moves counts."""
        position = self._position
        if position.halfmove_clock >= 100:
            return VariationFault.AFTER_FIFTY_MOVES
        repeated = position.is_repetition() and not position.is_insufficient_material()
        return VariationFault.AFTER_REPETITION if repeated else None
