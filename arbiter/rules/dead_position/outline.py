"""Play out every game in outline: kings and pawns move for move, and the pieces only as regions.

This sees what the static proof cannot, that a side runs out of moves, without listing where every idle bishop
stands. Each legal game is one of the games played here, so if none of these may end in mate, none can.
"""

from heapq import heappop, heappush

import chess
from chess import BB_ALL, BB_KING_ATTACKS, KING, KNIGHT, PAWN

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import STEPS, Squares, attacks, each, pawn_attacks, pawn_steps
from arbiter.rules.dead_position.layout import (
    Change,
    Layout,
    Piece,
    by_color,
    captures,
    changes,
    en_passant_captures,
    settled,
)
from arbiter.rules.dead_position.nets import can_close, coverings
from arbiter.rules.dead_position.pairs import Pairs, apart, king_on, squares_of, step
from arbiter.rules.dead_position.position import Position, men


class Outline:
    def __init__(self, root: Position, winner: chess.Color, budget: NodeBudget) -> None:
        """The root must not itself be mate."""
        turn, us, them, pawns, _, _, _, king, their_king, en_passant, castling = root
        self._winner = winner
        self._budget = budget
        # The kings' placements with which each layout has arisen, by the side to move.
        self._waiting: dict[Layout, list[Pairs]] = {}
        self._queue: list[tuple[int, Layout]] = []
        self._may_mate = bool(castling)  # An outline has no such move, so it proves nothing.
        pieces = tuple(
            Piece(color, kind, 1 << square)
            for color, kind, squares in men(root)
            if kind not in (PAWN, KING)
            for square in each(squares)
        )
        layout = settled(by_color(turn, pawns & us, pawns & them), pieces)
        self._enter(layout, turn, king_on(turn, 1 << king) & king_on(not turn, 1 << their_king), en_passant)

    def rules_out_mate(self, nodes: int) -> bool:
        """Go on for at most `nodes`. True only if the winner can never mate."""
        floor = self._budget.floor_after(nodes)
        while self._queue and not self._may_mate:
            if self._budget.nodes <= floor:
                return False
            _, layout = heappop(self._queue)
            placements = self._wander(layout, self._waiting.pop(layout))
            for color in chess.COLORS:
                if placements[color]:
                    self._leave(layout, color, placements[color])
        return not self._may_mate

    def _enter(self, layout: Layout, turn: chess.Color, pairs: Pairs, passed: Squares) -> None:
        winner = self._winner
        if not layout.pawns[winner] and all(piece.color != winner for piece in layout.pieces):
            return
        if layout not in self._waiting:
            self._waiting[layout] = [0, 0]
            heappush(self._queue, (-_changes_left(layout), layout))
        self._waiting[layout][turn] |= pairs
        if passed:
            for change in en_passant_captures(layout, turn, passed):
                self._play(change, turn, pairs)

    def _wander(self, layout: Layout, placements: list[Pairs]) -> list[Pairs]:
        """Add all placements that follow from moves that leave the layout as it is."""
        safe = [_safe(layout, color) for color in (False, True)]
        waits = [layout.can_wait(color) for color in (False, True)]
        fresh = placements[:]
        while fresh[0] or fresh[1]:
            self._budget.nodes -= 2
            for color in chess.COLORS:
                if pairs := fresh[color]:
                    fresh[color] = 0
                    after = (step(color, pairs) | pairs if waits[color] else step(color, pairs)) & safe[color]
                    known = placements[not color]
                    placements[not color] = grown = known | after
                    fresh[not color] |= grown ^ known
        winner = self._winner
        self._budget.nodes -= 6 + len(layout.pieces)
        if waits[winner]:
            self._look_for_mate(layout, placements[winner] & safe[winner])
            self._look_for_mate(layout, step(winner, self._unmasking(layout, placements[winner])) & safe[winner])
        return placements

    def _leave(self, layout: Layout, color: chess.Color, pairs: Pairs) -> None:
        for change in changes(layout, color):
            self._play(change, color, pairs)
        stepped = step(color, pairs) & apart()
        if not stepped:
            return
        for where, pawns_left, pieces_left in captures(layout, color, BB_ALL ^ layout.guarded(not color)):
            if arrived := stepped & king_on(color, where):
                after = settled(by_color(color, layout.pawns[color], pawns_left), pieces_left)
                self._budget.nodes -= 4 + len(pieces_left)
                if arrived := arrived & _safe(after, color):
                    if color == self._winner:
                        self._look_for_mate(after, arrived & step(color, self._unmasking(after, pairs)))
                    self._enter(after, not color, arrived, 0)

    def _play(self, change: Change, color: chess.Color, pairs: Pairs) -> None:
        layout, kingless, passed = change
        self._budget.nodes -= 4 + len(layout.pieces)
        free = BB_ALL ^ kingless
        if pairs := pairs & king_on(color, free & ~layout.guarded(not color)) & king_on(not color, free):
            if color == self._winner:
                self._look_for_mate(layout, pairs, passed)
            self._enter(layout, not color, pairs, passed)

    def _unmasking(self, layout: Layout, pairs: Pairs) -> Pairs:
        """The placements in which the winner's king may be masking a check. No other king's move can mate."""
        winner = self._winner
        masking = 0
        for color, kind, region in set(layout.pieces):
            if color == winner and kind != KNIGHT and not region & layout.solid:
                for victim in each(squares_of(not winner, pairs & king_on(not winner, region))):
                    self._budget.nodes -= 1
                    line = attacks(kind, color, victim, layout.solid) & region
                    masking |= king_on(winner, line) & king_on(not winner, 1 << victim)
        return pairs & masking

    def _look_for_mate(self, layout: Layout, pairs: Pairs, passed: Squares = 0) -> None:
        """Note whether the winner's last move, which led to one of these placements, may have been mate."""
        winner, loser = self._winner, not self._winner
        attackers = [piece for piece in layout.pieces if piece.color == winner]
        checking_pawns = layout.pawns[winner]
        if all(piece.kind == KNIGHT for piece in attackers):
            # With no pin to fear, a pawn that can take the checking pawn saves its king.
            takes = pawn_attacks(layout.pawns[loser], loser)
            checking_pawns &= ~(takes | pawn_steps(takes & passed, winner))
        by_pawns = checks = pawn_attacks(checking_pawns, winner)
        for piece in attackers:
            checks |= STEPS[piece.kind](piece.region)
        if self._may_mate or not (pairs := pairs & king_on(loser, checks)):
            return
        closed = layout.guarded(winner) | layout.pawns[loser]
        blockers = [piece.region for piece in layout.pieces if piece.color == loser]
        closable = checks
        for region in blockers:
            closable |= region
        for victim in each(squares_of(loser, pairs)):
            self._budget.nodes -= 1
            exits = BB_KING_ATTACKS[victim] & ~closed
            helping = BB_ALL
            for square in each(exits & ~closable):
                helping &= BB_KING_ATTACKS[square]
            if not helping or not (near := pairs & king_on(loser, 1 << victim) & king_on(winner, helping)):
                continue
            zone = exits if by_pawns >> victim & 1 else exits | 1 << victim
            choices = [coverings(kind, color, region, victim, zone, layout.solid) for color, kind, region in attackers]
            choices.append(coverings(KING, winner, squares_of(winner, near), victim, zone, 0))
            self._budget.nodes -= 10 + 6 * len(choices)
            if can_close(zone, exits, choices, blockers):
                self._may_mate = True
                return


def _safe(layout: Layout, color: chess.Color) -> Pairs:
    """The placements that `color` may leave after its move."""
    return apart() & king_on(color, BB_ALL ^ (layout.solid | layout.guarded(not color)))


def _changes_left(layout: Layout) -> int:
    """A number that every change lowers. Taking layouts in its order, each is played out once."""
    black, white = layout.pawns
    steps = sum(8 - (square >> 3) for square in each(white)) + sum(1 + (square >> 3) for square in each(black))
    return steps + len(layout.pieces)
