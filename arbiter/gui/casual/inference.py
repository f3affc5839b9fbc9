"""Finding the moves that a GUI has left out.

Scid sends every position as a FEN, and PyChess sends one after each move from its own book. Such a FEN is one or two
plies on from a position that we know: the start of chess, or one of the game so far. The plies are taken as played only
if the FEN's move number agrees and no other plies lead to it, so no move is ever guessed.
"""

from collections.abc import Iterator

import chess

from arbiter.engines.engine_side.history import History
from arbiter.rules.notation import position_key
from arbiter.rules.variant import Variant

_MOST_INFERRED = 2


class MoveInference:
    """Follows the positions of one game."""

    def __init__(self) -> None:
        self._shown: History | None = None  # The GUI's last position, as it sent it.
        self._whole = History.start()  # That position with all the moves that we know of.

    def complete(self, position: History) -> History:
        """Return the position with the moves that led to its FEN, if they can be told."""
        start, moves = position, []
        while start is not self._shown and start.previous is not None:
            moves.append(start.board.peek())
            start = start.previous
        whole = self._whole if start is self._shown else self._way_to(start) or start
        if whole is start:
            whole = position
        else:
            for move in reversed(moves):
                whole = whole.after(move)
        self._shown, self._whole = position, whole
        return whole

    def _way_to(self, target: History) -> History | None:
        ply = target.board.ply()
        for known in self._known_positions(target.variant):
            if known.variant == target.variant and 0 <= (plies := ply - known.board.ply()) <= _MOST_INFERRED:
                ways = list(_ways(known.board.copy(stack=False), plies, target))
                if len(ways) == 1:
                    for move in ways[0]:
                        known = known.after(move)
                    return known
        return None

    def _known_positions(self, variant: Variant) -> Iterator[History]:
        position: History | None = self._whole
        while position is not None:
            yield position
            position = position.previous
        yield History.start(variant=variant)


def _ways(board: chess.Board, plies: int, target: History) -> Iterator[tuple[chess.Move, ...]]:
    if plies == 0:
        if position_key(board) == target.key:
            yield ()
        return
    # Each side moves at most once, so the square that a piece leaves cannot hold a piece of that side in the target.
    # The square of a drop holds the dropped piece, or else the one that captured it.
    for move in list(board.legal_moves):
        color = target.board.color_at(move.from_square)
        if color is not None if move.drop else (color != board.turn or board.is_castling(move)):
            board.push(move)
            yield from ((move, *rest) for rest in _ways(board, plies - 1, target))
            board.pop()
