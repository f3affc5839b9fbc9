"""The openings of an EPD or PGN file of any size, by their numbers.

A book may have millions of entries, and even an offset for each would take much memory. So the file is divided into
blocks of whole entries, and the index keeps four numbers for each block. An entry is found by reading its block again
and splitting it. The block's checksum then shows whether the file has changed in the meantime.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from hashlib import sha256
from typing import Protocol
from zlib import crc32

from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile
from arbiter.formats.limits import MOST_ENTRY_BYTES, TOO_LONG, TOO_MANY_LINES, has_too_many_lines
from arbiter.formats.notation import BadEntry
from arbiter.formats.slips import Slips
from arbiter.play.spec import Opening
from arbiter.textfile import decode_narrow

_BLOCK_BYTES = 1 << 14


class Syntax(Protocol):
    """How the text of one format divides into entries, and what opening an entry holds."""

    def measure(self, data: bytes, at_end: bool) -> tuple[int, int, int, list[int]]:
        """Find the block of whole entries with which `data` begins, and count its bytes, entries and line ends.

        The list has the block's gaps (see gaps.py), each as the number of the block's entries before it.
        """

    def split(self, block: bytes) -> Sequence[tuple[int, bytes]]:
        """Split a measured block into entries, and give each with the number of lines before it."""

    def parse(self, text: str, slips: Slips) -> Opening:
        """Read the opening of one entry. Raises BadEntry."""


class TextIndex:
    def __init__(self, file: BookFile, syntax: Syntax, slips: Slips) -> None:
        file.make_plain_text()
        self._file = file
        self._syntax = syntax
        self._slips = slips
        self.gaps = array("q")
        # These hold the offset, entry and line at which each block begins. The last items are for the file's end.
        self._offsets = array("q", [0])
        self._entries = array("q", [0])
        self._lines = array("q", [1])
        self._checksums = array("q")
        self._open_block: tuple[int, Sequence[tuple[int, bytes]]] = (-1, ())
        self.fingerprint = self._index()
        self.size: int | None = self._entries[-1]
        if not self.size:
            raise InputError(f"{file.path}: the book holds no opening")

    def _index(self) -> str:
        """Fill the index in one pass, and return the digest of the content."""
        content = sha256()
        wanted = _BLOCK_BYTES
        while data := self._file.read(self._offsets[-1], wanted):
            length, entries, lines, gaps = self._syntax.measure(data, len(data) < wanted)
            if not length:
                if wanted >= MOST_ENTRY_BYTES:
                    raise self._error(self._lines[-1], TOO_LONG)
                wanted *= 2
                continue
            block = memoryview(data)[:length]
            content.update(block)
            self._checksums.append(crc32(block))
            for entries_before in gaps:
                self.gaps.append(self._entries[-1] + entries_before + len(self.gaps))
            self._offsets.append(self._offsets[-1] + length)
            self._entries.append(self._entries[-1] + entries)
            self._lines.append(self._lines[-1] + lines)
            if has_too_many_lines(self._lines[-1], self._entries[-1]):
                raise self._error(self._lines[-1], TOO_MANY_LINES)
            wanted = _BLOCK_BYTES
        return content.hexdigest()

    def entry(self, number: int) -> Opening:
        block = bisect_right(self._entries, number) - 1
        if self._open_block[0] != block:
            data = self._file.read(self._offsets[block], self._offsets[block + 1] - self._offsets[block])
            if crc32(data) != self._checksums[block]:
                raise InputError(f"{self._file.path}: the book has changed since the run began")
            self._open_block = block, self._syntax.split(data)
        lines_before, data = self._open_block[1][number - self._entries[block]]
        # Each entry is decoded by itself, as books are often joined from files in several encodings.
        text = decode_narrow(data).replace("\ufeff", "").replace("\x1a", "")
        self._slips.line = first_line = self._lines[block] + lines_before
        try:
            return self._syntax.parse(text, self._slips)
        except BadEntry as error:
            raise self._error(first_line + text.count("\n", 0, error.offset), str(error)) from None

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self._file.path}:{line}: {message}")
