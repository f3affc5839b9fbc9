"""The PGN file of a run: appended to, mended after a crash, and never cut."""

import os
import re
import stat
import zlib
from collections.abc import Iterable, Iterator

from msgspec import Struct

from arbiter.errors import InputError, RunError

_TAIL_BYTES = 256
_NAMING_TAGS = re.compile(rb'^\[(?:Round|White|Black|GameId|GameStartTime) "[^\r\n]*', re.MULTILINE)
_RESULTS = (b"1-0", b"0-1", b"1/2-1/2", b"*")
_GAME_START = b"[Event "
_LONGEST_GAME_BYTES = 64 * 1024 * 1024


class PgnMark(Struct, frozen=True):
    """The store's note that its games up to an id are in the file before an offset."""

    last_id: int = 0
    offset: int = 0
    tail_crc: int = 0  # Of the bytes just before the offset, to show whether the file is as we left it.


class PgnFile:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._file = open(path, "ab", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot write the PGN file {path}: {error.strerror}") from None
        self.is_regular = stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)
        self.size = self._file.tell() if self.is_regular else 0
        self._tail = self._read(max(0, self.size - _TAIL_BYTES), self.size)

    def close(self) -> None:
        self._file.close()

    def append(self, text: str) -> None:
        """Whole games."""
        if text:
            self._write(self._separator() + text.encode("utf-8", "replace"))

    def mark(self, last_id: int) -> PgnMark:
        return PgnMark(last_id, self.size, zlib.crc32(self._tail))

    def holds(self, mark: PgnMark) -> bool:
        if not self.is_regular:
            return True
        tail = self._read(max(0, mark.offset - _TAIL_BYTES), mark.offset)
        return mark.offset <= self.size and zlib.crc32(tail) == mark.tail_crc

    def complete(self, offset: int, games: Iterable[str]) -> None:
        """See that each game stands once after the offset. A game that a crash cut short is completed."""
        present, torn = set(), b""
        for text in self._games_from(offset):
            torn = b"" if _is_whole(text) else text
            if not torn:
                present.add(_name_of(text))
        for game in games:
            data = game.encode("utf-8", "replace")
            if not data or _name_of(data) in present:
                continue
            if torn and data.startswith(torn):
                self._write(data[len(torn) :])
            else:
                self.append(game)
            torn = b""

    def _games_from(self, offset: int) -> Iterator[bytes]:
        if not self.is_regular or offset >= self.size:
            return
        with open(self.path, "rb") as file:
            file.seek(offset)
            game = bytearray()
            while line := file.readline(_LONGEST_GAME_BYTES):
                begins = line.startswith(_GAME_START) or (line.startswith(b"[") and _is_whole(game))
                if begins or len(game) > _LONGEST_GAME_BYTES:
                    yield bytes(game)
                    game.clear()
                game += line
            yield bytes(game)

    def _separator(self) -> bytes:
        """Whatever is there, our game starts after a blank line."""
        tail = self._tail.replace(b"\r", b"")
        if not tail or tail.endswith(b"\n\n"):
            return b""
        closing = b"}" if tail.rfind(b"{") > tail.rfind(b"}") else b""  # Or an open comment would swallow it.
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


def _is_whole(game: bytes | bytearray) -> bool:
    text = game.rstrip()
    return text.endswith(_RESULTS) and text.rfind(b"{") <= text.rfind(b"}") and b"\n\n" in text.replace(b"\r", b"")


def _name_of(game: bytes) -> int:
    """From tags alone, so that a game is recognised after another program has saved the file."""
    return hash(frozenset(_NAMING_TAGS.findall(game)))
