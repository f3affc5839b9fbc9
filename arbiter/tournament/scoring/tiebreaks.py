"""The tie-break scores, which order players who have equal points.

To add one, write its function here and list it in `TIEBREAKS`. Its name goes into `TieBreak` in
config/tables/match.py, and its column heading into the text and HTML reports and the web page's words. A FIDE Swiss
has its own definitions, in fide_table.py.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from arbiter.config.tables.match import TieBreak

if TYPE_CHECKING:
    from arbiter.tournament.scoring.standings import Crosstable

DEFAULT_TIEBREAKS: tuple[TieBreak, ...] = ("direct-encounter", "sonneborn-berger", "wins")


def _wins(table: "Crosstable", group: list[int]) -> list[float]:
    return [float(table.totals[player].wins) for player in group]


def _direct_encounter(table: "Crosstable", group: list[int]) -> list[float]:
    """Score the points won inside the group. All get 0 unless each has met every other."""
    all_met = all(one == other or other in table.opponents[one] for one in group for other in group)
    return [sum((table.between(one, other).points for other in group if all_met), 0.0) for one in group]


def _buchholz(table: "Crosstable", group: list[int]) -> list[float]:
    """Score each opponent's points, once for each game against that opponent."""
    return [_opponents_points(table, player, by_result=False) for player in group]


def _sonneborn_berger(table: "Crosstable", group: list[int]) -> list[float]:
    """Score each opponent's points, once for each point taken from that opponent."""
    return [_opponents_points(table, player, by_result=True) for player in group]


def _opponents_points(table: "Crosstable", player: int, *, by_result: bool) -> float:
    met = sum(
        table.points(opponent) * (tally.points if by_result else tally.games)
        for opponent, tally in table.opponents[player].items()
    )
    # A bye counts as games won against somebody who has the player's own points.
    return met + table.bye_points[player] * table.points(player)


# Each function returns a score for each player of a group that is still level. A higher score ranks first.
TIEBREAKS: dict[TieBreak, Callable[["Crosstable", list[int]], list[float]]] = {
    "direct-encounter": _direct_encounter,
    "sonneborn-berger": _sonneborn_berger,
    "buchholz": _buchholz,
    "wins": _wins,
}
