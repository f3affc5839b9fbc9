"""One game with a seat in it. It is refereed in the daemon's own loop, and saved move by move.

An engine's game can be played again after a crash, but a person's cannot. So the referee has every change that both
players can see written to the queue's journal, before it tells anybody. The clocks never wait for the disk; only the
answer to a request does, through `until_saved`.

The invariant: after the process is killed, a restored game has every move that anybody was shown. After a power cut, it
is at least as far as the last request that was answered.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.errors import VariantLacking
from arbiter.engines.timing import now_ns
from arbiter.errors import RunError, first_cause
from arbiter.play.events import GameObserver, MovePlayed
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player
from arbiter.play.record import GameRecord, MoveRecord
from arbiter.play.referee import Referee, SavedGame
from arbiter.play.spec import GameSpec
from arbiter.rules.actions import Abort, Action, Effect, Forfeit, Refusal
from arbiter.rules.outcome import Ending
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.view import WAITS_FOR_SLOT, Failure
from arbiter.server.stored import SeatedGameStatus, now_ms
from arbiter.waiting import Changes

if TYPE_CHECKING:
    from arbiter.server.seats.seat import Seat

_PRIVATE = (Effect.PROVISIONAL, Effect.TAKEN_BACK, Effect.HELD)  # Only the player who acted may learn of these.
_START_S = 2
_SLOT_NOTICE_S = 0.25  # A slot that comes sooner than this is not worth a message.
RETURN_GRACES = 5  # After a restart, a seat has this many times its grace time to come back.

UntilSaved = Callable[[], Awaitable[None]]


class SeatedGame(GameObserver):
    def __init__(
        self,
        spec: GameSpec,
        status: MatchStatus,
        *,
        seats: Mapping[chess.Color, "Seat"],
        players: Mapping[chess.Color, Player],
        lag: LagMonitor,
        saved: tuple[SeatedGameStatus | None, Sequence[MoveRecord]],
        save: Callable[[SeatedGameStatus, int, Sequence[MoveRecord]], UntilSaved],
        take_slot: Callable[[], Awaitable[None]],
        default_in_s: float | None = None,
    ) -> None:
        """`saved` is what the queue's file has of this game from before a restart or a pause.

        `save` is given the status, the number of half-moves already saved, and the moves since. It must not block.
        `take_slot` is awaited before a local engine is started.
        `default_in_s` is what is left of the match's default time, if it has one.
        """
        self.seats, self.status, self._write, self._take_slot = seats, status, save, take_slot
        was, moves = saved
        self.resumed = was is not None
        self.ready = dict.fromkeys(chess.COLORS, False)
        self.begun = self.closed = False
        self.defaulted = False  # The game was ended because a seat was not ready at the default time.
        self._default_in_s = default_in_s
        self.waits_for_slot = False  # The local engine cannot start until another game has ended.
        self._players, self._lag, self._wants_slot = players, lag, False
        self._changes = Changes()
        self._started_ms = None if was is None else was.started_ms
        restored = None
        if was is not None:
            restored = SavedGame(moves=moves, offer_by=was.offer_by, outcome=was.outcome, spent_ns=was.spent_ns)
        white, black = players[chess.WHITE], players[chess.BLACK]
        self._referee = Referee(spec, white, black, lag=lag, observers=[self], saved=restored, save=self._save_effect)
        self.state = self._referee.game
        self.live = LiveGame(status.id, spec, self._referee)
        self._saved_plies = len(self.state.plies)
        self._until_saved: UntilSaved | None = None
        self._save_failed = self._crashed = self._lacks_variant = False
        self.name = f"{status.id}/{spec.key}"

    @property
    def waiting(self) -> bool:
        return not self.begun and not self.closed and self.state.outcome is None

    @property
    def running(self) -> bool:
        return self.begun and not self.closed and self.state.outcome is None

    @property
    def suspended(self) -> bool:
        """Whether the game was closed without a result, as when its match is paused."""
        return self.closed and (self.state.outcome is None or self._save_failed)

    @property
    def failure(self) -> Failure | None:
        """What has gone wrong with the game through no fault of a seat's."""
        outcome = self.state.outcome
        engine_lost = outcome is not None and outcome.culprit is not None and outcome.culprit not in self.seats
        if not self.begun and len(self.seats) == 1 and (engine_lost or self._crashed):
            return "engine-variant" if self._lacks_variant else "engine-start"
        return "broken-off" if self._crashed else None

    def side_of(self, seat: "Seat") -> chess.Color:
        return self.seats.get(chess.WHITE) is seat

    def act(self, side: chess.Color, action: Action) -> Effect | Refusal:
        return self._referee.act(side, action, now_ns())

    async def let_begin(self) -> None:
        """If every seat is ready, wait a moment for the clocks to start, so that a client finds the game begun."""
        if all(self.ready[side] or seat.declared_ready for side, seat in self.seats.items()):
            await self._changes.until(lambda: not self.waiting, _START_S)

    async def until_saved(self) -> bool:
        """Wait until all that has happened so far is on disk, and return whether it got there."""
        try:
            if self._until_saved is not None:
                await self._until_saved()
        except RunError:
            return False
        return not self._save_failed

    async def play(self) -> GameRecord:
        for seat in self.seats.values():
            seat.join(self)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._tell_of_slot)
                if self._default_in_s is not None and not self.resumed:
                    nursery.start_soon(self._default_if_absent, self._default_in_s)
                for seat in self.seats.values():
                    nursery.start_soon(self._forfeit_if_away, seat)
                record = await self._referee.play(self._may_prepare)
                if self._until_saved is not None:
                    await self._until_saved()
                nursery.cancel_scope.cancel()
        except Exception as raised:
            self._crashed, self._lacks_variant = True, isinstance(first_cause(raised).__cause__, VariantLacking)
            raise
        finally:
            if self.running and not self._save_failed:
                self._save_running_clock()
            self.closed = True
            self._announce()
        # The referee's own times include the wait for the players, and leave out what was played before a restart.
        started_ms = self._started_ms or now_ms()
        return replace(record, started_ms=started_ms, duration_ns=max(0, now_ms() - started_ms) * 1_000_000)

    def prepared(self, side: chess.Color) -> None:
        self.ready[side] = True
        self._announce()

    def play_began(self) -> None:
        self._started_ms = self._started_ms or now_ms()
        self._save(self.state.carried_ns)
        self.status.show(self.live)
        self._revise()
        self.begun = True

    def moved(self, event: MovePlayed) -> None:
        self.status.event(event)
        self._revise()

    def acted(self, side: chess.Color, effect: Effect) -> None:
        if effect not in _PRIVATE:
            self._revise()
        elif side in self.seats:
            self.seats[side].changes.announce()

    async def _may_prepare(self, side: chess.Color) -> bool:
        """Hold a local engine back until its opponent is ready, since a person may never come."""
        if self.state.outcome is None and side not in self.seats:
            await self._changes.until(lambda: self.ready[not side])
            self._wants_slot = True
            self._changes.announce()
            try:
                await self._take_slot()
            finally:
                self._wants_slot = False
                self._changes.announce()
        return self.state.outcome is None

    def _revise(self) -> None:
        """Announce a change that both players can see."""
        if not self.begun:  # The game begins or is resigned now, and the players must be ready anew for the next.
            for seat in self.seats.values():
                seat.declared_ready = False
        self._announce()

    def _announce(self) -> None:
        self._changes.announce()
        for seat in self.seats.values():
            seat.changes.announce()

    def _save_effect(self, effect: Effect) -> None:
        if effect not in _PRIVATE:
            self._save(self.state.carried_ns)

    def _save(self, spent_ns: int) -> None:
        after, moves = self._saved_plies, self._referee.moves[self._saved_plies :]
        status = SeatedGameStatus(self._started_ms or now_ms(), self.state.offer_by, self.state.outcome, spent_ns)
        try:
            self._until_saved = self._write(status, after, moves)
        except RunError:
            self._save_failed = True
            raise
        self._saved_plies += len(moves)

    def _save_running_clock(self) -> None:
        """Save the time that a person has used on an unfinished move. An engine loses its search, so it starts anew."""
        if self.state.player_rules[self.state.board.turn].person:
            stopped_ns = int(min(now_ns(), self._lag.late_after_ns))  # Any time after a missed heartbeat is our own.
            with suppress(RunError):  # The person is then charged less, and the stop goes on.
                self._save(self.state.spent_ns(stopped_ns))

    async def _tell_of_slot(self) -> None:
        await self._changes.until(lambda: self._wants_slot or not self.waiting)
        if not await self._changes.until(lambda: not self._wants_slot, _SLOT_NOTICE_S):
            self._set_waits_for_slot(True)
            await self._changes.until(lambda: not self._wants_slot)
            self._set_waits_for_slot(False)

    def _set_waits_for_slot(self, waits: bool) -> None:
        self.waits_for_slot = waits
        for side in self.seats:
            self._players[side].hear_of_delay(WAITS_FOR_SLOT if waits else None)
        self._announce()

    async def _default_if_absent(self, after_s: float) -> None:
        """End a game that has never begun against whoever is not ready in time. If neither is, nobody scores."""

        def absent() -> list[chess.Color]:
            return [side for side, seat in self.seats.items() if not (self.ready[side] or seat.declared_ready)]

        any_seat = next(iter(self.seats.values()))
        while await self._lasts(any_seat, lambda: self.waiting, after_s):
            if self.status.state == "running" and (sides := absent()):
                self.defaulted = True
                if len(sides) == 1:
                    self.act(sides[0], Forfeit(Ending.DISCONNECT, "absent at the default time"))
                else:
                    self.act(chess.WHITE, Abort("both players were absent at the default time"))
                return
            # Either the match is paused, which is nobody's fault, or all are ready and an engine has yet to start.
            await self.status.changes.until(lambda: self.status.state == "running")
            after_s = self.status.config.match.default_time or after_s

    async def _forfeit_if_away(self, seat: "Seat") -> None:
        """End the game when a seat has been away for too long. A game that has never begun is not ended here."""
        side = self.side_of(seat)
        opponent = self.seats.get(not side)

        def is_awaited() -> bool:
            """Whether the opponent is back after a restart, and this seat is not. A local engine is always back."""
            opponent_is_back = opponent is None or (self.ready[not side] and opponent.away_since is None)
            return self.waiting and opponent_is_back and not self.ready[side]

        while self.resumed and self.waiting:
            await seat.changes.until(lambda: is_awaited() or not self.waiting)
            if await self._lasts(seat, is_awaited, RETURN_GRACES * seat.grace_s):
                seat.give_up()
                return
        await self._changes.until(lambda: self.begun)
        while True:
            await seat.presence.until(lambda: seat.away_since is not None)
            if await self._lasts(seat, partial(_is_away_since, seat, seat.away_since), seat.grace_s):
                seat.give_up()
                return

    async def _lasts(self, seat: "Seat", condition: Callable[[], bool], for_s: float) -> bool:
        """Wait until a condition on a seat fails or has held for that long, and return whether it held.

        Time in which the daemon was suspended or too busy to let anybody in does not count.
        """
        due_s = self._lag.working_s() + for_s
        while condition() and (left_s := due_s - self._lag.working_s()) > 0:
            await seat.changes.until(lambda: not condition(), left_s)
        return condition()


def _is_away_since(seat: "Seat", since: float | None) -> bool:
    return seat.away_since == since
