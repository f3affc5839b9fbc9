"""Writing small Polyglot books."""

import struct

import chess
from chess.polyglot import zobrist_hash


def write_book(path, *lines):
    """Each line is moves in SAN, without castling. A move's weight is the number of lines that have it."""
    weights = {}
    for line in lines:
        board = chess.Board()
        for san in line.split():
            key, move = zobrist_hash(board), board.push_san(san)
            entry = key, move.from_square << 6 | move.to_square
            weights[entry] = weights.get(entry, 0) + 1
    path.write_bytes(b"".join(struct.pack(">QHH4x", *entry, weight) for entry, weight in sorted(weights.items())))
    return str(path)
