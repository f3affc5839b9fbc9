"""The schedule of a tune: a match of the plus side against the minus side, whose games wait for their values."""

from arbiter.config.tables.match import Match
from arbiter.config.tables.tune import Tune
from arbiter.rules.outcome import Result
from arbiter.tournament.schedule import ScheduledGame
from arbiter.tournament.schedules.league import RoundRobin
from arbiter.tournament.scoring.tally import half_points
from arbiter.tuning.tuner import Tuner


class TuneSchedule(RoundRobin):
    """Player 0 is the plus side."""

    def __init__(self, match: Match, tune: Tune) -> None:
        super().__init__(match, 2)
        self.tuner = Tuner(tune, match.games, match.seed)

    def next_game(self) -> ScheduledGame | None:
        return super().next_game() if self.tuner.may_start(self._handed_out // 2) else None

    def record(self, scheduled: ScheduledGame, result: Result) -> None:
        super().record(scheduled, result)
        score = half_points(result, as_white=scheduled.white == 0)
        self.tuner.record(scheduled.key.pair, 0 if score is None else score - 1)
