"""What a GUI has on its board, and how that relates to a game of ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from arbiter.engines.builtin.game import Game as History
from arbiter.rules.notation import position_key, read_move
from arbiter.rules.read_only_game import ReadOnlyGame
from arbiter.rules.variant import CHESS960, STANDARD, Variant, variant_of

MAX_PLIES = 2000  # Of a game in a GUI. Each position holds its own history.


@dataclass(frozen=True, slots=True)
class Shown:
    fen: str  # Where its moves begin.
    plies: tuple[tuple[str, str], ...]  # Each as UCI and SAN.
    _history: History

    @classmethod
    def at(cls, fen: str | None = None, variant: Variant = STANDARD) -> "Shown":
        """Raises ValueError. Some GUIs do not announce Chess960, and then the castling rights tell."""
        fen = chess.STARTING_FEN if fen is None else fen
        if variant == STANDARD:
            board = CHESS960.position(fen)
            names_files = not set("".join(fen.split()[2:3])) <= set("KQkq-")
            if (names_files and board.has_chess960_castling_rights()) or board.chess960_pos() not in (None, 518):
                variant = CHESS960
        history = History(fen, variant)
        return cls(history.board.fen(), (), history)

    @property
    def board(self) -> chess.Board:
        """For reading only."""
        return self._history.board

    @property
    def variant(self) -> Variant:
        return variant_of(self.board)

    @property
    def start_fen(self) -> str | None:
        """None for the standard start."""
        return None if self.fen == chess.STARTING_FEN and not self.variant.shuffled_start else self.fen

    @property
    def sans(self) -> list[str]:
        return [san for _, san in self.plies]

    @property
    def looks_over(self) -> bool:
        """Whether a GUI may end the game here, and say no more."""
        return self._history.ending() is not None

    def after(self, token: str) -> "Shown":
        """Raises IllegalMove."""
        move = read_move(self.board, token)
        return Shown(self.fen, (*self.plies, (move.uci(), self.board.san(move))), self._history.after(move))

    def moves_in(self, game: ReadOnlyGame) -> list[str] | None:
        """The moves, as SAN, from the game's start to this position. None if it starts outside that game.

        They need not agree with the game's. Some GUIs send a later position of it as a FEN, and not its moves.
        """
        board = game.board.position(0)
        if board.fen() == self.fen:
            return self.sans
        wanted = position_key(game.board.variant.position(self.fen))
        found = 0 if position_key(board) == wanted else None
        for count, ply in enumerate(game.plies, start=1):
            board.push(chess.Move.from_uci(ply.uci))
            if position_key(board) == wanted:
                found = count
        played = [ply.san for ply in game.plies]
        for move in list(board.legal_moves):
            san = board.san_and_push(move)
            if position_key(board) == wanted and self.fen != chess.STARTING_FEN:
                return [*played, san, *self.sans]
            board.pop()
        return None if found is None else played[:found] + self.sans


def agreement(moves: Sequence[str], game: ReadOnlyGame) -> int:
    """How many moves from the start are the game's."""
    pairs = zip(moves, game.plies, strict=False)
    return next((count for count, (san, ply) in enumerate(pairs) if san != ply.san), min(len(moves), len(game.plies)))
