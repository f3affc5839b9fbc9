"""Quick answers for ordinary moves. Where one is in any doubt it gives none, and python-chess decides.

An engine's search empties the processor's caches, so a move costs in proportion to the code that it touches. These
touch a third as much as python-chess. A property test holds them against it.
"""

import chess
from chess import BB_KING_ATTACKS, BB_KNIGHT_ATTACKS, SQUARE_NAMES

from arbiter.rules.dead_position.geometry import diagonal_attacks, straight_attacks

_SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
# The squares on which a piece could be pinned to a king on this square.
_LINES = [diagonal_attacks(square, 0) | straight_attacks(square, 0) for square in range(64)]
_PAWN_STEPS = (chess.BB_RANK_7, -8), (chess.BB_RANK_2, 8)


def make_plain_move(board: chess.Board, token: str, in_check: bool) -> str | None:
    """Make the move in these coordinates, keeping no history, and return its SAN without a sign for check.

    None leaves the board as it was: the move is illegal, or it castles, promotes or takes en passant.
    """
    origin, target = _SQUARES.get(token[:2]), _SQUARES.get(token[2:])
    if origin is None or target is None:
        return None
    turn, sides, origin_bit, target_bit = board.turn, board.occupied_co, 1 << origin, 1 << target
    us, them = sides[turn], sides[not turn]
    if not origin_bit & us or target_bit & us:
        return None
    takes, moved = target_bit & them, origin_bit | target_bit
    if origin_bit & board.pawns:
        kind, san = "pawns", _pawn_san(board, origin, target, takes)
    else:
        kind, san = _piece_san(board, origin, target, takes, in_check)
    if san is None:
        return None
    occupied = board.occupied ^ origin_bit | target_bit
    king = target if kind == "kings" else (board.kings & us).bit_length() - 1
    may_expose = in_check or king == target or origin_bit & _LINES[king]
    if may_expose and board.attackers_mask(not turn, king, occupied) & ~target_bit:
        return None
    if takes:
        _clear(board, target_bit)
        sides[not turn] = them ^ takes
    setattr(board, kind, getattr(board, kind) ^ moved)
    sides[turn], board.occupied, board.turn = us ^ moved, occupied, not turn
    if board.castling_rights:
        board.castling_rights &= ~(us | target_bit if kind == "kings" else moved)
    board.ep_square = (origin + target) // 2 if kind == "pawns" and abs(target - origin) == 16 else None
    board.halfmove_clock = 0 if takes or kind == "pawns" else board.halfmove_clock + 1
    board.fullmove_number += not turn
    return san


def _pawn_san(board: chess.Board, origin: chess.Square, target: chess.Square, takes: int) -> str | None:
    if not 8 <= target < 56:
        return None
    if takes:
        can_take = takes & chess.BB_PAWN_ATTACKS[board.turn][origin]
        return f"{SQUARE_NAMES[origin][0]}x{SQUARE_NAMES[target]}" if can_take else None
    home, step = _PAWN_STEPS[board.turn]
    if target == origin + step or (
        target == origin + 2 * step and home >> origin & 1 and not board.occupied >> origin + step & 1
    ):
        return SQUARE_NAMES[target]
    return None


def _piece_san(
    board: chess.Board, origin: chess.Square, target: chess.Square, takes: int, in_check: bool
) -> tuple[str, str | None]:
    """With the name of the board's field for that kind of piece."""
    origin_bit, occupied = 1 << origin, board.occupied
    if origin_bit & board.kings:
        kind, letter, movers = "kings", "K", origin_bit & BB_KING_ATTACKS[target]
    elif origin_bit & board.knights:
        kind, letter, movers = "knights", "N", board.knights & BB_KNIGHT_ATTACKS[target]
    elif origin_bit & board.rooks:
        kind, letter, movers = "rooks", "R", board.rooks & straight_attacks(target, occupied)
    elif origin_bit & board.bishops:
        kind, letter, movers = "bishops", "B", board.bishops & diagonal_attacks(target, occupied)
    else:
        reach = diagonal_attacks(target, occupied) | straight_attacks(target, occupied)
        kind, letter, movers = "queens", "Q", board.queens & reach
    if not movers & origin_bit:
        return kind, None
    if rivals := movers & board.occupied_co[board.turn] ^ origin_bit:
        if in_check or rivals & _LINES[(board.kings & board.occupied_co[board.turn]).bit_length() - 1]:
            return kind, None  # A rival counts only if its move is legal.
        file, rank = SQUARE_NAMES[origin][0], SQUARE_NAMES[origin][1]
        on_file, on_rank = rivals & chess.BB_FILES[origin & 7], rivals & chess.BB_RANKS[origin >> 3]
        letter += file if not on_file else file + rank if on_rank else rank
    return kind, f"{letter}x{SQUARE_NAMES[target]}" if takes else letter + SQUARE_NAMES[target]


def _clear(board: chess.Board, square_bit: int) -> None:
    if square_bit & board.pawns:
        board.pawns ^= square_bit
    else:
        board.knights &= ~square_bit
        board.bishops &= ~square_bit
        board.rooks &= ~square_bit
        board.queens &= ~square_bit


def surely_can_move(board: chess.Board, king: chess.Square, in_check: bool) -> bool:
    """Whether a piece that cannot be pinned has a move, or the king a safe step."""
    turn = board.turn
    us = board.occupied_co[turn]
    if not in_check:
        free = us & ~(_LINES[king] | board.kings)
        pawns = free & board.pawns
        if (pawns << 8 if turn else pawns >> 8) & ~board.occupied:
            return True
        pieces = free ^ pawns
        if pieces and board.attacks_mask(pieces.bit_length() - 1) & ~us:
            return True
    steps, occupied = BB_KING_ATTACKS[king] & ~us, board.occupied ^ 1 << king
    while steps:
        step = steps.bit_length() - 1
        if not board.attackers_mask(not turn, step, occupied):
            return True
        steps ^= 1 << step
    return False
