"""Reads a user's catalogue of openings: a PGN file in which each game's tags name the position at its end."""

import hashlib
import os
import re
from contextlib import suppress

import chess
import msgspec

from arbiter.errors import InputError
from arbiter.formats.eco import TAG_NAMES, Catalogue, position_key
from arbiter.formats.notation import BadEntry, play_moves, read_position
from arbiter.formats.pgn.scan import RawGame, scan_games
from arbiter.formats.slips import Slips
from arbiter.rules.variant import STANDARD
from arbiter.user_folders import cache_folder
from arbiter.version import __version__

MOST_LINES = 100_000
MOST_WORDS = 1000
_CACHED_BYTES = range(16 << 10, 64 << 20)  # A smaller file is read in no time, and a larger one is no catalogue.
_LONGEST_NAME = 200  # PGN allows 255 characters in a line.
_WORD = re.compile(r";.*\n?|\S+")
_RESULTS = ("*", "1-0", "0-1", "1/2-1/2")

_Line = tuple[str, ...]  # This is the start position, followed by the words of the movetext.


def load_catalogue(path: str) -> Catalogue:
    """Read a catalogue, or take it from the user's cache, since thousands of lines take a second to play through."""
    if os.path.getsize(path) not in _CACHED_BYTES:
        return read_catalogue(path)
    with open(path, "rb") as file:
        cached = cache_folder() / "eco" / f"{hashlib.file_digest(file, 'sha256').hexdigest()}-{__version__}"
    with suppress(OSError, ValueError):  # A copy that is missing or cut short is made anew.
        return msgspec.msgpack.decode(cached.read_bytes(), type=Catalogue)
    catalogue = read_catalogue(path)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(msgspec.msgpack.encode(catalogue))
    return catalogue


def read_catalogue(path: str) -> Catalogue:
    """Of two lines that end in one position, the first names it. Raises InputError or OSError."""
    names: dict[str, tuple[str, str, str]] = {}
    known: dict[_Line, tuple[chess.Board, int]] = {}
    with open(path, "rb") as file:
        for count, game in enumerate(scan_games(file, path)):
            if count == MOST_LINES:
                raise InputError(f"{path}: a catalogue of openings may have {MOST_LINES:,} lines at most")
            code, opening, variation = (_value(game, name) for name in TAG_NAMES)
            if not (code or opening or variation):
                continue
            try:
                position, plies = _end_of(game, known)
            except BadEntry as error:
                raise InputError(f"{path}, the opening at line {game.line}: {error}") from None
            if plies or "fen" in game.tags:
                names.setdefault(position_key(position.fen()), (code, opening, variation))
    if not names:
        raise InputError(f"{path} names no opening; output.eco takes a PGN file with ECO, Opening or Variation tags")
    # A line from a FEN tag may stand anywhere in a game, and its move number says where.
    return Catalogue(names, min(MOST_WORDS, max(position.ply() for position, _ in known.values())))


def _value(game: RawGame, tag: str) -> str:
    value = game.tags.get(tag.lower(), "").strip()
    return "" if value in ("?", "-") else value[:_LONGEST_NAME]


def _end_of(game: RawGame, known: dict[_Line, tuple[chess.Board, int]]) -> tuple[chess.Board, int]:
    """Play a line, and give its last position and its plies.

    Reading moves is slow, and most lines extend an earlier one. So play begins at the end of the longest `known` one.
    """
    words = _WORD.findall("\n".join(game.movetext))
    if len(words) > MOST_WORDS:
        raise BadEntry(f"a line may have {MOST_WORDS:,} words at most")
    fen = game.tags.get("fen", "").strip()
    line = (fen, *(words[:-1] if words and words[-1] in _RESULTS else words))
    if line[:1] not in known:
        known[line[:1]] = read_position(fen, STANDARD, Slips(""))[1] if fen else STANDARD.position(), 0
    shared = next(length for length in range(len(line), 0, -1) if line[:length] in known)
    position, plies = known[line[:shared]]
    position = position.copy(stack=False)
    plies += len(play_moves(position, " ".join(line[shared:]), None))
    position.clear_stack()
    known[line] = position, plies
    return position, plies
