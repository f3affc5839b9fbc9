"""A position as sets of squares, which both boards can show without making a copy."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from chess import ByColor


class Bitboards(Protocol):
    """The names and meanings are python-chess's, so any of its boards will do."""

    @property
    def pawns(self) -> int: ...
    @property
    def knights(self) -> int: ...
    @property
    def bishops(self) -> int: ...
    @property
    def rooks(self) -> int: ...
    @property
    def queens(self) -> int: ...
    @property
    def kings(self) -> int: ...
    @property
    def occupied(self) -> int: ...
    @property
    def turn(self) -> bool: ...
    @property
    def halfmove_clock(self) -> int: ...
    @property
    def fullmove_number(self) -> int: ...

    @property
    def occupied_co(self) -> "ByColor[int] | tuple[int, int]":
        """Black's pieces, and then White's."""

    @property
    def ep_square(self) -> int | None:
        """The number of the square that a pawn has just passed, whether or not it can be taken there."""

    def has_legal_en_passant(self) -> bool: ...

    def clean_castling_rights(self) -> int:
        """The rooks that may still castle."""

    def is_check(self) -> bool: ...
