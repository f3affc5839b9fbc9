"""Writes viriformat: for each game a position of 32 bytes, a move and a score for each ply, and four zero bytes.

Scores and results are from White's side. The format's moves are our move codes as they are.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from arbiter.formats.training.game import TrainingGame
from arbiter.formats.training.pieces import code_table, en_passant_square, letters_by_square, packed
from arbiter.rules.board import Board
from arbiter.rules.boards.move_codes import token_of

_PIECES = code_table(dict(zip("PNBRQKCpnbrqkc", (*range(7), *range(8, 15)), strict=True)))
_POSITION = struct.Struct("<Q16sBBHhBx")
_NO_SQUARE = 64


class ViriformatWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def add(self, game: TrainingGame) -> int:
        """Write a game. Every move needs a score, so each unbroken run of scored moves becomes a game of its own."""
        board, written = game.board, 0
        for start, end in _scored_runs(game.scores):
            for move in game.moves[len(board.moves) : start]:
                board.play(token_of(move))
            scores = game.scores[start:end]
            blacks = slice(int(board.turn), None, 2)
            scores[blacks] = [-(score or 0) for score in scores[blacks]]
            plies: list[int | None] = [0] * (2 * len(scores))
            plies[::2], plies[1::2] = game.moves[start:end], scores
            self._file.write(_position(board, game.result) + struct.pack(f"<{'Hh' * len(scores)}4x", *plies))
            written += len(scores)
        return written

    def finish(self) -> None:
        """Nothing is held back."""


def _scored_runs(scores: list[int | None]) -> Iterator[tuple[int, int]]:
    start, scores = 0, [*scores, None]
    while start < len(scores):
        if (gap := scores.index(None, start)) > start:
            yield start, gap
        start = gap + 1


def _position(board: Board, result: int) -> bytes:
    pieces, passed = packed("".join(letters_by_square(board)), _PIECES), en_passant_square(board)
    turn_and_passed = (not board.turn) << 7 | (_NO_SQUARE if passed is None else passed)
    counters = min(board.halfmove_clock, 0xFF), min(board.fullmove_number, 0xFFFF)
    return _POSITION.pack(board.bitboards.occupied, pieces, turn_and_passed, *counters, 0, result + 1)
