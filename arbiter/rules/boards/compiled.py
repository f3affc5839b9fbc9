"""The `Board` that the C extension implements. python-chess reads only the first FEN, and unusual tokens."""

from collections.abc import Sequence

import chess

from arbiter.rules.board import Board, Variation, VariationFault
from arbiter.rules.boards._compiled import Core
from arbiter.rules.boards.move_codes import read_line
from arbiter.rules.boards.variation_walk import leading_moves, mate_fault
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.notation import read_move
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import Variant, variant_of

# These two follow the enums of c/board.h.
_ENDINGS = None, Ending.CHECKMATE, Ending.STALEMATE, Ending.INSUFFICIENT_MATERIAL
_FAULTS = (
    None,
    VariationFault.ILLEGAL,
    VariationFault.AFTER_CHECKMATE,
    VariationFault.AFTER_STALEMATE,
    VariationFault.AFTER_REPETITION,
    VariationFault.AFTER_FIFTY_MOVES,
)


class CompiledBoard(Board):
    def __init__(self, variant: Variant, fen: str | None = None, parsed: chess.Board | None = None) -> None:
        self.variant, self.moves, self._first_fen = variant, [], fen
        self.bitboards = self._core = core = core_of(parsed or variant.position(fen))
        self.turn, self.halfmove_clock, self.occurrences = core.turn, core.halfmove_clock, 1
        self._ending = core.ending()

    @property
    def fullmove_number(self) -> int:
        return self._core.fullmove_number

    @property
    def piece_count(self) -> int:
        return self._core.occupied.bit_count()

    def play(self, token: str) -> tuple[str, str]:
        played = self._core.play(token) or self._core.play(self.read(token))
        assert played is not None, f"the two boards disagree on {token} in {self.fen()}"
        uci, san, self.turn, self.halfmove_clock, self.occurrences, self._ending = played
        self.moves.append(uci)
        return uci, san

    def read(self, token: str) -> str:
        return read_move(self.position(), token).uci()

    def read_line(self, tokens: Sequence[str]) -> list[int]:
        return self._core.read_line(tokens) or read_line(self.position(), tokens)

    def fen(self) -> str:
        return self._core.fen()

    def ending(self) -> Outcome | None:
        if (ending := _ENDINGS[self._ending]) is None:
            return None
        return Outcome(ending, not self.turn) if ending is Ending.CHECKMATE else Outcome(ending)

    def may_be_dead(self) -> bool:
        return may_be_dead(self._core, len(self.moves))

    def counts_after(self, move: str) -> tuple[int, int]:
        return self._core.counts_after(move)

    def is_surely_sound(self, output: bytes | bytearray, *, mates: bool) -> bool:
        return self._core.is_surely_sound(output, mates)

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        faults = {}
        for index, variation in enumerate(variations):
            moves = leading_moves(variation.words)
            number, plies, mates = self._core.walk(" ".join(moves))
            if fault := _FAULTS[number]:
                faults[index] = fault, moves[plies]
            elif moves and variation.mate is not None and (fault := mate_fault(plies, variation.mate, mates)):
                faults[index] = fault, ""
        return faults

    def position(self, plies: int | None = None) -> chess.Board:
        if plies is None:
            return self.variant.position(self._core.fen(True))
        position = self.variant.position(self._first_fen)
        for move in self.moves[:plies]:
            position.push(chess.Move.from_uci(move))
        return position


def core_of(position: chess.Board) -> Core:
    """Raises ValueError or OverflowError for a position that the extension cannot play."""
    return Core(
        (position.pawns, position.knights, position.bishops, position.rooks, position.queens, position.kings),
        (position.occupied_co[chess.BLACK], position.occupied_co[chess.WHITE]),
        position.clean_castling_rights(),
        0 if position.ep_square is None else 1 << position.ep_square,
        position.turn,
        position.halfmove_clock,
        position.fullmove_number,
        variant_of(position).shuffled_start,
    )
