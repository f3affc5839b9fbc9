"""A first search whose result is thrown away, for an engine that loads or compiles something only when it searches."""

from math import ceil

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.errors import EngineStalled
from arbiter.engines.search import Search
from arbiter.engines.spec import GameSetup, Limits, WarmupLimits
from arbiter.rules.timecontrol import NS_PER_S
from arbiter.rules.variant import VARIANTS, Variant

# An engine would answer from its own book without searching, so these moves lead where no book goes.
_MOVES = ("a2a3", "h7h6", "a1a2", "h8h7")
# GNU Chess ignores a limit on nodes. An engine that is still loading when told to stop answers once it has loaded.
_STOP_AFTER_S = 5.0


class _MoveListener(Listener):
    has_moved = False

    def moved(self, token: str, search: Search, read_ns: int) -> None:
        self.has_moved = True


def _first_moves(variant: Variant) -> list[tuple[str, str]]:
    """Give the moves that lead to the position to search. Any that the variant forbids gives way to a legal one."""
    position, moves = variant.position(), []
    for wanted in _MOVES:
        legal = {move.uci(): move for move in position.legal_moves}
        move = legal[wanted if wanted in legal else min(legal)]
        moves.append((move.uci(), position.san_and_push(move)))
    return moves


async def warm_up(engine: Engine, warmup: WarmupLimits) -> None:
    """Have an engine that has completed its handshake search once. Raises EngineError."""
    if not engine.plays_again:
        return
    limits = Limits(move_time_ns=warmup.move_time_ns, nodes=warmup.nodes, depth=warmup.depth)
    identity, listener = engine.identity, _MoveListener()
    if identity.protocol == "xboard":
        # Every game replaces the time limit, but an engine may keep `sd` or `nps` for good, and then play weaker.
        limits = Limits(move_time_ns=ceil((warmup.move_time_ns or 1) / NS_PER_S) * NS_PER_S)
    variant = VARIANTS[warmup.variant]
    await engine.new_game(GameSetup(limits=limits, moves=_first_moves(variant), variant=variant))
    engine.listener = listener
    engine.go(limits)
    within_s = engine.spec.deadlines.search_s
    alone_s = min(_STOP_AFTER_S, within_s / 2)
    if not await engine.connection.wait(lambda: listener.has_moved, alone_s + (limits.move_time_ns or 0) / NS_PER_S):
        engine.move_now()
        if not await engine.connection.wait(lambda: listener.has_moved, within_s - alone_s):
            raise EngineStalled(f"did not finish its warm-up search within {within_s:g} s")
    engine.listener = Listener()
    await engine.end_game()
    engine.identity = identity  # Warnings about the warm-up's limits do not concern the games.
