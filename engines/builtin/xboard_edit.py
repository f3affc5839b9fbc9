"""XBoard's `edit` mode, which sets up a position one man at a time."""

import re

import chess

_PLACEMENT = re.compile(r"([PNBRQKX])([A-H][1-8])")


class Editor:
    def __init__(self, start: chess.Board, turn: chess.Color) -> None:
        self._board = start.copy(stack=False)
        self._board.turn = turn
        self._colour = chess.WHITE

    def apply(self, line: str) -> bool:
        """Whether the line belongs in this mode."""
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
        """The mode cannot say more, so a king and rook at home may castle and nothing may be taken en passant."""
        return f"{self._board.board_fen()} {'w' if self._board.turn else 'b'} KQkq - 0 1"
