"""Points, tie-break scores and ranks, from results alone. Memory grows with the pairings, not with the games."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from msgspec import Struct

from arbiter.config.tables.match import TieBreak
from arbiter.rules.outcome import Result
from arbiter.tournament.scoring.tally import Tally, half_points
from arbiter.tournament.scoring.tiebreaks import DEFAULT_TIEBREAKS, TIEBREAKS


class Standing(Struct, frozen=True, kw_only=True):
    """One row of the table."""

    rank: int  # Ranks count from 1, and players whom nothing separates share one.
    player: int
    points: float  # This includes the points for byes.
    games: int
    wins: int
    draws: int
    losses: int
    byes: int
    tiebreaks: dict[TieBreak, float]  # They are in the order in which they apply.


def split_by(players: Iterable[int], score: Callable[[int], float | Fraction]) -> list[list[int]]:
    """Group the players by equal score, with the best group first."""
    groups: dict[float | Fraction, list[int]] = {}
    for player in players:
        groups.setdefault(score(player), []).append(player)
    return [groups[value] for value in sorted(groups, reverse=True)]


class Crosstable:
    """Holds each player's results, in total and against each opponent, and ranks the players.

    Players are numbers from 0. A new number joins the table when it is first seen.
    """

    def __init__(self, player_count: int = 0) -> None:
        self.totals: list[Tally] = []
        self.opponents: list[dict[int, Tally]] = []
        self._byes: Counter[int] = Counter()
        self.bye_points: Counter[int] = Counter()
        self._grow_to(player_count - 1)

    def _grow_to(self, player: int) -> None:
        while len(self.totals) <= player:
            self.totals.append(Tally())
            self.opponents.append({})

    def add(self, white: int, black: int, result: Result) -> None:
        """Count a game. One without a result counts for nothing."""
        self._grow_to(max(white, black))
        if (score := half_points(result)) is not None:
            for player, opponent, own_score in ((white, black, score), (black, white, 2 - score)):
                self.totals[player].add(own_score)
                self.opponents[player].setdefault(opponent, Tally()).add(own_score)

    def add_bye(self, player: int, points: int) -> None:
        self._grow_to(player)
        self._byes[player] += 1
        self.bye_points[player] += points

    def points(self, player: int) -> float:
        return self.totals[player].points + self.bye_points[player]

    def share(self, player: int) -> Fraction:
        """Return the player's points for each game played."""
        total = self.totals[player]
        return Fraction(total.points) / (total.games or 1)

    def between(self, player: int, opponent: int) -> Tally:
        """Return the player's results against one opponent."""
        return self.opponents[player].get(opponent) or Tally()

    def score(self, first: int, second: int) -> tuple[float, float]:
        """Return the points that each of two players has taken from the other."""
        return self.between(first, second).points, self.between(second, first).points

    def standings(self, tiebreaks: Sequence[TieBreak] = DEFAULT_TIEBREAKS) -> list[Standing]:
        """Rank all players by points, and then by tie-break scores."""
        return self.table(split_by(range(len(self.totals)), self.points), tiebreaks)

    def table(
        self, levels: Iterable[list[int]], tiebreaks: Sequence[TieBreak], *, separate: bool = True
    ) -> list[Standing]:
        """Rank groups of level players, given with the best group first.

        Tie-break scores order the players inside each group; without `separate`, they are only shown.
        """
        rows: list[Standing] = []
        for level in levels:
            scores: dict[int, dict[TieBreak, float]] = {player: {} for player in level}
            groups = self._separate(level, tiebreaks, scores)
            for group in groups if separate else [level]:
                rank = len(rows) + 1
                rows.extend(self._row(rank, player, scores[player]) for player in group)
        return rows

    def tiebreak(self, name: TieBreak, group: list[int]) -> list[float]:
        """Return a score for each player of a group that is still level. A higher score ranks first."""
        return TIEBREAKS[name](self, group)

    def _row(self, rank: int, player: int, scores: dict[TieBreak, float]) -> Standing:
        total = self.totals[player]
        return Standing(
            rank=rank,
            player=player,
            points=self.points(player),
            games=total.games,
            wins=total.wins,
            draws=total.draws,
            losses=total.losses,
            byes=self._byes[player],
            tiebreaks=scores,
        )

    def _separate(
        self, level: list[int], tiebreaks: Sequence[TieBreak], scores: dict[int, dict[TieBreak, float]]
    ) -> list[list[int]]:
        """Split level players by each tie-break in turn, and write each player's values into `scores`."""
        groups = [level]
        for name in tiebreaks:
            finer = []
            for group in groups:
                values = dict(zip(group, self.tiebreak(name, group), strict=True))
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
