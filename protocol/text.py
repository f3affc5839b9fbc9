"""Bytes to lines, and foreign text made harmless."""

import re

MAX_LINE_BYTES = 256 * 1024  # A `position` line for the longest legal game has under 100 kB.

BYTE_ORDER_MARK = "\ufeff"  # Programs on Windows may start their output with it.
# Some engines send one of these right after a move, such as the NUL that ends a C string.
STRAY_CHARACTERS = "".join(map(chr, range(32))) + "\x7f\ufffd"

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


def one_line(text: str) -> str:
    """Replace line ends and control characters by a blank, so that text can neither end a line nor steer a terminal."""
    return _CONTROLS.sub(" ", text).strip()


def braced(text: str) -> str:
    """Write text as a `{comment}` that it cannot close."""
    return "{" + one_line(text).replace("{", "(").replace("}", ")") + "}"


def integer(token: str) -> int | None:
    """Read a plain decimal integer that fits 64 bits. Anything else gives None."""
    return int(token) if _INTEGER.fullmatch(token) else None


def whole_lines(data: bytes | bytearray) -> list[str]:
    """Decode bytes that end with LF into their lines."""
    return data.decode("utf-8", "replace").split("\n")[:-1]


class LineSplitter:
    """Splits a byte stream at LF, in bounded memory: the rest of an overlong line is dropped.

    Lines keep a CR or blanks at their ends; every parser trims them.
    """

    __slots__ = ("_limit", "partial")

    def __init__(self, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        self._limit = max_line_bytes
        self.partial = bytearray()  # It grows in place, so that many small chunks cost no copying.

    def feed(self, chunk: bytes) -> list[str]:
        """Return the lines that this chunk completes."""
        whole, newline, rest = chunk.rpartition(b"\n")
        if not newline:
            self._extend(rest)
            return []
        if self.partial:
            first, newline, others = whole.partition(b"\n")
            self._extend(first)
            whole = b"".join((self.partial, newline, others))
            self.partial.clear()
        if rest:
            self._extend(rest)
        return whole.decode("utf-8", "replace").split("\n")

    def rest(self) -> str:
        """Return the unfinished line, such as a prompt or a last line without its end."""
        return self.partial.decode("utf-8", "replace")

    def _extend(self, piece: bytes) -> None:
        self.partial += piece
        del self.partial[self._limit :]
