"""Makes ordinary moves on a python-chess board, and finds that a game goes on, faster than python-chess does.

An engine's search empties the processor's caches, so refereeing a move costs in proportion to the code that it touches.
These functions touch a third as much as python-chess, because they test one move and never generate all moves, and
because they write the board's bitboards directly.

The invariant is that they answer only when they are sure. Otherwise they change nothing, and python-chess decides. A
property test compares them with it.
"""

import chess
from chess import BB_KING_ATTACKS, BB_KNIGHT_ATTACKS, SQUARE_NAMES

from arbiter.rules.dead_position.geometry import diagonal_attacks, straight_attacks

_SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
# For each square of a king, these are the squares on which a piece could be pinned to it.
_LINES = [diagonal_attacks(square, 0) | straight_attacks(square, 0) for square in range(64)]
# For Black and then for White, these are the pawns' starting rank and what one step adds to a square's number.
_PAWN_STEPS = (chess.BB_RANK_7, -8), (chess.BB_RANK_2, 8)


def make_plain_move(board: chess.Board, token: str, in_check: bool) -> str | None:
    """Make a move given in coordinates, without adding it to the move stack, and return its SAN without `+` or `#`.

    Return None, with the board unchanged, if the move is illegal or needs python-chess: it castles, promotes or
    captures en passant, or its SAN depends on whether another piece's move is legal.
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
    # The king can be attacked afterwards only if it was in check, if it moved, or if the piece left one of its lines.
    may_expose = in_check or king == target or origin_bit & _LINES[king]
    if may_expose and board.attackers_mask(not turn, king, occupied) & ~target_bit:
        return None
    # The move is legal. Nothing above has changed the board.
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
    """Return the SAN of a pawn's push or capture, or None if the pawn cannot move so or would promote."""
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
    """Return the name of the board's bitboard for the moving piece, and the move's SAN or None."""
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
    # Rivals are our other pieces of this kind that attack the target. SAN must tell the mover apart from them.
    if rivals := movers & board.occupied_co[board.turn] ^ origin_bit:
        # A rival counts only if its own move is legal, which a check or a pin puts in doubt.
        if in_check or rivals & _LINES[(board.kings & board.occupied_co[board.turn]).bit_length() - 1]:
            return kind, None
        file, rank = SQUARE_NAMES[origin][0], SQUARE_NAMES[origin][1]
        on_file, on_rank = rivals & chess.BB_FILES[origin & 7], rivals & chess.BB_RANKS[origin >> 3]
        letter += file if not on_file else file + rank if on_rank else rank
    return kind, f"{letter}x{SQUARE_NAMES[target]}" if takes else letter + SQUARE_NAMES[target]


def _clear(board: chess.Board, square_bit: int) -> None:
    """Remove a captured piece from the bitboard of its kind."""
    if square_bit & board.pawns:
        board.pawns ^= square_bit
    else:
        board.knights &= ~square_bit
        board.bishops &= ~square_bit
        board.rooks &= ~square_bit
        board.queens &= ~square_bit


def surely_can_move(board: chess.Board, king: chess.Square, in_check: bool) -> bool:
    """Return True if a legal move is easy to see, so that the position is neither mate nor stalemate.

    It looks for a move of a piece that cannot be pinned, and then for a safe step of the king. False proves nothing.
    """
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
