"""The quick test, made after every move, of whether a position is worth examining for being dead.

A proof takes milliseconds, and refereeing a move takes microseconds, so nearly all positions must be passed over. Dead
positions come in four kinds: a wall of blocked pawns, a king that is confined by pawns, a side that is short of moves,
and a few forced moves that end in stalemate or insufficient material. Each kind has a test of a few operations,
followed by a costlier one.

The prefilter only guesses, and never ends a game. A wrong True wastes a search. A wrong False lets a dead game go on,
which nobody can then win on the board.
"""

import chess
from chess import BB_KING_ATTACKS, BISHOP, KING, KNIGHT, ROOK

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.dead_position.exhaustive_search import explore, never_mates
from arbiter.rules.dead_position.geometry import STEPS, Squares, flood_fill, pawn_attacks, straight_attacks
from arbiter.rules.dead_position.move_generator import from_board
from arbiter.rules.dead_position.reach import has_fixed_pieces

_EDGE = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H
_AROUND_EDGE_SQUARE = {1 << square: BB_KING_ATTACKS[square] for square in chess.scan_forward(_EDGE)}
_MOBILE_ROOK_SQUARES = 6
_CONFINED_KING_SQUARES = 3
_FORCED_CHOICES = 2
_FORCED_MOVES = 30
_FEW_PAWN_MOVES = 2
_FEW_MOVES = 2
_TRIAL_CHOICES = 12
_TRIAL_MOVES = 300


def may_be_dead(board: Bitboards, plies: int) -> bool:
    """Return whether `is_dead` is worth calling for this position, which is `plies` half-moves into its game."""
    sides, pawns = board.occupied_co, board.pawns
    # Only a pawn move or a capture completes a wall or takes a side's moves away for good. So such positions are looked
    # for after that move, after the reply to it, and at the start of a game.
    if board.halfmove_clock < 2 or plies < 2:
        black, white = sides
        blocked_pawns = (pawns & white) << 8 & pawns & black
        if blocked_pawns and _may_be_blocked(board, black, white, blocked_pawns):
            return True
    # Forced moves are followed only if the king is at an edge and short of room: either its side has nothing else but
    # pawns, or it is in check with an enemy piece next to it.
    turn = board.turn
    us = sides[turn]
    king = board.kings & us
    if king not in _AROUND_EDGE_SQUARE:
        return False
    around = _AROUND_EDGE_SQUARE[king]
    if us & pawns | king == us:
        steps = around & ~(us | BB_KING_ATTACKS[(board.kings ^ king).bit_length() - 1])
        cramped = steps.bit_count() < 2 or steps & board.occupied
    else:
        cramped = around & sides[not turn] and board.is_check()
    return never_mates(board, _FORCED_MOVES, _FORCED_CHOICES) if cramped else False


def _may_be_blocked(board: Bitboards, black: Squares, white: Squares, blocked_pawns: Squares) -> bool:
    """Return whether there seems to be a pawn wall, a confined king, or a side that is short of moves.

    `blocked_pawns` are the black pawns that stand directly in front of a white one.
    """
    pawns, empty, blocked = board.pawns, chess.BB_ALL ^ black ^ white, blocked_pawns.bit_count()
    white_pawns, black_pawns = pawns & white, pawns & black
    white_free, black_free = (white_pawns << 8 & empty).bit_count(), (black_pawns >> 8 & empty).bit_count()
    free = white_free + black_free
    if (
        free <= blocked + 1
        and not _has_mobile_rook(board)
        and not _can_attack_blocked_pawns(board, blocked_pawns | blocked_pawns >> 8)
        and (not free or has_fixed_pieces(from_board(board)))
    ):
        return True
    if ((white ^ white_pawns).bit_count() < 3 and _is_confined(board, chess.WHITE, white)) or (
        (black ^ black_pawns).bit_count() < 3 and _is_confined(board, chess.BLACK, black)
    ):
        return True
    # The more pawns are blocked, the likelier it is that a side's few moves lead nowhere.
    few = _FEW_MOVES + blocked
    if (white_free <= _FEW_PAWN_MOVES and _has_few_steps(board, chess.WHITE, white, few - white_free)) or (
        black_free <= _FEW_PAWN_MOVES and _has_few_steps(board, chess.BLACK, black, few - black_free)
    ):
        # A short trial shows most live positions to be so. Its answer depends on its order, so it is never compiled.
        return explore(from_board(board), _TRIAL_MOVES, _TRIAL_CHOICES) is not False
    return False


def _has_few_steps(board: Bitboards, color: chess.Color, us: Squares, most: int) -> bool:
    """Return whether this side's king and pieces have at most `most` squares to go to by their shortest moves."""
    kings, open_squares = board.kings, chess.BB_ALL ^ us
    steps = BB_KING_ATTACKS[(kings & us).bit_length() - 1] & open_squares
    if steps.bit_count() > most:  # This counts attacked squares too, so it misses a few, but it settles most at once.
        return False
    guarded = pawn_attacks(board.pawns & open_squares, not color)
    most -= (steps & ~(guarded | BB_KING_ATTACKS[(kings & open_squares).bit_length() - 1])).bit_count()
    for kind, pieces in _pieces(board):
        if pieces & us and (most := most - (STEPS[kind](pieces & us) & open_squares).bit_count()) < 0:
            return False
    return True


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


def _is_confined(board: Bitboards, color: chess.Color, us: Squares) -> bool:
    """Return whether pawns shut in this side's king, so that it cannot be attacked or may run out of moves."""
    king = board.kings & us
    if king not in _AROUND_EDGE_SQUARE:
        return False
    our_pawns = board.pawns & us
    open_squares = ~(our_pawns | pawn_attacks(board.pawns ^ our_pawns, not color))
    steps = _AROUND_EDGE_SQUARE[king] & open_squares
    if (steps & ~us).bit_count() >= _CONFINED_KING_SQUARES:
        return False
    if any(pieces & us and STEPS[kind](pieces & us) & ~us for kind, pieces in _pieces(board)):
        return not steps and has_fixed_pieces(from_board(board))
    return flood_fill(KING, king, open_squares & ~us).bit_count() <= _CONFINED_KING_SQUARES


def _pieces(board: Bitboards) -> tuple[tuple[int, Squares], ...]:
    """Return the pieces of both sides by the way that they move. A queen counts as a rook and as a bishop."""
    return (ROOK, board.rooks | board.queens), (KNIGHT, board.knights), (BISHOP, board.bishops | board.queens)
