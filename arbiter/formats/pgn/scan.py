"""The one scanner of PGN, for books, for reports and for the PGN file of a run.

Real PGN is untidy: games lack tags or results, comments hold anything, and files are joined or cut short. A book may
also have millions of games, so no Python code may run for each line of it. One regular expression therefore divides the
bytes into *entries*: tags, moves and a result, each of which may be missing. Every byte is either in an entry or is a
blank or a comment before one, so nothing is passed over. No move is played, so variants and null moves do no harm.

The expression has two settings. A book is scanned *strictly*: damage stays inside its entry, which is then refused.
Seeded configs pick openings by number, so where a strict entry ends must never change. A file of played games is
scanned with *recovery*: if a writer was killed inside a tag or a comment, the next game is still found.
"""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

from arbiter.errors import InputError
from arbiter.formats.limits import TOO_MANY_LINES, has_too_many_lines
from arbiter.formats.unpacking import ascii_compatible, unpacked
from arbiter.textfile import decode_narrow, wide_encoding

MAX_GAME_CHARS = 16 * 1024 * 1024
_MOST_PIECES = 100_000  # A game has no more tags, results and loose lines than this.
_CHUNK_BYTES = 1 << 18

# Blanks, byte-order marks, lines of remarks, and closed comments that swallow no tag.
_BETWEEN_GAMES = rb"(?:[\s\x1a]++|\xef\xbb\xbf|\xc2?\xa0|[%;#][^\n]*+|\{(?:[^}\n]++|\n(?!\[\w+ \"))*+\})*+"
# A result is matched from its dash on, so that the moves before it can be passed over in long runs.
_RESULT = rb"(?:\*|(?<=1)-0|(?<=0)-1|(?<=1/2)-1/2|(?<=\xbd)-\xc2?\xbd)"
# A value may hold bare quotes, as python-chess and others do not escape them. A broken tag takes the rest of its line.
_ANY_TAG = rb'\[[^\n\]"]*+(?:"(?:[^"\n]++|"(?![ \t]*+\]))*+"[ \t]*+\]|[^\n]*+)'
_STANDARD_TAG = rb'\[\w++ "(?:[^"\\\n]++|\\.)*+"\]'
# An Event tag shows that a game starts if it begins a line, or if the next line is a tag too.
_NEXT_GAME = rb'(?=\[Event ")(?:(?<=\n)|%b[ \t\r]*+\n\s*+\[)' % _STANDARD_TAG
_TORN_TAG = rb"\[[^\n\[\]]*+(?=%b)" % _NEXT_GAME

# The value is read with the standard's escapes if that closes the tag, and else up to the first quote that does.
_TAG = re.compile(
    r'(?:\[\s*+(\w++)\s*+["“]((?:[^"\\\n]++|\\.)*+(?="\])|.*?)["”][^\S\n]*+\]|\[.*)(?:\s++|[%;].*)*+',
)
_ESCAPE = re.compile(r'\\(["\\])')
_PERCENT_LINE = re.compile(r"(\{[^}]*\}?)|^%.*", re.MULTILINE)  # The group is a comment, in which `%` is plain text.
_FIRST_MOVE = re.compile(rb"1\.\s*N?[a-h][34]\b")
_ONCE_A_GAME = frozenset({"event", "white", "black"})
_BLANKS = " \t\n\0\x1a\xa0\ufeff"


class PgnEntry(Struct, kw_only=True):
    line: int
    before: bytes  # The blanks and comments since the entry before.
    tags: bytes
    moves: bytes  # The result is part of them.
    has_result: bool


class RawGame(Struct):
    line: int
    tags: dict[str, str]  # The names are in lower case.
    movetext: list[str]


@cache
def entry_pattern(*, recovery: bool) -> re.Pattern[bytes]:
    """Compile the expression that matches the text before an entry, and then the entry as its group 1."""
    tag, later_tag, comment = _ANY_TAG, _ANY_TAG, rb"\{[^}]*+\}?"
    if recovery:
        tag = rb"(?:%b|(?!%b)%b)" % (_STANDARD_TAG, _TORN_TAG, _ANY_TAG)
        later_tag = rb'(?!\[Event ")' + tag
        # Besides comments, this passes over a torn tag and over a bracket that begins no tag.
        comment = rb'\{(?:[^}\[]++|(?!%b)\[)*+\}?|%b|\[(?!\s*+\w++\s*+(?:"|\xe2\x80\x9c))' % (_NEXT_GAME, _TORN_TAG)
    moves = rb"[^{;\[*\n-]++|%b|;[^\n]*+|(?!%b)-" % (comment, _RESULT)
    gap = rb"(?:\s++|[%;][^\n]*+)*+"
    tagged = rb"(?P<tags>%b%b(?:%b%b)*+)(?:%b|\n%%[^\n]*+|\n)*+" % (tag, gap, later_tag, gap, moves)
    # Without tags, a numbered game goes on to a blank line or the next move 1, and any other game is one line.
    numbered = rb"(?=\d)(?:%b|(?<=\()\n|(?<=\(\r)\n|\n(?![ \t\r]*+(?:\n|1[ \t]*+\.(?![ \t]*\.))))*+" % moves
    return re.compile(rb"%b((?:%b|%b|(?:%b)*+)(?P<result>%b)?)" % (_BETWEEN_GAMES, tagged, numbered, moves, _RESULT))


def read_tags(text: str) -> tuple[list[tuple[str, str, int]], int]:
    """Read the tags with which a text begins, as name, value and offset, and say where they end.

    A line that begins with a bracket and is no tag has an empty name.
    """
    tags = list(_tags(text))
    return [tag[:3] for tag in tags], tags[-1][3] if tags else 0


def _tags(text: str) -> Iterator[tuple[str, str, int, int]]:
    """Give each tag's name, value, start and end, one by one, as a damaged file may have millions in a row."""
    end = 0
    while tag := _TAG.match(text, end):
        name, value = tag.groups("")
        yield name, _ESCAPE.sub(r"\1", value) if "\\" in value else value, end, tag.end()
        end = tag.end()


def read_entries(read: Callable[[int], bytes], longest: int) -> Iterator[PgnEntry]:
    """Scan a stream of any size with recovery. An entry of more than `longest` bytes may come in pieces."""
    line, data, more = 1, b"", True
    while more:
        chunk = read(max(_CHUNK_BYTES, len(data)))  # Doubling keeps a long entry from being scanned many times.
        data, more = data + chunk, bool(chunk)
        matches = list(entry_pattern(recovery=True).finditer(data))
        if more:
            # The last entry may go on in the next chunk, so it waits, unless it is too long already.
            matches = [match for match in matches if match[1]][:-1] or (matches if len(data) > longest else [])
        for match in matches:
            start, end = match.span(1)
            before, tags = data[match.start() : start], match["tags"] or b""
            line += before.count(b"\n")
            moves = data[start + len(tags) : end]
            yield PgnEntry(line=line, before=before, tags=tags, moves=moves, has_result=bool(match["result"]))
            line += data.count(b"\n", start, end)
        data = data[matches[-1].end() :] if matches else data


def scan_games(file: io.BufferedReader, name: str) -> Iterator[RawGame]:
    """Read the games of a PGN file, which may be packed. `name` is for messages. Raises InputError."""
    with unpacked(file, name, (".pgn",)) as (content, _):
        if b"\0" in (head := content.peek(64)[:64]) and not wide_encoding(head):
            raise InputError(f"{name} is not text, so it is not PGN")
        with ascii_compatible(content) as read:
            yield from (game for game in _join(read_entries(read, MAX_GAME_CHARS), name) if game.line)


def _join(entries: Iterator[PgnEntry], name: str) -> Iterator[RawGame]:
    """Join entries into games. What comes before the first game, such as a title, is given as a game at line 0.

    A result inside a variation ends an entry, and a closing comment may follow the real result. So an entry without
    tags belongs to the game before it, unless it begins with a first move.
    """
    game, size, pieces, games = RawGame(0, {}, []), 0, 0, 0
    for entry in entries:
        if has_too_many_lines(entry.line, games):
            raise InputError(f"{name}, line {entry.line}: {TOO_MANY_LINES}")
        _add_movetext(game, entry.before)
        if not entry.tags and _FIRST_MOVE.match(entry.moves):
            yield game
            game, size, pieces, games = RawGame(entry.line, {}, []), 0, 0, games + 1
        text, line, counted_to = entry.tags.decode("utf-8", "surrogateescape"), entry.line, 0
        for tag, value, offset, _ in _tags(text):
            if (pieces := pieces + 1) > _MOST_PIECES:
                break
            if not (tag := tag.lower()):
                continue
            # A repeated tag shows the end of a game that has no moves.
            if game.movetext or not game.tags or (tag in _ONCE_A_GAME and tag in game.tags):
                yield game
                line, counted_to = line + text.count("\n", counted_to, offset), offset
                game, size, pieces, games = RawGame(line, {}, []), 0, 0, games + 1
            game.tags[tag] = value if value.isascii() else decode_narrow(value.encode("utf-8", "surrogateescape"))
        size += len(entry.before) + len(entry.tags) + len(entry.moves)
        if size > MAX_GAME_CHARS:
            raise InputError(f"{name}, line {entry.line}: a game may have {MAX_GAME_CHARS:,} characters at most")
        if (pieces := pieces + 1) > _MOST_PIECES:
            limit = f"{_MOST_PIECES:,} tags, results and loose lines"
            raise InputError(f"{name}, line {entry.line}: a game may have {limit} at most; is this PGN?")
        _add_movetext(game, entry.moves)
    yield game


def _add_movetext(game: RawGame, data: bytes) -> None:
    text = data.decode("utf-8", "surrogateescape")
    if "\n%" in text or text.startswith("%"):
        text = _PERCENT_LINE.sub(r"\1", text)
    if text := text.strip(_BLANKS):
        game.movetext.append(text)
