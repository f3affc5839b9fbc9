"""Keeps a PGN file that ends up in the order of the games' numbers.

cutechess-cli's games carry no number, so scripts find the pairs by their places in the file. We append each game as it
finishes, so that a crash loses none, and sort this run's games in place at the end. Another program may have written
to the file meanwhile, so nothing is moved unless every game still has the checksum with which it was written.
"""

import os
import shutil
import zlib
from array import array
from contextlib import suppress

from arbiter.store.pgn_file import PgnFile


class OrderedPgn:
    """Appends games to a file, and remembers where each one lies."""

    def __init__(self, file: PgnFile) -> None:
        self._file = file
        self._numbers, self._ends, self._checksums = array("q"), array("q"), array("q")
        self._start = 0

    def append(self, number: int, text: str) -> None:
        self._file.append(text)
        data = text.encode("utf-8", "replace")
        if not self._numbers:
            self._start = self._file.size - len(data)
        self._numbers.append(number)
        self._ends.append(self._file.size)
        self._checksums.append(zlib.crc32(data))

    def sort(self) -> None:
        """Sort this run's games. They are first copied to a spare file, which is left behind if the rewrite fails."""
        places = range(len(self._numbers))
        if not self._file.is_regular or all(self._numbers[place - 1] < self._numbers[place] for place in places[1:]):
            return
        spare_path = f"{self._file.path}.{os.getpid()}.sorted"
        with suppress(OSError), open(self._file.path, "r+b") as file, open(spare_path, "x+b") as spare:
            rewriting = False
            try:
                for place in sorted(places, key=self._numbers.__getitem__):
                    start = self._ends[place - 1] if place else self._start
                    file.seek(start)
                    game = file.read(max(0, self._ends[place] - start))
                    if zlib.crc32(game) != self._checksums[place]:
                        return
                    spare.write(game)
                spare.seek(0)
                file.seek(self._start)
                rewriting = True
                shutil.copyfileobj(spare, file)
                file.flush()
                rewriting = False
            finally:
                if not rewriting:
                    with suppress(OSError):
                        spare.close()
                    os.unlink(spare_path)
