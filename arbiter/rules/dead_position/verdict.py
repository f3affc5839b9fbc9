"""The questions that the rest of the program asks. Each is a pure function of the position and the budget.

The board must be playable: one king a side, no pawn on an end rank, no check by the side to move, and a pawn behind
any en passant square.
"""

from enum import StrEnum

import chess
from msgspec import Struct

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.general_heuristic import general_heuristic
from arbiter.rules.dead_position.move_generator import TURN, PositionTuple, from_board, is_mate
from arbiter.rules.dead_position.reach_prover import ReachProver
from arbiter.rules.dead_position.region_search import RegionSearch
from arbiter.rules.dead_position.search import MateSearch, moves_along
from arbiter.rules.dead_position.target_heuristic import target_heuristic
from arbiter.rules.dead_position.target_mates import target_mates

DEFAULT_NODES = 300_000
"""For one side, when a flag falls or a user asks."""

_NODES_AFTER_A_MOVE = 1200
_NODES_FOR_TARGETS = 50_000  # With less, making them would use up most of it.


class Answer(StrEnum):
    CAN = "can"
    CANNOT = "cannot"
    UNDECIDED = "undecided"


class Verdict(Struct, frozen=True):
    answer: Answer
    line: tuple[chess.Move, ...] = ()
    """With `CAN`, legal moves that end in mate."""


def decide(board: chess.Board, color: chess.Color, nodes: int = DEFAULT_NODES) -> Verdict:
    """Whether some series of legal moves ends with `color` giving mate."""
    answer, path = _decide(from_board(board), color, nodes)
    return Verdict(answer, moves_along(board, path))


def cannot_mate(board: chess.Board, color: chess.Color) -> bool:
    """Whether it is proved that no series of legal moves ends with `color` giving mate."""
    return _decide(from_board(board), color, DEFAULT_NODES)[0] is Answer.CANNOT


def is_dead(board: chess.Board) -> bool:
    """Whether it is proved, on a small budget, that neither side can mate."""
    root = from_board(board)
    if is_mate(root):
        return False
    # The stronger side is the likelier to be left unproved, which spares the second question.
    first = board.occupied_co[chess.WHITE].bit_count() >= board.occupied_co[chess.BLACK].bit_count()
    return _quickly_ruled_out(root, first) and _quickly_ruled_out(root, not first)


def _quickly_ruled_out(root: PositionTuple, winner: chess.Color) -> bool:
    budget = NodeBudget(_NODES_AFTER_A_MOVE)
    search = MateSearch(root, winner, lambda _: 0, ReachProver(winner, budget), budget)
    if not search.run(1):  # The static proof alone.
        if RegionSearch(root, winner, budget).rules_out_mate(_NODES_AFTER_A_MOVE // 2):
            return True
        if not search.run(_NODES_AFTER_A_MOVE):
            return False
    return search.mate is None


def _decide(root: PositionTuple, winner: chess.Color, nodes: int) -> tuple[Answer, list[PositionTuple]]:
    """Give each method a short turn and then a long one, since most positions yield at once to one of them."""
    if is_mate(root):
        return Answer.CANNOT if root[TURN] == winner else Answer.CAN, []
    budget = NodeBudget(nodes)
    prover = ReachProver(winner, budget)
    main_search = MateSearch(root, winner, general_heuristic(winner), prover, budget)
    region_search = RegionSearch(root, winner, budget)
    for search_nodes, region_nodes in ((nodes // 100 + 1, nodes // 100), (nodes // 8, nodes // 4)):
        if main_search.run(search_nodes):
            return _outcome(main_search)
        if region_search.rules_out_mate(region_nodes):
            return Answer.CANNOT, []
    for start, count in ((root, 4), (main_search.nearest, 3)):
        if budget.nodes < _NODES_FOR_TARGETS:
            break
        for target in target_mates(start, winner, budget)[:count]:
            search = MateSearch(start, winner, target_heuristic(start, target), prover, budget)
            if search.run(nodes // 30) and search.mate:
                return Answer.CAN, main_search.path_to(start) + search.path_to(search.mate)
    return _outcome(main_search) if main_search.run(nodes) else (Answer.UNDECIDED, [])


def _outcome(search: MateSearch) -> tuple[Answer, list[PositionTuple]]:
    return (Answer.CAN, search.path_to(search.mate)) if search.mate else (Answer.CANNOT, [])
