"""The questions that the rest of the program asks: can this side still mate, and is this position dead?

No one method decides all positions in reasonable time, so the methods take turns on a shared budget. "Cannot" is
answered only with a proof, "can" only with a mating line, and all else is "undecided". Each answer is a pure function
of the position and the budget.

The board must be playable: one king a side, no pawn on an end rank, no check by the side to move, and a pawn behind any
en passant square.
"""

from enum import StrEnum

import chess
from msgspec import Struct

from arbiter.rules.bitboards import Bitboards
from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.exhaustive_search import never_mates
from arbiter.rules.dead_position.general_heuristic import general_heuristic
from arbiter.rules.dead_position.move_generator import TURN, PositionTuple, from_board, is_mate
from arbiter.rules.dead_position.reach_prover import ReachProver
from arbiter.rules.dead_position.region_search import RegionSearch
from arbiter.rules.dead_position.search import MateSearch, moves_along
from arbiter.rules.dead_position.target_heuristic import target_heuristic
from arbiter.rules.dead_position.target_mates import target_mates

DEFAULT_NODES = 300_000
"""The budget for one side, when a flag falls or a user asks."""

_NODES_AFTER_A_MOVE = 1200
_EXHAUSTIVE_MOVES = 8000
_EXHAUSTIVE_CHOICES = 24
# With fewer nodes left than this, composing target mates would use up most of them.
_NODES_FOR_TARGETS = 50_000


class Answer(StrEnum):
    CAN = "can"
    CANNOT = "cannot"
    UNDECIDED = "undecided"


class Verdict(Struct, frozen=True):
    """Whether one side can mate."""

    answer: Answer
    line: tuple[chess.Move, ...] = ()
    """If the answer is `CAN`, these are legal moves that end in mate."""


def decide(board: chess.Board, color: chess.Color, nodes: int = DEFAULT_NODES) -> Verdict:
    """Find out whether some series of legal moves ends with `color` giving mate."""
    answer, path = _decide(from_board(board), color, nodes)
    return Verdict(answer, moves_along(board, path))


def cannot_mate(board: chess.Board, color: chess.Color) -> bool:
    """Return whether it is proved that no series of legal moves ends with `color` giving mate."""
    return _decide(from_board(board), color, DEFAULT_NODES)[0] is Answer.CANNOT


def is_dead(board: Bitboards) -> bool:
    """Return whether it is proved, on a budget small enough for use after a move, that neither side can mate."""
    root = from_board(board)
    if is_mate(root):
        return False
    if never_mates(board, _EXHAUSTIVE_MOVES, _EXHAUSTIVE_CHOICES):
        return True
    # The side with more pieces is asked about first. Its proof is the likelier to fail, which spares the second one.
    first = board.occupied_co[chess.WHITE].bit_count() >= board.occupied_co[chess.BLACK].bit_count()
    return _quickly_ruled_out(root, first) and _quickly_ruled_out(root, not first)


def _quickly_ruled_out(root: PositionTuple, winner: chess.Color) -> bool:
    """Try the proofs from the cheapest to the costliest. No mate is sought, so the search has no heuristic."""
    budget = NodeBudget(_NODES_AFTER_A_MOVE)
    search = MateSearch(root, winner, lambda _: 0, ReachProver(winner, budget), budget)
    # With one node, the search only tries the proofs by material and by reach, and expands the root.
    if not search.run(1):
        if RegionSearch(root, winner, budget).rules_out_mate(_NODES_AFTER_A_MOVE // 2):
            return True
        if not search.run(_NODES_AFTER_A_MOVE):
            return False
    return search.mate is None


def _decide(root: PositionTuple, winner: chess.Color, nodes: int) -> tuple[Answer, list[PositionTuple]]:
    """Return the answer, and with `CAN` the positions on the way to the mate."""
    if is_mate(root):
        return Answer.CANNOT if root[TURN] == winner else Answer.CAN, []
    budget = NodeBudget(nodes)
    prover = ReachProver(winner, budget)
    main_search = MateSearch(root, winner, general_heuristic(winner), prover, budget)
    region_search = RegionSearch(root, winner, budget)
    # Each search gets a short turn before a long one, since one of them decides most positions at once.
    for search_nodes, region_nodes in ((nodes // 100 + 1, nodes // 100), (nodes // 8, nodes // 4)):
        if main_search.run(search_nodes):
            return _outcome(main_search)
        if region_search.rules_out_mate(region_nodes):
            return Answer.CANNOT, []
    # Next, aim at particular mates: from the root, and from the best position that the main search has found. Such a
    # search can only answer "can", since it may not have started at the root.
    for start, count in ((root, 4), (main_search.nearest, 3)):
        if budget.nodes < _NODES_FOR_TARGETS:
            break
        for target in target_mates(start, winner, budget)[:count]:
            search = MateSearch(start, winner, target_heuristic(start, target), prover, budget)
            if search.run(nodes // 30) and search.mate:
                return Answer.CAN, main_search.path_to(start) + search.path_to(search.mate)
    return _outcome(main_search) if main_search.run(nodes) else (Answer.UNDECIDED, [])


def _outcome(search: MateSearch) -> tuple[Answer, list[PositionTuple]]:
    """Return the result of a search from the root that has settled the question."""
    return (Answer.CAN, search.path_to(search.mate)) if search.mate else (Answer.CANNOT, [])
