"""The order in which a source's openings are played."""

from collections.abc import Callable
from functools import lru_cache
from typing import Protocol, Self

from arbiter.play.spec import Opening

_CACHED_OPENINGS = 256
_SMALL_BOOK = 1000  # Entries.
_DRAWN_LINES = 50  # To check, of a book without a size; each costs a search of the file for every ply.
_CHECK_PLIES = 30_000
_POSITION_PLIES = 10  # Finding an entry and reading its FEN cost as much as this many moves.


class Source(Protocol):
    """Openings in their own order."""

    size: int | None
    fingerprint: str

    def entry(self, number: int) -> Opening:
        """Counted from 0. Raises InputError."""

    def close(self) -> None: ...


class Book:
    """An endless series of openings, which is a function of config, content and seed."""

    def __init__(
        self, source: Source, first: int, shuffle: Callable[[int], int] | None, count: int | None = None
    ) -> None:
        self.size = source.size  # None where lines are drawn move by move.
        self.fingerprint = source.fingerprint  # Of the content; the order and `plies` are the config's.
        self._source = source
        self._first = first
        self._shuffle = shuffle
        self._count = count if count is not None and (self.size is None or count < self.size) else None
        self._entry = lru_cache(_CACHED_OPENINGS)(source.entry)

    def opening(self, index: int) -> Opening:
        """Wraps around. Raises InputError, naming file and line, at a bad entry."""
        number = self._first + (index if self._count is None else index % self._count)
        if self.size is not None:
            number %= self.size
            if self._shuffle is not None:
                number = self._shuffle(number)
        return self._entry(number)

    def check(self, count: int) -> None:
        """Look for a bad entry within a bounded amount of work: in all of a small book, else in the first `count`."""
        if self.size is not None:
            count = self.size if self.size <= _SMALL_BOOK else min(count, self.size)
        else:
            count = min(count, _DRAWN_LINES)
        plies = 0
        for index in range(count):
            plies += _POSITION_PLIES + len(self.opening(index).moves)
            if plies > _CHECK_PLIES:
                break
        if self.size is not None:
            self._entry(self.size - 1)  # This is where a broken download shows.

    def check_all(self) -> None:
        """Read every entry, however long that takes."""
        for number in range(self.size or _SMALL_BOOK):
            self._source.entry(number)

    def close(self) -> None:
        self._source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
