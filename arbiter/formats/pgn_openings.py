"""PGN books: the main line of each game is an opening."""

import re

from arbiter.formats.notation import BadEntry, play_moves, quote, read_position
from arbiter.play.spec import Opening
from arbiter.rules.variant import STANDARD, Variant, variant_spelled

_BETWEEN_GAMES = rb"(?:[\s\x1a]++|\xef\xbb\xbf|\xc2?\xa0|[%;#][^\n]*+|\{(?:[^}\n]++|\n(?!\[\w+ \"))*+\})*+"
_RESULT = rb"(?:\*|(?<=1)-0|(?<=0)-1|(?<=1/2)-1/2|(?<=\xbd)-\xc2?\xbd)"
_MOVES = rb"[^{;\[*\n-]++|\{[^}]*+\}?|;[^\n]*+|(?!" + _RESULT + rb")-"
_TAG_PAIR = rb'\[[^\n\]"]*+(?:"(?:[^"\n]++|"(?![ \t]*+\]))*+"[ \t]*+\]|[^\n]*+)'
_TAGGED = rb"(?:%b(?:\s++|[%%;][^\n]*+)*+)++(?:%b|\n%%[^\n]*+|\n)*+" % (_TAG_PAIR, _MOVES)
# Without tags, a numbered game goes on to a blank line or the next move 1, and any other is one line.
_NUMBERED = rb"(?=\d)(?:%b|(?<=\()\n|(?<=\(\r)\n|\n(?![ \t\r]*+(?:\n|1[ \t]*+\.(?![ \t]*\.))))*+" % _MOVES
_ONE_LINE = rb"(?:%b)*+" % _MOVES
# Every byte is in a game or between two, so nothing can be passed over.
_GAME = re.compile(rb"%b((?:%b|%b|%b)%b?)" % (_BETWEEN_GAMES, _TAGGED, _NUMBERED, _ONE_LINE, _RESULT))
_TAG = re.compile(r'\[\s*(\w+)\s*"(.*?)"[ \t]*\](?:\s+|[%;].*)*')
_KEPT_TAGS = ("ECO", "Opening", "Variation")


class PgnSyntax:
    def __init__(self, variant: Variant, plies: int | None) -> None:
        self._variant = variant
        self._plies = plies

    def measure(self, data: bytes, at_end: bool) -> tuple[int, int, int]:
        whole_lines = len(data) if at_end else data.rfind(b"\n") + 1
        starts = [game.start(1) for game in _GAME.finditer(data, 0, whole_lines) if game[1]]
        # The last game may go on beyond this data, and is left to the next block.
        length = starts.pop() if starts and not at_end else whole_lines
        return length, len(starts), data.count(b"\n", 0, length)

    def split(self, block: bytes) -> list[tuple[int, bytes]]:
        games = []
        lines = counted_to = 0
        for game in _GAME.finditer(block):
            if game[1]:
                lines += block.count(b"\n", counted_to, game.start(1))
                counted_to = game.start(1)
                games.append((lines, game[1]))
        return games

    def parse(self, text: str) -> Opening:
        if text in ("*", "1-0", "0-1", "1/2-1/2"):
            raise BadEntry("this result ends no game")
        tags, moves_start = _read_tags(text)
        if "variant" in tags:
            self._check_variant(*tags["variant"])
        fen, board = None, self._variant.position()
        if "fen" in tags:
            try:
                fen, board, _ = read_position(tags["fen"][0], self._variant)
            except BadEntry as error:
                raise BadEntry(str(error), tags["fen"][1]) from None
        kept = tuple((name, tags[name.lower()][0]) for name in _KEPT_TAGS if name.lower() in tags)
        return Opening(fen, play_moves(board, text, self._plies, moves_start), kept)

    def _check_variant(self, name: str, offset: int) -> None:
        tagged = variant_spelled(name)
        if tagged is None:
            raise BadEntry(f"the variant {quote(name)} is neither standard chess nor Chess960", offset)
        if tagged not in (self._variant, STANDARD):  # A standard opening is also one of Chess960.
            raise BadEntry(f'this is a {tagged.title} opening; set variant = "{tagged.name}" in [rules]', offset)


def _read_tags(text: str) -> tuple[dict[str, tuple[str, int]], int]:
    """Each tag's value and place by its lower-case name, and where the moves begin."""
    tags: dict[str, tuple[str, int]] = {}
    offset = 0
    while text.startswith("[", offset):
        tag = _TAG.match(text, offset)
        if tag is None:
            raise BadEntry(f'{quote(text[offset:].splitlines()[0])} is not a tag, as [Name "value"]', offset)
        name, value = tag[1].lower(), tag[2]
        if name in tags and name in ("event", "fen"):
            raise BadEntry(f'a second {tag[1]} tag; end the game before it with "*"', offset)
        tags[name] = re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value, offset
        offset = tag.end()
    return tags, offset
