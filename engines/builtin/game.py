"""The engine's own copy of the game."""

import copy
from collections.abc import Hashable
from typing import Literal

import chess

from arbiter.rules.fen import read_fen
from arbiter.rules.notation import position_key, read_move
from arbiter.rules.variant import STANDARD, Variant


class Game:
    """A position and its history. Raises ValueError for a position or a move that is not legal."""

    def __init__(self, fen: str | None = None, variant: Variant = STANDARD) -> None:
        self.board = variant.position() if fen is None else read_fen(variant, fen, composed=True, stale_rights=True)
        self._keys = [position_key(self.board)]

    def parse(self, token: str) -> chess.Move:
        return read_move(self.board, token)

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

    def repeatable_keys(self) -> list[Hashable]:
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
