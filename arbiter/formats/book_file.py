"""The file of an opening book: random access to its content, and which format it is in."""

import io
import os
import re
import stat
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import PurePath
from typing import cast

from arbiter.config.tables.openings import BookFormat
from arbiter.errors import InputError
from arbiter.formats.unpacking import ascii_compatible, unpacked
from arbiter.textfile import wide_encoding

MOST_UNPACKED_BYTES = 8 << 30
_CHUNK_BYTES = 1 << 18
_HEAD_BYTES = 1 << 16
_SUFFIXES: dict[str, BookFormat] = {".epd": "epd", ".fen": "epd", ".pgn": "pgn", ".bin": "polyglot"}
# A line that begins like PGN, which is the group, or like a position.
_FIRST_ENTRY = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t"]*(?:(\[\w+\s*"|1\s*\.)|(?:[\w~]{1,16}/){7}|startpos)', re.MULTILINE
)


class BookFile:
    """Reads a book's content at any offset. What cannot be read in place is first copied to a temporary file."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with ExitStack() as on_failure:
                self._stream = on_failure.enter_context(open(path, "rb"))
                # A device such as /dev/zero can be read at any offset and has no end, so indexing it would never stop.
                if self._stream.seekable() and not stat.S_ISREG(os.fstat(self._stream.fileno()).st_mode):
                    raise InputError(f"{path}: cannot read the book: it is a device, not a file")
                with unpacked(self._stream, path, _SUFFIXES) as (content, self._unpacked_name):
                    if content is not self._stream:
                        self._switch_to_copy(content.read)
                on_failure.pop_all()
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: cannot read the book: {getattr(error, 'strerror', error)}") from None

    def read(self, offset: int, size: int) -> bytes:
        try:
            self._stream.seek(offset)
            return self._stream.read(size)
        except OSError as error:
            raise InputError(f"{self.path}: cannot read the book: {error.strerror or error}") from None

    def size(self) -> int:
        return os.fstat(self._stream.fileno()).st_size

    def detect_format(self) -> BookFormat:
        """Tell the format from the content, and only failing that from the name, which may mislead."""
        head = self.read(0, _HEAD_BYTES)
        encoding = wide_encoding(head)
        text = head.decode(encoding, errors="replace").encode("utf-8") if encoding else head
        if not text.isascii() and _is_polyglot(head):  # Its keys are random bytes, which may spell anything.
            return "polyglot"
        if found := _FIRST_ENTRY.search(text.replace(b"\r", b"\n")):
            return "pgn" if found[1] else "epd"
        return _SUFFIXES.get(PurePath(self._unpacked_name.lower()).suffix) or ("polyglot" if b"\0" in text else "pgn")

    def is_polyglot(self) -> bool:
        """Tell it from the content alone."""
        return _is_polyglot(self.read(0, _HEAD_BYTES))

    def make_plain_text(self) -> None:
        """Convert the content, if need be, so that ASCII is ASCII and each line ends with LF or CRLF.

        A book's fingerprint is taken of the result, so stored runs depend on which files are converted.
        """
        head = self.read(0, _HEAD_BYTES)
        if wide_encoding(head) or re.search(rb"\r[^\r\n]", head):
            self._stream.seek(0)
            with ascii_compatible(self._stream) as read:
                self._switch_to_copy(read)

    def close(self) -> None:
        self._stream.close()

    def _switch_to_copy(self, read: Callable[[int], bytes]) -> None:
        import tempfile

        try:
            with ExitStack() as on_failure:
                copy = on_failure.enter_context(tempfile.TemporaryFile())
                while chunk := read(_CHUNK_BYTES):
                    copy.write(chunk)
                    if copy.tell() > MOST_UNPACKED_BYTES:
                        limit = f"{MOST_UNPACKED_BYTES >> 30} GiB"
                        raise InputError(f"{self.path}: the book unpacks to more than {limit}; unpack it yourself")
                copy.flush()
                on_failure.pop_all()
        except OSError as error:
            raise InputError(f"cannot unpack {self.path}: {error.strerror or error}") from None
        self._stream.close()
        self._stream = cast(io.BufferedReader, copy)


def _is_polyglot(head: bytes) -> bool:
    """Whether a file begins with 16-byte entries, sorted by their first 8 bytes, and has bytes that text lacks."""
    keys = [head[start : start + 8] for start in range(0, len(head) - 15, 16)]
    return bool(keys) and keys == sorted(keys) and min(head) < ord("\t")
