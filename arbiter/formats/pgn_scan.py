"""Cuts a PGN file of any size into tags and move text. It plays no move, so variants and null moves do no harm."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, cast

from msgspec import Struct

from arbiter.errors import InputError
from arbiter.textfile import decode_text, wide_encoding

MAX_GAME_CHARS = 16 * 1024 * 1024

# A value may hold bare quotes, or end in a bare backslash: python-chess and others do not escape them.
_TAG = re.compile(r'\s*\[\s*(\w{1,255})\s*["“](.{0,4096}?)["”]\s*\]')
_PLAIN_TAG = re.compile(r'\[(\w+) "([^"\\]*)"\]$')
_EVENT = '[Event "'
_ESCAPE = re.compile(r'\\(["\\])')
_COMMENT_MARK = re.compile(r"[{};]")
_ONCE_A_GAME = frozenset({"event", "white", "black"})
_BLANKS = " \t\n\0\x1a\xa0\ufeff"


class RawGame(Struct):
    line: int
    tags: dict[str, str]  # Names are in lower case.
    movetext: list[str]


def scan_games(file: io.BufferedReader, name: str) -> Iterator[RawGame]:
    """Text before the first tag comes as a game without tags."""
    game, size, in_comment = RawGame(1, {}, []), 0, False
    for number, line in _lines(file, name):
        size += len(line)
        if size > MAX_GAME_CHARS:
            raise InputError(f"{name}, line {game.line}: a game may have {MAX_GAME_CHARS:,} characters at most")
        if line[0] == "[" and (not in_comment or line.startswith(_EVENT)):
            in_comment = False
            tags, line = _leading_tags(line)
            for tag, value in tags:
                if game.movetext or (tag in _ONCE_A_GAME and tag in game.tags):
                    yield game
                    game, size = RawGame(number, {}, []), 0
                game.tags[tag] = value if value.isascii() else decode_text(value.encode("utf-8", "surrogateescape"))
            if line.startswith("[") and game.tags and not game.movetext:
                line = ""  # A broken tag must not cut the game in two.
        if line and (in_comment or line[0] != "%") and (game.movetext or not game.tags or line[0] != ";"):
            game.movetext.append(line)
            in_comment = _ends_in_comment(line, in_comment)
    yield game


def _leading_tags(line: str) -> tuple[list[tuple[str, str]], str]:
    if plain := _PLAIN_TAG.match(line):
        return [(plain[1].lower(), plain[2])], ""
    tags, end = [], 0
    while found := _TAG.match(line, end):
        tags.append((found[1].lower(), _ESCAPE.sub(r"\1", found[2])))
        end = found.end()
    return tags, line[end:].lstrip()


def _ends_in_comment(line: str, in_comment: bool) -> bool:
    if ";" not in line:
        opened, closed = line.rfind("{"), line.rfind("}")
        return in_comment if opened == closed else opened > closed
    for mark in _COMMENT_MARK.findall(line):
        if mark != ";":
            in_comment = mark == "{"
        elif not in_comment:
            break
    return in_comment


def _lines(file: io.BufferedReader, name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. Bytes that are not UTF-8 are left as surrogates."""
    try:
        data = _unpacked(file, name)
        wide = wide_encoding(data.peek(4)[:4])
        if not wide and b"\0" in data.peek(64)[:64]:
            raise InputError(f"{name} is not text, so it is not PGN")
        with io.TextIOWrapper(data, wide or "utf-8", "replace" if wide else "surrogateescape") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_GAME_CHARS + 1), ""), 1):
                # Joined files, and a runner that was killed while writing, leave a game's start in mid-line.
                start = line.rfind(_EVENT)
                if start > 0 and line.rstrip().endswith('"]'):
                    if before := line[:start].strip(_BLANKS):
                        yield number, before
                    line = line[start:]
                if line := line.strip(_BLANKS):
                    yield number, line
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {name}: {error}") from None


def _unpacked(file: io.BufferedReader, name: str) -> io.BufferedReader:
    head = file.peek(6)
    packed: IO[bytes] | io.BufferedIOBase
    if head.startswith(b"\x1f\x8b"):
        packed = gzip.GzipFile(fileobj=file)
    elif head.startswith(b"BZh"):
        packed = bz2.BZ2File(file)
    elif head.startswith(b"\xfd7zXZ"):
        packed = lzma.LZMAFile(file)  # noqa: SIM115 (closed with the text around it)
    elif head.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        members = [each for each in archive.namelist() if each.lower().endswith(".pgn") and "__MACOSX" not in each]
        if len(members) != 1:
            raise InputError(f"{name} holds {len(members)} PGN files; unpack the one that you want")
        packed = archive.open(members[0])
    elif head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18", b"7z\xbc\xaf")):
        raise InputError(f"{name} is packed with Zstandard or 7-Zip; unpack it first")
    else:
        return file
    return io.BufferedReader(cast(io.RawIOBase, packed))
