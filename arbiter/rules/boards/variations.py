"""A quick proof that variations can be played. Where it is in any doubt it gives none, and python-chess decides.

A property test holds it against python-chess.
"""

from collections.abc import Sequence

import chess
from chess import BB_BACKRANKS, BB_KING_ATTACKS, BB_KNIGHT_ATTACKS, BB_PAWN_ATTACKS

from arbiter.rules.boards.variation_walk import LEAST_REPEATING_PLIES
from arbiter.rules.dead_position.geometry import Squares, diagonal_attacks, straight_attacks
from arbiter.rules.dead_position.move_generator import (
    PAWNS,
    THEIR_KING,
    THEM,
    US,
    PositionTuple,
    checkers,
    from_board,
    successors,
)
from arbiter.rules.variant import Variant, variant_of

_SQUARES = {name: square for square, name in enumerate(chess.SQUARE_NAMES)}
_PROMOTIONS = ("", "q", "r", "b", "n")

_Node = tuple[PositionTuple, int, Squares, dict[str, "_Node"]]
"""A position, its count of quiet plies, its occupied squares, and the moves from it that are known to be legal."""


class Variations:
    """Those of one search. A beginning that they share is played once."""

    def __init__(self, board: chess.Board) -> None:
        position, quiet, occupied = from_board(board), board.halfmove_clock, board.occupied
        self._root: _Node = position, quiet, occupied, {}
        self._variant = variant_of(board)
        # Which squares were occupied in each position that may recur. None before a castling can, so it may be wrong.
        self._history = [occupied]
        for move in board.move_stack[: -quiet - 1 : -1]:
            occupied ^= 1 << move.from_square | 1 << move.to_square
            self._history.append(occupied)

    def surely_sound(self, tokens: Sequence[str]) -> bool:
        """Whether each move, in coordinates, is legal, and none follows a third repetition or fifty quiet moves."""
        position, quiet, occupied, known = self._root
        trail = self._history[:]
        for token in tokens:
            node = known.get(token)
            if node is None:
                if quiet >= LEAST_REPEATING_PLIES and (quiet >= 100 or trail.count(occupied) > 2):
                    return False
                after = _after(position, token, self._variant)
                if after is None:
                    return False
                is_quiet = after[PAWNS] == position[PAWNS] and after[US] == position[THEM]
                node = known[token] = after, quiet + 1 if is_quiet else 0, after[US] | after[THEM], {}
            position, quiet, occupied, known = node
            trail.append(occupied)
        return True


def _after(position: PositionTuple, token: str, variant: Variant) -> PositionTuple | None:
    """None for anything but a legal move. Also for en passant, and for castling in Chess960."""
    turn, us, them, pawns, knights, diagonals, straights, king, their_king, _, castling = position
    square, target, promotion = _SQUARES.get(token[:2]), _SQUARES.get(token[2:4]), token[4:]
    if square is None or target is None or promotion not in _PROMOTIONS:
        return None
    origin, to = 1 << square, 1 << target
    if not origin & us or to & us or bool(promotion) != bool(origin & pawns and to & BB_BACKRANKS):
        return None
    occupied, move = us | them, origin | to
    if to & them:
        keep = ~to
        pawns, knights, diagonals, straights = pawns & keep, knights & keep, diagonals & keep, straights & keep
    if origin & pawns:
        step = (origin << 8 if turn else origin >> 8) & ~occupied
        double_step = (step << 8 & chess.BB_RANK_4 if turn else step >> 8 & chess.BB_RANK_5) & ~occupied
        reach = step | double_step | BB_PAWN_ATTACKS[turn][square] & them
        pawns ^= origin if promotion else move
        if promotion:
            knights |= to if promotion == "n" else 0
            diagonals |= to if promotion in "qb" else 0
            straights |= to if promotion in "qr" else 0
    elif origin & knights:
        reach = BB_KNIGHT_ATTACKS[square]
        knights ^= move
    elif square == king:
        reach = BB_KING_ATTACKS[square]
        if not reach & to and not variant.shuffled_start:  # Only castling takes a king further than a step.
            return next((child for child in successors(position) if child[THEIR_KING] == target), None)
        reach &= ~BB_KING_ATTACKS[their_king]
        king, castling = target, castling & them
    else:
        reach = 0
        if origin & diagonals:
            reach = diagonal_attacks(square, occupied)
            diagonals ^= move
        if origin & straights:
            reach |= straight_attacks(square, occupied)
            straights ^= move
    us, them = us ^ move, them & ~to
    if not reach & to or checkers((turn, us, them, pawns, knights, diagonals, straights, king, their_king, 0, 0)):
        return None
    return not turn, them, us, pawns, knights, diagonals, straights, their_king, king, 0, castling & ~move
