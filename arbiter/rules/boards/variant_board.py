"""The `Board` of every variant with rules of its own. python-chess decides all; this only puts it in our terms."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import chess

from arbiter.rules.board import Board, Variation, VariationFault
from arbiter.rules.boards.variation_walk import mate_fault
from arbiter.rules.notation import position_key, read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import Variant

_MOVE = re.compile(r"[a-h][1-8][a-h][1-8][qrbnk]?|[PNBRQ]@[a-h][1-8]")
# The loser may make the last move of these, so an engine's "mate 3" does not say how long its line is.
_ENDED_BY_EITHER_SIDE = (Ending.ALL_PIECES_LOST, Ending.RACE)


def ending_of(position: chess.Board, variant: Variant) -> Outcome | None:
    """The ending that the pieces alone show. `Game` counts repetitions and quiet moves."""
    if (outcome := position.outcome()) is None:
        return None
    match outcome.termination:
        case chess.Termination.CHECKMATE:
            return Outcome(Ending.CHECKMATE, outcome.winner)
        case chess.Termination.INSUFFICIENT_MATERIAL:
            return Outcome(Ending.INSUFFICIENT_MATERIAL)
        case chess.Termination.SEVENTYFIVE_MOVES | chess.Termination.FIVEFOLD_REPETITION:
            return None
    if variant.ending is not None and position.is_variant_end():
        return Outcome(variant.ending, outcome.winner)
    return Outcome(Ending.STALEMATE, outcome.winner)  # In the losing games, a stalemate has a winner.


class VariantBoard(Board):
    def __init__(self, variant: Variant, fen: str | None = None) -> None:
        self.variant, self.moves = variant, []
        self.bitboards = self._position = position = variant.position(fen)
        position.castling_rights = position.clean_castling_rights()
        # Nothing is forgotten at a capture, as in crazyhouse the piece can come back.
        self._seen: Counter[object] = Counter()
        self._note_position()

    @property
    def fullmove_number(self) -> int:
        return self._position.fullmove_number

    @property
    def piece_count(self) -> int:
        return self._position.occupied.bit_count()

    def play(self, token: str) -> tuple[str, str]:
        move = read_move(self._position, token)
        san = self._position.san_and_push(move)
        self.moves.append(move.uci())
        self._note_position()
        return self.moves[-1], san

    def read(self, token: str) -> str:
        return read_move(self._position, token).uci()

    def read_line(self, tokens: Sequence[str]) -> list[int]:
        raise ValueError(f"move codes cannot express the moves of {self.variant.title}")

    def fen(self) -> str:
        return self._position.fen()

    def ending(self) -> Outcome | None:
        return ending_of(self._position, self.variant)

    def may_be_dead(self) -> bool:
        return False  # The proof knows the moves and the aim of standard chess only.

    def counts_after(self, move: str) -> tuple[int, int]:
        after = self.position()
        after.push(chess.Move.from_uci(move))
        return self._seen[position_key(after)] + 1, self.variant.quiet_plies(after)

    def is_surely_sound(self, output: bytes | bytearray, *, mates: bool) -> bool:
        return False

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        last_move = self._position.pop()
        try:
            faults = {index: self._fault(variation) for index, variation in enumerate(variations)}
        finally:
            self._position.push(last_move)
        return {index: fault for index, fault in faults.items() if fault is not None}

    def position(self, plies: int | None = None) -> chess.Board:
        if plies is None:
            return self._position.copy(stack=False)
        position = self._position.root()
        for move in self._position.move_stack[:plies]:
            position.push(move)
        return position

    def _note_position(self) -> None:
        position, key = self._position, position_key(self._position)
        self._seen[key] += 1
        self.turn, self.occurrences = position.turn, self._seen[key]
        self.halfmove_clock = self.variant.quiet_plies(position)

    def _fault(self, variation: Variation) -> tuple[VariationFault, str] | None:
        """Walk one variation on the position itself, which has the history that repetitions need, and put it back."""
        position, tokens = self._position, list(takewhile(_MOVE.fullmatch, variation.words))
        start = len(position.move_stack)
        try:
            for place, token in enumerate(tokens):
                if token[:2] == token[2:4] or not position.is_legal(move := chess.Move.from_uci(token)):
                    return _why_no_move(position), token
                if place and position.is_fifty_moves():
                    return VariationFault.AFTER_FIFTY_MOVES, token
                if place and position.is_repetition() and not position.is_insufficient_material():
                    return VariationFault.AFTER_REPETITION, token
                position.push(move)
            if not tokens or variation.mate is None or self.variant.ending in _ENDED_BY_EITHER_SIDE:
                return None
            fault = mate_fault(len(tokens), variation.mate, position.is_checkmate() or position.is_variant_loss())
            return None if fault is None else (fault, "")
        finally:
            while len(position.move_stack) > start:
                position.pop()


def _why_no_move(position: chess.Board) -> VariationFault:
    if any(position.generate_legal_moves()):
        return VariationFault.ILLEGAL
    if position.is_variant_end():
        return VariationFault.AFTER_VARIANT_END
    return VariationFault.AFTER_CHECKMATE if position.is_check() else VariationFault.AFTER_STALEMATE
