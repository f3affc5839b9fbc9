"""Points, tie-break scores and ranks, from results alone. Memory grows with the pairings, not with the games."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from msgspec import Struct

from arbiter.config.tables.match import TieBreak
from arbiter.rules.outcome import Result

DEFAULT_TIEBREAKS: tuple[TieBreak, ...] = ("direct-encounter", "sonneborn-berger", "wins")


class Standing(Struct, frozen=True):
    """One row of the table."""

    rank: int  # From 1. Players whom nothing separates share it.
    player: int
    points: float  # With those for byes.
    games: int
    wins: int
    draws: int
    losses: int
    byes: int
    tiebreaks: dict[TieBreak, float]  # In the order in which they apply.


class Tally(Struct):
    """One player's results, against one opponent or against all."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2


def split_by(players: Iterable[int], score: Callable[[int], float | Fraction]) -> list[list[int]]:
    """Groups of players with the same score, the best first."""
    groups: dict[float | Fraction, list[int]] = {}
    for player in players:
        groups.setdefault(score(player), []).append(player)
    return [groups[value] for value in sorted(groups, reverse=True)]


class Crosstable:
    """Players are numbers from 0; a new number joins when it is first seen.

    For names, number them as they come: `numbers.setdefault(name, len(numbers))`.
    """

    def __init__(self, player_count: int = 0) -> None:
        self._totals: list[Tally] = []
        self._opponents: list[dict[int, Tally]] = []
        self._byes: Counter[int] = Counter()
        self._bye_points: Counter[int] = Counter()
        self._admit(player_count - 1)

    def _admit(self, player: int) -> None:
        while len(self._totals) <= player:
            self._totals.append(Tally())
            self._opponents.append({})

    def add(self, white: int, black: int, result: Result) -> None:
        """Count a game. One without a result counts for nothing."""
        self._admit(max(white, black))
        if result == "*":
            return
        for player, opponent, win in ((white, black, "1-0"), (black, white, "0-1")):
            for tally in (self._totals[player], self._opponents[player].setdefault(opponent, Tally())):
                if result == "1/2-1/2":
                    tally.draws += 1
                elif result == win:
                    tally.wins += 1
                else:
                    tally.losses += 1

    def add_bye(self, player: int, points: int) -> None:
        self._admit(player)
        self._byes[player] += 1
        self._bye_points[player] += points

    def points(self, player: int) -> float:
        return self._totals[player].points + self._bye_points[player]

    def share(self, player: int) -> Fraction:
        """Points for each game played."""
        total = self._totals[player]
        return Fraction(total.points) / (total.games or 1)

    def byes(self, player: int) -> int:
        return self._byes[player]

    def between(self, player: int, opponent: int) -> Tally:
        """A cell of the crosstable."""
        return self._opponents[player].get(opponent) or Tally()

    def standings(self, tiebreaks: Sequence[TieBreak] = DEFAULT_TIEBREAKS) -> list[Standing]:
        """The table by points, then by tie-break scores."""
        return self.table(split_by(range(len(self._totals)), self.points), tiebreaks)

    def table(
        self, levels: Iterable[list[int]], tiebreaks: Sequence[TieBreak], *, separate: bool = True
    ) -> list[Standing]:
        """The table for groups of level players, the best first. Unless `separate`, tie-breaks are only shown."""
        rows: list[Standing] = []
        for level in levels:
            scores: dict[int, dict[TieBreak, float]] = {player: {} for player in level}
            groups = self._separate(level, tiebreaks, scores)
            for group in groups if separate else [level]:
                rank = len(rows) + 1
                rows.extend(self._row(rank, player, scores[player]) for player in group)
        return rows

    def _row(self, rank: int, player: int, scores: dict[TieBreak, float]) -> Standing:
        total, points = self._totals[player], self.points(player)
        return Standing(
            rank, player, points, total.games, total.wins, total.draws, total.losses, self._byes[player], scores
        )

    def _separate(
        self, level: list[int], tiebreaks: Sequence[TieBreak], scores: dict[int, dict[TieBreak, float]]
    ) -> list[list[int]]:
        groups = [level]
        for name in tiebreaks:
            finer = []
            for group in groups:
                values = self._scores(name, group)
                for player in group:
                    scores[player][name] = values[player]
                for part in split_by(group, values.__getitem__):
                    if name == "direct-encounter" and 1 < len(part) < len(group):
                        # Those who are still level are compared again, by their own games alone.
                        finer += self._separate(part, [name], {player: {} for player in part})
                    else:
                        finer.append(part)
            groups = finer
        return groups

    def _scores(self, name: TieBreak, group: list[int]) -> dict[int, float]:
        if name == "wins":
            return {player: float(self._totals[player].wins) for player in group}
        if name == "direct-encounter":
            all_met = all(one == other or other in self._opponents[one] for one in group for other in group)
            return {
                one: sum((self.between(one, other).points for other in group if all_met and other != one), 0.0)
                for one in group
            }
        return {player: self._opposition(player, by_result=name == "sonneborn-berger") for player in group}

    def _opposition(self, player: int, *, by_result: bool) -> float:
        """The opponents' points, once for each game or for each point taken from them."""
        met = sum(
            self.points(opponent) * (tally.points if by_result else tally.games)
            for opponent, tally in self._opponents[player].items()
        )
        # A bye counts as games won against somebody who has the player's own points.
        return met + self._bye_points[player] * self.points(player)
