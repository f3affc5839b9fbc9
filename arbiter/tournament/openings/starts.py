"""Sources of openings that need no file."""

from hashlib import sha256

from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.formats.notation import BadEntry, play_moves, read_position
from arbiter.play.spec import Opening
from arbiter.rules.variant import Variant, chess960_back_rank


class SingleOpening:
    """The config's `fen` and `moves`, or the standard start."""

    size: int | None = 1

    def __init__(self, openings: Openings, variant: Variant) -> None:
        key = "fen"
        try:
            fen, position = None, variant.position()
            if openings.fen is not None:
                fen, position, rest = read_position(openings.fen, variant)
                if rest.startswith("moves"):
                    raise BadEntry("moves follow the position; give them as openings.moves")
            key = "moves"
            moves = play_moves(position, openings.moves, openings.plies) if openings.moves else ()
        except BadEntry as error:
            raise InputError(f"openings.{key}: {error}") from None
        self._opening = Opening(fen, moves)
        self.fingerprint = sha256(" ".join((fen or "", *moves)).encode("utf-8")).hexdigest()

    def entry(self, number: int) -> Opening:
        return self._opening


class Chess960Starts:
    """The 960 starts by their usual numbers, or each of White's against each of Black's."""

    def __init__(self, *, double: bool) -> None:
        self._double = double
        self.size: int | None = 960 * 960 if double else 960
        self.fingerprint = "double-chess960" if double else "chess960"

    def entry(self, number: int) -> Opening:
        white, black = map(chess960_back_rank, divmod(number, 960) if self._double else (number, number))
        return Opening(f"{black}/pppppppp/8/8/8/8/PPPPPPPP/{white.upper()} w KQkq - 0 1")
