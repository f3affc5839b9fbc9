"""Polyglot books: each opening is a seeded walk through the book, by its weights."""

import struct
from bisect import bisect_left
from hashlib import sha256

import chess
from chess.polyglot import zobrist_hash

from arbiter.errors import InputError
from arbiter.formats.book_file import BookFile
from arbiter.play.spec import Opening
from arbiter.rules.variant import Variant
from arbiter.tournament.seeded_hash import seeded_number

_ENTRY = struct.Struct(">QHH4x")  # Position, move, weight. Entries are sorted by position.


class PolyglotLines:
    size: int | None = None

    def __init__(self, file: BookFile, variant: Variant, plies: int | None, seed: int) -> None:
        self._file = file
        self._variant = variant
        self._plies = plies
        self._seed = seed
        content, length = sha256(), 0
        for chunk in file.chunks():
            content.update(chunk)
            length += len(chunk)
        self.fingerprint = content.hexdigest()
        self._count, spare_bytes = divmod(length, _ENTRY.size)
        if spare_bytes:
            raise InputError(f"{file.path}: entry {self._count + 1} is cut short, or this is not a Polyglot book")
        self._absent_side = self._find_absent_side()

    def _find_absent_side(self) -> chess.Color | None:
        """A repertoire holds the moves of one side only."""
        board = self._variant.position()
        has_white, has_black = bool(self._book_moves(board)), bool(self._moves_into_book(board))
        if not (has_white or has_black):
            raise InputError(f"{self._file.path}: no line begins at the start position; is this a Polyglot book?")
        return None if has_white and has_black else chess.BLACK if has_white else chess.WHITE

    def entry(self, number: int) -> Opening:
        board = self._variant.position()
        moves: list[str] = []
        seen: set[int] = set()
        # A book may lead round in a circle, so a line ends where a position comes back.
        while len(moves) != self._plies and (key := zobrist_hash(board)) not in seen:
            seen.add(key)
            choices = self._moves_into_book(board) if board.turn == self._absent_side else self._book_moves(board)
            if not choices:
                break
            ticket = seeded_number(self._seed, "polyglot", number, len(moves)) % sum(weight for _, weight in choices)
            for move, weight in choices:
                ticket -= weight
                if ticket < 0:
                    moves.append(move.uci())
                    board.push(move)
                    break
        return Opening(moves=tuple(moves))

    def _moves_into_book(self, board: chess.Board) -> list[tuple[chess.Move, int]]:
        """The moves to which the book has an answer, all of one weight."""
        choices = []
        for move in sorted(board.legal_moves, key=chess.Move.uci):
            board.push(move)
            if self._book_moves(board):
                choices.append((move, 1))
            board.pop()
        return choices

    def _book_moves(self, board: chess.Board) -> list[tuple[chess.Move, int]]:
        choices = []
        key = zobrist_hash(board)
        first = bisect_left(range(self._count), key, key=lambda place: self._read(place)[0])
        for place in range(first, self._count):
            position, code, weight = self._read(place)
            if position != key:
                break
            if code and weight:  # A zero in either marks a deleted move.
                choices.append((self._decode(board, code, place), weight))
        return choices

    def _read(self, place: int) -> tuple[int, ...]:
        data = self._file.read(place * _ENTRY.size, _ENTRY.size)
        if len(data) < _ENTRY.size:
            raise InputError(f"{self._file.path}: the book has changed since the run began")
        return _ENTRY.unpack(data)

    def _decode(self, board: chess.Board, code: int, place: int) -> chess.Move:
        """Against the board: e1a1 is castling only if a king stands on e1."""
        promotion = ("", "n", "b", "r", "q", "?", "?", "?")[code >> 12 & 7]
        text = chess.SQUARE_NAMES[code >> 6 & 63] + chess.SQUARE_NAMES[code & 63] + promotion
        try:
            return board.parse_uci(text)
        except ValueError:
            raise InputError(f'{self._file.path}: entry {place + 1}: "{text}" is illegal in {board.fen()}') from None

    def close(self) -> None:
        self._file.close()
