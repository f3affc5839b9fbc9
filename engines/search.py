"""What an engine said while it chose a move."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from arbiter.protocol.search import Info
from arbiter.protocol.uci.info import Reading, is_info, summarize

_FEW_LINES = 16


class Search(Struct, gc=False):
    """UCI output is kept as it came, since most of it is never looked at, and the rest can wait."""

    unsplit: bytes | bytearray = b""  # Whole lines of any kind. They came before `infos`.
    infos: Sequence[str] = ()
    thinking: Info | None = None  # An XBoard engine's, merged as it came.
    for_opponent: bool = False  # Its scores are from the other side's point of view.

    @property
    def is_large(self) -> bool:
        return len(self.infos) > _FEW_LINES

    def lines(self) -> list[str]:
        """The UCI `info` lines, as far as they are kept."""
        return [*filter(is_info, self._split()), *self.infos]

    def __reversed__(self) -> Iterator[str]:
        yield from reversed(self.infos)
        yield from filter(is_info, reversed(self._split()))

    def summary(self, reading: Reading = "exact") -> Info | None:
        """With a score from the mover's side, or none. Ask once."""
        info = self.thinking or summarize(reversed(self), reading)
        if info is not None and info.score is not None:
            if info.bound and reading == "exact":
                info.score = None
            elif self.for_opponent:
                info.score = -info.score
            info.bound = ""
        return info

    def _split(self) -> list[str]:
        return self.unsplit.decode("utf-8", "replace").split("\n")[:-1]
