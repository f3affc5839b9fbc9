"""A best-first search over all positions that can follow, which finds a mate or proves that there is none.

Both sides cooperate, so this is a search for a path in a graph, with no minimax. A heuristic chooses the position to
expand next, which finds most mates long before the graph is exhausted.

The invariant is that a position is left out only if it has been seen before, or if `ReachProver` has proved that no
mate follows from it. So if the queue runs empty and no mate was found, there is none.
"""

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
"""A guess at how far a position is from mate. It orders the search and never prunes it, so it may be wrong."""


class MateSearch:
    """One such search, which can be run for a while and continued later."""

    def __init__(
        self, root: PositionTuple, winner: chess.Color, heuristic: Heuristic, prover: ReachProver, budget: NodeBudget
    ) -> None:
        """Prepare a search from `root`, which must not itself be mate."""
        self._winner = winner
        self._heuristic = heuristic
        self._prover = prover
        self._budget = budget
        self._parents: dict[PositionTuple, PositionTuple | None] = {root: None}
        # An entry holds the priority, a number that puts the newest first among equals, the position, and whether to
        # try the prover on it.
        self._queue: list[tuple[int, int, PositionTuple, bool]] = [(0, 0, root, True)]
        self._move_counts: dict[tuple[int, ...], int] = {}
        self._nearest_cost = heuristic(root)
        self.nearest = root
        """The position with the best score so far."""
        self.mate: PositionTuple | None = None

    def run(self, nodes: int) -> bool:
        """Continue for about `nodes`. Return True if `mate` is set, or if there can be no mate."""
        budget, parents, queue = self._budget, self._parents, self._queue
        heuristic, move_counts = self._heuristic, self._move_counts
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
                # Many positions have equal scores. A move that has often been made at this score gets a penalty, so
                # that the search tries different moves and does not shuffle one piece about.
                arrived = child[THEM] & ~position[US]
                move = cost, arrived, arrived & child[PAWNS], attacking
                repeats = move_counts[move] = move_counts.get(move, 0) + 1
                # The prover's answer can change only after a pawn move or a capture, or once a check or a right to
                # capture en passant has passed.
                changed = transient or child[PAWNS] != position[PAWNS] or child[US] != position[THEM]
                heappush(queue, (cost + repeats, -len(parents), child, changed))
            budget.nodes -= spent
        return not queue

    def path_to(self, position: PositionTuple) -> list[PositionTuple]:
        """Return the position after each move on the way from the root to `position`."""
        path = []
        while (parent := self._parents[position]) is not None:
            path.append(position)
            position = parent
        return path[::-1]


def moves_along(board: chess.Board, path: list[PositionTuple]) -> tuple[chess.Move, ...]:
    """Return the moves from `board` to the end of `path`, skipping ahead wherever a single move can.

    They are taken from python-chess's legal moves, so a mating line does not depend on our own move generator.
    """
    board = board.copy(stack=False)
    order = {position: index for index, position in enumerate(path)}
    position = from_board(board)
    while path and position != path[-1]:
        position = max(successors(position), key=lambda child: order.get(child, -1))
        _push_toward(board, position)
    return tuple(board.move_stack)


def _push_toward(board: chess.Board, position: PositionTuple) -> None:
    """Make the legal move that leads to `position`."""
    for move in list(board.legal_moves):
        board.push(move)
        if from_board(board) == position:
            return
        board.pop()
    raise AssertionError(f"the search made an illegal move in {board.fen()}")
