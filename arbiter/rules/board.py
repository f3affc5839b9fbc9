"""What the rule book asks of a board. `Variant.board` chooses the implementation.

A *board* is this interface: a game's pieces with their history, spoken to in text. A *position* is a python-chess
board, which other code gets as a copy when it needs to search, draw or list moves.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol

import chess
from msgspec import Struct

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.outcome import Outcome
from arbiter.rules.variant import Variant


class VariationFault(StrEnum):
    ILLEGAL = "illegal-pv"
    AFTER_CHECKMATE = "pv-after-checkmate"
    AFTER_STALEMATE = "pv-after-stalemate"
    AFTER_VARIANT_END = "pv-after-variant-end"
    AFTER_REPETITION = "pv-after-repetition"
    AFTER_FIFTY_MOVES = "pv-after-fifty-moves"
    SHORT_MATE = "short-mate-pv"
    LONG_MATE = "long-mate-pv"
    NO_MATE = "mate-pv-without-mate"


class Variation(Struct, gc=False):
    """A line of play that an engine reported."""

    words: list[str]  # Its moves are the words up to the first one that is not in coordinates.
    mate: int | None = None  # The mate, in moves, in which it must end. Negative: the mover is mated.


class ReadOnlyBoard(Protocol):
    """The attributes are for reading. They are no properties, because the referee reads them on every move."""

    variant: Variant
    turn: chess.Color
    moves: list[str]  # In coordinates.
    occurrences: int  # How often the present position has stood, in the sense of rule 11.
    halfmove_clock: int  # Plies since the last capture or pawn move, as `Variant.quiet_plies` counts them.
    bitboards: Bitboards  # The present position. It is no copy, and changes with each move.

    @property
    def fullmove_number(self) -> int: ...

    @property
    def piece_count(self) -> int:
        """Kings and pawns included."""

    def read(self, token: str) -> str:
        """Return a move in coordinates, without making it. Raises IllegalMove."""

    def read_line(self, tokens: Sequence[str]) -> list[int]:
        """Return moves that follow each other as `boards/move_codes.py` numbers them, without making them.

        Raises IllegalLine. Only standard chess and Chess960 have such numbers.
        """

    def fen(self) -> str: ...

    def shredder_fen(self) -> str:
        """The FEN as `Variant.shredder_fen` writes it."""
        return self.variant.shredder_fen(self.position()) if self.variant.shuffled_start else self.fen()

    def ending(self) -> Outcome | None:
        """The ending that the pieces alone show: checkmate, stalemate, insufficient material or a variant's aim."""

    def may_be_dead(self) -> bool:
        """Whether the slow proof that nobody can mate (rule 13) is worth trying. It must be quick."""

    def counts_after(self, move: str) -> tuple[int, int]:
        """What `occurrences` and `halfmove_clock` would be after a legal move in coordinates."""

    def is_surely_sound(self, output: bytes | bytearray, *, mates: bool) -> bool:
        """Whether `play/pv_check.py` would find no fault in the UCI output of the search that chose the last move.

        This spares decoding the lines. False proves nothing, and a board with no quick test always says False.
        """

    def variation_faults(self, variations: Sequence[Variation]) -> dict[int, tuple[VariationFault, str]]:
        """Walk the variations of the search that chose the last move, from the position before that move.

        The result has the index of each faulty variation, with its fault and the move at fault, if one is.
        """

    def position(self, plies: int | None = None) -> chess.Board:
        """A copy of the present position, or of the one after so many of `moves`."""


class Board(ReadOnlyBoard, Protocol):
    def play(self, token: str) -> tuple[str, str]:
        """Make a move, and return it in coordinates and as SAN. Raises IllegalMove, and then nothing has changed."""
