"""Proves that a side cannot mate by playing out all games on a simplified board.

The proof by reach ignores whose turn it is, so it cannot see that a side runs out of moves, or that the only way
through a pawn wall gives stalemate. The search over positions sees that, but has to list every square of every idle
bishop. This search lies between them. It moves kings and pawns exactly, and knows each other piece only by its region
(region_layout.py), so that a quiet move of a piece is a pass. For each layout, it handles all squares of the two kings
at once (king_pairs.py).

The invariant is that every legal game is among the games played here, and that every move of the winner's that could be
mate is noticed. So if the search ends and has noticed none, the winner cannot mate. The reverse does not hold: a mate
that is noticed here may be impossible.
"""

from heapq import heappop, heappush

import chess
from chess import BB_ALL, BB_KING_ATTACKS, KING, KNIGHT, PAWN, scan_reversed

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.geometry import STEPS, Squares, attacks, pawn_attacks, pawn_steps
from arbiter.rules.dead_position.king_pairs import KingPairs, king_on, king_step, kings_apart, squares_of
from arbiter.rules.dead_position.mate_conditions import attack_sets, can_cover
from arbiter.rules.dead_position.move_generator import PositionTuple, piece_sets
from arbiter.rules.dead_position.region_layout import (
    LayoutChange,
    RegionLayout,
    RegionPiece,
    by_color,
    captures,
    changes,
    en_passant_captures,
    make_layout,
)


class RegionSearch:
    """One such search, which can be run for a while and continued later."""

    def __init__(self, root: PositionTuple, winner: chess.Color, budget: NodeBudget) -> None:
        """Prepare a search from `root`, which must not itself be mate."""
        turn, us, them, pawns, _, _, _, king, their_king, en_passant, castling = root
        self._winner = winner
        self._budget = budget
        # For each layout still to be searched, this holds the king pairs that it arose with, by the side to move.
        self._waiting: dict[RegionLayout, list[KingPairs]] = {}
        self._queue: list[tuple[int, RegionLayout]] = []
        # Castling is not played here, so nothing can be proved while a side has the right to castle.
        self._may_mate = bool(castling)
        pieces = tuple(
            RegionPiece(color, kind, 1 << square)
            for color, kind, squares in piece_sets(root)
            if kind not in (PAWN, KING)
            for square in scan_reversed(squares)
        )
        layout = make_layout(by_color(turn, pawns & us, pawns & them), pieces)
        self._enqueue(layout, turn, king_on(turn, 1 << king) & king_on(not turn, 1 << their_king), en_passant)

    def rules_out_mate(self, nodes: int) -> bool:
        """Continue for about `nodes`, and return True only if it is proved that the winner can never mate."""
        floor = self._budget.floor_after(nodes)
        while self._queue and not self._may_mate:
            if self._budget.nodes <= floor:
                return False
            _, layout = heappop(self._queue)
            pairs_by_turn = self._play_quiet_moves(layout, self._waiting.pop(layout))
            for color in chess.COLORS:
                if pairs_by_turn[color]:
                    self._play_changes(layout, color, pairs_by_turn[color])
        return not self._may_mate

    def _enqueue(self, layout: RegionLayout, turn: chess.Color, pairs: KingPairs, passed: Squares) -> None:
        """Note that the layout can arise with these king pairs and `turn` to move. A bare king's games are dropped."""
        winner = self._winner
        if not layout.pawns[winner] and all(piece.color != winner for piece in layout.pieces):
            return
        if layout not in self._waiting:
            self._waiting[layout] = [0, 0]
            heappush(self._queue, (-_changes_left(layout), layout))
        self._waiting[layout][turn] |= pairs
        # A layout does not record the right to capture en passant, so such captures are played at once.
        if passed:
            for change in en_passant_captures(layout, turn, passed):
                self._play_change(change, turn, pairs)

    def _play_quiet_moves(self, layout: RegionLayout, pairs_by_turn: list[KingPairs]) -> list[KingPairs]:
        """Add the king pairs that follow from king steps and passes, and return all pairs by the side to move."""
        safe = [_safe(layout, color) for color in (False, True)]
        can_pass = [layout.can_pass(color) for color in (False, True)]
        fresh = pairs_by_turn[:]
        while fresh[0] or fresh[1]:
            self._budget.nodes -= 2
            for color in chess.COLORS:
                if pairs := fresh[color]:
                    fresh[color] = 0
                    after = (king_step(color, pairs) | (pairs if can_pass[color] else 0)) & safe[color]
                    known = pairs_by_turn[not color]
                    pairs_by_turn[not color] = grown = known | after
                    fresh[not color] |= grown ^ known
        winner = self._winner
        self._budget.nodes -= 6 + len(layout.pieces)
        # Both kinds of quiet mate need a mobile piece: either it moves to give check, or the king uncovers its check.
        if can_pass[winner]:
            self._look_for_mate(layout, pairs_by_turn[winner] & safe[winner])
            screening = self._may_discover_check(layout, pairs_by_turn[winner])
            self._look_for_mate(layout, king_step(winner, screening) & safe[winner])
        return pairs_by_turn

    def _play_changes(self, layout: RegionLayout, color: chess.Color, pairs: KingPairs) -> None:
        """Play every pawn move and capture that `color` has with these king pairs."""
        for change in changes(layout, color):
            self._play_change(change, color, pairs)
        # What remains are the captures by the king, which can take only what is not certainly guarded.
        stepped = king_step(color, pairs) & kings_apart()
        if not stepped:
            return
        for where, pawns_left, pieces_left in captures(layout, color, BB_ALL ^ layout.guarded(not color)):
            if arrived := stepped & king_on(color, where):
                after = make_layout(by_color(color, layout.pawns[color], pawns_left), pieces_left)
                self._budget.nodes -= 4 + len(pieces_left)
                if arrived := arrived & _safe(after, color):
                    if color == self._winner:
                        self._look_for_mate(after, arrived & king_step(color, self._may_discover_check(after, pairs)))
                    self._enqueue(after, not color, arrived, 0)

    def _play_change(self, change: LayoutChange, color: chess.Color, pairs: KingPairs) -> None:
        """Play one change, for those king pairs with which it may be legal."""
        layout, kingless, passed = change
        self._budget.nodes -= 4 + len(layout.pieces)
        free = BB_ALL ^ kingless
        if pairs := pairs & king_on(color, free & ~layout.guarded(not color)) & king_on(not color, free):
            if color == self._winner:
                self._look_for_mate(layout, pairs, passed)
            self._enqueue(layout, not color, pairs, passed)

    def _may_discover_check(self, layout: RegionLayout, pairs: KingPairs) -> KingPairs:
        """Return the king pairs in which the winner's king may stand between its own piece and the loser's king.

        A king gives no check itself, so only from these pairs can a king's move be mate.
        """
        winner = self._winner
        screening = 0
        for color, kind, region in set(layout.pieces):
            if color == winner and kind != KNIGHT and not region & layout.occupied:
                for their_king in scan_reversed(squares_of(not winner, pairs & king_on(not winner, region))):
                    self._budget.nodes -= 1
                    line = attacks(kind, color, their_king, layout.occupied) & region
                    screening |= king_on(winner, line) & king_on(not winner, 1 << their_king)
        return pairs & screening

    def _look_for_mate(self, layout: RegionLayout, pairs: KingPairs, passed: Squares = 0) -> None:
        """Set `_may_mate` if the winner's last move, which led to one of these king pairs, may have been mate."""
        winner, loser = self._winner, not self._winner
        attackers = [piece for piece in layout.pieces if piece.color == winner]
        checking_pawns = layout.pawns[winner]
        if all(piece.kind == KNIGHT for piece in attackers):
            # Knights cannot pin, so a pawn's check is no mate if one of the loser's pawns can capture that pawn.
            takes = pawn_attacks(layout.pawns[loser], loser)
            checking_pawns &= ~(takes | pawn_steps(takes & passed, winner))
        by_pawns = checks = pawn_attacks(checking_pawns, winner)
        for piece in attackers:
            checks |= STEPS[piece.kind](piece.region)
        if self._may_mate or not (pairs := pairs & king_on(loser, checks)):
            return
        covered = layout.guarded(winner) | layout.pawns[loser]
        blockers = [piece.region for piece in layout.pieces if piece.color == loser]
        coverable = checks
        for region in blockers:
            coverable |= region
        for their_king in scan_reversed(squares_of(loser, pairs)):
            self._budget.nodes -= 1
            flights = BB_KING_ATTACKS[their_king] & ~covered
            # The winner's king must stand next to every flight that no other piece can cover.
            helping = BB_ALL
            for square in scan_reversed(flights & ~coverable):
                helping &= BB_KING_ATTACKS[square]
            if not helping or not (near := pairs & king_on(loser, 1 << their_king) & king_on(winner, helping)):
                continue
            # If a pawn gives the check, the pieces need to cover only the flights.
            zone = flights if by_pawns >> their_king & 1 else flights | 1 << their_king
            choices = [
                attack_sets(kind, color, region, their_king, zone, layout.occupied) for color, kind, region in attackers
            ]
            choices.append(attack_sets(KING, winner, squares_of(winner, near), their_king, zone, 0))
            self._budget.nodes -= 10 + 6 * len(choices)
            if can_cover(zone, flights, choices, blockers):
                self._may_mate = True
                return


def _safe(layout: RegionLayout, color: chess.Color) -> KingPairs:
    """Return the king pairs that may follow a move by `color`: those in which its king is not certainly in check."""
    return kings_apart() & king_on(color, BB_ALL ^ (layout.occupied | layout.guarded(not color)))


def _changes_left(layout: RegionLayout) -> int:
    """Return a number that every capture and pawn move lowers.

    Layouts are searched from the highest number down. So all ways into a layout are known before its turn comes, and no
    layout is searched twice.
    """
    black, white = layout.pawns
    steps = sum(8 - (square >> 3) for square in scan_reversed(white))
    steps += sum(1 + (square >> 3) for square in scan_reversed(black))
    return steps + len(layout.pieces)
