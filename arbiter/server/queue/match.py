"""One match of the queue, from waiting to its end.

Requests and the match's own task both change its state. A request only saves the new state and announces it. The task,
`run`, reacts: it makes an attempt at playing whenever the state allows, and `_stop_when_told` ends that attempt after a
pause or a cancellation. Each attempt opens the store anew and goes on from it, just as after a restart.

The invariant: a state that a request asks for or an attempt ends in is on disk before anyone sees it, and one lock
puts those changes in order.
"""

import os
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial

import chess
import trio
from msgspec import Struct, field
from msgspec.structs import replace

from arbiter.config.tables.output import Log as LogSettings
from arbiter.errors import ArbiterError, InputError, RunError, first_cause
from arbiter.play.lag import LagMonitor
from arbiter.reports.from_store import report_from_store
from arbiter.rules import actions
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.log import WriteLog
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.host import MatchHost
from arbiter.server.queue.slots import GameSlots, SlotShare
from arbiter.server.seats.service import SeatService
from arbiter.server.stored import ExpectationResult, MatchState
from arbiter.store.database import Store
from arbiter.tournament.expectations import check_expectations
from arbiter.tournament.observer import RunObserver, RunObservers
from arbiter.tournament.programs import with_builds
from arbiter.tournament.report import Report
from arbiter.tournament.runner import MatchRunner, open_match

OpenLog = Callable[[LogSettings], AbstractContextManager[RunObserver]]

# Each command's new state, and those of the three final states from which it is still allowed.
STATE_COMMANDS: dict[str, tuple[MatchState, tuple[MatchState, ...]]] = {
    "pause": ("paused", ()),
    "resume": ("queued", ("failed",)),
    "cancel": ("cancelled", ("failed", "cancelled")),
}
_ABORT_S = 5  # A cancelled match waits this long for its seats' games to be ended and saved.
_UNLIMITED = 10**9
_OPENING_THREADS = 40


class DaemonServices(Struct, frozen=True, kw_only=True):
    """What all matches of a daemon share."""

    database: QueueDatabase
    slots: GameSlots
    engine_checks: trio.CapacityLimiter  # It limits the engines that are being checked for matches with a seat.
    seats: SeatService
    lag: LagMonitor
    log: WriteLog
    open_log: OpenLog  # It opens a match's own `[log]`.
    # Opening a match may take long, so it must not use up the threads in which moves are saved.
    opening_threads: trio.CapacityLimiter = field(default_factory=lambda: trio.CapacityLimiter(_OPENING_THREADS))


class QueuedMatch:
    def __init__(self, status: MatchStatus, services: DaemonServices) -> None:
        self.status, self._services = status, services
        self.seats = services.seats.add_match(status)
        # A cluster's games cost this machine nothing, so they need none of its slots.
        self._slots = GameSlots(_UNLIMITED) if status.config.cluster is not None and not self.seats else services.slots
        status.on_state = [self._slots.share_out, *(seat.changes.announce for seat in self.seats.values())]
        self._state_lock = trio.Lock()
        self._playing = self._opening = False

    def links(self, origin: str) -> list[dict[str, str]]:
        prefix = f"{origin.rstrip('/')}/#seat="
        return [
            {"player": name, "kind": self.seats[name].kind, "token": token, "link": prefix + token}
            for name, token in self.status.entry.tokens.items()
        ]

    async def change_state(self, command: str) -> None:
        """Carry out one of the `STATE_COMMANDS`. Raises Rejected."""
        status, (state, allowed_after_end) = self.status, STATE_COMMANDS[command]
        with trio.CancelScope(shield=True):
            async with self._state_lock:
                if status.ended and status.state not in allowed_after_end:
                    raise Rejected(ErrorCode.CONFLICT, f"match {status.id} has ended: its state is {status.state}")
                if state != status.state and (state, status.state) != ("queued", "running"):
                    await self._save(state, None)

    async def until_seated(self, within_s: float) -> None:
        """Wait until a seat has a game or the match has stopped, so that a client's first look finds that game."""
        status, seats = self.status, self.seats.values()
        await status.changes.until(
            lambda: (
                not seats
                or status.state not in ("queued", "running")
                or any(seat.game is not None and seat.game.status is status for seat in seats)
            ),
            within_s,
        )

    async def catch_up(self) -> None:
        """Read the match's progress from its store, which after a crash is ahead of the queue's file."""

        def read(path: str) -> Report:
            with Store.read(path) as store:
                return report_from_store(store)

        path = self.status.config.output.store
        with suppress(ArbiterError):  # The same error is reported when the run is opened.
            if path is not None and await trio.to_thread.run_sync(os.path.exists, path):
                self.status.take_report(await trio.to_thread.run_sync(read, path, abandon_on_cancel=True))

    async def run(self) -> None:
        """Play whenever the state allows it, until the match is finished or cancelled."""
        status = self.status
        while True:
            await status.changes.until(lambda: status.state != "failed")
            try:
                if self.seats and not status.ended:
                    status.interrupted = await trio.to_thread.run_sync(self._services.database.unfinished, status.id)
                await status.changes.until(lambda: status.state != "paused" or status.interrupted)
                if status.ended:
                    return
                finished = await self._attempt()
                await self._record("finished" if finished else None)
            except Exception as raised:
                await self._fail(raised)

    async def _attempt(self) -> bool:
        """Play until the match ends or is told to stop, and return whether it was played to its end."""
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
                    runner = await self._open(files, share)
                    status.attach(run := runner.run)
                    await runner.play(status.under_way)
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

    async def _open(self, files: ExitStack, share: SlotShare) -> MatchRunner:
        """Open the match's log, book and store, and leave it to `files` to close them.

        A large book takes long, and a shutdown does not wait for it: the thread ends with the process, which the store
        survives as it does a crash. A pause must wait, or the next attempt would find the store locked.
        """
        services, label = self._services, self.status.entry.label
        host = MatchHost(
            self.status, self.seats, services.seats, share, services.database, services.lag, services.engine_checks
        )

        def stop_if_cancelled() -> None:
            if self.status.state == "cancelled":
                raise RunError("the match was cancelled during a build")

        def open_files() -> tuple[MatchRunner, ExitStack]:
            # The host reads the config too. The queue's file keeps it with its commits, but without their programs.
            self.status.config = config = with_builds(self.status.config, check=stop_if_cancelled)
            with ExitStack() as opened:
                observer = RunObservers([self.status, opened.enter_context(services.open_log(config.log)), host])
                runner = opened.enter_context(
                    open_match(config, observer, label=label, open_host=partial(host.open, observer))
                )
                return runner, opened.pop_all()

        self._opening = True
        try:
            runner, opened = await trio.to_thread.run_sync(
                open_files, abandon_on_cancel=True, limiter=services.opening_threads
            )
        finally:
            self._opening = False
            self.status.changes.announce()
        files.enter_context(opened)
        return runner

    def _demand(self, asking: int) -> int:
        """Say how many slots to keep. Engines keep theirs between two games, or the next match would take them."""
        config, progress = self.status.config, self.status.progress
        if self.seats:
            return asking
        if progress.state not in ("queued", "running"):
            return 0
        most = config.match.concurrency if config.cluster is None else _UNLIMITED
        return min(most, max(1, asking, progress.scheduled - progress.games))

    async def _stop_when_told(self, scope: trio.CancelScope) -> None:
        """Cancel the scope when the match is cancelled, or when it is paused and its games under way have ended."""
        status = self.status
        await status.changes.until(
            lambda: (
                not self._opening
                and (
                    status.state == "cancelled"
                    or (status.state == "paused" and not (status.live or status.interrupted))
                )
            )
        )
        if status.state == "cancelled":
            for seat in self.seats.values():
                if seat.game is not None and seat.game.status is status and not seat.game.closed:
                    seat.game.act(chess.WHITE, actions.Abort("the match was cancelled"))
            await status.changes.until(
                lambda: not status.interrupted and not any(game.refereed for game in status.live.values()), _ABORT_S
            )
        scope.cancel()

    async def _record(self, state: MatchState | None, error: str | None = None) -> None:
        """Save the state in which an attempt ended; None keeps the present one. Nothing overrules a cancellation."""
        async with self._state_lock:
            now = self.status.state
            await self._save(now if state is None or now == "cancelled" else state, error)

    async def _save(self, state: MatchState, error: str | None) -> None:
        status = self.status
        status.report()
        progress = replace(status.progress, state=state, error=error)
        await trio.to_thread.run_sync(self._services.database.update, status.id, progress)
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
        except ArbiterError:  # The failure cannot be saved either. A restart will try the match again.
            self.status.progress.error = message
            self.status.set_state("failed")
