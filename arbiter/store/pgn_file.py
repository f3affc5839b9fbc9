"""A PGN file that is appended to, and the marks that show whether another program has changed it.

The file may hold a user's own games, so this module removes no byte. A mark sums up the bytes that we have read or
written ourselves. It is never made from bytes that we have not looked at, so a change by another program spoils the
mark no matter when the change is made.
"""

import os
import stat
import time
import zlib
from collections.abc import Iterator

from msgspec import Struct

from arbiter.errors import InputError, RunError
from arbiter.formats.pgn.scan import PgnEntry, read_entries
from arbiter.os_errors import explain_os_error

_TAIL_BYTES = 256
_BLOCK_BYTES = 1 << 20
LONGEST_GAME_BYTES = 64 * 1024 * 1024
_OTHER_WRITER_S = 0.05  # Another run that shares the file gets this long to finish the game that it is writing.


class PgnMark(Struct, frozen=True):
    """The store's note that before an offset the file holds each game up to an id once, and no later game."""

    last_id: int = 0
    offset: int = 0
    tail_crc: int = 0  # This is the checksum of the last bytes before the offset, for a quick check.
    crc: int | None = None  # This is the checksum of all bytes before the offset. An older store lacks it.


class PgnFile:
    """Appends games to a file, or to a pipe or a device, which cannot be read back."""

    def __init__(self, path: str) -> None:
        self.path = path
        with explain_os_error(f"cannot write the PGN file {path}"):
            self._file = open(path, "ab", buffering=0)  # noqa: SIM115
        self._status = os.fstat(self._file.fileno())
        self.is_regular = stat.S_ISREG(self._status.st_mode)
        self.size = self._file.tell() if self.is_regular else 0
        self._tail = self._tail_before(self.size)
        self._crc: int | None = None  # It is None unless every byte before `size` is known.

    def close(self) -> None:
        self._file.close()

    def append(self, text: str) -> None:
        """Append the text of whole games."""
        if text:
            self.write(self._separator() + text.encode("utf-8", "replace"))

    def write(self, data: bytes) -> None:
        """Append bytes directly after what the file ends with."""
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            self._pass_over(data)
            if self.is_regular and (end := self._file.tell()) != self.size:
                self.size, self._crc = end, None  # Another program has written to the file, or has cut it.
            self._status = os.fstat(self._file.fileno())
        except OSError as error:
            raise RunError(
                f"cannot write to {self.path}: {error.strerror}\nThe saved games are intact: make room, and run again."
            ) from None

    def mark(self, last_id: int) -> PgnMark | None:
        """Mark the end of what was read and written. It gives None if another program wrote in between."""
        if not self.is_regular:
            return PgnMark(last_id)
        return None if self._crc is None else PgnMark(last_id, self.size, zlib.crc32(self._tail), self._crc)

    def is_replaced(self) -> bool:
        """Tell whether the path has stopped naming the file that is open."""
        try:
            return not os.path.samestat(os.stat(self.path), self._status)
        except OSError:
            return True

    def is_untouched(self) -> bool:
        """Tell whether the path names our file, with the size and the time that we left it with. It reads nothing."""
        if not self.is_regular:
            return True
        try:
            now = os.stat(self.path)
        except OSError:
            return False
        same_file = os.path.samestat(now, self._status)
        return same_file and (now.st_size, now.st_mtime_ns) == (self.size, self._status.st_mtime_ns)

    def holds(self, mark: PgnMark, *, every_byte: bool) -> bool:
        """Tell whether the bytes before a mark are unchanged, going by all of them or only by the last."""
        if mark.crc is None or zlib.crc32(self._tail_before(mark.offset)) != mark.tail_crc:
            return False
        if not every_byte:
            return True
        crc = 0
        with open(self.path, "rb") as file:
            while block := file.read(min(_BLOCK_BYTES, mark.offset - file.tell())):
                crc = zlib.crc32(block, crc)
        return crc == mark.crc

    def entries_after(self, mark: PgnMark, *, wait: bool) -> Iterator[PgnEntry]:
        """Read from a mark that holds to the end. With `wait`, an unfinished last game may still be being written."""
        self._status = os.fstat(self._file.fileno())
        self.size, self._crc, self._tail = mark.offset, mark.crc or 0, self._tail_before(mark.offset)
        with open(self.path, "rb") as file:
            # Packed files and UTF-16 have zeros in their first bytes. Our games cannot be found or added there.
            if b"\0" in file.read(64):
                advice = "Convert it to plain text in UTF-8, or name another file in output.pgn."
                raise InputError(f"{self.path} is packed or is not in UTF-8, so no game can be added to it.\n{advice}")
            file.seek(mark.offset)

            def read(count: int) -> bytes:
                data = file.read(count)
                if not data and wait and self._separator():
                    time.sleep(_OTHER_WRITER_S)
                    data = file.read(count)
                self._pass_over(data)
                return data

            yield from read_entries(read, LONGEST_GAME_BYTES)

    def _pass_over(self, data: bytes) -> None:
        """Count bytes that were just read or written as the new end of the file."""
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if self.is_regular:
            self.size += len(data)
        if self._crc is not None:
            self._crc = zlib.crc32(data, self._crc)

    def _separator(self) -> bytes:
        """Give the bytes to write so that the next game starts after a blank line, whatever the file ends with."""
        tail = self._tail.replace(b"\r", b"")
        if not tail or tail.endswith(b"\n\n"):
            return b""
        # A comment that was left open would swallow the next game.
        closing = b"}" if tail.rfind(b"{") > tail.rfind(b"}") else b""
        return closing + (b"\n" if tail.endswith(b"\n") and not closing else b"\n\n")

    def _tail_before(self, offset: int) -> bytes:
        if not offset:
            return b""
        with explain_os_error(f"cannot read the PGN file {self.path}"), open(self.path, "rb") as file:
            return file.read(offset - file.seek(max(0, offset - _TAIL_BYTES)))
