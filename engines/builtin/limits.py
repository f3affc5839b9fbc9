"""What bounds a search, and how much of a clock to spend on it."""

from dataclasses import dataclass

import chess

from arbiter.engines.engine_side.events import SearchRequest
from arbiter.engines.engine_side.xboard_clock import DEFAULT_MOVE_MS
from arbiter.rules.timecontrol import NS_PER_MS

NEVER_NS = 2**63
_RESERVE_MS = 600  # This much of the clock is kept for the moments when a busy machine does not run the engine.
_MOVES_AHEAD = 30
_ONE_PLY_MS = 3


@dataclass(frozen=True, slots=True)
class SearchLimits:
    """The limits that do not depend on time, and so give the same move on any machine."""

    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None
    moves: tuple[chess.Move, ...] = ()  # If there are any, only these are searched.


def plan_search(request: SearchRequest) -> tuple[SearchLimits, int]:
    """Return the limits of the search that a request asks for, and the time by which it must end."""
    limits, own = request.limits, request.limits.own
    shares_ms: list[float] = [DEFAULT_MOVE_MS] if limits.is_endless else []
    if own is not None:
        left_ms, increment_ms = own.remaining_ns // NS_PER_MS, own.increment_ns // NS_PER_MS
        shares_ms.append(share_of_clock_ms(left_ms, increment_ms, own.moves_to_go))
    if limits.move_time_ns is not None:
        shares_ms.append(share_of_move_time_ms(limits.move_time_ns // NS_PER_MS))
    nodes, deadline_ns = limits.nodes, NEVER_NS
    if shares_ms and request.nodes_per_s > 0:
        nodes = int(min(shares_ms) * request.nodes_per_s // 1000)
    elif shares_ms and not request.open_ended:
        deadline_ns = request.read_ns + int(min(shares_ms) * NS_PER_MS)
    moves = tuple(map(chess.Move.from_uci, dict.fromkeys(limits.searchmoves)))
    return SearchLimits(depth=limits.depth, nodes=nodes, mate=limits.mate, moves=moves), deadline_ns


def share_of_clock_ms(remaining_ms: int, increment_ms: int, moves_to_go: int | None) -> float:
    """Return the time for one move. The clock may be empty or overdrawn."""
    spare_ms = remaining_ms - _RESERVE_MS
    moves = moves_to_go + 1 if moves_to_go and moves_to_go > 0 else _MOVES_AHEAD
    share_ms = min(spare_ms / moves + max(increment_ms, 0) / 2, spare_ms / 2)
    return max(share_ms, min(remaining_ms / 200, _ONE_PLY_MS), 0)


def share_of_move_time_ms(move_time_ms: int) -> float:
    """Return the part of a fixed time that leaves room for the move to arrive."""
    return max(move_time_ms / 2, move_time_ms - 100, 0)
