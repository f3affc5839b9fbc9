"""Reads PGN as a book, in which the main line of each game is an opening."""

import re
from bisect import bisect_right
from itertools import pairwise

from arbiter.formats.notation import BadEntry, play_moves, quote, read_position
from arbiter.formats.pgn.scan import entry_pattern, read_tags
from arbiter.formats.slips import Slips
from arbiter.play.spec import Opening
from arbiter.rules.variant import STANDARD, Variant, variant_spelled

_KEPT_TAGS = ("ECO", "Opening", "Variation")
# A tag whose first line ends before its bracket closes. The groups are its name and its value.
_SPLIT_TAG = r'\[(?=[^\n\[\]]*+\n)\s*+(\w++)\s*+"((?:[^"\\\[\]]++|\\.)*+)"\s*+\]'
_SPLIT_TAG_IN_TEXT, _SPLIT_TAG_IN_BYTES = re.compile(_SPLIT_TAG), re.compile(_SPLIT_TAG.encode())
_RESULT_IN_VARIATION = re.compile(
    rb"(?:\*|1-0|0-1|1/2-1/2|\xbd-\xc2?\xbd)(?=(?:\s++|\$\d++|\{[^{}]*+\}|;[^\n]{0,200}+\n){0,20}+\))"
)


class PgnSyntax:
    """The `Syntax` of a PGN book."""

    def __init__(self, variant: Variant, plies: int | None) -> None:
        self._variant = variant
        self._plies = plies
        self._find_games = entry_pattern(recovery=False).finditer

    def measure(self, data: bytes, at_end: bool) -> tuple[int, int, int, list[int]]:
        whole_lines = len(data) if at_end else data.rfind(b"\n") + 1
        masked = _masked(data)
        starts = self._starts(masked, whole_lines)
        # The last game may go on beyond this data, and is left to the next block.
        length = starts.pop() if starts and not at_end else whole_lines
        gaps = []
        if masked != data:
            # Unmasked, a game may fall into pieces. All but its last piece are gaps.
            owners = [bisect_right(starts, piece) - 1 for piece in self._starts(data, length)]
            gaps = [game for game, following in pairwise(owners) if game == following]
        return length, len(starts), data.count(b"\n", 0, length), gaps

    def _starts(self, data: bytes, end: int) -> list[int]:
        return [game.start(1) for game in self._find_games(data, 0, end) if game[1]]

    def split(self, block: bytes) -> list[tuple[int, bytes]]:
        games = []
        lines = counted_to = 0
        for game in self._find_games(_masked(block)):
            if game[1]:
                lines += block.count(b"\n", counted_to, game.start(1))
                counted_to = game.start(1)
                games.append((lines, block[game.start(1) : game.end(1)]))
        return games

    def parse(self, text: str, slips: Slips) -> Opening:
        if text in ("*", "1-0", "0-1", "1/2-1/2"):
            raise BadEntry("this result ends no game")
        tags, moves_start = _checked_tags(_SPLIT_TAG_IN_TEXT.sub(_on_one_line, text))
        tagged = self._checked_variant(*tags["variant"]) if "variant" in tags else STANDARD
        fen, position = None, self._variant.position()
        if "fen" in tags and not tags["fen"][0].strip():
            slips.note("an empty FEN tag, taken for the standard start")
        elif "fen" in tags:
            try:
                fen, position, _ = read_position(tags["fen"][0], self._variant, slips)
            except BadEntry as error:
                raise BadEntry(str(error), tags["fen"][1]) from None
        names = () if self._variant.own_rules and tagged == STANDARD else _KEPT_TAGS  # They name openings of chess.
        kept = tuple((name, tags[name.lower()][0]) for name in names if name.lower() in tags)
        return Opening(fen, play_moves(position, text, self._plies, moves_start), kept)

    def _checked_variant(self, name: str, offset: int) -> Variant:
        tagged = variant_spelled(name)
        if tagged is None:
            raise BadEntry(f"the variant {quote(name)} is not one that we referee", offset)
        if tagged not in (self._variant, STANDARD):  # A standard opening serves any variant that allows its moves.
            raise BadEntry(f'this is a {tagged.title} opening; set variant = "{tagged.name}" in [rules]', offset)
        return tagged


def _masked(data: bytes) -> bytes:
    """Blank out what would make the scanner end a game too early. Every offset stays as it is."""
    data = _SPLIT_TAG_IN_BYTES.sub(lambda tag: tag[0].replace(b"\n", b" ").replace(b"\r", b" "), data)
    return _RESULT_IN_VARIATION.sub(lambda result: b" " * len(result[0]), data) if b")" in data else data


def _on_one_line(tag: re.Match[str]) -> str:
    """Rewrite a split tag at its old length, so that an error still finds its line."""
    return f'[{tag[1]}"{" ".join(tag[2].split())}"]'.ljust(len(tag[0]))


def _checked_tags(text: str) -> tuple[dict[str, tuple[str, int]], int]:
    """Give each tag's value and offset by its name in lower case, and the offset at which the moves begin."""
    tags: dict[str, tuple[str, int]] = {}
    found, moves_start = read_tags(text)
    for name, value, offset in found:
        if not name:
            raise BadEntry(f'{quote(text[offset:].splitlines()[0])} is not a tag, as [Name "value"]', offset)
        if name.lower() in tags and name.lower() in ("event", "fen"):
            raise BadEntry(f'a second {name} tag; end the game before it with "*"', offset)
        tags[name.lower()] = value, offset
    return tags, moves_start
