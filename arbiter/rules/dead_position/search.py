"""A best-first walk over every position that can follow. It ends at a mate, or with the proof that there is none."""

from collections.abc import Callable
from heapq import heappop, heappush

import chess

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.position import EN_PASSANT, PAWNS, THEM, TURN, US, Position, checkers, successors
from arbiter.rules.dead_position.proofs import Proofs

Guide = Callable[[Position], int]
"""Guesses how far a position is from mate. It orders the walk and never cuts it, so it cannot make a verdict wrong."""


class MateSearch:
    def __init__(self, root: Position, winner: chess.Color, guide: Guide, proofs: Proofs, budget: NodeBudget) -> None:
        """The root must not itself be mate."""
        self._winner = winner
        self._guide = guide
        self._proofs = proofs
        self._budget = budget
        self._parents: dict[Position, Position | None] = {root: None}
        # Priority, newest first among equals, the position, and whether a static proof may have become possible.
        self._queue: list[tuple[int, int, Position, bool]] = [(0, 0, root, True)]
        self._arrivals: dict[tuple[int, ...], int] = {}
        self._nearest_cost = guide(root)
        self.nearest = root
        """The position that the guide has liked best."""
        self.mate: Position | None = None

    def run(self, nodes: int) -> bool:
        """Go on for about `nodes`. True if that settles it: there is a `mate`, or there can be none."""
        budget, parents, queue, guide, arrivals = self._budget, self._parents, self._queue, self._guide, self._arrivals
        floor = budget.floor_after(nodes)
        while queue and budget.nodes > floor:
            _, _, position, changed = heappop(queue)
            if changed and self._proofs.rule_out_mate(position):
                continue
            children = successors(position)
            attacking = position[TURN] == self._winner
            unsettled = bool(position[EN_PASSANT] or checkers(position))
            spent = 3 + len(children) // 3
            for child in children:
                if child in parents:
                    continue
                parents[child] = position
                spent += 2
                if attacking and checkers(child):
                    spent += 3
                    if not successors(child):
                        self.mate = child
                        return True
                cost = guide(child)
                if cost < self._nearest_cost:
                    self.nearest, self._nearest_cost = child, cost
                # A move that has often been tried at this cost is put off, which spreads the walk over a plateau.
                arrived = child[THEM] & ~position[US]
                move = cost, arrived, arrived & child[PAWNS], attacking
                repeats = arrivals[move] = arrivals.get(move, 0) + 1
                changed = unsettled or child[PAWNS] != position[PAWNS] or child[US] != position[THEM]
                heappush(queue, (cost + repeats, -len(parents), child, changed))
            budget.nodes -= spent
        return not queue

    def path_to(self, position: Position) -> list[Position]:
        """The positions after each move from the root."""
        path = []
        while (parent := self._parents[position]) is not None:
            path.append(position)
            position = parent
        return path[::-1]
