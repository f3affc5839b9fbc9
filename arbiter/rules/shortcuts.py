"""Quick answers for ordinary moves. Where one is in any doubt it gives none, and python-chess decides.

They save about half of the cost of a ply. A property test holds them against python-chess.
"""

import chess
from chess import BB_DIAG_ATTACKS, BB_FILE_ATTACKS, BB_KNIGHT_ATTACKS, BB_RANK_ATTACKS, SQUARE_NAMES

_SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
# The squares on which a piece could be pinned to a king on this square.
_LINES = [BB_DIAG_ATTACKS[square][0] | BB_RANK_ATTACKS[square][0] | BB_FILE_ATTACKS[square][0] for square in range(64)]


def plain_move(board: chess.Board, token: str) -> chess.Move | None:
    """For a side that is not in check: the legal move in these coordinates, unless it is a special one."""
    origin, target = _SQUARES.get(token[:2]), _SQUARES.get(token[2:])
    if origin is None or target is None:
        return None
    turn, origin_bit, target_bit = board.turn, 1 << origin, 1 << target
    us = board.occupied_co[turn]
    if not origin_bit & us or target_bit & us:
        return None
    if not origin_bit & board.pawns:
        reach = board.attacks_mask(origin)
    elif target_bit & board.occupied:
        reach = chess.BB_PAWN_ATTACKS[turn][origin] & ~chess.BB_BACKRANKS
    else:
        reach = (origin_bit << 8 if turn else origin_bit >> 8) & ~(chess.BB_BACKRANKS | board.occupied)
        reach |= (reach & chess.BB_RANK_3) << 8 if turn else (reach & chess.BB_RANK_6) >> 8
    if not reach & target_bit:
        return None
    king = (board.kings & us).bit_length() - 1
    if origin == king:
        return None if board.attackers_mask(not turn, target) else chess.Move(origin, target)
    if origin_bit & _LINES[king] and chess.BB_RAYS[king][origin] & ~us & (board.bishops | board.rooks | board.queens):
        return None
    return chess.Move(origin, target)


def plain_san(board: chess.Board, move: chess.Move) -> str | None:
    """Without a sign for check. None for castling and promotion, and if another piece might make the move too."""
    origin, target = move.from_square, move.to_square
    origin_bit = 1 << origin
    if origin_bit & board.pawns:
        if move.promotion:
            return None
        return SQUARE_NAMES[target] if origin & 7 == target & 7 else f"{SQUARE_NAMES[origin][0]}x{SQUARE_NAMES[target]}"
    us = board.occupied_co[board.turn]
    if origin_bit & board.kings:
        letter, rivals = "K", (1 << target) & (us | ~chess.BB_KING_ATTACKS[origin])
    elif origin_bit & board.rooks:
        along_rank = BB_RANK_ATTACKS[target][board.occupied & chess.BB_RANK_MASKS[target]]
        along_file = BB_FILE_ATTACKS[target][board.occupied & chess.BB_FILE_MASKS[target]]
        letter, rivals = "R", board.rooks & (along_rank | along_file)
    elif origin_bit & board.knights:
        letter, rivals = "N", board.knights & BB_KNIGHT_ATTACKS[target]
    elif origin_bit & board.bishops:
        letter, rivals = "B", board.bishops & BB_DIAG_ATTACKS[target][0]
    else:
        letter, rivals = "Q", board.queens & _LINES[target]
    if rivals and (letter == "K" or rivals & us != origin_bit):
        return None
    return f"{letter}x{SQUARE_NAMES[target]}" if board.occupied >> target & 1 else letter + SQUARE_NAMES[target]


def surely_can_move(board: chess.Board, king: chess.Square) -> bool:
    """For a side that is not in check: whether a piece that cannot be pinned has a move, or the king a safe step."""
    turn = board.turn
    us = board.occupied_co[turn]
    free = us & ~_LINES[king] & ~board.kings
    pawns = free & board.pawns
    if (pawns << 8 if turn else pawns >> 8) & ~board.occupied:
        return True
    pieces = free ^ pawns
    if pieces and board.attacks_mask(pieces.bit_length() - 1) & ~us:
        return True
    steps = chess.BB_KING_ATTACKS[king] & ~us
    return bool(steps) and not board.attackers_mask(not turn, steps.bit_length() - 1)
