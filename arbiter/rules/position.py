"""The board with its history, and the endings that it shows."""

from collections.abc import Hashable

import chess

from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.dead_position.verdict import is_dead
from arbiter.rules.notation import read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.ruleset import RuleSet
from arbiter.rules.shortcuts import make_plain_move, surely_can_move


class Position:
    """`board` has no move stack, as keeping one costs more than making the move."""

    def __init__(self, rules: RuleSet, fen: str | None = None) -> None:
        self.board = chess.Board(fen or chess.STARTING_FEN, chess960=rules.variant == "chess960")
        self.board.castling_rights = self.board.clean_castling_rights()
        self.moves: list[str] = []  # In coordinates.
        self.occurrences = 0
        self.searches = 0  # How often a verdict took a search, which is slow.
        self._trailing = self.board.copy()
        self._seen: dict[Hashable, int] = {}
        self._most_occurrences, self._most_quiet_plies = (3, 100) if rules.draws == "automatic" else (5, 150)
        self._look()

    def read(self, token: str) -> chess.Move:
        """Raises IllegalMove."""
        return read_move(self.board, token)

    def play(self, token: str) -> tuple[str, str]:
        """Make a move, and return it in coordinates and as SAN. Raises IllegalMove, and then nothing has changed."""
        board = self.board
        san = make_plain_move(board, token, self._in_check)
        if san is None:
            move = read_move(board, token)
            token, san = move.uci(), board.san_and_push(move).rstrip("+#")
            board.clear_stack()
            board.promoted = chess.BB_EMPTY
        self.moves.append(token)
        self._look()
        return token, san if not self._in_check else san + "+" if self._can_move else san + "#"

    def start(self) -> chess.Board:
        """A new board on which no move has been made."""
        return self._trailing.root()

    def before_last_move(self) -> chess.Board:
        """A board with a move stack. Leave it as it is found."""
        trailing = self._trailing
        for token in self.moves[len(trailing.move_stack) : -1]:
            trailing.push(chess.Move.from_uci(token))
        return trailing

    def ending(self) -> Outcome | None:
        """Rules 7 and 10 to 13. Mate comes first."""
        board = self.board
        if not self._can_move:
            return Outcome(Ending.CHECKMATE, not board.turn) if self._in_check else Outcome(Ending.STALEMATE)
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return Outcome(Ending.INSUFFICIENT_MATERIAL)
        if self.occurrences >= self._most_occurrences:
            return Outcome(Ending.REPETITION, detail=str(self._most_occurrences))
        if board.halfmove_clock >= self._most_quiet_plies:
            return Outcome(Ending.FIFTY_MOVES, detail="fifty" if self._most_quiet_plies == 100 else "seventy-five")
        if may_be_dead(board, len(self.moves)):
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

    def _look(self) -> None:
        board, seen = self.board, self._seen
        if not board.halfmove_clock:
            seen.clear()
        identity = self._identity()
        self.occurrences = seen[identity] = seen.get(identity, 0) + 1
        king = (board.kings & board.occupied_co[board.turn]).bit_length() - 1
        self._in_check = in_check = board.attackers_mask(not board.turn, king) != 0
        self._can_move = surely_can_move(board, king, in_check) or any(board.generate_legal_moves())

    def _identity(self) -> Hashable:
        """Equal for the same position in the sense of rule 11."""
        board = self.board
        return (
            board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings,
            board.occupied_co[True], board.turn, board.castling_rights,
            board.ep_square is not None and board.has_legal_en_passant() and board.ep_square,
        )  # fmt: skip


def _claimable(occurrences: int, quiet_plies: int) -> Outcome | None:
    if occurrences >= 3:
        return Outcome(Ending.REPETITION, detail="3")
    return Outcome(Ending.FIFTY_MOVES, detail="fifty") if quiet_plies >= 100 else None
