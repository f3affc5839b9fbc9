"""What bounds a search, and how much of a clock to spend on it."""

from dataclasses import dataclass

import chess

DEFAULT_MOVE_MS = 1000  # For a controller that names no limit at all.
_RESERVE_MS = 600  # Left alone, for the moments when a busy machine does not run us.
_MOVES_AHEAD = 30
_GLANCE_MS = 3  # About one ply.


@dataclass(frozen=True, slots=True)
class SearchLimits:
    """The limits that do not depend on time, and so give the same move on any machine."""

    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None
    moves: tuple[chess.Move, ...] = ()  # If there are any, only these are searched.


def share_of_clock_ms(remaining_ms: int, increment_ms: int, moves_to_go: int | None) -> float:
    """The time for one move. The clock may be empty or overdrawn."""
    spare_ms = remaining_ms - _RESERVE_MS
    moves = moves_to_go + 1 if moves_to_go and moves_to_go > 0 else _MOVES_AHEAD
    share_ms = min(spare_ms / moves + max(increment_ms, 0) / 2, spare_ms / 2)
    return max(share_ms, min(remaining_ms / 200, _GLANCE_MS), 0)


def share_of_move_time_ms(move_time_ms: int) -> float:
    """The part of a fixed time that leaves room for the move to arrive."""
    return max(move_time_ms / 2, move_time_ms - 100, 0)
