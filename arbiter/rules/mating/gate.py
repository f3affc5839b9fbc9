"""The cheap test, made after every move, of whether a position is worth a search."""

import chess


def may_be_dead(board: chess.Board) -> bool:
    pawns = board.pawns
    locked = (pawns & board.occupied_co[chess.WHITE]) << 8 & pawns & board.occupied_co[chess.BLACK]
    return locked.bit_count() >= 3 and locked.bit_count() * 2 == pawns.bit_count()
