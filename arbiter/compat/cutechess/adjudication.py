"""Reads and weighs scores as cutechess-cli does."""

from collections.abc import Iterable, Iterator

from arbiter.config.tables.refereeing import Adjudication
from arbiter.engines.search import ScoreReading, bounds_as_exact
from arbiter.play.adjudication import Adjudicator
from arbiter.play.record import SearchRecord
from arbiter.protocol.search import Info, merge_reports
from arbiter.rules.outcome import Outcome


class CutechessAdjudicator(Adjudicator):
    """It takes a search without a depth for a book move, and it tries the draw rule before the resign rule."""

    @staticmethod
    def score_reading(settings: Adjudication) -> ScoreReading:
        """Take the last score, even a bound, and the last depth, even from a later line."""
        return ScoreReading(merge=lambda reports: merge_reports(_with_last_depth(reports)), accepts_bounds=True)

    def _judge_search(self, info: SearchRecord) -> Outcome | None:
        score, mover = info.score, not self._game.board.turn
        if (info.depth or 0) <= 0:
            self._level_plies = self._losing[mover] = self._winning[mover] = 0
            return None
        return self._draw(score) or self._resignation(score) or self._trusted_mate(score)


def _with_last_depth(newest_first: Iterable[Info]) -> Iterator[Info]:
    depth = None
    for info in bounds_as_exact(newest_first):
        if info.multipv <= 1:
            info.depth = depth = depth or info.depth or None
            yield info
