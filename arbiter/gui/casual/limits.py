"""Turning a GUI's request into limits for the opponent's search."""

from msgspec.structs import replace

from arbiter.engines.builtin.limits import share_of_clock_ms
from arbiter.engines.engine_side.events import SearchRequest
from arbiter.engines.spec import Limits
from arbiter.engines.timing import now_ns
from arbiter.rules.timecontrol import NS_PER_MS


def limits_now(request: SearchRequest) -> Limits:
    """Return the request's limits, less the time that has passed on the GUI's clock since it arrived."""
    if (own := request.limits.own) is None:
        return request.limits
    if request.nodes_per_s > 0:  # The GUI's clock counts nodes, which the opponent is given in place of time.
        share_ms = share_of_clock_ms(own.remaining_ns // NS_PER_MS, own.increment_ns // NS_PER_MS, own.moves_to_go)
        return Limits(nodes=max(1, int(share_ms * request.nodes_per_s / 1000)), depth=request.limits.depth)
    left_ns = max(own.remaining_ns - (now_ns() - request.read_ns), NS_PER_MS)
    return replace(request.limits, own=replace(own, remaining_ns=left_ns))


def limits_after_move(request: SearchRequest) -> Limits:
    """Return the limits for the next move, as far as they can be foreseen."""
    limits = limits_now(request)
    if (own := limits.own) is not None:
        own.remaining_ns += own.increment_ns
        own.moves_to_go = own.moves_to_go and max(own.moves_to_go - 1, 1)
    return limits
