"""The PGN file of a run, which is appended to, completed after a crash, and never cut.

The file may hold a user's own games, and other programs may have changed it, so no byte of it is ever removed. After a
crash its last game may be *torn*: only its first bytes were written. Writing a game gives the same bytes each time, so
the rest of a torn game can be appended.
"""

import io
import os
import stat
import zlib
from collections.abc import Callable, Iterable

from msgspec import Struct

from arbiter.errors import RunError
from arbiter.formats.pgn_scan import read_entries, read_tags
from arbiter.os_errors import explain_os_error

_TAIL_BYTES = 256
_NAMING_TAGS = ("Round", "White", "Black", "GameId", "GameStartTime")
_LONGEST_GAME_BYTES = 64 * 1024 * 1024


class PgnMark(Struct, frozen=True):
    """The store's note that its games up to an id are in the file before an offset."""

    last_id: int = 0
    offset: int = 0
    tail_crc: int = 0  # This checksum of the bytes just before the offset shows whether the file is as we left it.


class PgnFile:
    """Appends games to a file, or to a pipe or a device, which cannot be read back."""

    def __init__(self, path: str) -> None:
        self.path = path
        with explain_os_error(f"cannot write the PGN file {path}"):
            self._file = open(path, "ab", buffering=0)  # noqa: SIM115
        self.is_regular = stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)
        self.size = self._file.tell() if self.is_regular else 0
        self._tail = self._read(max(0, self.size - _TAIL_BYTES), self.size)

    def close(self) -> None:
        self._file.close()

    def append(self, text: str) -> None:
        """Append the text of whole games."""
        if text:
            self._write(self._separator() + text.encode("utf-8", "replace"))

    def mark(self, last_id: int) -> PgnMark:
        return PgnMark(last_id, self.size, zlib.crc32(self._tail))

    def holds(self, mark: PgnMark) -> bool:
        """Tell whether the file is still as it was when the mark was made."""
        if not self.is_regular:
            return True
        tail = self._read(max(0, mark.offset - _TAIL_BYTES), mark.offset)
        return mark.offset <= self.size and zlib.crc32(tail) == mark.tail_crc

    def complete(self, offset: int, games: Iterable[str]) -> None:
        """Append those of the games that do not stand after the offset yet, and the rest of a torn one."""
        present: set[int] = set()
        torn = b""
        if self.is_regular and offset < self.size:
            with open(self.path, "rb") as file:
                file.seek(offset)
                present, torn = _find_games(file.read)
        for game in games:
            data = game.encode("utf-8", "replace")
            if not data or _find_games(io.BytesIO(data).read)[0] & present:
                continue
            if torn and data.startswith(torn):
                self._write(data[len(torn) :])
            else:
                self.append(game)
            torn = b""

    def _separator(self) -> bytes:
        """Give the bytes to write so that the next game starts after a blank line, whatever the file ends with."""
        tail = self._tail.replace(b"\r", b"")
        if not tail or tail.endswith(b"\n\n"):
            return b""
        # A comment that was left open would swallow the next game.
        closing = b"}" if tail.rfind(b"{") > tail.rfind(b"}") else b""
        return closing + (b"\n" if tail.endswith(b"\n") and not closing else b"\n\n")

    def _write(self, data: bytes) -> None:
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            if self.is_regular:
                self.size = self._file.tell()
        except OSError as error:
            raise RunError(
                f"cannot write to {self.path}: {error.strerror}\nThe saved games are intact: make room, and run again."
            ) from None
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def _read(self, start: int, end: int) -> bytes:
        if end <= start or not self.is_regular:
            return b""
        with open(self.path, "rb") as file:
            file.seek(start)
            return file.read(end - start)


def _find_games(read: Callable[[int], bytes]) -> tuple[set[int], bytes]:
    """Give a hash of each whole game of a stream, and the bytes of its last game if that is torn.

    The hash is of tags alone, so that a game is recognised after another program has saved the file.
    """
    hashes, torn = set(), b""
    for entry in read_entries(read, _LONGEST_GAME_BYTES):
        if entry.has_result:
            tags = read_tags(entry.tags.decode("utf-8", "replace"))[0]
            hashes.add(hash(frozenset((name, value) for name, value, _ in tags if name in _NAMING_TAGS)))
        if entry.tags or entry.moves:
            torn = b"" if entry.has_result else entry.tags + entry.moves
    return hashes, torn
