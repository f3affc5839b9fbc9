"""Writes Stockfish's binpack. Scores and results are from the side to move.

A file is a row of chunks, and a chunk is a row of *chains*. A chain has positions that follow each other in a game. Its
*stem* holds the first in full, with its move and score. Each later one is implied by the move before it, and has only
a few bits: which of the mover's pieces moves, to which of its targets, and how the score has changed. Each number takes
the fewest bits that hold all its choices, so we must count the choices exactly as a reader does, or it misreads the
rest of the chunk. A position that is left out ends its chain.

Readers know only the castling of standard chess. So a Chess960 game is written without rights to castle, and a position
in which a side castles is left out.
"""

import struct
from functools import lru_cache
from typing import BinaryIO

import chess

from arbiter.formats.training.game import PositionFilter, TrainingGame, kept_positions
from arbiter.formats.training.pieces import code_table, en_passant_square, letters_by_square, packed
from arbiter.rules.board import Board
from arbiter.rules.boards.move_codes import CASTLING, EN_PASSANT, PLAIN, PROMOTION, parts_of

CHUNK_BYTES = 1 << 20
_MOST_LINKS = 2000  # Stockfish's tools have room for a chain of 10 KiB when they write a file again.
# `E` is a pawn that may be taken en passant, `C` and `c` may castle, and `m` is Black's king with Black to move.
_PIECES = code_table({letter: code for code, letter in enumerate("PpNnBbRrQqKkECcm")})
_KINDS = {PLAIN: 0, PROMOTION: 1, CASTLING: 2, EN_PASSANT: 3}
_STEM = struct.Struct(">Q16sHHHH")
_MOST_PLY = (1 << 14) - 1


class BinpackWriter:
    def __init__(self, file: BinaryIO, unwanted: PositionFilter) -> None:
        self._file, self._unwanted, self._chunk = file, unwanted, bytearray()

    def add(self, game: TrainingGame) -> int:
        board, castling = game.board, not game.board.variant.shuffled_start
        stem, bits, width, links = b"", 0, 0, 0
        written, next_index, last_score = 0, -1, 0
        for index, move, score in kept_positions(game, self._unwanted):
            if not castling and parts_of(move)[3] == CASTLING:
                continue
            if index == next_index and links < _MOST_LINKS:
                move_bits, move_width = _move_bits(board, move, castling)
                # The last score was the opponent's, so the sum is the change.
                score_bits, score_width = _change_bits(score + last_score)
                bits = (bits << move_width | move_bits) << score_width | score_bits
                width, links = width + move_width + score_width, links + 1
            else:
                self._add_chain(stem, links, bits, width)
                stem, bits, width, links = _stem(board, move, score, game.result, castling), 0, 0, 0
            written, next_index, last_score = written + 1, index + 1, score
        self._add_chain(stem, links, bits, width)
        return written

    def finish(self) -> None:
        """Write the chunk that was begun."""
        if self._chunk:
            self._file.write(b"BINP" + len(self._chunk).to_bytes(4, "little") + self._chunk)
            self._chunk.clear()

    def _add_chain(self, stem: bytes, links: int, bits: int, width: int) -> None:
        if stem:
            self._chunk += stem + links.to_bytes(2, "big") + (bits << -width % 8).to_bytes((width + 7) // 8, "big")
            if len(self._chunk) >= CHUNK_BYTES:
                self.finish()


def _folded(number: int) -> int:
    """Map 0, -1, 1, -2 and so on to 0, 1, 2, 3. A number that overflows 16 bits wraps, as it does in the readers."""
    number = (number + 0x8000) % 0x10000 - 0x8000
    return 2 * number if number >= 0 else -2 * number - 1


def _stem(board: Board, move: int, score: int, result: int, castling: bool) -> bytes:
    letters = letters_by_square(board, castling=castling)
    if (passed := en_passant_square(board)) is not None:
        letters[passed - 8 if board.turn else passed + 8] = "E"
    pieces = "".join(letters) if board.turn else "".join(letters).replace("k", "m")
    origin, target, piece, kind = parts_of(move)
    ply = 2 * (board.fullmove_number - 1) + (not board.turn)
    return _STEM.pack(
        board.bitboards.occupied,
        packed(pieces, _PIECES),
        _KINDS[kind] << 14 | origin << 8 | target << 2 | piece,
        _folded(score),
        _folded(result if board.turn else -result) << 14 | min(ply, _MOST_PLY),
        min(board.halfmove_clock, 0xFF),  # The field has two bytes, but nnue-pytorch keeps only one.
    )


@lru_cache(maxsize=1 << 12)
def _change_bits(change: int) -> tuple[int, int]:
    """Give a change of score and its width, in groups of four bits, the lowest first. A fifth says that more follow."""
    rest, bits, width = _folded(change), 0, 0
    while rest or not width:
        bits, width, rest = bits << 5 | (rest > 15) << 4 | rest & 15, width + 5, rest >> 4
    return bits, width


def _move_bits(board: Board, move: int, castling: bool) -> tuple[int, int]:
    """Give the index of the piece and then that of its target, and their width."""
    origin, target, piece, kind = parts_of(move)
    ours = board.bitboards.occupied_co[board.turn]
    targets = _targets(board, origin) & ~ours
    choice, choices = (targets & (1 << target) - 1).bit_count(), targets.bit_count()
    if kind == PROMOTION:
        choice, choices = 4 * choice + piece, 4 * choices
    elif castling and board.bitboards.kings >> origin & 1:
        # Each right to castle is a choice after the king's steps, the long one first, even if its way is not free.
        rooks = board.bitboards.clean_castling_rights() & ours
        if kind == CASTLING:
            choice = choices + (rooks & (1 << target) - 1).bit_count()
        choices += rooks.bit_count()
    width = (choices - 1).bit_length()
    return (ours & (1 << origin) - 1).bit_count() << width | choice, (ours.bit_count() - 1).bit_length() + width


def _targets(board: Board, origin: int) -> int:
    """Give the squares that a piece reaches, whether or not its own side holds them or its king would be safe."""
    sets, square = board.bitboards, 1 << origin
    occupied = sets.occupied
    if sets.pawns & square:
        passed = en_passant_square(board)
        takeable = occupied if passed is None else occupied | 1 << passed
        one = (square << 8 if board.turn else square >> 8) & ~occupied
        two = (one << 8 & chess.BB_RANK_4 if board.turn else one >> 8 & chess.BB_RANK_5) & ~occupied
        return one | two | chess.BB_PAWN_ATTACKS[board.turn][origin] & takeable
    if sets.knights & square:
        return chess.BB_KNIGHT_ATTACKS[origin]
    if sets.kings & square:
        return chess.BB_KING_ATTACKS[origin]
    reached = 0
    if not sets.rooks & square:
        reached = chess.BB_DIAG_ATTACKS[origin][chess.BB_DIAG_MASKS[origin] & occupied]
    if not sets.bishops & square:
        reached |= chess.BB_RANK_ATTACKS[origin][chess.BB_RANK_MASKS[origin] & occupied]
        reached |= chess.BB_FILE_ATTACKS[origin][chess.BB_FILE_MASKS[origin] & occupied]
    return reached
