"""The tie-breaks of FIDE's Handbook C.07, of 1 March 2026, for a Swiss. The articles named here are its own.

Nobody can ask for a bye or withdraw here, so the "adjusted score" of article 16.3 is always a player's points.
"""

from collections import defaultdict

from arbiter.config.tables.match import TieBreak
from arbiter.formats.trf import Code, RoundResult
from arbiter.rules.outcome import Result
from arbiter.tournament.scoring.standings import Crosstable

_PLAYED: dict[Result, tuple[Code, Code]] = {
    "1-0": ("1", "0"),
    "0-1": ("0", "1"),
    "1/2-1/2": ("=", "="),
    "*": ("-", "-"),
}
_UNPLAYED: dict[Result, tuple[Code, Code]] = _PLAYED | {"1-0": ("+", "-"), "0-1": ("-", "+")}


class FideTable(Crosstable):
    """A crosstable that also keeps each player's rounds, since FIDE treats an unplayed one differently."""

    def __init__(self, player_count: int = 0) -> None:
        super().__init__(player_count)
        self.results: defaultdict[int, list[RoundResult]] = defaultdict(list)
        self.rounds = 0  # This counts the rounds that have begun.

    def add_to_round(self, white: int, black: int, result: Result, *, played: bool) -> None:
        """Note a game for the tie-breaks; `add` counts its points. A game without a result is a forfeit by both."""
        for_white, for_black = (_PLAYED if played else _UNPLAYED)[result]
        self.results[white].append(RoundResult(for_white, black, white=True))
        self.results[black].append(RoundResult(for_black, white))

    def add_bye(self, player: int, points: int) -> None:
        super().add_bye(player, points)
        self.results[player].append(RoundResult("U"))

    def tiebreak(self, name: TieBreak, group: list[int]) -> list[float]:
        if name == "direct-encounter":
            return self._direct_encounter(group)
        return [self._own_score(name, player) for player in group]

    def _own_score(self, name: TieBreak, player: int) -> float:
        rounds = [(result, self._opponents_points(player, result)) for result in self.results[player]]
        if name == "wins":  # Article 7.1 counts a round with a win's points, played or not.
            return float(sum(result.points == 1 for result, _ in rounds))
        if name == "sonneborn-berger":
            return sum((result.points * points for result, points in rounds), 0.0)
        values = [points for _, points in rounds]
        if name == "buchholz-cut-1":  # Article 16.5: a round that the player forfeited is cut before any other.
            forfeited = [points for result, points in rounds if result.code == "-"]
            return sum(values, 0.0) - min(forfeited or values, default=0.0)
        return sum(values, 0.0)

    def _opponents_points(self, player: int, result: RoundResult) -> float:
        """Article 16.4: an unplayed round is a game against a dummy with the player's own points, up to a limit."""
        if result.opponent is None:
            return min(self.points(player), self.rounds / 2)
        points = self.points(result.opponent)
        return points if result.played else min(self.points(player), points)

    def _direct_encounter(self, group: list[int]) -> list[float]:
        """Article 6: score the points from the games played inside the group.

        If some have not met, a player keeps them only if no results of the missing games could let another draw level,
        and the same is then asked of the next player. All the others get 0.
        """
        members, points, at_most = set(group), {}, {}
        for player in group:
            games = [result for result in self.results[player] if result.played and result.opponent in members]
            points[player] = sum((game.points for game in games), 0.0)
            at_most[player] = points[player] + len(group) - 1 - len(games)
        if points != at_most:
            rest = sorted(group, key=points.__getitem__)
            while len(rest) > 1 and all(points[rest[-1]] > at_most[other] for other in rest[:-1]):
                rest.pop()
            points |= dict.fromkeys(rest, 0.0)
        return [points[player] for player in group]
