"""The extension that is built from `c/`. Its endings and faults are the numbers of the enums in `c/board.h`."""

from collections.abc import Callable, Sequence
from typing import TypeVar, final

_Info = TypeVar("_Info")

def last_reports(
    output: bytes | bytearray, info_type: Callable[..., _Info], score_type: Callable[..., object], /
) -> list[_Info] | None:
    """Read a search's `info` lines, the newest first, back to the last exact score. An unusual line gives None.

    The types are `Info` and `Score`, which belong to a layer that the rules may not import.
    """

@final
class Core:
    """One game's positions. It shows the present one as `Bitboards`."""

    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    kings: int
    occupied: int
    occupied_co: tuple[int, int]
    turn: bool
    ep_square: int | None
    halfmove_clock: int
    fullmove_number: int

    def __new__(
        cls,
        pieces: tuple[int, int, int, int, int, int],
        colors: tuple[int, int],
        castling_rooks: int,
        en_passant: int,
        turn: bool,
        halfmove_clock: int,
        fullmove_number: int,
        chess960: bool,
        /,
    ) -> Core:
        """Begin a game. Raises ValueError or OverflowError for a position that it cannot play."""

    def play(self, token: str, /) -> tuple[str, str, bool, int, int, int] | None:
        """Make a legal move that is given in exact coordinates. For any other token, change nothing and return None.

        The result has the move in coordinates and as SAN, and the new turn, halfmove clock, occurrences and ending.
        """

    def read_line(self, tokens: Sequence[str], /) -> list[int] | None:
        """Give the move codes of a line without making it, or None unless all is legal coordinates or plain SAN."""

    def walk(self, words: str, /) -> tuple[int, int, bool]:
        """Try a variation in the place of the last move. Return its fault, its sound plies, and whether they mate."""

    def fen(self, any_en_passant: bool = False, /) -> str:
        """The FEN, which has an en passant square only if a pawn may take there, unless any is asked for."""

    def never_mates(self, most_moves: int, most_choices: int, /) -> bool:
        """The search of dead_position/exhaustive_search.py. Raises ValueError for more than a million moves."""

    def is_surely_sound(self, output: bytes | bytearray, check_mates: bool, /) -> bool: ...
    def counts_after(self, move: str, /) -> tuple[int, int]: ...
    def ending(self) -> int: ...
    def is_check(self) -> bool: ...
    def clean_castling_rights(self) -> int: ...
    def has_legal_en_passant(self) -> bool: ...
    def perft(self, depth: int, /) -> int: ...
