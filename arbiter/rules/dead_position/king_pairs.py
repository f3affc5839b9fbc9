"""Sets of king pairs, a pair being one square for the white king and one for the black king.

The region search has to follow both kings exactly, and there are 64 * 64 pairs of squares. A set of pairs is therefore
kept as one integer of 4,096 bits, in which a few shifts move a king in all pairs at once. The integer consists of 64
bitboards, one for each square of the white king, and each holds the squares of the black king.
"""

from functools import cache, lru_cache

import chess
from chess import scan_reversed

from arbiter.rules.dead_position.geometry import Squares

KingPairs = int
"""A set in which bit `64 * white + black` stands for the white king on `white` and the black king on `black`."""

# This has the lowest bit of each of the 64 bitboards set, so multiplying by it copies a bitboard into all of them.
_EVERY_WHITE_SQUARE = ((1 << 4096) - 1) // chess.BB_ALL


@lru_cache(maxsize=2048)
def king_on(color: chess.Color, squares: Squares) -> KingPairs:
    """Return all pairs in which the king of this colour is on one of `squares`, and the other king is anywhere."""
    if color:
        return sum(_white_king_on_rank(rank, squares >> 8 * rank & 255) for rank in range(8))
    return squares * _EVERY_WHITE_SQUARE


@cache
def _white_king_on_rank(rank: int, files: int) -> KingPairs:
    """Return all pairs in which the white king is on this rank and on one of the files whose bits are set."""
    return sum(chess.BB_ALL << 64 * (8 * rank + file) for file in scan_reversed(files))


@cache
def kings_apart() -> KingPairs:
    """Return the pairs in which the kings are neither on one square nor next to each other."""
    return sum(
        (chess.BB_ALL ^ around ^ 1 << square) << 64 * square for square, around in enumerate(chess.BB_KING_ATTACKS)
    )


@cache
def _off_edges(color: chess.Color) -> tuple[KingPairs, ...]:
    """Return the pairs in which this king is not on the a-file, the h-file, the first rank and the last rank."""
    edges = chess.BB_FILE_A, chess.BB_FILE_H, chess.BB_RANK_1, chess.BB_RANK_8
    return tuple(king_on(color, chess.BB_ALL ^ edge) for edge in edges)


def king_step(color: chess.Color, pairs: KingPairs) -> KingPairs:
    """Return the pairs that follow from one step of this king, on an empty board."""
    off_a, off_h, off_first, off_last = _off_edges(color)
    file, rank = (64, 512) if color else (1, 8)
    beside = (pairs & off_a) >> file | (pairs & off_h) << file
    row = beside | pairs
    return beside | (row & off_first) >> rank | (row & off_last) << rank


def squares_of(color: chess.Color, pairs: KingPairs) -> Squares:
    """Return the squares on which this king stands in any of the pairs."""
    if color:
        return sum(1 << square for square in range(64) if pairs >> 64 * square & chess.BB_ALL)
    # Folding the integer in half six times gives the union of its 64 bitboards.
    for half in (2048, 1024, 512, 256, 128, 64):
        pairs = pairs >> half | pairs & (1 << half) - 1
    return pairs
