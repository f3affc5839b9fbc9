"""Sets of placements of the two kings, as 4,096-bit numbers, so that one operation moves all of them."""

from functools import cache, lru_cache

import chess

from arbiter.rules.dead_position.geometry import Squares, squares_in

KingPairs = int
"""Bit `64 * white + black` stands for the white king on `white` and the black king on `black`."""

_EVERY_WHITE_SQUARE = ((1 << 4096) - 1) // chess.BB_ALL


@lru_cache(maxsize=2048)
def king_on(color: chess.Color, squares: Squares) -> KingPairs:
    """All placements with this king on one of `squares`, and the other anywhere."""
    if color:
        return sum(_white_king_on_rank(rank, squares >> 8 * rank & 255) for rank in range(8))
    return squares * _EVERY_WHITE_SQUARE


@cache
def _white_king_on_rank(rank: int, files: int) -> KingPairs:
    return sum(chess.BB_ALL << 64 * (8 * rank + file) for file in squares_in(files))


@cache
def kings_apart() -> KingPairs:
    """The placements in which the kings do not touch."""
    return sum(
        (chess.BB_ALL ^ around ^ 1 << square) << 64 * square for square, around in enumerate(chess.BB_KING_ATTACKS)
    )


@cache
def _off_edges(color: chess.Color) -> tuple[KingPairs, ...]:
    edges = chess.BB_FILE_A, chess.BB_FILE_H, chess.BB_RANK_1, chess.BB_RANK_8
    return tuple(king_on(color, chess.BB_ALL ^ edge) for edge in edges)


def king_step(color: chess.Color, pairs: KingPairs) -> KingPairs:
    """The placements after one step of this king, on an empty board."""
    off_a, off_h, off_first, off_last = _off_edges(color)
    file, rank = (64, 512) if color else (1, 8)
    beside = (pairs & off_a) >> file | (pairs & off_h) << file
    row = beside | pairs
    return beside | (row & off_first) >> rank | (row & off_last) << rank


def squares_of(color: chess.Color, pairs: KingPairs) -> Squares:
    """Where this king stands in any of the placements."""
    if color:
        return sum(1 << square for square in range(64) if pairs >> 64 * square & chess.BB_ALL)
    for half in (2048, 1024, 512, 256, 128, 64):
        pairs = pairs >> half | pairs & (1 << half) - 1
    return pairs
