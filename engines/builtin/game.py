"""The engine's own copy of the game."""

import copy
from typing import Literal

import chess

PositionKey = tuple[int | None, ...]

# Composed positions may have too many men or an impossible check, and can still be played.
_UNPLAYABLE = (
    chess.STATUS_EMPTY_BOARD
    | chess.STATUS_MISSING_KING
    | chess.STATUS_TOO_MANY_KINGS
    | chess.STATUS_PAWNS_ON_BACKRANK
    | chess.STATUS_OPPOSITE_CHECK
)


def position_key(board: chess.Board) -> PositionKey:
    """Equal for positions that count as repetitions of each other."""
    return (
        board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings,
        board.occupied_co[chess.WHITE], board.turn, board.castling_rights,
        board.ep_square if board.has_legal_en_passant() else None,
    )  # fmt: skip


class Game:
    """A position and its history. Raises ValueError for a position or a move that is not legal."""

    def __init__(self, fen: str = chess.STARTING_FEN, *, chess960: bool = False) -> None:
        board = self.board = chess.Board(fen, chess960=chess960)
        status = board.status()
        if status & _UNPLAYABLE:
            raise ValueError(f"illegal position: {fen}")
        if status & chess.STATUS_INVALID_EP_SQUARE:
            board.ep_square = None
        board.castling_rights = board.clean_castling_rights()
        self._keys = [position_key(board)]

    def parse(self, token: str) -> chess.Move:
        """The legal move that is written in coordinates or SAN, with castling in any of its three notations."""
        board = self.board
        try:
            move = board.parse_uci(token.lower())
        except ValueError:
            move = board.parse_san(self._castling_by_king_step(token) or token.replace("o", "O"))
        if not move:
            raise ValueError("a null move is not legal")
        return move

    def _castling_by_king_step(self, token: str) -> str | None:
        home = "e1" if self.board.turn == chess.WHITE else "e8"
        if self.board.king(self.board.turn) != chess.parse_square(home):
            return None
        return {f"{home}g{home[1]}": "O-O", f"{home}c{home[1]}": "O-O-O"}.get(token)

    def push(self, move: chess.Move) -> None:
        self.board.push(move)
        self._keys.append(position_key(self.board))

    def after(self, move: chess.Move) -> "Game":
        game = copy.copy(self)
        game.board, game._keys = self.board.copy(stack=False), self._keys.copy()
        game.push(move)
        return game

    def take_back(self, plies: int) -> None:
        if plies > len(self.board.move_stack):
            raise ValueError("no move to take back")
        for _ in range(plies):
            self.board.pop()
            self._keys.pop()

    def repeatable_keys(self) -> list[PositionKey]:
        """The positions since the last capture or pawn move, this one included."""
        return self._keys[-1 - self.board.halfmove_clock :]

    def ending(self) -> tuple[Literal["1-0", "0-1", "1/2-1/2"], str] | None:
        """The result and its reason, if the game is over or a draw stands to be claimed."""
        board = self.board
        if not any(board.generate_legal_moves()):
            if not board.is_check():
                return "1/2-1/2", "Stalemate"
            return ("0-1", "Black mates") if board.turn == chess.WHITE else ("1-0", "White mates")
        if board.is_insufficient_material():
            return "1/2-1/2", "Insufficient material"
        if board.halfmove_clock >= 100:
            return "1/2-1/2", "Draw by fifty-move rule"
        if self.repeatable_keys().count(self._keys[-1]) >= 3:
            return "1/2-1/2", "Draw by repetition"
        return None
