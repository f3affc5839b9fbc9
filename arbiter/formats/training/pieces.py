"""Packs a position's pieces as all the binary formats do: four bits for each, by ascending square, the low bits first.

The work is done on the text of the FEN, by methods of `str`, which is several times as fast as a loop over the pieces.
"""

from collections.abc import Mapping

import chess

from arbiter.rules.board import Board

_EMPTY = "."
_SPREAD = str.maketrans({str(count): _EMPTY * count for count in range(1, 9)})


def code_table(codes: Mapping[str, int]) -> bytes:
    """Make the table for `packed` from the number that a format has for each letter."""
    return bytes.maketrans("".join(codes).encode(), "".join(f"{code:x}" for code in codes.values()).encode())


def packed(letters: str, table: bytes) -> bytes:
    """Pack pieces that are listed by ascending square into 16 bytes. Marks of ranks and empty squares are skipped."""
    digits = letters.encode().translate(table, b"12345678/.")
    return int(digits[::-1], 16).to_bytes(16, "little")


def from_first_rank(placement: str) -> str:
    """Put the ranks of a FEN's first field in ascending order."""
    return "".join(placement.split("/")[::-1])


def letters_by_square(board: Board, *, castling: bool = True) -> list[str]:
    """List the FEN's letter for each square. With `castling`, a rook that may castle is `C` or `c`."""
    letters = list(from_first_rank(board.fen().partition(" ")[0]).translate(_SPREAD))
    if castling:
        for square in chess.scan_forward(board.bitboards.clean_castling_rights()):
            letters[square] = "C" if letters[square] == "R" else "c"
    return letters


def en_passant_square(board: Board) -> int | None:
    """Give the square only if a pawn may take there. Binpack's readers count a pawn's moves on that condition."""
    return board.bitboards.ep_square if board.bitboards.has_legal_en_passant() else None
