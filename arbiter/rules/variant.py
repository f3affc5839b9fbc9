"""The kinds of chess that can be played. A variant makes boards, and knows its names in UCI, XBoard and PGN.

To add one, add its name to `VariantName` and its entry to `VARIANTS`. Nothing else builds a python-chess board.
"""

import re
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from arbiter.rules.outcome import Ending

if TYPE_CHECKING:
    import chess

    from arbiter.rules.board import Board

VariantName = Literal[
    "standard", "chess960", "crazyhouse", "atomic", "antichess", "giveaway", "suicide", "3check", "kingofthehill",
    "horde", "racingkings",
]  # fmt: skip


class Variant(Struct, frozen=True, kw_only=True):
    name: VariantName  # As a config and the store spell it.
    title: str  # As a message spells it.
    spellings: frozenset[str]  # What other programs call it, in lower case and without spaces or dashes.
    xboard_name: str  # Its usual name there. An engine may list it under another spelling.
    pgn_name: str | None = None  # The value of the Variant tag, if the games need one.
    uci_option: str | None = None  # The option that a UCI engine must have, and that is then set to true.
    # King and rooks may start on any file. Coordinates then write castling as the king taking its own rook.
    shuffled_start: bool = False
    # The moves or the aim are not those of chess, and `name` is that of python-chess's board and of `UCI_Variant`.
    # Whatever knows only chess, such as a tablebase, a Polyglot book or a dead-position proof, must look at this.
    own_rules: bool = False
    ending: Ending | None = None  # How a game ends when it reaches the variant's own aim.
    drops: bool = False  # Captured pieces go to a pocket, from which they are dropped.
    counts_checks: bool = False
    # python-chess starts suicide with castling rights, though engines and servers play it without. We drop them.
    without_castling: bool = False

    @property
    def start_fen(self) -> str:
        return self.position().fen()

    def board(self, fen: str | None = None, *, parsed: "chess.Board | None" = None) -> "Board":
        """The board on which a game is refereed. The FEN must have passed `read_fen`.

        `parsed` is the FEN's position, if the caller has it. It saves time, and is not changed.
        """
        from arbiter.rules.boards.choice import new_board  # Its dead-position tables would slow an engine's start.

        return new_board(self, fen, parsed)

    def position(self, fen: str | None = None) -> "chess.Board":
        """A python-chess board, to search, draw or list moves with. Raises ValueError for text that is no FEN."""
        import chess  # Reading a config needs the variants' names, and should not wait for python-chess.

        if self.own_rules:
            from chess.variant import find_variant

            kind = find_variant(self.pgn_name or self.name)
            position = kind(fen.replace("[-]", "[]") if fen else kind.starting_fen)  # XBoard has the dash.
            if self.without_castling:
                position.castling_rights = chess.BB_EMPTY
            return position
        return chess.Board(fen or chess.STARTING_FEN, chess960=self.shuffled_start)

    def shredder_fen(self, position: "chess.Board") -> str:
        """The FEN with the files of the castling rooks, wherever KQkq could leave a doubt about them."""
        return position.fen(shredder=self.shuffled_start)

    def quiet_plies(self, position: "chess.Board") -> int:
        """The halfmove clock. Crazyhouse has no fifty-move rule, so there it stops short of the limit."""
        return min(position.halfmove_clock, 99) if self.drops else position.halfmove_clock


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


def _with_own_rules(name: VariantName, pgn_name: str, spellings: str, ending: Ending | None) -> Variant:
    return Variant(
        name=name,
        title=pgn_name,
        spellings=frozenset({name, *spellings.split()}),
        xboard_name=name,
        pgn_name=pgn_name,
        own_rules=True,
        ending=ending,
        drops=name == "crazyhouse",
        counts_checks=name == "3check",
        without_castling=name == "suicide",
    )


VARIANTS = {
    variant.name: variant
    for variant in (
        STANDARD,
        CHESS960,
        _with_own_rules("crazyhouse", "Crazyhouse", "zh house", None),
        _with_own_rules("atomic", "Atomic", "atom atomicchess", Ending.EXPLOSION),
        _with_own_rules("antichess", "Antichess", "anti", Ending.ALL_PIECES_LOST),
        _with_own_rules("giveaway", "Giveaway", "giveawaychess", Ending.ALL_PIECES_LOST),
        _with_own_rules("suicide", "Suicide", "suicidechess", Ending.ALL_PIECES_LOST),
        _with_own_rules("3check", "Three-check", "threecheck threecheckchess 3checks", Ending.THIRD_CHECK),
        _with_own_rules("kingofthehill", "King of the Hill", "koth", Ending.KING_IN_CENTER),
        _with_own_rules("horde", "Horde", "hordechess", Ending.HORDE_CAPTURED),
        _with_own_rules("racingkings", "Racing Kings", "racing race", Ending.RACE),
    )
}


def variant_spelled(text: str) -> Variant | None:
    """The variant that a PGN tag or another program means."""
    spelling = re.sub(r"[\s_-]", "", text.lower())
    return next((variant for variant in VARIANTS.values() if spelling in variant.spellings), None)


def variant_of(position: "chess.Board") -> Variant:
    """The variant whose `position` made this one."""
    if position.uci_variant == "chess":
        return CHESS960 if position.chess960 else STANDARD
    return next(variant for variant in VARIANTS.values() if variant.name == position.uci_variant)


def chess960_back_rank(number: int) -> str:
    """Black's pieces in the Chess960 start of this number, from 0 to 959, as a FEN writes them."""
    import chess

    return chess.BaseBoard.from_chess960_pos(number).board_fen()[:8]
