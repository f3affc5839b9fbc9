"""Reads and weighs scores as cutechess-cli does."""

from collections.abc import Iterable

from arbiter.config.tables.refereeing import Adjudication
from arbiter.engines.search import ScoreReading
from arbiter.play.adjudication import Adjudicator
from arbiter.play.record import SearchRecord
from arbiter.protocol.search import Info
from arbiter.rules.outcome import Outcome


class CutechessAdjudicator(Adjudicator):
    """It takes a search without a depth for a book move, and it tries the draw rule before the resign rule."""

    @staticmethod
    def score_reading(settings: Adjudication) -> ScoreReading:
        """Take the last score, even a bound, and the last depth, even from a later line."""
        return ScoreReading(merge=_latest, accepts_bounds=True)

    def _judge_search(self, info: SearchRecord) -> Outcome | None:
        score, mover = info.score, not self._game.board.turn
        if (info.depth or 0) <= 0:
            self._level_plies = self._losing[mover] = self._winning[mover] = 0
            return None
        return self._draw(score) or self._resignation(score) or self._trusted_mate(score)


def _latest(newest_first: Iterable[Info]) -> Info | None:
    """Merge the reports on the best line, back to the last one that has a score."""
    merged, depth = None, None
    for info in newest_first:
        if info.multipv <= 1:
            info.bound, info.depth = "", (depth := depth or info.depth or None)
            if merged is None:
                merged = info
            else:
                merged.fill_from(info)
            if merged.score is not None and merged.depth is not None:
                break
    return merged
