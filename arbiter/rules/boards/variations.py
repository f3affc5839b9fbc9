"""A quick proof that an engine's principal variations can be played.

A search reports many variations, and nearly all are sound, so replaying each with python-chess would be slow and find
nothing. Here they are played on the position tuples of the dead-position search. The variations of one search mostly
begin alike, so the moves already checked are kept in a tree, and each is played only once.

The invariant is that True is certain. False only means that python-chess must decide, in variation_walk.py. A property
test compares the two.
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
"""A position, its halfmove clock, its occupied squares, and the node after each move that is known to be legal."""


class Variations:
    """Checks the variations of one search, which all start from the same position."""

    def __init__(self, board: chess.Board) -> None:
        position, quiet, occupied = from_board(board), board.halfmove_clock, board.occupied
        self._root: _Node = position, quiet, occupied, {}
        self._variant = variant_of(board)
        # Positions that repeat have the same occupied squares, so counting those can only overestimate repetitions.
        # Undoing a castling here gives wrong squares, which is harmless: no position from before a castling can recur.
        self._history = [occupied]
        for move in board.move_stack[: -quiet - 1 : -1]:
            occupied ^= 1 << move.from_square | 1 << move.to_square
            self._history.append(occupied)

    def surely_sound(self, tokens: Sequence[str]) -> bool:
        """Return True if each move is legal, and none follows a third repetition or a halfmove clock of 100."""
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
    """Return the position after a legal move, or else None. En passant and Chess960 castling also give None.

    The result never has an en passant square, so it may be used only for further calls of this function.
    """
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
