"""The kinds of chess that can be played. A variant makes boards, and knows its names in UCI, XBoard and PGN.

To add one, add its name to `VariantName` and its entry to `VARIANTS`. Nothing else builds a python-chess board.
"""

import re
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    import chess

    from arbiter.rules.board import Board

VariantName = Literal["standard", "chess960"]


class Variant(Struct, frozen=True, kw_only=True):
    name: VariantName  # As a config and the store spell it.
    title: str  # As a message spells it.
    spellings: frozenset[str]  # What other programs call it, in lower case and without spaces or dashes.
    xboard_name: str
    pgn_name: str | None = None  # The value of the Variant tag, if the games need one.
    uci_option: str | None = None  # The option that a UCI engine must have, and that is then set to true.
    # King and rooks may start on any file. Coordinates then write castling as the king taking its own rook.
    shuffled_start: bool = False

    def board(self, fen: str | None = None) -> "Board":
        """The board on which a game is refereed. The FEN must have passed `read_fen`."""
        from arbiter.rules.boards.choice import new_board  # Its dead-position tables would slow an engine's start.

        return new_board(self, fen)

    def position(self, fen: str | None = None) -> "chess.Board":
        """A python-chess board, to search, draw or list moves with. Raises ValueError for text that is no FEN."""
        import chess  # Reading a config needs the variants' names, and should not wait for python-chess.

        return chess.Board(fen or chess.STARTING_FEN, chess960=self.shuffled_start)

    def shredder_fen(self, position: "chess.Board") -> str:
        """The FEN with the files of the castling rooks, wherever KQkq could leave a doubt about them."""
        return position.fen(shredder=self.shuffled_start)


STANDARD = Variant(
    name="standard",
    title="standard chess",
    spellings=frozenset({"", "?", "standard", "normal", "chess", "classical", "fromposition"}),
    xboard_name="normal",
)
CHESS960 = Variant(
    name="chess960",
    title="Chess960",
    spellings=frozenset(
        {"chess960", "960", "fischerandom", "fischerrandom", "frc", "dfrc", "doublechess960", "freestyle"}
    ),
    xboard_name="fischerandom",
    pgn_name="Chess960",
    uci_option="UCI_Chess960",
    shuffled_start=True,
)
VARIANTS = {variant.name: variant for variant in (STANDARD, CHESS960)}


def variant_spelled(text: str) -> Variant | None:
    """The variant that a PGN tag or another program means."""
    spelling = re.sub(r"[\s_-]", "", text.lower())
    return next((variant for variant in VARIANTS.values() if spelling in variant.spellings), None)


def variant_of(position: "chess.Board") -> Variant:
    """The variant whose `position` made this one."""
    return CHESS960 if position.chess960 else STANDARD


def chess960_back_rank(number: int) -> str:
    """Black's pieces in the Chess960 start of this number, from 0 to 959, as a FEN writes them."""
    import chess

    return chess.BaseBoard.from_chess960_pos(number).board_fen()[:8]
