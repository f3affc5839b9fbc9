"""Deciding whether a `bestmove` behind unknown words is the engine's move.

UCI says that unknown words are skipped, which makes `junk bestmove e2e4` a move. But engines also write remarks such as
`current bestmove e2e4` while they search. If that were played, the real `bestmove` would be taken for the next move,
and would lose the game. So the first such line is held until the engine falls silent, and then `stop` and `isready` are
sent. An engine that was still searching gives a plain `bestmove` before its `readyok` or soon after, and one that had
moved gives none. What is learnt holds for the rest of the process.
"""

from collections.abc import Awaitable, Callable

import trio

from arbiter.engines.errors import EngineError
from arbiter.engines.spec import Limits
from arbiter.engines.transport.lines import LineConnection
from arbiter.rules.timecontrol import NS_PER_S

_LONGEST_WAIT_S = 1.0


class PrefixedMoves:
    def __init__(self, connection: LineConnection, stop_and_wait: Callable[[], Awaitable[None]]) -> None:
        self._connection, self._stop_and_wait = connection, stop_and_wait
        self._are_moves: bool | None = None
        self._play: Callable[[], None] | None = None

    def hear(self, play: Callable[[], None], is_due: Callable[[], bool], limits: Limits, began_ns: int) -> None:
        """Call `play`, now or later, if the line is a move. `is_due` says whether its search still lacks one."""
        if self._are_moves:
            play()
        elif self._are_moves is None:
            if self._play is None:
                allowed_ns = limits.own.remaining_ns if limits.own else limits.move_time_ns
                left_s = None if allowed_ns is None else (began_ns + allowed_ns) / NS_PER_S - trio.current_time()
                # Both waits together must end well before the flag falls.
                wait_s = _LONGEST_WAIT_S if left_s is None else min(_LONGEST_WAIT_S, max(left_s / 4, 0.01))
                self._connection.nursery.start_soon(self._decide, is_due, wait_s)
            self._play = play

    async def _decide(self, is_due: Callable[[], bool], wait_s: float) -> None:
        connection, received = self._connection, self._connection.traffic.received
        last_output = None
        while is_due() and connection.loss is None and last_output is not received[-1]:
            last_output = received[-1]
            await trio.sleep(wait_s)
        if is_due():
            try:
                await self._stop_and_wait()
            except EngineError:  # The referee deals with an engine that is gone or hangs.
                return
            await trio.sleep(wait_s)
            await connection.transport.drain()
        self._are_moves = is_due()
        if self._are_moves and self._play is not None:
            self._play()
