"""EPD and lists of FENs: one position to a line."""

import re

from arbiter.formats.notation import play_moves, read_position
from arbiter.play.spec import Opening
from arbiter.rules.variant import Variant

# A line that is blank or a comment, with the line end before it: a fixed first byte makes the search fast.
_SKIPPED = re.compile(rb"\n(?![1-8A-Za-z])(?:[ \t\r\f\x1a]|\xef\xbb\xbf|\xc2?\xa0)*+(?=[\n#;%]|//)")
_COUNTERS = re.compile(r"^((?:\S+\s+){3}\S+)(?:\s+\d+){1,2}\b")
_ECO = re.compile(r'(?:^|;)\s*eco\s+"?([A-E]\d\d)')


class EpdSyntax:
    def __init__(self, variant: Variant, plies: int | None, *, reset_counters: bool = False) -> None:
        self._reset_counters = reset_counters
        self._variant = variant
        self._plies = plies

    def measure(self, data: bytes, at_end: bool) -> tuple[int, int, int]:
        length = len(data) if at_end else data.rfind(b"\n") + 1
        block = _framed(data[:length])
        lines = block.count(b"\n") - 1
        return length, lines - len(_SKIPPED.findall(block)), lines

    def split(self, block: bytes) -> list[tuple[int, bytes]]:
        block = _framed(block)
        lines = list(enumerate(block[1:-1].split(b"\n")))
        if _SKIPPED.search(block):
            return [(place, line) for place, line in lines if not _SKIPPED.match(b"\n%b\n" % line)]
        return lines

    def parse(self, text: str) -> Opening:
        text = text.strip()
        if text.startswith('"') and text.endswith('"'):  # As a spreadsheet saves it.
            text = text[1:-1].replace('""', '"')
        if text.startswith("startpos"):
            fen, board, rest = None, self._variant.position(), text.removeprefix("startpos").lstrip()
            return Opening(fen, play_moves(board, rest.removeprefix("moves"), self._plies))
        if self._reset_counters:
            text = _COUNTERS.sub(r"\1", text)
        fen, board, rest = read_position(text, self._variant)
        moves = play_moves(board, rest.removeprefix("moves"), self._plies) if rest.startswith("moves ") else ()
        eco = _ECO.search(rest)
        return Opening(fen, moves, (("ECO", eco[1]),) if eco else ())


def _framed(block: bytes) -> bytes:
    """With a line end before the first line and after the last."""
    return b"\n" + block if block.endswith(b"\n") else b"\n" + block + b"\n"
