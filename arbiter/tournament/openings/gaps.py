"""The order of a large book in which some numbers stand for no opening.

Release 365caea counted each piece of an untidy entry, such as a game with a tag over two lines, as an entry of its own,
which did no harm until a run came to a piece. `start` and the shuffle depend on that count, and a seeded config must go
on playing the same games. So the spare numbers stay in the order as *gaps*, which a run passes over.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence


class OrderWithGaps:
    def __init__(self, size: int, gaps: Sequence[int], first: int, shuffle: Callable[[int], int] | None) -> None:
        """`gaps` are sorted. They, `first` and `shuffle` are in the numbering that counts entries and gaps alike."""
        self._numbers = size + len(gaps)
        self._gaps = gaps
        self._place = first
        self._shuffle = shuffle
        self._entries = array("q")

    def entry_at(self, index: int) -> int:
        """Give the number, without gaps, of the entry at this index of the order."""
        while len(self._entries) <= index:
            number = self._place % self._numbers
            self._place += 1
            if self._shuffle is not None:
                number = self._shuffle(number)
            gaps_before = bisect_left(self._gaps, number)
            if number not in self._gaps[gaps_before : gaps_before + 1]:
                self._entries.append(number - gaps_before)
        return self._entries[index]
