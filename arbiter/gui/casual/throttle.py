"""Keeping relayed thinking to a rate that every GUI can take."""

from collections.abc import Callable

import trio

from arbiter.protocol.search import Info

LINES_PER_S = 20
BURST_LINES = 40
_MOST_VARIATIONS = 256


class InfoThrottle:
    """Shows reports at a limited rate. Beyond it, only the latest on each variation is kept, and shown later."""

    def __init__(self, nursery: trio.Nursery, show: Callable[[Info], None]) -> None:
        self._nursery, self._show = nursery, show
        self._held: dict[tuple[int, bool, bool], Info] = {}
        self._allowance, self._counted_s = float(BURST_LINES), trio.current_time()
        self._waiting = False

    def put(self, info: Info) -> None:
        if info.score is None and info.nodes is None and not (info.pv or info.string):
            return
        key = (min(info.multipv, _MOST_VARIATIONS), info.score is None, bool(info.string))
        self._held.pop(key, None)
        self._held[key] = info
        if not self._waiting:
            self._release()

    def flush(self) -> None:
        """Show all that is held. A search's last report must come before its move."""
        held, self._held = self._held, {}
        for info in held.values():
            self._show(info)

    def clear(self) -> None:
        self._held.clear()

    def _release(self) -> None:
        now_s = trio.current_time()
        self._allowance = min(BURST_LINES, self._allowance + (now_s - self._counted_s) * LINES_PER_S)
        self._counted_s = now_s
        if self._allowance > 0:
            self._allowance -= len(self._held)
            self.flush()
        elif self._held:
            self._waiting = True
            self._nursery.start_soon(self._release_later)

    async def _release_later(self) -> None:
        await trio.sleep((1 - self._allowance) / LINES_PER_S)
        self._waiting = False
        self._release()
