"""Positions as plain tuples, and a generator of the positions that follow by one legal move.

A search needs every successor as a hashable value. Making tuples directly is many times faster than making a move on a
`chess.Board`, taking its key and unmaking the move. A tuple is written from the view of the side to move, so "us" and
"them" change places with every move. It has no move counters, since the fifty-move rule plays no part here.

The invariant is that `successors` gives exactly the legal moves, in Chess960 too: a missing move could make a live
position look dead. The tests compare it with python-chess.
"""

from collections.abc import Iterator
from typing import Final

import chess
from chess import BB_KING_ATTACKS, BB_KNIGHT_ATTACKS, BB_PAWN_ATTACKS, BB_RAYS, BB_SQUARES, scan_reversed

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.dead_position.geometry import (
    Squares,
    castling_squares,
    diagonal_attacks,
    knight_steps,
    pawn_attacks,
    straight_attacks,
)

PositionTuple = tuple[bool, Squares, Squares, Squares, Squares, Squares, Squares, int, int, Squares, Squares]
"""A position. The constants below are indexes of its fields, which are in this order:

- the colour to move;
- the squares of that side's pieces (us), and of the other side's (them), kings and pawns included;
- of both sides together: the pawns, the knights, the bishops and queens (diagonals), the rooks and queens (straights);
- the number of the square of our king, and of theirs;
- the en passant square as a bitboard, which is empty unless one of our pawns attacks it;
- the rooks that may still castle.
"""

TURN: Final = 0
US: Final = 1
THEM: Final = 2
PAWNS: Final = 3
THEIR_KING: Final = 8
EN_PASSANT: Final = 9
CASTLING: Final = 10


def from_board(board: Bitboards) -> PositionTuple:
    turn = board.turn
    us, them = board.occupied_co[turn], board.occupied_co[not turn]
    en_passant = 0 if board.ep_square is None else 1 << board.ep_square
    return (
        turn,
        us,
        them,
        board.pawns,
        board.knights,
        board.bishops | board.queens,
        board.rooks | board.queens,
        chess.msb(board.kings & us),
        chess.msb(board.kings & them),
        en_passant and en_passant & pawn_attacks(board.pawns & us, turn),
        board.clean_castling_rights(),
    )


def piece_sets(position: PositionTuple) -> Iterator[tuple[chess.Color, int, Squares]]:
    """Yield the colour, the piece type and the squares of each kind of piece that is on the board."""
    turn, us, them, pawns, knights, diagonals, straights, king, their_king, _, _ = position
    queens = diagonals & straights
    kinds = (pawns, knights, diagonals ^ queens, straights ^ queens, queens, 1 << king | 1 << their_king)
    for color, side in ((turn, us), (not turn, them)):
        for kind, squares in enumerate(kinds, chess.PAWN):
            if squares & side:
                yield color, kind, squares & side


def checkers(position: PositionTuple) -> Squares:
    """Return the squares of the pieces that give check to the side to move."""
    turn, us, them, pawns, knights, diagonals, straights, king, _, _, _ = position
    found = BB_PAWN_ATTACKS[turn][king] & pawns | BB_KNIGHT_ATTACKS[king] & knights
    if diagonals & them:
        found |= diagonal_attacks(king, us | them) & diagonals
    if straights & them:
        found |= straight_attacks(king, us | them) & straights
    return found & them


def attacked(position: PositionTuple, occupied: Squares) -> Squares:
    """Return the squares that the side not to move attacks, if the `occupied` squares stop its slides."""
    turn, _, them, pawns, knights, diagonals, straights, _, their_king, _, _ = position
    found = BB_KING_ATTACKS[their_king] | pawn_attacks(pawns & them, not turn)
    if knights & them:
        found |= knight_steps(knights & them)
    sliders = diagonals & them
    while sliders:
        square = sliders.bit_length() - 1
        sliders ^= BB_SQUARES[square]
        found |= diagonal_attacks(square, occupied)
    sliders = straights & them
    while sliders:
        square = sliders.bit_length() - 1
        sliders ^= BB_SQUARES[square]
        found |= straight_attacks(square, occupied)
    return found


def is_mate(position: PositionTuple) -> bool:
    return bool(checkers(position)) and not successors(position)


def successors(position: PositionTuple) -> list[PositionTuple]:
    """Return the position after each legal move.

    This is the inner loop of the searches, so it is written out in one function, with few calls.
    """
    turn, us, them, pawns, knights, diagonals, straights, king, their_king, en_passant, castling = position
    other = not turn
    occupied = us | them
    king_bit = BB_SQUARES[king]
    # The king is lifted off the board first, so that it cannot retreat along the line of a check.
    danger = attacked(position, occupied ^ king_bit)
    found: list[PositionTuple] = []
    add = found.append

    # The king's moves come first. Each of them gives up our rights to castle.
    targets = BB_KING_ATTACKS[king] & ~(us | danger)
    rest = us ^ king_bit
    rights = castling and castling & them
    while targets:
        square = targets.bit_length() - 1
        to = BB_SQUARES[square]
        targets ^= to
        if to & them:
            keep = ~to
            add((other, them ^ to, rest | to, pawns & keep, knights & keep, diagonals & keep, straights & keep,
                 their_king, square, 0, rights & keep))  # fmt: skip
        else:
            add((other, them, rest | to, pawns, knights, diagonals, straights, their_king, square, 0, rights))

    if en_passant:
        found += _en_passant_captures(position)
    # In check, any other piece must capture the checking piece or interpose. In double check, none can move.
    allowed = chess.BB_ALL ^ us
    if danger & king_bit:
        checking = checkers(position)
        if checking & (checking - 1):
            return found
        allowed = checking | chess.between(king, checking.bit_length() - 1)
    elif castling & us:
        found += _castlings(position, danger)
    pinned = _pinned(position) if them & (diagonals | straights) else 0

    # Next come the knights, bishops, rooks and queens. A pinned piece stays on the line through its king.
    movers = rest & ~pawns
    while movers:
        square = movers.bit_length() - 1
        origin = BB_SQUARES[square]
        movers ^= origin
        is_knight, is_diagonal, is_straight = origin & knights, origin & diagonals, origin & straights
        targets = BB_KNIGHT_ATTACKS[square] if is_knight else 0
        if is_diagonal:
            targets = diagonal_attacks(square, occupied)
        if is_straight:
            targets |= straight_attacks(square, occupied)
        targets &= allowed & BB_RAYS[king][square] if origin & pinned else allowed
        rights = castling and castling & ~origin
        while targets:
            to = targets & -targets
            targets ^= to
            move = origin | to
            if to & them:
                keep = ~move
                add((other, them ^ to, us ^ move, pawns & keep, knights & keep | (is_knight and to),
                     diagonals & keep | (is_diagonal and to), straights & keep | (is_straight and to),
                     their_king, king, 0, rights & keep))  # fmt: skip
            else:
                add((other, them, us ^ move, pawns, knights ^ move if is_knight else knights,
                     diagonals ^ move if is_diagonal else diagonals, straights ^ move if is_straight else straights,
                     their_king, king, 0, rights))  # fmt: skip

    # Last come the pawns that have a free square ahead or something to capture.
    movers = us & pawns & ((~occupied >> 8 if turn else ~occupied << 8) | pawn_attacks(them, other))
    while movers:
        square = movers.bit_length() - 1
        origin = BB_SQUARES[square]
        movers ^= origin
        step = (origin << 8 if turn else origin >> 8) & ~occupied
        double_step = (step << 8 & chess.BB_RANK_4 if turn else step >> 8 & chess.BB_RANK_5) & ~occupied
        targets = step | double_step | BB_PAWN_ATTACKS[turn][square] & them
        targets &= allowed & BB_RAYS[king][square] if origin & pinned else allowed
        while targets:
            to = targets & -targets
            targets ^= to
            keep = ~to
            if to & chess.BB_BACKRANKS:
                # The pawn becomes a queen, a knight, a rook or a bishop.
                for knight, diagonal, straight in ((0, to, to), (to, 0, 0), (0, 0, to), (0, to, 0)):
                    add((other, them & keep, us ^ origin | to, pawns ^ origin, knights & keep | knight,
                         diagonals & keep | diagonal, straights & keep | straight,
                         their_king, king, 0, castling & keep))  # fmt: skip
            else:
                passed = step & pawn_attacks(pawns & them, other) if to == double_step else 0
                add((other, them & keep, us ^ origin | to, pawns ^ origin | to, knights & keep, diagonals & keep,
                     straights & keep, their_king, king, passed, castling))  # fmt: skip
    return found


def _pinned(position: PositionTuple) -> Squares:
    """Return our pieces that stand alone between our king and one of their bishops, rooks or queens."""
    _, us, them, _, _, diagonals, straights, king, _, _, _ = position
    pinners = (diagonal_attacks(king, them) & diagonals | straight_attacks(king, them) & straights) & them
    pinned = 0
    while pinners:
        square = pinners.bit_length() - 1
        pinners ^= BB_SQUARES[square]
        blockers = chess.between(king, square) & us
        if not blockers & (blockers - 1):
            pinned |= blockers
    return pinned


def _en_passant_captures(position: PositionTuple) -> Iterator[PositionTuple]:
    """Yield the positions after legal captures en passant. Two pawns vanish, so each result is tested for check."""
    turn, us, them, pawns, knights, diagonals, straights, king, their_king, to, castling = position
    victim = to >> 8 if turn else to << 8
    for square in scan_reversed(pawn_attacks(to, not turn) & pawns & us):
        move = 1 << square | to
        pieces = (pawns ^ move ^ victim, knights, diagonals, straights)
        if not checkers((turn, us ^ move, them ^ victim, *pieces, king, their_king, 0, 0)):
            yield (not turn, them ^ victim, us ^ move, *pieces, their_king, king, 0, castling)


def _castlings(position: PositionTuple, danger: Squares) -> Iterator[PositionTuple]:
    """Yield the positions after legal castling. `danger` is the squares that the other side attacks."""
    turn, us, them, pawns, knights, diagonals, straights, king, their_king, _, castling = position
    for rook in scan_reversed(castling & us):
        king_to, rook_to, path = castling_squares(king, rook)
        if path & (us | them) or chess.between(king, king_to) & danger:
            continue
        ours = us ^ 1 << king ^ 1 << rook | 1 << king_to | 1 << rook_to
        pieces = (pawns, knights, diagonals, straights ^ 1 << rook | 1 << rook_to)
        # In Chess960 the rook may have been shielding the king's new square.
        if not attacked(position, ours | them) >> king_to & 1:
            yield (not turn, them, ours, *pieces, their_king, king_to, 0, castling & them)
