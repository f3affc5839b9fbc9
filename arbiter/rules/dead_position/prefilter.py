"""The quick test, made after every move, of whether a position is worth examining for being dead.

A proof takes milliseconds, and refereeing a move takes microseconds, so nearly all positions must be passed over. Dead
positions come in three kinds: a wall of blocked pawns, a king that is confined by pawns, and a few forced moves that
end in stalemate or insufficient material. Each kind has a test of a few operations, followed by a costlier one.

The prefilter only guesses, and never ends a game. A wrong True wastes a search. A wrong False lets a dead game go on,
which nobody can then win on the board.
"""

import chess
from chess import BB_KING_ATTACKS, BISHOP, KING, KNIGHT, ROOK

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.dead_position.geometry import STEPS, Squares, flood_fill, pawn_attacks, straight_attacks
from arbiter.rules.dead_position.mate_conditions import lacks_material
from arbiter.rules.dead_position.move_generator import PositionTuple, from_board, successors
from arbiter.rules.dead_position.reach import reach_of

_EDGE = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H
_MOBILE_ROOK_SQUARES = 6
_CONFINED_KING_SQUARES = 3
_FORCED_CHOICES = 2
_FORCED_PLIES = 4


def may_be_dead(board: Bitboards, plies: int) -> bool:
    """Return whether `is_dead` is worth calling for this position, which is `plies` half-moves into its game."""
    # Only a pawn move or a capture completes a wall or confines a king. So these two kinds are looked for after such a
    # move, after the reply to it, and at the start of a game.
    if board.halfmove_clock < 2 or plies < 2:
        black, white = board.occupied_co
        pawns = board.pawns
        blocked_pawns = (pawns & white) << 8 & pawns & black
        if blocked_pawns and _may_be_blocked(board, blocked_pawns):
            return True
    # Forced moves are followed only if the king is at an edge and short of room: either its side has nothing else but
    # pawns, or it is in check with an enemy piece next to it.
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


def _may_be_blocked(board: Bitboards, blocked_pawns: Squares) -> bool:
    """Return whether there seems to be a pawn wall or a confined king.

    `blocked_pawns` are the black pawns that stand directly in front of a white one.
    """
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


def _has_mobile_rook(board: Bitboards) -> bool:
    """Return whether one rook or queen has many moves, which is the commonest and cheapest sign of a live position."""
    heavy = board.rooks | board.queens
    return bool(heavy) and straight_attacks(heavy.bit_length() - 1, board.occupied).bit_count() > _MOBILE_ROOK_SQUARES


def _can_attack_blocked_pawns(board: Bitboards, blocked_pawns: Squares) -> bool:
    """Return whether a piece or a king can plainly get to attack a blocked pawn of the other side."""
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


def _has_fixed_pieces(board: Bitboards) -> bool:
    return bool(reach_of(from_board(board)).fixed)


def _is_confined(board: Bitboards, color: chess.Color) -> bool:
    """Return whether pawns shut in this side's king, so that it cannot be attacked or may run out of moves."""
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


def _pieces(board: Bitboards) -> tuple[tuple[int, Squares], ...]:
    """Return the pieces of both sides by the way that they move. A queen counts as a rook and as a bishop."""
    return (ROOK, board.rooks | board.queens), (KNIGHT, board.knights), (BISHOP, board.bishops | board.queens)


def _is_forced_to_end(position: PositionTuple, plies: int) -> bool:
    """Return whether every line ends play or leaves insufficient material within `plies`, with few choices."""
    children = successors(position)
    if len(children) > _FORCED_CHOICES or (children and not plies):
        return False
    return all(
        (lacks_material(child, chess.WHITE) and lacks_material(child, chess.BLACK))
        or _is_forced_to_end(child, plies - 1)
        for child in children
    )
