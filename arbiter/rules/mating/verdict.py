"""The questions that the rest of the program asks."""

import chess

from arbiter.rules.mating.position import from_board
from arbiter.rules.mating.search import exhaust


def is_dead(board: chess.Board) -> bool:
    """Whether it is proved, on a small budget, that neither side can mate."""
    return all(exhaust(from_board(board), color, 1000) is False for color in chess.COLORS)


def cannot_mate(board: chess.Board, color: chess.Color) -> bool:
    """Whether it is proved that no series of legal moves ends with `color` giving mate."""
    return exhaust(from_board(board), color, 100_000) is False
