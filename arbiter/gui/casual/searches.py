"""The opponent's search for the GUI's open request: passing its thinking on, and hurrying it.

A search that enters no record (analysis, pondering, or play after the record has ended) is also answered from here.
"""

from collections.abc import Awaitable, Callable

import trio

from arbiter.engines.engine import Listener
from arbiter.engines.engine_side.events import Purpose, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.errors import EngineError
from arbiter.engines.spec import Limits
from arbiter.engines.uci import UciEngine
from arbiter.errors import RunError
from arbiter.gui.backend import Backend
from arbiter.gui.casual.limits import limits_now
from arbiter.gui.casual.opponent import Opponent
from arbiter.gui.casual.throttle import InfoThrottle
from arbiter.gui.casual.unrecorded import UnrecordedSearch
from arbiter.protocol.search import Info
from arbiter.rules.timecontrol import NS_PER_MS

_QUICK_SEARCH = Limits(move_time_ns=20 * NS_PER_MS)

OnFailure = Callable[[SearchRequest, RunError | EngineError], Awaitable[None]]


class Searches:
    def __init__(
        self, backend: Backend, name: str, opponent: Opponent, nursery: trio.Nursery, lock: trio.Lock, fail: OnFailure
    ) -> None:
        self._backend, self._name, self._opponent = backend, name, opponent
        self._nursery, self._lock, self._fail = nursery, lock, fail
        self._throttle = InfoThrottle(nursery, self._report)
        self.request: SearchRequest | None = None  # What the opponent is thinking about.
        self._best_line = ""
        self._ends_with_move = False  # Whether the present search gives a move when it is stopped.

    def forget(self) -> None:
        """Hear no more of the search, and drop the thinking that the GUI has not been given."""
        self.request = None
        self._throttle.clear()

    def finish(self) -> None:
        """Hear no more of the search, and give the GUI the rest of its thinking."""
        self.request = None
        self._throttle.flush()

    async def find_move(self, request: SearchRequest, listener: Listener, *, offer: bool) -> None:
        self.request, self._ends_with_move = request, True
        await self._opponent.find_move(request.position, limits_now(request), listener, offer=offer)

    async def hurry(self) -> None:
        request, engine = self._backend.gui.request, self._opponent.engine
        if request is None:
            return
        if self.request is None:
            self._backend.gui.refuse("")
        elif self._ends_with_move and engine is not None:
            engine.move_now()
        else:
            await self._opponent.rest()
            if best := request.position.read(self._best_line)[:1]:
                self._end_outside_search(best[0].uci())
                return
            try:  # The engine has not had time to name a move, so it gets a moment to find one.
                self._ends_with_move = True
                await self._opponent.find_move(
                    request.position, _QUICK_SEARCH, UnrecordedSearch(self.on_info, self._end_outside_search)
                )
            except (RunError, EngineError) as error:
                await self._fail(request, error)

    async def cancel(self) -> None:
        self.forget()
        await self._opponent.rest()

    async def analyse_or_ponder(self, request: SearchRequest) -> None:
        if not any(request.position.board.legal_moves):
            self._backend.gui.refuse("")
            return
        self.request, self._best_line, self._ends_with_move = request, "", False
        if request.purpose is Purpose.PONDER and self._opponent.ponder(request.limits, request.position):
            return
        await self._opponent.analyse(
            request.position, request.limits, UnrecordedSearch(self.on_info, self._end_outside_search)
        )
        self._ends_with_move = isinstance(self._opponent.engine, UciEngine)

    async def find_unrecorded_move(self, request: SearchRequest, position: History) -> None:
        def on_decline() -> None:
            self._nursery.start_soon(self._ask_without_history, request, position)

        self.request, self._ends_with_move = request, True
        listener = UnrecordedSearch(self.on_info, self._end_outside_search, on_decline)
        await self._opponent.find_move(position, limits_now(request), listener)

    async def _ask_without_history(self, request: SearchRequest, declined: History) -> None:
        """Ask again an XBoard opponent that claims a draw in place of a move, hiding the moves that justify it."""
        async with self._lock:
            if self.request is not request or self._backend.gui.request is not request:
                return
            if declined is not request.position:
                await self._fail(request, RunError(f"{self._name} will not play on"))
                return
            board = declined.board.copy(stack=False)
            board.halfmove_clock = 0
            try:
                await self.find_unrecorded_move(request, History(board))
            except (RunError, EngineError) as error:
                await self._fail(request, error)

    def _end_outside_search(self, token: str | None) -> None:
        request, self.request = self.request, None
        self._throttle.flush()
        if request is None:
            return
        if token is None:
            self._backend.gui.refuse(f"{self._name} has exited")
        elif (moves := request.position.read(token)[:1]) or request.purpose is not Purpose.MOVE:
            self._backend.gui.move(moves)
        else:
            self._backend.gui.refuse(f"{self._name} has no legal move to offer")

    def _report(self, info: Info) -> None:
        if self._backend.gui.request is not None:
            self._backend.gui.report(info, self._backend.gui.request.position.read(info.pv))

    def on_info(self, info: Info) -> None:
        if (request := self.request) is None:
            return
        if info.pv and info.multipv <= 1:
            self._best_line = info.pv
        if info.score is not None and self._opponent.spec.white_pov and not request.position.board.turn:
            info.score = -info.score
        self._throttle.put(info)
