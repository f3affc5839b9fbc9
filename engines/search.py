"""What an engine said while it chose a move."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct

from arbiter.protocol.search import Info, Score, merge_reports
from arbiter.protocol.text import whole_lines
from arbiter.protocol.uci.info import is_info, parse_info

_FEW_LINES = 16

ReportReader = Callable[[bytes | bytearray, type[Info], type[Score]], list[Info] | None]
"""The extension's `last_reports`, which reads the usual `info` lines several times as fast as `parse_info`."""


class ScoreReading(Struct, frozen=True, kw_only=True):
    """A way to reduce all the reports of a search to the one that is stored and adjudicated.

    It must need no report from before the last one that has an exact score and a depth.
    """

    merge: Callable[[Iterable[Info]], Info | None]  # It gets the UCI reports with the newest first, and may alter them.
    accepts_bounds: bool  # If False, a merged score that is only a bound is dropped.


def _as_exact(info: Info) -> Info:
    info.bound = ""
    return info


LAST_EXACT_SCORE = ScoreReading(merge=merge_reports, accepts_bounds=False)
LAST_SCORE = ScoreReading(merge=lambda reports: merge_reports(map(_as_exact, reports)), accepts_bounds=True)


class Search(Struct, gc=False):
    """An engine's output during one search.

    UCI output is kept unparsed, because most of it is never read, and the rest can wait until no clock runs.
    """

    unsplit: bytes | bytearray = b""  # These are whole lines of any kind, which came before `infos`.
    infos: Sequence[str] = ()
    thinking: Info | None = None  # An XBoard engine's reports are merged into this as they come.
    for_opponent: bool = False  # If True, the scores are from the opponent's point of view.

    @property
    def is_large(self) -> bool:
        return len(self.infos) > _FEW_LINES

    def lines(self) -> list[str]:
        """Return the UCI `info` lines that were kept, the oldest first."""
        return [*filter(is_info, whole_lines(self.unsplit)), *self.infos]

    def output(self) -> bytes | bytearray:
        """Return all that was kept, as whole lines of bytes. Usually this copies nothing."""
        if not self.infos:
            return self.unsplit
        return self.unsplit + "\n".join([*self.infos, ""]).encode("utf-8", "replace")

    def __reversed__(self) -> Iterator[str]:
        return chain(reversed(self.infos), filter(is_info, reversed(whole_lines(self.unsplit))))

    def summary(self, reading: ScoreReading = LAST_EXACT_SCORE, reader: ReportReader | None = None) -> Info | None:
        """Return one report for the search, whose score, if any, is from the mover's side.

        Call this only once, because it turns an XBoard engine's score in place.
        """
        reports = None if reader is None or self.infos else reader(self.unsplit, Info, Score)
        info = self.thinking or reading.merge(reports or map(parse_info, reversed(self)))
        if info is not None and info.score is not None:
            if info.bound and not reading.accepts_bounds:
                info.score = None
            elif self.for_opponent:
                info.score = -info.score
            info.bound = ""
        return info
