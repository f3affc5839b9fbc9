"""FIDE's Tournament Report File: TRF16, with the number of rounds and the first colour, which pairing programs need.

A player's line has fixed columns. Some programs count them in bytes and some in characters, so all text is ASCII.
"""

import unicodedata
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

MARK = "### Written by Chess Arbiter"

# A played game is won, drawn or lost; `+` and `-` are a forfeit won and lost; `U` is the bye that the pairing gives.
Code = Literal["1", "=", "0", "+", "-", "U"]

_POINTS: dict[Code, float] = {"1": 1.0, "=": 0.5, "0": 0.0, "+": 1.0, "-": 0.0, "U": 1.0}
_NAME_COLUMNS = 33
# Unicode does not split these letters into a plain one and an accent.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ØøŁłĐđÐð\u0131\u2019", "OoLlDdDdi'", strict=True))
    | {"ß": "ss", "Æ": "Ae", "æ": "ae", "Œ": "Oe", "œ": "oe", "Þ": "Th", "þ": "th"}
)


class RoundResult(Struct, frozen=True):
    """How one player fared in one round."""

    code: Code
    opponent: int | None = None  # Players count from 0 here, and from 1 in the file. A bye has no opponent.
    white: bool = False

    @property
    def points(self) -> float:
        return _POINTS[self.code]

    @property
    def played(self) -> bool:
        return self.code in ("1", "=", "0")


class TrfPlayer(Struct, frozen=True):
    name: str
    rank: int
    results: Sequence[RoundResult]


def render_trf(players: Sequence[TrfPlayer], *, event: str, site: str, rounds: int, first_is_white: bool) -> str:
    """Write the players in the order of their pairing numbers. `rounds` is the number that was planned."""
    lines = [
        f"012 {_ascii(event)}",
        f"022 {_ascii(site)}",
        f"062 {len(players)}",
        "092 Individual: Swiss-System",
        f"142 {rounds}",
        f"152 {'W' if first_is_white else 'B'}",
        MARK,
        # Programs from before TRF-2026 know lines 142 and 152 only by these names.
        f"XXR {rounds}",
        f"XXC {'white1' if first_is_white else 'black1'}",
        *(_player_line(number, player) for number, player in enumerate(players, 1)),
    ]
    return "".join(f"{line}\r\n" for line in lines)


def _player_line(number: int, player: TrfPlayer) -> str:
    """Sex, title, rating, federation, FIDE number and date of birth are not known, and their columns stay blank."""
    name, points = _ascii(player.name)[:_NAME_COLUMNS], sum(result.points for result in player.results)
    start = f"001 {number:4}".ljust(14) + name
    return f"{start:80}{points:4.1f} {player.rank:4}" + "".join(map(_round_columns, player.results))


def _round_columns(result: RoundResult) -> str:
    if result.opponent is None:
        return f"  0000 - {result.code}"
    return f"  {result.opponent + 1:4} {'w' if result.white else 'b'} {result.code}"


def _ascii(text: str) -> str:
    """Drop accents, and put `?` for each other character that ASCII cannot print."""
    letters = unicodedata.normalize("NFKD", text).translate(_PLAIN_LETTERS)
    return "".join(each if " " <= each <= "~" else "?" for each in letters if not unicodedata.combining(each))
