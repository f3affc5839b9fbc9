"""Turns a client's bytes into lines, and the server's lines into bytes.

Timeseal is a wrapper that adds the client's time to each line, and scrambles the line with a key that everyone knows.
Several clients have it on by default. We unscramble each line that has its shape, and throw the stamp away, since a
client can write any time that it likes.

The invariant: every line, in either direction, is printable ASCII, so no text can end a line or a block early.
"""

import re
from collections.abc import Iterable
from itertools import cycle, islice

MAX_LINE_BYTES = 1024
PROMPT = "fics% "
_NEWLINE = "\n\r"  # FICS ends its lines in this order, and clients rely on it.
_TIMESEAL_KEY = b"Timestamp (FICS) v1.0 - programmed by Henrik Gram."
_TIMESEAL_ORDER = (11, 1, 9, 3, 7, 5, 6, 4, 8, 2, 10, 0)  # Each group of twelve bytes is sent in this order.
_STAMPED = re.compile(rb"([^\x18]*)\x18[0-9a-fA-F-]*\x19")
_TIMESEAL_OWN = (b"TIMESTAMP|", b"TIMESEAL2|", b"\x02")  # Its two greetings, and its answer to a ping.
_TELNET_OPTION = re.compile(rb"\xff[\xfb-\xfe].", re.DOTALL)
_UNPRINTABLE = re.compile(r"[^ -~]")


class LineReader:
    """Splits bytes into lines. It never holds more than `MAX_LINE_BYTES` of an unfinished line."""

    def __init__(self) -> None:
        self.too_long = False  # A line was over the limit. Nothing is read from there on.
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        if self.too_long:
            return []
        pieces, lines = (self._unfinished + data).split(b"\n"), []
        for count, piece in enumerate(pieces, 1):
            if len(piece) > MAX_LINE_BYTES:
                self.too_long = True
                break
            if count == len(pieces):
                self._unfinished = piece
            elif not (line := _unsealed(piece.strip(b"\r"))).startswith(_TIMESEAL_OWN):
                lines.append(_printable(_TELNET_OPTION.sub(b"", line).expandtabs(1).decode("latin-1")).strip())
        return lines


def output(lines: Iterable[str], prompt: str = PROMPT) -> bytes:
    """Frame some lines. They start with a line break, since some clients drop a line that starts with the prompt."""
    return _NEWLINE.join(["", *map(_printable, lines), prompt]).encode("ascii")


def block(number: int, code: int, lines: Iterable[str]) -> bytes:
    """Frame the answer to a command in block mode, with the client's number for it and the command's code."""
    text = "".join(_printable(line) + _NEWLINE for line in lines) or _NEWLINE
    return f"{_NEWLINE}\x15{number}\x16{code}\x16{text}\x17{_NEWLINE}{PROMPT}".encode("ascii")


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("?", text)


def _unsealed(line: bytes) -> bytes:
    """Undo timeseal, or return the line as it is if it is not timeseal's."""
    if len(line) % 12 != 1 or line[-1] < 0x80:
        return line
    # The last byte says where in the key the client began.
    key = islice(cycle(_TIMESEAL_KEY), line[-1] & 0x7F, None)
    shuffled = bytes(((byte + 32) ^ mask) & 0x7F for byte, mask in zip(line[:-1], key, strict=False))
    plain = bytes(shuffled[start + place] for start in range(0, len(shuffled), 12) for place in _TIMESEAL_ORDER)
    return found[1] if (found := _STAMPED.match(plain)) else line
