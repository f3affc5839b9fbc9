"""Tells whether a file that we are asked to write already holds something that writing would ruin."""

import os
import re

from arbiter.textfile import decode_text

SQLITE_MAGIC = b"SQLite format 3\0"
GAMES = "games"
BROADCAST_TAG = '[Broadcast "live"]'  # Each game of a broadcast has this line, which marks a copy that may be replaced.

_HEAD_BYTES = 64 * 1024
_MOST_BROADCAST_BYTES = 256 * 1024 * 1024
_PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd", b"Rar!")
# This matches a tag or a first move, after any blanks, remarks and comments.
_PGN = re.compile(r'(?:\s|[%;#].*+|\{(?!")[^}]*+\})*+(?:\[\s*\w+\s*"|1\.\s*N?[a-h][34]\b)')


def precious_content(path: str | os.PathLike[str]) -> str | None:
    """Name what the file holds, if that is games, a store, packed data or a config. Raises OSError."""
    head = _head(path)
    if head.startswith(SQLITE_MAGIC):
        return "games in a store"
    if head.startswith(_PACKED):
        return "packed data"
    if _PGN.match(decode_text(head)):
        return GAMES
    return "a config" if head and os.fspath(path).lower().endswith(".toml") else None


def is_blank_or_markup(path: str | os.PathLike[str]) -> bool:
    """Tell if the file is missing or blank, or begins as HTML and XML do. Raises OSError."""
    return decode_text(_head(path)).lstrip()[:1] in ("", "<")


def is_blank_or_broadcast(path: str | os.PathLike[str]) -> bool:
    """Tell if the path is free, or is a file with nothing but a broadcast's games. Raises OSError."""
    if not os.path.isfile(path):
        return not os.path.exists(path)
    if not _head(path).startswith(b'[Event "'):
        return not os.path.getsize(path)
    with open(path, "rb") as file:
        # A game is its tags and its moves, each followed by a blank line.
        pieces = file.read(_MOST_BROADCAST_BYTES).split(b"\n\n")
        is_whole = not file.read(1) and not pieces.pop()
    return is_whole and all(tags.endswith(BROADCAST_TAG.encode()) for tags in pieces[::2])


def _head(path: str | os.PathLike[str]) -> bytes:
    if not os.path.isfile(path):  # Reading a pipe or a terminal would wait.
        return b""
    with open(path, "rb") as file:
        return file.read(_HEAD_BYTES)
