"""Self-play: one player takes both sides, as for making training data."""

from arbiter.config.tables.match import Match
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame, Tie
from arbiter.tournament.scoring.standings import Standing


class SelfPlay:
    """A `Schedule` in which each game takes the next opening, since a return game would only repeat the first."""

    winner = decided_by = None

    def __init__(self, match: Match, player_count: int) -> None:
        self.total = match.games
        self._handed_out = self._recorded = 0

    @property
    def finished(self) -> bool:
        return self._recorded == self.total

    def next_game(self) -> ScheduledGame | None:
        index = self._handed_out
        if index == self.total:
            return None
        self._handed_out += 1
        # The keys are those of a match with `repeat = false`, because a cluster hands games out in pairs.
        return ScheduledGame(GameKey(0, 0, *divmod(index, 2)), index + 1, white=0, black=0, opening=index)

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        self._recorded += 1

    def standings(self) -> list[Standing]:
        return []

    def bracket(self) -> list[list[Tie]]:
        return []
