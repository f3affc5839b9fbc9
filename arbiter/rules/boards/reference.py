"""The `Board` that python-chess implements, through its public API alone. Other boards are tested against it."""

from collections.abc import Hashable, Sequence

import chess

from arbiter.rules.board import Board, Variation, VariationFault
from arbiter.rules.boards.variation_walk import walk_variations
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.notation import position_key, read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import Variant


class ReferenceBoard(Board):
    def __init__(self, variant: Variant, fen: str | None = None) -> None:
        self.variant, self.moves = variant, []
        # Keeping a move stack costs more than making the move, so the present position has none. A second
        # position, with a stack, catches up with the game only when variations are to be checked.
        self._position = variant.position(fen)
        self._position.castling_rights = self._position.clean_castling_rights()
        self._trailing = self._position.copy()
        self._seen: dict[Hashable, int] = {}
        self._note_position()

    @property
    def fullmove_number(self) -> int:
        return self._position.fullmove_number

    @property
    def piece_count(self) -> int:
        return self._position.occupied.bit_count()

    def play(self, token: str) -> tuple[str, str]:
        san = self._make_quickly(self._position, token, self._in_check)
        if san is None:
            position = self._position
            move = read_move(position, token)
            token, san = move.uci(), position.san_and_push(move).rstrip("+#")
            position.clear_stack()
            position.promoted = chess.BB_EMPTY
        self.moves.append(token)
        self._note_position()
        return token, san if not self._in_check else san + "+" if self._can_move else san + "#"

    def read(self, token: str) -> str:
        return read_move(self._position, token).uci()

    def fen(self) -> str:
        return self._position.fen()

    def ending(self) -> Outcome | None:
        position = self._position
        if not self._can_move:
            return Outcome(Ending.CHECKMATE, not self.turn) if self._in_check else Outcome(Ending.STALEMATE)
        if not (position.pawns or position.rooks or position.queens) and position.is_insufficient_material():
            return Outcome(Ending.INSUFFICIENT_MATERIAL)
        return None

    def may_be_dead(self) -> bool:
        return may_be_dead(self._position, len(self.moves))

    def counts_after(self, move: str) -> tuple[int, int]:
        after = self.position()
        after.push(chess.Move.from_uci(move))
        return self._seen.get(position_key(after), 0) + 1, after.halfmove_clock

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        return walk_variations(self._before_last_move(), dict(enumerate(variations)))

    def position(self, plies: int | None = None) -> chess.Board:
        if plies is None:
            return self._position.copy(stack=False)
        position = self._trailing.root()
        for move in self.moves[:plies]:
            position.push(chess.Move.from_uci(move))
        return position

    @staticmethod
    def _make_quickly(position: chess.Board, token: str, in_check: bool, /) -> str | None:
        """A subclass may make the move by its own means, and return its SAN without a sign for check."""
        return None

    @staticmethod
    def _surely_can_move(position: chess.Board, king: chess.Square, in_check: bool, /) -> bool:
        """A subclass may spare the search for a legal move."""
        return False

    def _before_last_move(self) -> chess.Board:
        """The trailing position itself, which the caller must leave as it finds it."""
        trailing = self._trailing
        for move in self.moves[len(trailing.move_stack) : -1]:
            trailing.push(chess.Move.from_uci(move))
        return trailing

    def _note_position(self) -> None:
        position, seen = self._position, self._seen
        self.turn = turn = position.turn
        self.halfmove_clock = position.halfmove_clock
        if not position.halfmove_clock:  # No earlier position can come back after a capture or a pawn move.
            seen.clear()
        key = position_key(position)
        self.occurrences = seen[key] = seen.get(key, 0) + 1
        king = (position.kings & position.occupied_co[turn]).bit_length() - 1
        self._in_check = in_check = position.attackers_mask(not turn, king) != 0
        self._can_move = self._surely_can_move(position, king, in_check) or any(position.generate_legal_moves())
