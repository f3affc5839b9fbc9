"""The test, made after every move, of whether a position is worth a search.

It only guesses: a wrong True wastes a search, and a wrong False lets a dead game go on. Dead positions come in three
shapes (a wall of pawns, a caged king, a forced ending), and each has a test of a few operations before a dearer one.
"""

import chess
from chess import BB_KING_ATTACKS, BISHOP, KING, KNIGHT, ROOK

from arbiter.rules.dead_position.geometry import STEPS, Squares, flood_fill, pawn_attacks, straight_attacks
from arbiter.rules.dead_position.mate_conditions import lacks_material
from arbiter.rules.dead_position.move_generator import PositionTuple, from_board, successors
from arbiter.rules.dead_position.reach import reach_of

_EDGE = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H
_MOBILE_ROOK_SQUARES = 6
_CONFINED_KING_SQUARES = 3
_FORCED_CHOICES = 2
_FORCED_PLIES = 4


def may_be_dead(board: chess.Board, plies: int) -> bool:
    """Whether `is_dead` is worth its cost, so many plies into a game. Nearly always False, and then quickly."""
    # Walls and cages are built by pawn moves and captures: look after those, their replies, and at a game's start.
    if board.halfmove_clock < 2 or plies < 2:
        black, white = board.occupied_co
        pawns = board.pawns
        blocked_pawns = (pawns & white) << 8 & pawns & black
        if blocked_pawns and _may_be_blocked(board, blocked_pawns):
            return True
    us = board.occupied_co[board.turn]
    king = board.kings & us
    if not king & _EDGE:
        return False
    around = BB_KING_ATTACKS[king.bit_length() - 1]
    if us & ~board.pawns == king:
        steps = around & ~(us | BB_KING_ATTACKS[(board.kings ^ king).bit_length() - 1])
        cramped = steps.bit_count() < 2 or steps & board.occupied
    else:
        cramped = around & (board.occupied ^ us) and board.is_check()
    return _is_forced_to_end(from_board(board), _FORCED_PLIES) if cramped else False


def _may_be_blocked(board: chess.Board, blocked_pawns: Squares) -> bool:
    """`rams` are the black pawns that stand against white ones."""
    black, white = board.occupied_co
    pawns, empty = board.pawns, ~board.occupied
    free = ((pawns & white) << 8 & empty).bit_count() + ((pawns & black) >> 8 & empty).bit_count()
    if (
        free <= blocked_pawns.bit_count() + 1
        and not _has_mobile_rook(board)
        and not _can_attack_blocked_pawns(board, blocked_pawns | blocked_pawns >> 8)
        and (not free or _has_fixed_pieces(board))
    ):
        return True
    pieces = ~(empty | pawns)
    return ((pieces & white).bit_count() < 3 and _is_confined(board, chess.WHITE)) or (
        (pieces & black).bit_count() < 3 and _is_confined(board, chess.BLACK)
    )


def _has_mobile_rook(board: chess.Board) -> bool:
    """The commonest sign of life, and the quickest to see."""
    heavy = board.rooks | board.queens
    return bool(heavy) and straight_attacks(heavy.bit_length() - 1, board.occupied).bit_count() > _MOBILE_ROOK_SQUARES


def _can_attack_blocked_pawns(board: chess.Board, blocked_pawns: Squares) -> bool:
    """Whether something can plainly get at the pawns that block each other."""
    pawns, empty = board.pawns, chess.BB_ALL ^ board.occupied
    guarded = [0, 0]
    for kind, pieces in _pieces(board):
        for color in chess.COLORS:
            if ours := pieces & board.occupied_co[color]:
                steps = STEPS[kind]
                if steps(flood_fill(kind, ours, empty)) & blocked_pawns & ~board.occupied_co[color]:
                    return True
                guarded[color] |= steps(ours & ~steps(empty))
    for color in chess.COLORS:
        us, them = board.occupied_co[color], board.occupied_co[not color]
        closed = pawns & us | pawn_attacks(pawns & them, not color) | guarded[not color]
        if flood_fill(KING, board.kings & us, ~closed) & blocked_pawns & them:
            return True
    return False


def _has_fixed_pieces(board: chess.Board) -> bool:
    return bool(reach_of(from_board(board)).fixed)


def _is_confined(board: chess.Board, color: chess.Color) -> bool:
    """Whether pawns shut in a side's king, so that it cannot be got at, or may run out of moves."""
    us = board.occupied_co[color]
    king = board.kings & us
    if not king & _EDGE:
        return False
    open_squares = ~(us & board.pawns | pawn_attacks(board.pawns & ~us, not color))
    steps = BB_KING_ATTACKS[king.bit_length() - 1] & open_squares
    if (steps & ~us).bit_count() >= _CONFINED_KING_SQUARES:
        return False
    if any(pieces & us and STEPS[kind](pieces & us) & ~us for kind, pieces in _pieces(board)):
        return not steps and _has_fixed_pieces(board)
    return flood_fill(KING, king, open_squares & ~us).bit_count() <= _CONFINED_KING_SQUARES


def _pieces(board: chess.Board) -> tuple[tuple[int, Squares], ...]:
    return (ROOK, board.rooks | board.queens), (KNIGHT, board.knights), (BISHOP, board.bishops | board.queens)


def _is_forced_to_end(position: PositionTuple, plies: int) -> bool:
    """Whether a few forced moves lead only to the end of play or to bare material."""
    children = successors(position)
    if len(children) > _FORCED_CHOICES or (children and not plies):
        return False
    return all(
        (lacks_material(child, chess.WHITE) and lacks_material(child, chess.BLACK))
        or _is_forced_to_end(child, plies - 1)
        for child in children
    )
