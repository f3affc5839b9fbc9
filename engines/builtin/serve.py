"""The built-in engine's main loop, which searches while it listens to the controller.

Search and conversation share one thread. At every node the search calls `_should_stop`, which handles the events that
have arrived. An event that must wait for the search, such as the next `go`, is put off. Until the search has given its
answer no later event is taken, so commands always take effect in the order in which they came.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import chess

from arbiter.engines.builtin.limits import NEVER_NS, SearchLimits, plan_search
from arbiter.engines.builtin.search import BestLine, claim_in, quick_search, random_lines, searched_lines
from arbiter.engines.builtin.stdio import StandardStreams
from arbiter.engines.engine_side import events
from arbiter.engines.engine_side.events import Event, Notice, SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.side import CHESS960_OPTION, VARIANT_OPTION, EngineSide, SideSettings
from arbiter.engines.engine_side.switch import ProtocolSwitch
from arbiter.engines.engine_side.xboard import XBoardSide
from arbiter.protocol.options import Option
from arbiter.protocol.search import Info, Score
from arbiter.protocol.text import integer
from arbiter.protocol.xboard.commands import SetOption

_MAX_SEED = 2**31 - 1
_OPTIONS = (
    Option("Seed", "spin", "0", 0, _MAX_SEED),
    Option("Ponder", "check", "false"),
    CHESS960_OPTION,
    VARIANT_OPTION,
)
_GRACE_NS = 500_000_000  # A search gets this long to finish when more work is waiting, as in a piped script.
_ACCEPTS_DRAW_BELOW_CP = -100


@dataclass(slots=True)
class _RunningSearch:
    position: History
    limits: SearchLimits
    request: SearchRequest | None = None  # None while the engine ponders on its own, as it does under XBoard.
    deadline_ns: int = NEVER_NS
    stopped: bool = False
    latest: tuple[Info, tuple[chess.Move, ...]] | None = None  # The last report, and its variation.

    @property
    def open_ended(self) -> bool:
        return self.request is None or self.request.open_ended

    def take_over(self, request: SearchRequest) -> bool:
        """Go on as the search that a request asks for, if it is the same one. That is a ponder hit."""
        ours, theirs, (limits, deadline_ns) = self.position, request.position, plan_search(request)
        if (ours.previous, ours.key, self.limits) != (theirs.previous, theirs.key, limits):
            return False
        self.request, self.deadline_ns = request, deadline_ns
        return True


class BuiltinEngine:
    _side: EngineSide

    def __init__(self, kind: str) -> None:
        self._name = f"Chess Arbiter {kind}"
        self._lines = random_lines if kind == "random" else searched_lines
        self._streams = StandardStreams()
        self._switch = ProtocolSwitch(SideSettings(send=self._streams.write, now_ns=time.perf_counter_ns))
        self._events: Iterator[Event] = iter(())  # The rest of the events of the last line.
        self._put_off: Event | None = None
        self._seed, self._may_ponder = 0, False

    def run(self) -> None:
        """Obey the controller until it quits."""
        while (event := self._next_event(wait=True)) is not Notice.QUIT:
            if isinstance(event, SearchRequest):
                self._answer(event)
            else:
                self._handle(event)
        list(self._switch.leave())  # This sends a `bestmove` that was still held back.

    def _next_event(self, *, wait: bool) -> Event | None:
        event, self._put_off = self._put_off or next(self._events, None), None
        while event is None and (wait or not self._streams.lines.empty()):
            self._events = self._switch.receive(*self._streams.lines.get())
            event = next(self._events, None)
        return event

    def _handle(self, event: Event | None) -> None:
        """Handle an event that neither starts nor ends a search."""
        match event:
            case Notice.PROTOCOL_CHOSEN if self._switch.side is not None:
                self._side = self._switch.side
            case Notice.HANDSHAKE:
                self._side.introduce(self._name, _OPTIONS)
            case events.OptionChange():
                self._set_option(event)
            case events.BadPosition(reason):
                self._side.say(f"position refused: {reason}")
            case events.BadMove(token):
                self._side.reject_move(token)
            case events.HintRequest(position) if claim_in(position) is None:
                self._side.hint(quick_search(position).moves[0])
            case events.DrawOffer() if isinstance(self._side, XBoardSide) and _is_losing(self._side):
                self._side.offer_draw()

    def _set_option(self, change: events.OptionChange) -> None:
        name, side = change.name.lower(), self._side
        seed = integer((change.value or "").strip())
        if name == "seed" and seed is not None and 0 <= seed <= _MAX_SEED:
            self._seed = seed
        elif change.implied:
            self._may_ponder = change.value == "true" if name == "ponder" else self._may_ponder
        elif isinstance(side, XBoardSide):
            fault = f"Seed is a whole number from 0 to {_MAX_SEED}" if name == "seed" else "unknown option"
            side.complain(fault, SetOption(change.name, change.value).line())
        elif name == "seed":
            side.say(f"Seed must be a whole number from 0 to {_MAX_SEED}")

    def _answer(self, request: SearchRequest) -> None:
        side, position = self._side, request.position
        limits, deadline_ns = plan_search(request)
        search = _RunningSearch(position, limits, request, deadline_ns)
        if isinstance(side, XBoardSide):
            self._play_xboard(side, search)
            return
        if not any(position.board.generate_legal_moves()):
            side.report(Info(score=Score(0, 0) if position.board.is_check() else Score(0), depth=0), ())
        side.move(self._run(search))

    def _play_xboard(self, side: XBoardSide, search: _RunningSearch) -> None:
        """Make a move, and one more for each ponder hit. An XBoard engine claims results and ponders by itself."""
        if not search.open_ended and (claim := claim_in(search.position)):
            side.end(*claim)
            return
        while (moves := self._run(search)) and side.move_request is not None and side.request is search.request:
            claim = claim_in(search.position.after(moves[0]))
            side.move(moves, claim)
            if claim or not self._may_ponder or self._put_off or len(moves) < 2 or side.position is None:
                return
            search = _RunningSearch(side.position.after(moves[1]), search.limits)
            if claim_in(search.position):  # That reply would call for a claim, and not for a move.
                return

    def _run(self, search: _RunningSearch) -> tuple[chess.Move, ...]:
        """Search until the limits or the controller end it. Return the best line, or nothing if no move is legal."""
        started_ns, best = time.perf_counter_ns(), BestLine(())
        if any(search.position.board.generate_legal_moves()):
            for best in self._lines(search.position, search.limits, self._seed, lambda: self._should_stop(search)):
                if best.score is not None:
                    search.latest = _report_on(best, time.perf_counter_ns() - started_ns), best.moves
                    if search.request is self._side.request:
                        self._side.report(*search.latest)
        while search.open_ended and not search.stopped:
            self._steer(search, self._next_event(wait=True))
        return best.moves

    def _should_stop(self, search: _RunningSearch) -> bool:
        while not search.stopped and self._put_off is None and (event := self._next_event(wait=False)):
            self._steer(search, event)
        return search.stopped or time.perf_counter_ns() >= search.deadline_ns

    def _steer(self, search: _RunningSearch, event: Event | None) -> None:
        """Handle an event that arrives during a search."""
        pondered_alone = search.request is None
        match event:
            case SearchRequest() if search.open_ended and search.take_over(event):
                if pondered_alone and search.latest is not None:  # The controller has seen nothing of this search.
                    self._side.report(*search.latest)
            case SearchRequest() | Notice.FINISH_SEARCH | Notice.PROTOCOL_CHOSEN | Notice.QUIT:
                self._put_off, search.stopped = event, search.open_ended
                search.deadline_ns = min(search.deadline_ns, time.perf_counter_ns() + _GRACE_NS)
            case Notice.MOVE_NOW | events.CancelSearch() | events.GameOver():
                search.stopped = True
            case _:
                search.stopped = pondered_alone and isinstance(event, events.OptionChange)
                self._handle(event)


def _report_on(line: BestLine, spent_ns: int) -> Info:
    nps = line.nodes * 1_000_000_000 // max(spent_ns, 1)
    return Info(score=line.score, depth=line.depth, nodes=line.nodes, nps=nps, time_ms=spent_ns // 1_000_000)


def _is_losing(side: XBoardSide) -> bool:
    position = side.position
    if position is None or side.analysing or claim_in(position) or (score := quick_search(position).score) is None:
        return False
    own_turn = side.colour in (None, position.board.turn)
    return (score.ordinal_cp if own_turn else -score.ordinal_cp) < _ACCEPTS_DRAW_BELOW_CP
