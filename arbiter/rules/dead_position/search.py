"""A best-first walk over every position that can follow. It ends at a mate, or with the proof that there is none."""

from collections.abc import Callable
from heapq import heappop, heappush

import chess

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.move_generator import (
    EN_PASSANT,
    PAWNS,
    THEM,
    TURN,
    US,
    PositionTuple,
    checkers,
    from_board,
    successors,
)
from arbiter.rules.dead_position.reach_prover import ReachProver

Heuristic = Callable[[PositionTuple], int]
"""Guesses how far a position is from mate. It orders the walk and never cuts it, so it cannot make a verdict wrong."""


class MateSearch:
    def __init__(
        self, root: PositionTuple, winner: chess.Color, heuristic: Heuristic, prover: ReachProver, budget: NodeBudget
    ) -> None:
        """The root must not itself be mate."""
        self._winner = winner
        self._heuristic = heuristic
        self._prover = prover
        self._budget = budget
        self._parents: dict[PositionTuple, PositionTuple | None] = {root: None}
        # Priority, newest first among equals, the position, and whether a static proof may have become possible.
        self._queue: list[tuple[int, int, PositionTuple, bool]] = [(0, 0, root, True)]
        self._move_counts: dict[tuple[int, ...], int] = {}
        self._nearest_cost = heuristic(root)
        self.nearest = root
        """The position that the guide has liked best."""
        self.mate: PositionTuple | None = None

    def run(self, nodes: int) -> bool:
        """Go on for about `nodes`. True if that settles it: there is a `mate`, or there can be none."""
        budget, parents, queue, heuristic, move_counts = (
            self._budget,
            self._parents,
            self._queue,
            self._heuristic,
            self._move_counts,
        )
        floor = budget.floor_after(nodes)
        while queue and budget.nodes > floor:
            _, _, position, changed = heappop(queue)
            if changed and self._prover.rules_out_mate(position):
                continue
            children = successors(position)
            attacking = position[TURN] == self._winner
            transient = bool(position[EN_PASSANT] or checkers(position))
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
                cost = heuristic(child)
                if cost < self._nearest_cost:
                    self.nearest, self._nearest_cost = child, cost
                # A move that has often been tried at this cost is put off, which spreads the walk over a plateau.
                arrived = child[THEM] & ~position[US]
                move = cost, arrived, arrived & child[PAWNS], attacking
                repeats = move_counts[move] = move_counts.get(move, 0) + 1
                changed = transient or child[PAWNS] != position[PAWNS] or child[US] != position[THEM]
                heappush(queue, (cost + repeats, -len(parents), child, changed))
            budget.nodes -= spent
        return not queue

    def path_to(self, position: PositionTuple) -> list[PositionTuple]:
        """The positions after each move from the root."""
        path = []
        while (parent := self._parents[position]) is not None:
            path.append(position)
            position = parent
        return path[::-1]


def moves_along(board: chess.Board, path: list[PositionTuple]) -> tuple[chess.Move, ...]:
    """The moves from `board` to the end of `path`, skipping ahead wherever one move can.

    They are python-chess's own legal moves, so a line does not rest on our move generator.
    """
    board = board.copy(stack=False)
    order = {position: index for index, position in enumerate(path)}
    position = from_board(board)
    while path and position != path[-1]:
        position = max(successors(position), key=lambda child: order.get(child, -1))
        _push_toward(board, position)
    return tuple(board.move_stack)


def _push_toward(board: chess.Board, position: PositionTuple) -> None:
    for move in list(board.legal_moves):
        board.push(move)
        if from_board(board) == position:
            return
        board.pop()
    raise AssertionError(f"the search made an illegal move in {board.fen()}")
