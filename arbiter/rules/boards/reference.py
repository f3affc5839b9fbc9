"""The `Board` that python-chess implements, through its public API alone. Other boards are tested against it."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import chess

from arbiter.rules.board import Board, Variation, VariationFault
from arbiter.rules.boards.move_codes import read_line
from arbiter.rules.boards.variation_walk import COORDINATES, walk_variations
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.notation import chess_position_key, read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import Variant


class ReferenceBoard(Board):
    def __init__(self, variant: Variant, fen: str | None = None) -> None:
        self.variant, self.moves = variant, []
        self.bitboards = self._position = position = variant.position(fen)
        if position.castling_rights != position.clean_castling_rights():  # Stale rights would hide a repetition.
            position.set_castling_fen(position.castling_shredder_fen())
        self._seen: dict[Hashable, int] = {}
        self._note_position(in_check=position.is_check())

    @property
    def fullmove_number(self) -> int:
        return self._position.fullmove_number

    @property
    def piece_count(self) -> int:
        return self._position.occupied.bit_count()

    def play(self, token: str) -> tuple[str, str]:
        position, move = self._position, _exact_move(token) if len(token) < 6 else None
        # A move onto one's own piece may be castling, which standard chess spells otherwise.
        if move is None or position.occupied_co[self.turn] >> move.to_square & 1 or not position.is_legal(move):
            move = read_move(position, token)
            token = move.uci()
        san = position.san_and_push(move)
        self.moves.append(token)
        self._note_position(in_check=san[-1] in "+#")
        return token, san

    def read(self, token: str) -> str:
        return read_move(self._position, token).uci()

    def read_line(self, tokens: Sequence[str]) -> list[int]:
        return read_line(self.position(), tokens)

    def fen(self) -> str:
        return self._position.fen()

    def ending(self) -> Outcome | None:
        position = self._position
        if (self._in_check or not _has_free_pawn(position)) and not any(position.generate_legal_moves()):
            return Outcome(Ending.CHECKMATE, not self.turn) if self._in_check else Outcome(Ending.STALEMATE)
        if not (position.pawns or position.rooks or position.queens) and position.is_insufficient_material():
            return Outcome(Ending.INSUFFICIENT_MATERIAL)
        return None

    def may_be_dead(self) -> bool:
        return may_be_dead(self._position, len(self.moves))

    def counts_after(self, move: str) -> tuple[int, int]:
        after = self.position()
        after.push(chess.Move.from_uci(move))
        return self._seen.get(chess_position_key(after), 0) + 1, after.halfmove_clock

    def is_surely_sound(self, output: bytes | bytearray, *, mates: bool) -> bool:
        return False

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        last_move = self._position.pop()
        try:
            return walk_variations(self._position, variations)
        finally:
            self._position.push(last_move)

    def position(self, plies: int | None = None) -> chess.Board:
        if plies is None:
            return self._position.copy(stack=False)
        position = self._position.root()
        for move in self._position.move_stack[:plies]:
            position.push(move)
        return position

    def _note_position(self, *, in_check: bool) -> None:
        position, seen = self._position, self._seen
        self.turn, self.halfmove_clock, self._in_check = position.turn, position.halfmove_clock, in_check
        if not position.halfmove_clock:  # No earlier position can come back after a capture or a pawn move.
            seen.clear()
        key = chess_position_key(position)
        self.occurrences = seen[key] = seen.get(key, 0) + 1


@lru_cache(maxsize=4096)
def _exact_move(token: str) -> chess.Move | None:
    """The move that a token names in exact coordinates, as nearly all of an engine's do."""
    return chess.Move.from_uci(token) if COORDINATES.fullmatch(token) and token[:2] != token[2:4] else None


def _has_free_pawn(position: chess.Board) -> bool:
    """Whether a pawn is seen at once that can step forward, and shares no line with its king, so cannot be pinned."""
    us, empty = position.occupied_co[position.turn], ~position.occupied
    pawns = position.pawns & us & (empty >> 8 if position.turn else empty << 8)
    rays = chess.BB_RAYS[(position.kings & us).bit_length() - 1]
    return bool(pawns) and not (rays[chess.msb(pawns)] and rays[chess.lsb(pawns)])
