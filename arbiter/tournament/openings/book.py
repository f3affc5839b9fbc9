"""A book: the openings of a source, in the order in which a run plays them."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from arbiter.formats.slips import Slips
from arbiter.play.spec import Opening

if TYPE_CHECKING:
    from arbiter.tournament.openings.random_plies import RandomPlies

_CACHED_OPENINGS = 256
SMALL_BOOK = 1000  # A book of up to this many entries is checked whole.
_DRAWN_LINES = 50  # Only this many Polyglot lines are checked, as each of their plies costs a search of the file.
_CHECK_PLIES = 30_000  # The check before a run stops after the work of playing this many moves.
_POSITION_PLIES = 10  # Finding an entry and reading its FEN cost as much as this many moves.


class Source(Protocol):
    """Numbered openings: those of a file, of a config, or the starts of Chess960."""

    size: int | None
    fingerprint: str

    def entry(self, number: int) -> Opening:
        """Read the opening of this number, counted from 0. Raises InputError."""


class Book(ExitStack):
    """An endless series of openings, which depends only on the config, the source and the seed. Close it after use."""

    def __init__(
        self,
        source: Source,
        slips: Slips,
        *,
        first: int,
        shuffle: Callable[[int], int] | None,
        count: int | None,
        random_plies: "RandomPlies | None" = None,
    ) -> None:
        super().__init__()
        self.size = source.size  # It is None where lines are drawn move by move.
        self.fingerprint = source.fingerprint  # It covers the content alone, as the config holds the order and `plies`.
        self.slips = slips  # They are those of the entries that were read so far.
        self._source = source
        self._first = first
        self._shuffle = shuffle
        # Random plies make new openings in each pass through the book, so any count matters then.
        self._count = count if count is not None and (self.size is None or count < self.size or random_plies) else None
        self._random_plies = random_plies
        self._entry = lru_cache(_CACHED_OPENINGS)(source.entry)
        self._extended = lru_cache(_CACHED_OPENINGS)(random_plies.after) if random_plies else None

    def opening(self, index: int, attempt: int = 0) -> Opening:
        """Give the opening at this index; past the end, the book begins again. A bad entry raises InputError.

        Each `attempt` has other random plies.
        """
        passes, place = self._place(index)
        line = self._line(place)
        return line if self._extended is None else self._extended(line, place, passes, attempt)

    def check(self, count: int) -> None:
        """Look for a bad entry within a bounded amount of work: in all of a small book, else in the first `count`."""
        if self.size is not None:
            count = self.size if self.size <= SMALL_BOOK else min(count, self.size)
        else:
            count = min(count, _DRAWN_LINES)
        plies = 0
        for index in range(count):
            plies += _POSITION_PLIES + len(self._checked(self._line(self._place(index)[1])).moves)
            if plies > _CHECK_PLIES:
                break
        if self.size is not None:
            self._entry(self.size - 1)  # A download that was cut short shows in the last entry.

    def check_all(self) -> None:
        """Read every entry, however long that takes."""
        for number in range(self.size or SMALL_BOOK):
            self._checked(self._source.entry(number))

    def _place(self, index: int) -> tuple[int, int]:
        """Give the number of earlier passes through the book, and the place in its order."""
        place = self._first + (index if self._count is None else index % self._count)
        return (0, place) if self.size is None else divmod(place, self.size)

    def _line(self, place: int) -> Opening:
        return self._entry(place if self._shuffle is None else self._shuffle(place))

    def _checked(self, line: Opening) -> Opening:
        if self._random_plies is not None:
            self._random_plies.check(line)
        return line
