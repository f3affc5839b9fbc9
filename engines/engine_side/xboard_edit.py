"""XBoard's `edit` mode, which sets up a position one piece at a time."""

import re

import chess

from arbiter.engines.engine_side.history import History
from arbiter.rules.variant import STANDARD

_PLACEMENT = re.compile(r"([PNBRQKX])([A-H][1-8])")


class PositionEditor:
    def __init__(self, start: History | None, turn: chess.Color | None) -> None:
        """Begin with the pieces of `start`, and with its side to move unless `turn` names one."""
        self._board = STANDARD.position("8/8/8/8/8/8/8/8" if start is None else start.board.board_fen())
        self._turn = (start is None or start.board.turn) if turn is None else turn
        self._colour = chess.WHITE

    def apply(self, line: str) -> bool:
        """Apply a line, and return whether it belongs in this mode."""
        if line == "#":
            self._board.clear_board()
        elif line == "c":
            self._colour = not self._colour
        elif found := _PLACEMENT.fullmatch(line.upper()):
            piece = None if found[1] == "X" else chess.Piece(chess.PIECE_SYMBOLS.index(found[1].lower()), self._colour)
            self._board.set_piece_at(chess.parse_square(found[2].lower()), piece)
        else:
            return False
        return True

    def fen(self) -> str:
        """Return the position. The mode has no word for castling or en passant, so only the squares count."""
        return f"{self._board.board_fen()} {'w' if self._turn else 'b'} KQkq - 0 1"
