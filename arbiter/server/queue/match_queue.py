"""The queue of matches: it takes submissions, and runs a task for each match."""

import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial

import msgspec
import trio
from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.parsing.paths import identity
from arbiter.config.tables.daemon import DaemonConfig
from arbiter.config.tables.model import Config
from arbiter.errors import InputError
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.folder import DataFolder
from arbiter.server.queue.checker import CheckerProcess, Checkers
from arbiter.server.queue.ended_matches import EndedMatches
from arbiter.server.queue.match import DaemonServices, QueuedMatch
from arbiter.server.queue.match_table import MatchTable
from arbiter.server.queue.submission import (
    InitialMatch,
    Submission,
    config_as_json,
    listed_engines,
    own_files,
    read_submission,
    try_opening,
)
from arbiter.server.stored import MatchEntry, MatchProgress, now_ms
from arbiter.server.tokens import Caller, TokenRegistry, new_token

MOST_ENDED = 100  # So many finished or cancelled matches stay in memory.
_SEATING_S = 3  # An answer waits this long at most for a match's seats to be given a game.


class _Pending(Struct):
    """A submission that is being checked. It has its number, and its files once its config is read."""

    role: str
    number: int = 0
    config: Config | None = None
    made_folder: bool = False
    label: str = ""  # It becomes the label of the match's entry.


class MatchQueue:
    def __init__(
        self, settings: DaemonConfig, folder: DataFolder, services: DaemonServices, nursery: trio.Nursery
    ) -> None:
        self.settings, self._services = settings, services
        self.hub, self.tokens = EventHub(), TokenRegistry()
        self.engines = listed_engines(settings)
        self.matches: dict[int, QueuedMatch] = {}  # Those that have not ended, and the ended ones that are loaded.
        self._table, self._last_number = MatchTable(services.database), 0
        self._done: deque[QueuedMatch] = deque()  # The loaded matches that will never change again, the oldest first.
        self.hub.stored = self._ended = EndedMatches(self._table, self.hub, self._load_ended)
        self.tokens.load_missing, services.seats.load_match = self._ended.load_for_token, self._ended.load
        self._folder, self._nursery = folder, nursery
        self._checkers = Checkers(nursery)
        self._pending: dict[int, _Pending] = {}

    async def restore(self) -> None:
        """Load the matches that have not ended, and go on with them."""
        self._nursery.start_soon(self._services.database.keep_committing, self._services.log)
        await self._ended.count()
        self._last_number = await trio.to_thread.run_sync(self._table.last_number)
        matches = [self._add_stored(*each) for each in await trio.to_thread.run_sync(self._table.unended)]
        for match in matches:
            await match.catch_up()
        for match in matches:
            self._nursery.start_soon(self._run, match)
            await trio.lowlevel.checkpoint()  # Each match claims its slots before the next one does.
        with trio.move_on_after(_SEATING_S):
            for match in matches:
                await match.until_seated(_SEATING_S)

    async def submit(self, submission: Submission, role: str, *, served: str = "") -> QueuedMatch:
        """Check a match, save it and queue it. Raises Rejected."""
        pending, match = _Pending(role), None
        try:
            async with self._checkers.lend(role) as checker:
                self._check_room(role)
                pending.number = max((self._last_number, *self._pending)) + 1
                self._pending[pending.number] = pending
                config, progress = await self._check(submission, pending, checker)
            players = config.without_withdrawn().players
            tokens = {each.name: new_token() for each in players if each.is_seat and each.member is None}
            entry = MatchEntry(
                id=pending.number,
                config=config,
                submitted_ms=now_ms(),
                submitted_by=role,
                tokens=tokens,
                served=served,
                label=pending.label,
            )
            await trio.to_thread.run_sync(self._save, entry, progress)
            match = self._add(entry, progress)
            self._last_number = max(self._last_number, entry.id)
        finally:
            if match is None and pending.made_folder:
                remove = partial(shutil.rmtree, self._folder.match(pending.number), ignore_errors=True)
                with trio.CancelScope(shield=True):
                    await trio.to_thread.run_sync(remove)
            self._pending.pop(pending.number, None)
        self._nursery.start_soon(self._run, match)
        self._services.log("info", f"match {entry.id} was submitted: {config.name}")
        await match.until_seated(_SEATING_S)
        return match

    async def submit_initial(self, initial: InitialMatch) -> QueuedMatch:
        """Queue the match that the daemon was started with, unless an earlier start has. Raises InputError."""
        await self._ended.load_served(initial.digest)
        match = next((each for each in self.matches.values() if each.status.entry.served == initial.digest), None)
        if match is None:
            try:
                return await self.submit(initial.submission, "admin", served=initial.digest)
            except Rejected as rejection:
                raise InputError(str(rejection)) from None
        if match.status.state == "failed":  # The cause may have been mended.
            await match.change_state("resume")
        return match

    async def _run(self, match: QueuedMatch) -> None:
        """Run a match until it is finished or cancelled, and then unload the one that has been so for longest."""
        await match.run()
        self._done.append(match)
        if len(self._done) > MOST_ENDED:
            status = self._done.popleft().status
            del self.matches[status.id], self.hub.matches[status.id]
            self._services.seats.remove_match(status.id)
            for token in status.entry.tokens.values():
                self.tokens.unload(token)
            self._ended.note_unloaded(status)

    def _load_ended(self, entry: MatchEntry, progress: MatchProgress) -> None:
        self._nursery.start_soon(self._run, self._add_stored(entry, progress))  # A failed match may be resumed.

    def _add_stored(self, entry: MatchEntry, progress: MatchProgress) -> QueuedMatch:
        output = entry.config.output
        files = {key: getattr(output, key) or path for key, path in own_files(self._folder, entry.id).items()}
        return self._add(replace(entry, config=replace(entry.config, output=replace(output, **files))), progress)

    def _add(self, entry: MatchEntry, progress: MatchProgress) -> QueuedMatch:
        status = MatchStatus(entry, progress, self.hub)
        match = self.matches[entry.id] = QueuedMatch(status, self._services)
        self.hub.add(status)
        for player, token in entry.tokens.items():
            self.tokens.add(token, Caller("seat", entry.id, player))
        return match

    def _check_room(self, role: str) -> None:
        """Refuse a match beyond `max_matches`. Other roles' matches do not count against the admin."""
        roles = [match.status.entry.submitted_by for match in self.matches.values() if not match.status.ended]
        roles += [pending.role for pending in self._pending.values()]
        if (roles.count(role) if role == "admin" else len(roles)) >= (most := self.settings.daemon.max_matches):
            raise Rejected(ErrorCode.TOO_MANY, f"the queue is full, at {most} matches; wait for one, or cancel one")

    async def _check(
        self, submission: Submission, pending: _Pending, checker: CheckerProcess
    ) -> tuple[Config, MatchProgress]:
        """Check a submission as far as can be done without its engines."""
        number, own, trusted = pending.number, own_files(self._folder, pending.number), pending.role == "admin"
        read = partial(read_submission, submission, self.engines, self._folder, number, trusted=trusted)
        config_json = await checker.call(partial(config_as_json, read))
        config = msgspec.json.decode(config_json, type=Config)
        self._services.seats.check_members(config)
        # Nothing is awaited between listing the others and joining them, so of two rivals the later one is refused.
        others = {key: match.status.config for key, match in self.matches.items() if not match.status.ended}
        others |= {key: other.config for key, other in self._pending.items() if other.config is not None}
        pending.config = config
        await trio.to_thread.run_sync(_check_unshared, config, own, others, abandon_on_cancel=True)
        was_there = await trio.to_thread.run_sync(self._folder.match(number).exists)
        pending.made_folder = not was_there
        fresh = submission.fresh or (was_there and config.output.store == own["store"])
        if config.output.store == own["store"]:
            pending.label = f"match {pending.number} at {now_ms()}"
        return config, await checker.call(partial(try_opening, config_json, fresh=fresh, label=pending.label))

    def _save(self, entry: MatchEntry, progress: MatchProgress) -> None:
        config, own = entry.config, own_files(self._folder, entry.id)
        # The match's own files are saved as None, so that the data folder can be moved. `_add_stored` names them.
        movable = replace(
            config.output, **{key: None for key, path in own.items() if getattr(config.output, key) == path}
        )
        self._table.add(replace(entry, config=replace(config, output=movable)), progress)


def _check_unshared(config: Config, own: dict[str, str], others: Mapping[int, Config]) -> None:
    """Refuse a match that would write to the same file as another that has not ended."""
    named = {identity(path): path for path in _written(config) if path not in own.values()}
    for number, other in others.items() if named else ():
        for path in _written(other):
            if identity(path) in named:
                raise Rejected(
                    ErrorCode.CONFLICT, f"match {number} writes {path} too; wait for it, or name another file"
                )


def _written(config: Config) -> Iterator[str]:
    return filter(None, (config.output.pgn, config.output.store, config.output.live_pgn, config.output.trf))
