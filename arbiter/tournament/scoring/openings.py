"""The results of games by their opening, which is the Opening tag, or else the ECO tag."""

from collections.abc import Sequence

from msgspec import Struct

from arbiter.rules.outcome import Result

MOST_OPENINGS = 2000  # Some books give each line a name of its own. Games of further openings are not counted.
_WHITE_HALF_POINTS = {"0-1": 0, "1/2-1/2": 1, "1-0": 2}


class OpeningRow(Struct, frozen=True, kw_only=True):
    """One opening's row of the table. Its fields are keys of the JSON that users read."""

    name: str
    eco: str  # This is a code, or the range of those that were played, as "B20-B90".
    games: int
    white_wins: int
    draws: int
    black_wins: int
    first_player_points: float | None  # Only a match of two players has them.


class OpeningSums(Struct, omit_defaults=True):
    """One opening's sums. The order of the games does not matter."""

    results: list[int]  # The index is White's half points.
    codes: list[str] = []  # These are the lowest and the highest, if any game had one.
    half_points: dict[str, int] = {}  # They are kept for two players at most.


def count_opening(sums: dict[str, OpeningSums], code: str, name: str, players: tuple[str, str], result: Result) -> None:
    """Count a game that has a result and a named opening. `players` are White and Black."""
    code, name = ("" if text.strip() in ("?", "-") else text.strip()[:200] for text in (code, name))
    key, for_white = name or code, _WHITE_HALF_POINTS.get(result)
    if not key or for_white is None or (key not in sums and len(sums) >= MOST_OPENINGS):
        return
    own = sums.get(key) or sums.setdefault(key, OpeningSums([0, 0, 0]))
    own.results[for_white] += 1
    if code:
        own.codes = [min([code, *own.codes]), max([code, *own.codes])]
    for player, half_points in zip(players, (for_white, 2 - for_white), strict=True):
        if player in own.half_points or len(own.half_points) < 2:
            own.half_points[player] = own.half_points.get(player, 0) + half_points


def opening_rows(sums: dict[str, OpeningSums], players: Sequence[str]) -> tuple[OpeningRow, ...]:
    """Give a row for each opening, the most played first."""
    rows = (
        OpeningRow(
            name=name,
            eco="-".join(dict.fromkeys(own.codes)),
            games=sum(own.results),
            white_wins=own.results[2],
            draws=own.results[1],
            black_wins=own.results[0],
            first_player_points=own.half_points.get(players[0], 0) / 2 if len(players) == 2 else None,
        )
        for name, own in sums.items()
    )
    return tuple(sorted(rows, key=lambda row: (-row.games, row.name)))
