"""The queue of matches: it takes submissions, and runs a task for each match."""

import shutil
from collections.abc import Iterator

import trio
from msgspec.structs import replace

from arbiter.config.parsing.paths import identity
from arbiter.config.tables.daemon import DaemonConfig
from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus, note_report
from arbiter.server.folder import DataFolder
from arbiter.server.queue.match import DaemonServices, QueuedMatch
from arbiter.server.queue.submission import InitialMatch, Submission, listed_engines, own_files, read_submission
from arbiter.server.stored import MatchEntry, MatchProgress, now_ms
from arbiter.server.tokens import Caller, TokenRegistry, new_token
from arbiter.tournament.run import open_run

_SEATING_S = 3  # An answer waits this long at most for a match's seats to be given a game.


class MatchQueue:
    def __init__(
        self, settings: DaemonConfig, folder: DataFolder, services: DaemonServices, nursery: trio.Nursery
    ) -> None:
        self.settings, self._services = settings, services
        self.hub, self.tokens = EventHub(), TokenRegistry()
        self.engines = listed_engines(settings)
        self.matches: dict[int, QueuedMatch] = {}
        self._folder, self._nursery = folder, nursery
        self._submitting = trio.Lock()

    async def restore(self) -> None:
        """Load the saved queue, and go on with its matches."""
        for entry, progress in await trio.to_thread.run_sync(self._services.database.matches):
            output = entry.config.output
            files = {key: getattr(output, key) or path for key, path in own_files(self._folder, entry.id).items()}
            match = self._add(replace(entry, config=replace(entry.config, output=replace(output, **files))), progress)
            if not match.status.ended:
                await match.catch_up()
        for match in self.matches.values():
            self._nursery.start_soon(match.run)
            await trio.lowlevel.checkpoint()  # Each match claims its slots before the next one does.
        with trio.move_on_after(_SEATING_S):
            for match in self.matches.values():
                await match.until_seated(_SEATING_S)

    async def submit(self, submission: Submission, role: str, *, served: str = "") -> QueuedMatch:
        """Check a match, save it and queue it. Raises Rejected."""
        with trio.CancelScope(shield=True):
            async with self._submitting:
                open_matches = [match.status for match in self.matches.values() if not match.status.ended]
                if len(open_matches) >= (most := self.settings.daemon.max_matches):
                    raise Rejected(
                        ErrorCode.TOO_MANY, f"the queue is full, at {most} matches; wait for one, or cancel one"
                    )
                number = max(self.matches, default=0) + 1
                entry, progress = await trio.to_thread.run_sync(
                    self._check_and_save, submission, role, served, number, open_matches
                )
                match = self._add(entry, progress)
                self._nursery.start_soon(match.run)
        self._services.log("info", f"match {number} was submitted: {entry.config.name}")
        await match.until_seated(_SEATING_S)
        return match

    async def submit_initial(self, initial: InitialMatch) -> QueuedMatch:
        """Queue the match that the daemon was started with, unless an earlier start has. Raises InputError."""
        match = next((each for each in self.matches.values() if each.status.entry.served == initial.digest), None)
        if match is None:
            try:
                return await self.submit(initial.submission, "admin", served=initial.digest)
            except Rejected as rejection:
                raise InputError(str(rejection)) from None
        if match.status.state == "failed":  # The cause may have been mended.
            await match.change_state("resume")
        return match

    def _add(self, entry: MatchEntry, progress: MatchProgress) -> QueuedMatch:
        status = MatchStatus(entry, progress, self.hub)
        match = self.matches[entry.id] = QueuedMatch(status, self._services)
        self.hub.add(status)
        for player, token in entry.tokens.items():
            self.tokens.add(token, Caller("seat", entry.id, player))
        return match

    def _check_and_save(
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
            raise Rejected(ErrorCode.BAD_CONFIG, str(error)) from None
        tokens = {player.name: new_token() for player in config.players if player.is_seat}
        entry = MatchEntry(
            id=number, config=config, submitted_ms=now_ms(), submitted_by=role, tokens=tokens, served=served
        )
        # The match's own files are saved as None, so that the data folder can be moved. `restore` fills them in.
        movable = replace(
            config.output, **{key: None for key, path in own.items() if getattr(config.output, key) == path}
        )
        self._services.database.add(replace(entry, config=replace(config, output=movable)), progress)
        return entry, progress


def _check_unshared(config: Config, own: dict[str, str], others: list[MatchStatus]) -> None:
    """Refuse a match that would write to the same file as another that has not ended."""
    named = {identity(path): path for path in _written(config) if path not in own.values()}
    for other in others if named else ():
        for path in _written(other.config):
            if identity(path) in named:
                raise Rejected(
                    ErrorCode.CONFLICT, f"match {other.id} writes {path} too; wait for it, or name another file"
                )


def _written(config: Config) -> Iterator[str]:
    return filter(None, (config.output.pgn, config.output.store))
