"""Reads and weighs scores as fastchess does."""

from collections.abc import Iterable

from arbiter.config.tables.refereeing import Adjudication, ResignRule
from arbiter.engines.search import LAST_SCORE, ScoreReading
from arbiter.play.adjudication import Adjudicator
from arbiter.protocol.search import Info, Score
from arbiter.rules.outcome import Outcome


class FastchessAdjudicator(Adjudicator):
    """Once the resign rule's count is reached, by either side, the first engine with a negative score loses."""

    _lopsided_plies = 0  # This counts the latest plies in a row with a score past the threshold, in either direction.

    @staticmethod
    def score_reading(settings: Adjudication) -> ScoreReading:
        return LAST_SCORE if settings.bound_scores else ScoreReading(merge=_last_scored_line, accepts_bounds=True)

    def _judge_start(self) -> Outcome | None:
        """A draw rule that asks for no moves can end a game before its first move."""
        rule = self._settings.draw
        return self._draw(None) if rule and not rule.moves else None

    def _resigns(self, rule: ResignRule, mover: bool, score: Score | None) -> bool:
        lopsided = self._losing[mover] or self._winning[mover]
        self._lopsided_plies = self._lopsided_plies + 1 if lopsided else 0
        due = self._lopsided_plies >= 2 * rule.moves if rule.two_sided else max(self._losing) >= rule.moves
        return due and score is not None and score.ordinal_cp < 0


def _last_scored_line(newest_first: Iterable[Info]) -> Info | None:
    """Return the last report with an exact score, or else with a bound. Only its time may come from a later one."""
    chosen, time_ms = None, None
    for info in newest_first:
        time_ms = info.time_ms if time_ms is None else time_ms
        if info.score is not None and info.multipv <= 1 and (chosen is None or not info.bound):
            chosen = info
            if not info.bound:
                break
    if chosen is not None:
        chosen.time_ms = time_ms
    return chosen
