"""The board with its history, and the endings that it shows."""

from collections.abc import Hashable

import chess

from arbiter.rules.mating.gate import may_be_dead
from arbiter.rules.mating.verdict import is_dead
from arbiter.rules.notation import read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.ruleset import RuleSet


class Position:
    def __init__(self, rules: RuleSet, fen: str | None = None) -> None:
        self.board = chess.Board(fen or chess.STARTING_FEN, chess960=rules.variant == "chess960")
        self.occurrences = 1
        self.searches = 0  # How often a verdict took a search, which is slow.
        self._seen: dict[Hashable, int] = {self._identity(): 1}
        self._most_occurrences, self._most_quiet_plies = (3, 100) if rules.draws == "automatic" else (5, 150)

    def read(self, token: str) -> chess.Move:
        """Raises IllegalMove."""
        return read_move(self.board, token)

    def play(self, move: chess.Move) -> str:
        """Make a legal move, and return its SAN."""
        san = self.board.san_and_push(move)
        if not self.board.halfmove_clock:
            self._seen.clear()
        identity = self._identity()
        self.occurrences = self._seen[identity] = self._seen.get(identity, 0) + 1
        return san

    def ending(self) -> Outcome | None:
        """Rules 7 and 10 to 13. Mate comes first."""
        board = self.board
        if not any(board.generate_legal_moves()):
            return Outcome(Ending.CHECKMATE, not board.turn) if board.is_check() else Outcome(Ending.STALEMATE)
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return Outcome(Ending.INSUFFICIENT_MATERIAL)
        if self.occurrences >= self._most_occurrences:
            return Outcome(Ending.REPETITION, detail=str(self._most_occurrences))
        if board.halfmove_clock >= self._most_quiet_plies:
            return Outcome(Ending.FIFTY_MOVES, detail="fifty" if self._most_quiet_plies == 100 else "seventy-five")
        if may_be_dead(board):
            self.searches += 1
            if is_dead(board):
                return Outcome(Ending.DEAD_POSITION)
        return None

    def claimable(self) -> Outcome | None:
        """The draw that a claim would get now."""
        return _claimable(self.occurrences, self.board.halfmove_clock)

    def claimable_after(self, move: chess.Move) -> Outcome | None:
        self.board.push(move)
        draw = _claimable(self._seen.get(self._identity(), 0) + 1, self.board.halfmove_clock)
        self.board.pop()
        return draw

    def _identity(self) -> Hashable:
        """Equal for the same position in the sense of rule 11."""
        board = self.board
        return (
            board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings,
            board.occupied_co[True], board.turn, board.clean_castling_rights(),
            board.ep_square is not None and board.has_legal_en_passant() and board.ep_square,
        )  # fmt: skip


def _claimable(occurrences: int, quiet_plies: int) -> Outcome | None:
    if occurrences >= 3:
        return Outcome(Ending.REPETITION, detail="3")
    return Outcome(Ending.FIFTY_MOVES, detail="fifty") if quiet_plies >= 100 else None
