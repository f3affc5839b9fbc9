"""One match of the queue, from waiting to its end."""

import os
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress

import chess
import trio
from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.tables.output import Log as LogSettings
from arbiter.errors import ArbiterError, InputError, first_cause
from arbiter.play.plan import engine_spec
from arbiter.reports.from_store import report_from_store
from arbiter.rules import actions
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.http.replies import Rejected
from arbiter.server.listener import Log
from arbiter.server.queue.database import ExpectationResult, MatchState
from arbiter.server.queue.host import open_match_host
from arbiter.server.queue.slots import GameSlots, SlotShare
from arbiter.server.seats.game import SeatServices
from arbiter.server.seats.remote_engine import RemoteEngineSeat
from arbiter.server.seats.seat import PersonSeat, Seat
from arbiter.store.database import Store
from arbiter.tournament.expectations import check_expectations
from arbiter.tournament.observer import RunObserver, RunObservers
from arbiter.tournament.report import Report
from arbiter.tournament.run import Run, open_run

OpenLog = Callable[[LogSettings], AbstractContextManager[RunObserver]]

_ABORT_S = 5  # For a seat's game to be told of its end, and saved.
_UNLIMITED = 10**9


class DaemonServices(Struct, frozen=True):
    house: SeatServices
    slots: GameSlots
    log: Log
    open_log: OpenLog  # For a match's own `[log]`.


class QueuedMatch:
    def __init__(self, status: MatchStatus, services: DaemonServices) -> None:
        self.status, self._services = status, services
        config = status.config
        self.seats: dict[str, Seat] = {}
        for player in config.players:
            if player.human:
                self.seats[player.name] = PersonSeat(status, player.name, services.house.grace_s)
            elif player.remote:
                spec = engine_spec(replace(player, command=player.name), config.deadlines)
                assert spec is not None
                self.seats[player.name] = RemoteEngineSeat(status, replace(spec, command=()))
        # A cluster's games cost this machine nothing.
        self._slots = GameSlots(_UNLIMITED) if config.cluster is not None and not self.seats else services.slots
        status.on_state = [self._slots.share_out, *(seat.changes.announce for seat in self.seats.values())]
        self._deciding = trio.Lock()
        self._playing = False

    def links(self, origin: str) -> list[dict[str, str]]:
        return [
            {
                "player": name,
                "kind": self.seats[name].kind,
                "token": token,
                "link": f"{origin.rstrip('/')}/#seat={token}",
            }
            for name, token in self.status.entry.tokens.items()
        ]

    async def pause(self) -> None:
        await self._move_to("paused", only_from=("queued", "running", "paused"))

    async def resume(self) -> None:
        await self._move_to("queued", only_from=("queued", "running", "paused", "failed"))

    async def cancel(self) -> None:
        await self._move_to("cancelled", only_from=("queued", "running", "paused", "failed", "cancelled"))

    async def until_seated(self, within_s: float) -> None:
        """Until its first table is set, so that a client's first look finds a game."""

        def settled() -> bool:
            return self.status.state not in ("queued", "running") or any(seat.table for seat in self.seats.values())

        with trio.move_on_after(within_s):
            while self.seats and not settled():  # noqa: ASYNC110
                await trio.sleep(0.01)

    async def catch_up(self) -> None:
        """After a crash, the store is ahead of what the queue remembers."""

        def read(path: str) -> Report:
            with Store.read(path) as store:
                return report_from_store(store)

        path = self.status.config.output.store
        with suppress(ArbiterError):  # Opening the run will tell.
            if path is not None and await trio.to_thread.run_sync(os.path.exists, path):
                self.status.take_report(await trio.to_thread.run_sync(read, path))

    async def keep(self) -> None:
        """Play whenever the state allows it."""
        status = self.status
        while True:
            await status.changes.until(lambda: status.state != "failed")
            try:
                if self.seats and not status.ended:
                    status.broken_off = await trio.to_thread.run_sync(self._services.house.queue.unfinished, status.id)
                await status.changes.until(lambda: status.state != "paused" or status.broken_off)
                if status.ended:
                    return
                finished = await self._attempt()
                await self._record("finished" if finished else None)
            except Exception as raised:
                await self._fail(raised)

    async def _attempt(self) -> bool:
        """Whether the match was played to its end."""
        status, run = self.status, None
        if status.state != "paused":
            status.set_state("queued")
        files = ExitStack()
        try:
            # Somebody is waiting at a seat, so such a match goes ahead of the others.
            with self._slots.join((not self.seats, status.id), self._demand) as share:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._stop_when_told, nursery.cancel_scope)
                    if not self.seats:
                        await share.admitted.wait()
                    self._playing = True
                    if status.state == "queued":
                        status.set_state("running")
                    run, log = await trio.to_thread.run_sync(self._open, files)
                    status.attach(run)
                    if not run.finished:
                        await self._play(run, share, log)
                    nursery.cancel_scope.cancel()
            if run is None or not run.finished or status.state == "cancelled":
                return False
            findings = await trio.to_thread.run_sync(check_expectations, run)
            status.progress.expectations = [ExpectationResult(finding.passed, finding.message) for finding in findings]
            return True
        finally:
            self._playing = False
            status.detach()
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(files.close)

    def _open(self, files: ExitStack) -> tuple[Run, RunObserver]:
        config = self.status.config
        return files.enter_context(open_run(config)), files.enter_context(self._services.open_log(config.log))

    async def _play(self, run: Run, share: SlotShare, log: RunObserver) -> None:
        observer, house = RunObservers([self.status, log]), self._services.house
        async with open_match_host(house, self.status, self.seats, share, observer) as host:
            await run.check(host, observer)
            await run.play(host, RunObservers([observer, host]))

    def _demand(self, asking: int) -> int:
        """Places are kept between two games, or the next match would slip in."""
        config, progress = self.status.config, self.status.progress
        if self.seats:
            return asking
        if progress.state not in ("queued", "running"):
            return 0
        most = config.match.concurrency if config.cluster is None else _UNLIMITED
        return min(most, max(1, asking, progress.scheduled - progress.games))

    async def _stop_when_told(self, scope: trio.CancelScope) -> None:
        status = self.status
        await status.changes.until(
            lambda: status.state == "cancelled" or (status.state == "paused" and not (status.live or status.broken_off))
        )
        if status.state == "cancelled":
            for seat in self.seats.values():
                if seat.table is not None and not seat.table.closed:
                    seat.table.act(chess.WHITE, actions.Abort("the match was cancelled"))
            await status.changes.until(
                lambda: not status.broken_off and not any(game.refereed for game in status.live.values()), _ABORT_S
            )
        scope.cancel()

    async def _move_to(self, state: MatchState, *, only_from: tuple[MatchState, ...]) -> None:
        status = self.status
        with trio.CancelScope(shield=True):
            async with self._deciding:
                if status.state not in only_from:
                    raise Rejected(409, f"match {status.id} has ended: its state is {status.state}")
                if state != status.state and (state, status.state) != ("queued", "running"):
                    await self._save(state, None)

    async def _record(self, state: MatchState | None, error: str | None = None) -> None:
        """What an attempt came to. Nothing overrules a cancellation."""
        async with self._deciding:
            now = self.status.state
            await self._save(now if state is None or now == "cancelled" else state, error)

    async def _save(self, state: MatchState, error: str | None) -> None:
        status = self.status
        status.report()
        progress = replace(status.progress, state=state, error=error)
        await trio.to_thread.run_sync(self._services.house.queue.update, status.id, progress)
        if state != status.state:
            news = f"match {status.id} failed: {error}" if error else f"match {status.id} is {state}"
            self._services.log("error" if error else "info", news)
        status.progress.error = error
        status.set_state("running" if state == "queued" and self._playing else state)

    async def _fail(self, raised: Exception) -> None:
        cause = first_cause(raised)
        if not isinstance(cause, ArbiterError):
            self._services.log("error", "".join(traceback.format_exception(raised)))
        message = str(cause) if isinstance(cause, ArbiterError) else f"internal error: {cause!r}"
        self.status.progress.bad_config = isinstance(cause, InputError)
        try:
            await self._record("failed", message)
        except ArbiterError:  # The disk is the trouble. A restart will try the match again.
            self.status.progress.error = message
            self.status.set_state("failed")
