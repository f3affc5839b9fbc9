"""A run's store and PGN file, kept in step.

No write can change two files at once, so a crash may come between them. People also delete, copy, edit and replace
either file, even during a run. One rule covers all of that: the PGN holds each stored game once, and no other game of
this run. `SavedRun.reconcile` applies it when a run is opened, when it is closed, and whenever a game is to be
appended to a file that somebody has touched. What the PGN lacks is appended, and games that the store has set aside are
taken out. Anything else that it has too much is never cut, so the run is refused instead.

A game is committed to the store first, then appended to the PGN, and only then does the store get a mark of how far the
PGN is complete. While the bytes before that mark are unchanged, only those after it are searched for games.
"""

import itertools
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Output
from arbiter.errors import ArbiterError, InputError, RunError
from arbiter.formats.pgn.scan import PgnEntry
from arbiter.formats.pgn.writer import render, without_ids
from arbiter.os_errors import explain_os_error
from arbiter.play.record import GameRecord
from arbiter.protocol.text import one_line
from arbiter.store.amendment import Field
from arbiter.store.database import Store
from arbiter.store.fingerprint import fingerprint
from arbiter.store.lock import locked
from arbiter.store.pgn_contents import PgnContents, RunTags
from arbiter.store.pgn_file import PgnFile, PgnMark
from arbiter.store.pgn_rewrite import EntryKind, remove_set_aside
from arbiter.store.resuming import Amender, CompareOpenings, check_resume
from arbiter.store.run_id import make_run_id, pairing_part, player_digests
from arbiter.store.set_aside import AmendableStore, StoreChange
from arbiter.store.summary import GameSummary

_SIDE_FILES = ("-wal", "-shm")
_ATTEMPTS = 5  # Reconciling starts again if another program writes meanwhile. The second attempt normally only reads.


class SavedRun:
    """Saves games to the store and the PGN file. The config may switch off either one."""

    def __init__(self, output: Output) -> None:
        self.store: AmendableStore | None = None
        self.pgn: PgnFile | None = None
        self.set_aside: list[str] = []
        self.run_id = ""  # It has the parts that all of the run's games share. A run without a store has none.
        self._output = self._former_output = output
        self._tags = RunTags(ids=frozenset(), events=frozenset(), players=frozenset())
        self._store_status: os.stat_result | None = None
        self._last_id = 0
        self._mark = PgnMark()
        self._all_checked = False  # Every byte before the mark was checked, and nothing has been saved since.
        self._broken: RunError | None = None

    def attach(
        self, store: AmendableStore, config: Config, facts: dict[str, str], first_opening: str, label: str
    ) -> None:
        """Take the run's open store and the config's fingerprint. The rest is as for `open_saved_run`."""
        self.store, self._store_status, self._last_id = store, os.stat(store.path), store.count()
        self.run_id = make_run_id(self._output, facts, first_opening, label)
        ids = {self.run_id}
        names = {player.name for player in config.players}
        if store.has_begun():
            former, field = store.config(), store.get("field", Field)
            names.update((player.name for player in former.players), *(field.pairings if field else ()))
            self._former_output = titled_output(former)
            self._mark = store.get("pgn", PgnMark) or PgnMark()
            former_facts = store.get("fingerprint", dict[str, str]) or {}
            ids.add(make_run_id(self._former_output, former_facts, first_opening, label))
        self._tags = RunTags(
            ids=frozenset(ids),
            events=frozenset(one_line(output.event or "?") for output in (self._output, self._former_output)),
            players=frozenset(map(one_line, names)),
            player_digests=player_digests(config, self._output, facts, first_opening, label),
            always_has_id=bool(label),
        )

    def run_id_of(self, record: GameRecord) -> str:
        """Give the RunId that a record must carry when it is saved."""
        return self.run_id + pairing_part(self._tags.player_digests, record.white.name, record.black.name)

    def save(self, games: Sequence[tuple[GameRecord, GameSummary]]) -> None:
        """Save finished games. It blocks on the disk, and raises RunError."""
        with self._stopping_on_failure():
            if self.store is not None:
                # The mark of the earlier games is written with these games, which spares a transaction.
                self.store.save(games, pgn=self._mark)
                self._check_store_is_in_place(self.store)
            self._last_id += len(games)
            self._all_checked = False
            if self.pgn is None:
                return
            if self.store is None or self.pgn.is_untouched():
                self.pgn.append("".join(render(record, self._output) for record, _ in games))
                if (mark := self.pgn.mark(self._last_id)) is not None:
                    self._mark = mark
                    return
            # Runs that share a file get here for every game, so only what the others have added is read. An edit
            # further up that keeps the length is found by `finish`.
            self.reconcile(every_byte=self.pgn.is_replaced(), in_play=True)

    def amend(self, change: StoreChange, **meta: object) -> None:
        """Change the store, and then the PGN. If a kill comes between the two, the next `reconcile` does the rest."""
        assert self.store is not None
        self.store.amend(change, **meta)
        self._last_id, self._mark = self.store.count(), self.store.get("pgn", PgnMark) or PgnMark()
        self.reconcile(every_byte=True, in_play=False)

    def finish(self) -> None:
        """Check both files for the last time, and store the mark. Raises RunError."""
        if self.store is None or self._broken is not None:
            return
        with self._stopping_on_failure():
            self._check_store_is_in_place(self.store)
            if self.pgn is not None and not (self._all_checked and self.pgn.is_untouched()):
                self.reconcile(every_byte=True, in_play=True)
        with suppress(RunError):  # Without the mark, the next run only has more of the PGN to read.
            self.store.save(pgn=self._mark)

    def reconcile(self, *, every_byte: bool, in_play: bool) -> None:
        """Make the PGN hold each stored game once. Raises InputError if that would cut what the store lacks."""
        if self.store is None or self.pgn is None:
            return
        if not self.pgn.is_regular:
            for record in self.store.records_with(range(self._mark.last_id + 1, self._last_id + 1)):
                self.pgn.append(render(record, self._output))
            self._mark = PgnMark(self._last_id)
            return
        for _ in range(_ATTEMPTS):
            if self.pgn.is_replaced():
                self.pgn.close()
                _make_folder(self.pgn.path)
                self.pgn = PgnFile(self.pgn.path)
            with explain_os_error(f"cannot read the PGN file {self.pgn.path}"):
                start = self._mark if self.pgn.holds(self._mark, every_byte=every_byte) else PgnMark()
                contents = PgnContents(
                    self.store, self._tags, self.pgn.entries_after(start, wait=in_play), start.last_id
                )
            if contents.has_set_aside:
                self.pgn = self._without_set_aside(self.store, self.pgn, contents)
                continue
            missing = [each for each in range(start.last_id + 1, self._last_id + 1) if each not in contents.present]
            self._append_missing(self.store, self.pgn, contents, missing)
            if (mark := self.pgn.mark(self._last_id)) is not None and not self.pgn.is_replaced():
                self._mark, self._all_checked = mark, every_byte
                return
        raise RunError(f"another program keeps changing {self.pgn.path}; stop it, and run again")

    def close_pgn(self) -> None:
        if self.pgn is not None:
            self.pgn.close()

    def _without_set_aside(self, store: Store, pgn: PgnFile, contents: PgnContents) -> PgnFile:
        """Take the set-aside games out of the PGN, and open the file that then has its name."""

        def kind_of(entry: PgnEntry) -> EntryKind:
            if contents.is_counted(entry):
                return "counted"
            if (record := contents.set_aside_game(entry)) is None:
                return "foreign"
            return "set-aside" if (entry.tags + entry.moves + b"\n\n") in self._texts(record) else "edited"

        pgn.close()  # Windows replaces no file that is open.
        path = os.path.realpath(pgn.path)
        # Each run that shares the PGN has a scratch file of its own, and writes over the one that a kill has left.
        scratch = f"{path}.{zlib.crc32(os.fsencode(store.path)):08x}.tmp"
        backup = _dated_paths([f"{path}.bak"])[0]
        if remove_set_aside(path, kind_of, scratch=scratch, backup=backup):
            self.set_aside.append(backup)
        return PgnFile(pgn.path)

    def _texts(self, record: GameRecord) -> Iterator[bytes]:
        """Give the bytes as which a game may have been written. The settings may have been the former run's."""
        for output, each in itertools.product((self._former_output, self._output), (record, without_ids(record))):
            yield render(each, output).encode("utf-8", "replace")

    def _append_missing(self, store: Store, pgn: PgnFile, contents: PgnContents, missing: list[int]) -> None:
        """Append the games with these ids, unless the file's contents break the rule."""
        torn_id, rest = self._rest_of_torn(store, contents.torn, missing)
        if torn_id is None and contents.torn_round is not None:
            contents.damaged.append(contents.torn_round)
        _refuse_surplus(contents, store.path, pgn.path)
        if rest:
            pgn.write(rest)
        for record in store.records_with(each for each in missing if each != torn_id):
            pgn.append(render(record, self._output))

    def _rest_of_torn(self, store: Store, torn: bytes, missing: list[int]) -> tuple[int | None, bytes]:
        """Find the missing game that begins with the `torn` bytes, and give its id and its other bytes."""
        if torn:
            for game_id, record in zip(missing, store.records_with(missing), strict=True):
                for data in self._texts(record):
                    if data.startswith(torn):
                        return game_id, data[len(torn) :]
        return None, b""

    def _check_store_is_in_place(self, store: Store) -> None:
        """Stop the run if its store was deleted or replaced. The open file still has every game, so it is copied."""
        with suppress(OSError):
            if self._store_status is None or os.path.samestat(os.stat(store.path), self._store_status):
                return
        copy = _dated_paths([store.path])[0] if os.path.lexists(store.path) else store.path
        try:
            store.copy_to(copy)
        except RunError:
            advice = "If it was moved, run again in its new place."
        else:
            advice = "It has been written anew with all its games: run again to go on, or use --fresh to start over."
            if copy != store.path:
                advice = f"All its games are in {copy}: to go on with them, give that file the store's name."
        raise RunError(f"the store {store.path} was deleted, moved or replaced during the run.\n{advice}")

    @contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        """Write nothing more after a failure, since a torn game can be completed only while it is last in the PGN."""
        if self._broken is not None:
            raise self._broken
        try:
            yield
        except ArbiterError as error:
            self._broken = RunError(str(error))  # Games have been played, so this is no longer an error of input.
            raise self._broken from None


@contextmanager
def open_saved_run(
    config: Config,
    book: str,
    changed_opening: CompareOpenings | None = None,
    *,
    fresh: bool = False,
    extendable: bool = True,
    first_opening: str = "",
    label: str = "",
    facts: dict[str, str] | None = None,
    amender: Amender | None = None,
) -> Iterator[SavedRun]:
    """Open a run's files, to begin or to resume. `facts` is its fingerprint, if the caller has that already.

    `first_opening` is any text that stands for the first game's opening, which mending the book cannot change.
    A `label` makes this another run than those of the same config, which may then share its PGN file.
    Without an `amender`, the players must be those of the store.
    Raises InputError if the store is in use or holds a different run, or if the PGN cannot be brought in step with it.
    """
    output = titled_output(config)
    saved, change = SavedRun(output), None
    with ExitStack() as cleanup:
        for path in filter(None, (output.store, output.pgn)):
            _make_folder(path)
        if output.store is not None:
            cleanup.enter_context(locked(output.store))
        if fresh:
            saved.set_aside = _set_aside(output)
        if output.store is not None:
            is_new = not os.path.lexists(output.store)
            store = AmendableStore.open(output.store)
            # A store that was there already may only seem empty, for want of its -wal file.
            cleanup.callback(_close, store, os.stat(store.path) if is_new else None)
            store.check_whole()
            facts = facts or fingerprint(config, book)
            if store.has_begun():
                change = check_resume(store, config, facts, changed_opening, amender, extendable=extendable)
            saved.attach(store, config, facts, first_opening, label)
        if output.pgn is not None:
            if not os.path.lexists(output.pgn):
                cleanup.callback(_remove_if_empty, output.pgn)
            saved.pgn = PgnFile(output.pgn)
            cleanup.callback(saved.close_pgn)
        saved.reconcile(every_byte=True, in_play=False)
        if change is not None:  # The PGN was made whole first, as a torn game cannot be told from somebody else's.
            saved.amend(change, config=config, fingerprint=facts)
        elif saved.store is not None:
            saved.store.save(config=config, fingerprint=facts)
        try:
            yield saved
        except BaseException:
            with suppress(RunError):  # The first failure is the one to report. The next run will find this one.
                saved.finish()
            raise
        saved.finish()


def titled_output(config: Config) -> Output:
    """Give the config's `[output]`, with the run's name as the event unless it names one."""
    return replace(config.output, event=config.output.event or config.name)


def _refuse_surplus(contents: PgnContents, store: str, pgn: str) -> None:
    """Raise InputError if the PGN has games of the run that only cutting could put right."""

    def some(rounds: list[str]) -> str:
        return (
            f"{len(rounds)} games of this run (the first is Round {rounds[0]})" if rounds[1:] else f"Round {rounds[0]}"
        )

    move = "move the PGN away, and it is written anew from the store"
    if contents.unstored:
        raise InputError(
            f"{pgn} holds {some(contents.unstored)}, which the store {store} lacks; going on would write them twice.\n"
            "The store was deleted, is an older copy, was copied without its -wal file, or lost games in a power cut.\n"
            "Put the whole store back, with its -wal file if it has one. "
            f"Or {move}, and the games that the store lacks are played again. "
            "Or use --fresh, which sets both files aside and deletes nothing. "
            "If those games are another run's, give this run another name and another store."
        )
    if contents.repeated:
        raise InputError(f"{pgn} holds {some(contents.repeated)} more than once.\nRemove the repeats, or {move}.")
    if contents.damaged:
        raise InputError(
            f"{pgn} holds {some(contents.damaged)} cut short, where the rest cannot be added.\n"
            f"Remove what is left of each such game, or {move}."
        )


def _set_aside(output: Output) -> list[str]:
    """Rename an earlier run's files with the date and time, and return their new paths."""
    paths = [path for path in (output.store, output.pgn) if path is not None and os.path.isfile(path)]
    targets = _dated_paths(paths)
    try:
        # Either all files are renamed or none is. Windows renames no file that another program has open.
        with ExitStack() as undo:
            for path, target in zip(paths, targets, strict=True):
                for suffix in ("", *_SIDE_FILES):
                    if os.path.exists(path + suffix):
                        os.rename(path + suffix, target + suffix)
                        undo.callback(os.rename, target + suffix, path + suffix)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"cannot set {error.filename} aside: {error.strerror}") from None
    return targets


def _dated_paths(paths: list[str]) -> list[str]:
    """Put the date and time in each file's name, with a count if any of those names is taken."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for attempt in itertools.count(1):
        label = stamp if attempt == 1 else f"{stamp}-{attempt}"
        targets = [f".{label}".join(os.path.splitext(path)) for path in paths]
        if not any(map(os.path.lexists, targets)):
            break
    return targets


def _make_folder(path: str) -> None:
    with explain_os_error(f"cannot make the folder of {path}"):
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)


def _close(store: Store, created: os.stat_result | None) -> None:
    """Close the store, and remove it if it is the file that this run `created` and holds no game."""
    with store, suppress(RunError, OSError):
        if created is not None and not store.count() and os.path.samestat(created, os.stat(store.path)):
            store.close()
            os.unlink(store.path)


def _remove_if_empty(path: str) -> None:
    with suppress(OSError):
        if not os.path.getsize(path):
            os.unlink(path)
