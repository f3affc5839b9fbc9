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
from arbiter.server.budget import Budget, Share
from arbiter.server.exhibit import Exhibit
from arbiter.server.hosts import open_match_host
from arbiter.server.listener import Log
from arbiter.server.remote import RemoteSeat
from arbiter.server.replies import Rejected
from arbiter.server.seat import PersonSeat, Seat
from arbiter.server.table import House
from arbiter.store.database import Store
from arbiter.store.queue import Expectation, State
from arbiter.tournament.expectations import check_expectations
from arbiter.tournament.observer import RunObserver, RunObservers
from arbiter.tournament.report import Report
from arbiter.tournament.run import Run, open_run

OpenLog = Callable[[LogSettings], AbstractContextManager[RunObserver]]

_ABORT_S = 5  # For a seat's game to be told of its end, and saved.
_UNLIMITED = 10**9


class Services(Struct, frozen=True):
    house: House
    budget: Budget
    log: Log
    open_log: OpenLog  # For a match's own `[log]`.


class QueuedMatch:
    def __init__(self, exhibit: Exhibit, services: Services) -> None:
        self.exhibit, self._services = exhibit, services
        config = exhibit.config
        self.seats: dict[str, Seat] = {}
        for player in config.players:
            if player.human:
                self.seats[player.name] = PersonSeat(exhibit, player.name, services.house.grace_s)
            elif player.remote:
                spec = engine_spec(replace(player, command=player.name), config.deadlines)
                assert spec is not None
                self.seats[player.name] = RemoteSeat(exhibit, replace(spec, command=()))
        # A cluster's games cost this machine nothing.
        self._budget = Budget(_UNLIMITED) if config.cluster is not None and not self.seats else services.budget
        exhibit.on_state = [self._budget.share_out, *(seat.changes.announce for seat in self.seats.values())]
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
            for name, token in self.exhibit.entry.tokens.items()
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
            return self.exhibit.state not in ("queued", "running") or any(seat.table for seat in self.seats.values())

        with trio.move_on_after(within_s):
            while self.seats and not settled():  # noqa: ASYNC110
                await trio.sleep(0.01)

    async def catch_up(self) -> None:
        """After a crash, the store is ahead of what the queue remembers."""

        def read(path: str) -> Report:
            with Store.read(path) as store:
                return report_from_store(store)

        path = self.exhibit.config.output.store
        with suppress(ArbiterError):  # Opening the run will tell.
            if path is not None and await trio.to_thread.run_sync(os.path.exists, path):
                self.exhibit.take_report(await trio.to_thread.run_sync(read, path))

    async def keep(self) -> None:
        """Play whenever the state allows it."""
        exhibit = self.exhibit
        while True:
            await exhibit.changes.until(lambda: exhibit.state != "failed")
            try:
                if self.seats and not exhibit.ended:
                    exhibit.broken_off = await trio.to_thread.run_sync(
                        self._services.house.queue.unfinished, exhibit.id
                    )
                await exhibit.changes.until(lambda: exhibit.state != "paused" or exhibit.broken_off)
                if exhibit.ended:
                    return
                finished = await self._attempt()
                await self._record("finished" if finished else None)
            except Exception as raised:
                await self._fail(raised)

    async def _attempt(self) -> bool:
        """Whether the match was played to its end."""
        exhibit, run = self.exhibit, None
        if exhibit.state != "paused":
            exhibit.set_state("queued")
        files = ExitStack()
        try:
            # Somebody is waiting at a seat, so such a match goes ahead of the others.
            with self._budget.join((not self.seats, exhibit.id), self._demand) as share:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._stop_when_told, nursery.cancel_scope)
                    if not self.seats:
                        await share.admitted.wait()
                    self._playing = True
                    if exhibit.state == "queued":
                        exhibit.set_state("running")
                    run, log = await trio.to_thread.run_sync(self._open, files)
                    exhibit.attach(run)
                    if not run.finished:
                        await self._play(run, share, log)
                    nursery.cancel_scope.cancel()
            if run is None or not run.finished or exhibit.state == "cancelled":
                return False
            findings = await trio.to_thread.run_sync(check_expectations, run)
            exhibit.progress.expectations = [Expectation(finding.passed, finding.message) for finding in findings]
            return True
        finally:
            self._playing = False
            exhibit.detach()
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(files.close)

    def _open(self, files: ExitStack) -> tuple[Run, RunObserver]:
        config = self.exhibit.config
        return files.enter_context(open_run(config)), files.enter_context(self._services.open_log(config.log))

    async def _play(self, run: Run, share: Share, log: RunObserver) -> None:
        observer, house = RunObservers([self.exhibit, log]), self._services.house
        async with open_match_host(house, self.exhibit, self.seats, share, observer) as host:
            await run.check(host, observer)
            await run.play(host, RunObservers([observer, host]))

    def _demand(self, asking: int) -> int:
        """Places are kept between two games, or the next match would slip in."""
        config, progress = self.exhibit.config, self.exhibit.progress
        if self.seats:
            return asking
        if progress.state not in ("queued", "running"):
            return 0
        most = config.match.concurrency if config.cluster is None else _UNLIMITED
        return min(most, max(1, asking, progress.scheduled - progress.games))

    async def _stop_when_told(self, scope: trio.CancelScope) -> None:
        exhibit = self.exhibit
        await exhibit.changes.until(
            lambda: (
                exhibit.state == "cancelled" or (exhibit.state == "paused" and not (exhibit.live or exhibit.broken_off))
            )
        )
        if exhibit.state == "cancelled":
            for seat in self.seats.values():
                if seat.table is not None and not seat.table.closed:
                    seat.table.act(chess.WHITE, actions.Abort("the match was cancelled"))
            await exhibit.changes.until(
                lambda: not exhibit.broken_off and not any(game.refereed for game in exhibit.live.values()), _ABORT_S
            )
        scope.cancel()

    async def _move_to(self, state: State, *, only_from: tuple[State, ...]) -> None:
        exhibit = self.exhibit
        with trio.CancelScope(shield=True):
            async with self._deciding:
                if exhibit.state not in only_from:
                    raise Rejected(409, f"match {exhibit.id} has ended: its state is {exhibit.state}")
                if state != exhibit.state and (state, exhibit.state) != ("queued", "running"):
                    await self._save(state, None)

    async def _record(self, state: State | None, error: str | None = None) -> None:
        """What an attempt came to. Nothing overrules a cancellation."""
        async with self._deciding:
            now = self.exhibit.state
            await self._save(now if state is None or now == "cancelled" else state, error)

    async def _save(self, state: State, error: str | None) -> None:
        exhibit = self.exhibit
        exhibit.report()
        progress = replace(exhibit.progress, state=state, error=error)
        await trio.to_thread.run_sync(self._services.house.queue.update, exhibit.id, progress)
        if state != exhibit.state:
            news = f"match {exhibit.id} failed: {error}" if error else f"match {exhibit.id} is {state}"
            self._services.log("error" if error else "info", news)
        exhibit.progress.error = error
        exhibit.set_state("running" if state == "queued" and self._playing else state)

    async def _fail(self, raised: Exception) -> None:
        cause = first_cause(raised)
        if not isinstance(cause, ArbiterError):
            self._services.log("error", "".join(traceback.format_exception(raised)))
        message = str(cause) if isinstance(cause, ArbiterError) else f"internal error: {cause!r}"
        self.exhibit.progress.bad_config = isinstance(cause, InputError)
        try:
            await self._record("failed", message)
        except ArbiterError:  # The disk is the trouble. A restart will try the match again.
            self.exhibit.progress.error = message
            self.exhibit.set_state("failed")
