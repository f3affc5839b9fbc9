"""The queue of matches."""

import shutil
import time
from collections.abc import Iterator

import trio
from msgspec.structs import replace

from arbiter.config.parsing.paths import identity
from arbiter.config.tables.daemon import DaemonConfig
from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus, note_report
from arbiter.server.folder import DataFolder
from arbiter.server.http.replies import Rejected
from arbiter.server.queue.database import MatchEntry, MatchProgress
from arbiter.server.queue.match import DaemonServices, QueuedMatch
from arbiter.server.queue.submission import InitialMatch, Submission, listed_engines, own_files, read_submission
from arbiter.server.seats.seat import Seat
from arbiter.server.tokens import Caller, TokenRegistry, new_token
from arbiter.tournament.run import open_run

_SEATING_S = 3


class MatchQueue:
    def __init__(
        self, settings: DaemonConfig, folder: DataFolder, services: DaemonServices, nursery: trio.Nursery
    ) -> None:
        self.settings, self.services = settings, services
        self.hub, self.tokens = EventHub(), TokenRegistry()
        self.engines = listed_engines(settings)
        self.matches: dict[int, QueuedMatch] = {}
        self._folder, self._nursery = folder, nursery
        self._submitting = trio.Lock()

    async def restore(self) -> None:
        """Take the queue up where it was left."""
        for entry, progress in await trio.to_thread.run_sync(self.services.house.queue.matches):
            output = entry.config.output
            files = {key: getattr(output, key) or path for key, path in own_files(self._folder, entry.id).items()}
            match = self._add(replace(entry, config=replace(entry.config, output=replace(output, **files))), progress)
            if not match.status.ended:
                await match.catch_up()
        for match in self.matches.values():
            self._nursery.start_soon(match.keep)
            await trio.lowlevel.checkpoint()  # Each claims its places before the next.
        with trio.move_on_after(_SEATING_S):
            for match in self.matches.values():
                await match.until_seated(_SEATING_S)

    async def submit(self, submission: Submission, role: str, *, served: str = "") -> QueuedMatch:
        """Raises Rejected. It is on disk before it is answered."""
        with trio.CancelScope(shield=True):
            async with self._submitting:
                open_matches = [match.status for match in self.matches.values() if not match.status.ended]
                if len(open_matches) >= (most := self.settings.daemon.max_matches):
                    raise Rejected(429, f"the queue is full, at {most} matches; wait for one, or cancel one")
                number = max(self.matches, default=0) + 1
                entry, progress = await trio.to_thread.run_sync(
                    self._file, submission, role, served, number, open_matches
                )
                match = self._add(entry, progress)
                self._nursery.start_soon(match.keep)
        self.services.log("info", f"match {number} was submitted: {entry.config.name}")
        await match.until_seated(_SEATING_S)
        return match

    async def take_on(self, initial: InitialMatch) -> QueuedMatch:
        """Queue a match, unless an earlier start has. Raises InputError."""
        match = next((each for each in self.matches.values() if each.status.entry.served == initial.digest), None)
        if match is None:
            try:
                return await self.submit(initial.submission, "admin", served=initial.digest)
            except Rejected as rejection:
                raise InputError(str(rejection)) from None
        if match.status.state == "failed":  # The cause may have been mended.
            await match.resume()
        return match

    def seat_of(self, caller: Caller) -> Seat:
        if caller.role != "seat":
            raise Rejected(403, f"this needs a seat's token, and the token has the role {caller.role}")
        return self.matches[caller.match].seats[caller.player]

    def _add(self, entry: MatchEntry, progress: MatchProgress) -> QueuedMatch:
        status = MatchStatus(entry, progress, self.hub)
        match = self.matches[entry.id] = QueuedMatch(status, self.services)
        self.hub.add(status)
        for player, token in entry.tokens.items():
            self.tokens.admit(token, Caller("seat", entry.id, player))
        return match

    def _file(
        self, submission: Submission, role: str, served: str, number: int, others: list[MatchStatus]
    ) -> tuple[MatchEntry, MatchProgress]:
        """Check a submission as far as can be done without its engines, and store it."""
        home, progress = self._folder.match(number), MatchProgress()
        was_there = home.exists()
        try:
            config = read_submission(submission, self.engines, self._folder, number, trusted=role == "admin")
            own = own_files(self._folder, number)
            _check_unshared(config, own, others)
            with open_run(config, fresh=submission.fresh or (was_there and config.output.store == own["store"])) as run:
                note_report(progress, run.report())
        except InputError as error:
            if not was_there:
                shutil.rmtree(home, ignore_errors=True)
            raise Rejected(400, str(error), "bad-config") from None
        tokens = {player.name: new_token() for player in config.players if player.is_seat}
        entry = MatchEntry(number, config, time.time_ns() // 1_000_000, role, tokens, served)
        movable = replace(
            config.output, **{key: None for key, path in own.items() if getattr(config.output, key) == path}
        )
        self.services.house.queue.add(replace(entry, config=replace(config, output=movable)), progress)
        return entry, progress


def _check_unshared(config: Config, own: dict[str, str], others: list[MatchStatus]) -> None:
    named = {identity(path): path for path in _written(config) if path not in own.values()}
    for other in others if named else ():
        for path in _written(other.config):
            if identity(path) in named:
                raise Rejected(409, f"match {other.id} writes {path} too; wait for it, or name another file")


def _written(config: Config) -> Iterator[str]:
    return filter(None, (config.output.pgn, config.output.store))
