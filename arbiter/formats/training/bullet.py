"""Writes the two formats of the bullet trainer, which hold positions and no moves."""

import struct
from typing import BinaryIO

from arbiter.formats.training.game import PositionFilter, TrainingGame, kept_positions
from arbiter.formats.training.pieces import code_table, from_first_rank, packed

_CODES = (*range(6), *range(8, 14))  # The mover's pieces come first.
_WHITE_TO_MOVE = code_table(dict(zip("PNBRQKpnbrqk", _CODES, strict=True)))
_BLACK_TO_MOVE = code_table(dict(zip("pnbrqkPNBRQK", _CODES, strict=True)))
_AFTER_OCCUPANCY = struct.Struct("<16shBBB3x")
_OTHER_SIDE = 56  # Flipping these bits of a square's number gives the square as the other side sees it.


class _Writer:
    def __init__(self, file: BinaryIO, unwanted: PositionFilter) -> None:
        self._file, self._unwanted = file, unwanted

    def finish(self) -> None:
        """Nothing is held back."""


class BulletTextWriter(_Writer):
    """Each line is `FEN | score | result`, both from White's side."""

    def add(self, game: TrainingGame) -> int:
        board, result = game.board, f"{(game.result + 1) / 2:.1f}"
        lines = [
            f"{board.fen()} | {score if board.turn else -score} | {result}\n"
            for _, _, score in kept_positions(game, self._unwanted)
        ]
        self._file.write("".join(lines).encode())
        return len(lines)


class BulletformatWriter(_Writer):
    """Each position has 32 bytes, and all of it is as the side to move sees it: for Black, the ranks are flipped."""

    def add(self, game: TrainingGame) -> int:
        board, bitboards, records = game.board, game.board.bitboards, []
        for _, _, score in kept_positions(game, self._unwanted):
            placement, (black, white), kings = board.fen().partition(" ")[0], bitboards.occupied_co, bitboards.kings
            # Each king's square is stored as its own side sees it.
            white_king, black_king = (kings & white).bit_length() - 1, ((kings & black).bit_length() - 1) ^ _OTHER_SIDE
            if board.turn:
                occupancy = (white | black).to_bytes(8, "little")
                pieces = packed(from_first_rank(placement), _WHITE_TO_MOVE)
                rest = _AFTER_OCCUPANCY.pack(pieces, score, 1 + game.result, white_king, black_king)
            else:
                # A byte is a rank, so the other byte order flips the ranks. A FEN has them in that order already.
                occupancy, pieces = (white | black).to_bytes(8, "big"), packed(placement, _BLACK_TO_MOVE)
                rest = _AFTER_OCCUPANCY.pack(pieces, score, 1 - game.result, black_king, white_king)
            records.append(occupancy + rest)
        self._file.write(b"".join(records))
        return len(records)
