"""Reads the moves of a position from a Polyglot file, which stays on disk."""

import struct
from bisect import bisect_left
from collections.abc import Sequence
from hashlib import sha256

import chess
from chess.polyglot import zobrist_hash

from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile

_ENTRY = struct.Struct(">QHH4x")  # An entry is a position's key, a move and a weight. Entries are sorted by key.


def weighted_move(choices: Sequence[tuple[chess.Move, int]], number: int) -> chess.Move:
    """Pick a move by a large random number, each with a chance in proportion to its weight."""
    remaining = number % sum(weight for _, weight in choices)
    return next(move for move, weight in choices if (remaining := remaining - weight) < 0)


class PolyglotFile:
    """Its methods raise InputError for a damaged file, where python-chess's reader would pass over the damage."""

    def __init__(self, file: BookFile) -> None:
        self._file = file
        self._count, spare_bytes = divmod(file.size(), _ENTRY.size)
        if spare_bytes:
            raise InputError(f"{file.path}: entry {self._count + 1} is cut short, or this is not a Polyglot book")

    def digest(self) -> str:
        """Hash the content, which takes reading all of it."""
        content, length = sha256(), 0
        while chunk := self._file.read(length, 1 << 18):
            content.update(chunk)
            length += len(chunk)
        return content.hexdigest()

    def moves(self, position: chess.Board) -> list[tuple[chess.Move, int]]:
        """List a position's moves with their weights, in the order of the file."""
        choices = []
        wanted = zobrist_hash(position)
        first = bisect_left(range(self._count), wanted, key=lambda index: self._read(index)[0])
        for index in range(first, self._count):
            key, code, weight = self._read(index)
            if key != wanted:
                break
            if code and weight:  # A zero in either field marks a deleted move.
                choices.append((self._decode(position, code, index), weight))
        return choices

    def _read(self, index: int) -> tuple[int, ...]:
        data = self._file.read(index * _ENTRY.size, _ENTRY.size)
        if len(data) < _ENTRY.size:
            raise InputError(f"{self._file.path}: the book has changed since the run began")
        return _ENTRY.unpack(data)

    def _decode(self, position: chess.Board, code: int, index: int) -> chess.Move:
        """Decode a move. That needs the position, as e1a1 is castling only if a king stands on e1."""
        promotion = ("", "n", "b", "r", "q", "?", "?", "?")[code >> 12 & 7]
        text = chess.SQUARE_NAMES[code >> 6 & 63] + chess.SQUARE_NAMES[code & 63] + promotion
        try:
            return position.parse_uci(text)
        except ValueError:
            raise InputError(f'{self._file.path}: entry {index + 1}: "{text}" is illegal in {position.fen()}') from None
