"""Reads EPD and lists of FENs, which have one position to a line, for books, suites and `arbiter unwinnable`."""

import io
import re
from collections.abc import Iterator

from arbiter.errors import InputError
from arbiter.formats.limits import MOST_ENTRY_BYTES, TOO_LONG, TOO_MANY_LINES, has_too_many_lines
from arbiter.formats.notation import BadEntry, play_moves, read_position
from arbiter.formats.slips import Slips
from arbiter.formats.unpacking import unpacked
from arbiter.play.spec import Opening
from arbiter.rules.variant import Variant
from arbiter.textfile import decode_text

# These control characters are left by programs and editors, as the zero that ends a string in C is.
_CONTROLS = r"\x00-\x08\x0e-\x19\x7f"
_CONTROL = re.compile(f"[{_CONTROLS}]".encode())
_STRAY = re.compile(rf"[{_CONTROLS}\u200b-\u200f\u2060]+")
_LINE = re.compile(r".*\n?")
# This matches a blank line or a comment. It includes the line end before it, as a fixed first byte makes a search fast.
_SKIPPED = re.compile(
    rf"\n(?![1-8A-Za-z])(?:[ \t\r\f\x1a{_CONTROLS}]++|\xef\xbb\xbf|\xc2?\xa0)*+(?=[\n#;%]|//)".encode()
)
_COUNTERS = re.compile(r"^((?:\S+\s+){3}\S+(?:\s+\d\+\d)?+)(?:\s+-)*+(?:\s+\d+){1,2}\b")
_ECO = re.compile(r'(?:^|;)\s*eco\s+"?([A-E]\d\d)')
_NEXT_OPERATION = re.compile(r";|\b(?:bm|am|dm) ")
_QUOTES = '"\u201c\u201d'
_TOKEN = re.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|;|[^\s;{_QUOTES}]+")


def read_lines(file: io.BufferedReader, name: str, most_bytes: int, slips: Slips) -> Iterator[tuple[int, str]]:
    """Read a whole file, which may be packed, and give the lines that hold a position, each with its number.

    Raises InputError, or OSError.
    """
    with unpacked(file, name, (".epd", ".fen")) as (content, _):
        data = content.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise InputError(f"{name} is larger than {most_bytes >> 20} MiB; split it")
    entries = 0
    for number, line in enumerate(_LINE.finditer(decode_text(data)), 1):
        if line.end() - line.start() > MOST_ENTRY_BYTES:
            raise InputError(f"{name}:{number}: {TOO_LONG}")
        if has_too_many_lines(number, entries):
            raise InputError(f"{name}:{number}: {TOO_MANY_LINES}")
        slips.line = number
        text = _tidied(line[0].replace("\ufeff", "").replace("\x1a", ""), slips)
        if text and not text.startswith(("#", ";", "%", "//")):
            entries += 1
            yield number, _unquoted(text)


def read_operations(text: str, slips: Slips) -> Iterator[tuple[str, list[str]]]:
    """Split what follows a position into opcodes with their operands, which keep their quotes. Raises BadEntry.

    python-chess's reader of EPD takes neither a six-field FEN nor a move in coordinates.
    """
    words: list[str] = []
    for token in [*_TOKEN.findall(text), ";"]:
        if token[0] in _QUOTES and (len(token) == 1 or token[-1] not in _QUOTES):
            # The quotation runs to the end of the line. That is harmless if no other operation can be inside it.
            token = token.rstrip("; ")
            if len(words) != 1 or _NEXT_OPERATION.search(token):
                raise BadEntry("a quotation mark is not closed")
            slips.note("a quotation mark that is not closed")
        if not words and not token.strip("-"):
            slips.note("a stray dash")
        elif token != ";":
            words.append(token)
        elif words:
            yield words[0], words[1:]
            words = []


def operand_text(operands: list[str]) -> str:
    """Join operands into one text, without their quotes."""
    return " ".join(operand.strip(_QUOTES) for operand in operands)


class EpdSyntax:
    """The `Syntax` of an EPD book."""

    def __init__(self, variant: Variant, plies: int | None, *, reset_counters: bool = False) -> None:
        self._reset_counters = reset_counters
        self._variant = variant
        self._plies = plies

    def measure(self, data: bytes, at_end: bool) -> tuple[int, int, int, list[int]]:
        length = len(data) if at_end else data.rfind(b"\n") + 1
        block = _framed(data[:length])
        lines = block.count(b"\n") - 1
        skipped = _SKIPPED.findall(block)
        return length, lines - len(skipped), lines, _gaps(block) if _CONTROL.search(b"".join(skipped)) else []

    def split(self, block: bytes) -> list[tuple[int, bytes]]:
        block = _framed(block)
        lines = list(enumerate(block[1:-1].split(b"\n")))
        if _SKIPPED.search(block):
            return [(place, line) for place, line in lines if not _SKIPPED.match(b"\n%b\n" % line)]
        return lines

    def parse(self, text: str, slips: Slips) -> Opening:
        text = _unquoted(_tidied(text, slips))
        if text.startswith("startpos"):
            rest = text.removeprefix("startpos").lstrip().removeprefix("moves")
            return Opening(None, play_moves(self._variant.position(), rest, self._plies))
        if self._reset_counters:
            text = _COUNTERS.sub(r"\1", text)
        fen, position, rest = read_position(text, self._variant, slips)
        moves = play_moves(position, rest.removeprefix("moves"), self._plies) if rest.startswith("moves ") else ()
        eco = None if self._variant.own_rules else _ECO.search(rest)
        return Opening(fen, moves, (("ECO", eco[1]),) if eco else ())


def _gaps(block: bytes) -> list[int]:
    """Find the lines of a framed block that are blank but for stray bytes, each as the number of entries before it."""
    gaps, entries = [], 0
    for line in block[1:-1].split(b"\n"):
        if not (skipped := _SKIPPED.match(b"\n%b\n" % line)):
            entries += 1
        elif _CONTROL.search(skipped[0]):
            gaps.append(entries)
    return gaps


def _tidied(line: str, slips: Slips) -> str:
    line, count = _STRAY.subn(" ", line)
    if count:
        slips.note("stray bytes")
    return line.strip()


def _unquoted(line: str) -> str:
    """Undo the quoting with which a spreadsheet saves a line."""
    return line[1:-1].replace('""', '"') if line.startswith('"') and line.endswith('"') else line


def _framed(block: bytes) -> bytes:
    """Put a line end before the first line and after the last, so that `_SKIPPED` can match any line."""
    return b"\n" + block if block.endswith(b"\n") else b"\n" + block + b"\n"
