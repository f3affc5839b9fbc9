"""A run's store and PGN file, kept in step.

No write can change two files at once, so a crash may come between them. The store is the truth: a game is committed to
it first, then appended to the PGN, and only then does the store note how far the PGN is complete. The note is never
ahead of the PGN, and the next run appends whatever is missing after it.
"""

import itertools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Output
from arbiter.errors import InputError, RunError
from arbiter.formats import pgn_writer
from arbiter.os_errors import explain_os_error
from arbiter.play.record import GameRecord
from arbiter.store.database import Store
from arbiter.store.fingerprint import differences, fingerprint
from arbiter.store.lock import locked
from arbiter.store.pgn_file import PgnFile, PgnMark
from arbiter.store.summary import GameSummary

Render = Callable[[GameRecord, Output], str]  # An empty text leaves the game out.
_SIDE_FILES = ("-wal", "-shm")


class SavedRun:
    """Saves games to the store and the PGN file. The config may switch off either one."""

    def __init__(self, output: Output, render: Render) -> None:
        self.store: Store | None = None
        self.pgn: PgnFile | None = None
        self.set_aside: list[str] = []
        self._output, self._render = output, render
        self._last_id = 0
        self._mark: PgnMark | None = None
        self._broken: RunError | None = None

    def save(self, games: Sequence[tuple[GameRecord, GameSummary]]) -> None:
        """Save finished games. It blocks on the disk, and raises RunError."""
        if self._broken is not None:  # A torn game can be completed only while it is the last in the PGN.
            raise self._broken
        try:
            if self.store is not None:
                # The note on the earlier games is written with these games, which spares a transaction.
                self.store.save(games, **({"pgn": self._mark} if self._mark else {}))
            self._last_id += len(games)
            if self.pgn is not None:
                self.pgn.append("".join(self._render(record, self._output) for record, _ in games))
                self._mark = self.pgn.mark(self._last_id)
        except RunError as error:
            self._broken = error
            raise

    def complete(self, former: Output) -> None:
        """Append the stored games that the PGN lacks. A torn game must be finished with the `former` run's settings."""
        if self.store is None or self.pgn is None:
            return
        self._last_id = self.store.count()
        mark = self.store.get("pgn", PgnMark)
        if mark is None or not self.pgn.holds(mark):
            mark, former = PgnMark(), self._output
        if mark.last_id < self._last_id:
            records = self.store.records_after(mark.last_id)
            self.pgn.complete(mark.offset, (self._render(record, former) for record in records))
        self._mark = self.pgn.mark(self._last_id)
        self.note_offset()

    def note_offset(self) -> None:
        if self.store is not None and self._mark is not None and self._broken is None:
            self.store.save(pgn=self._mark)


@contextmanager
def open_saved_run(
    config: Config, book: str, *, fresh: bool = False, extendable: bool = True, render: Render = pgn_writer.render
) -> Iterator[SavedRun]:
    """Open a run's files, to begin or to resume. Raises InputError if the store is in use, or holds a different run."""
    output = titled_output(config)
    saved = SavedRun(output, render)
    with ExitStack() as cleanup:
        for path in filter(None, (output.store, output.pgn)):
            _make_folder(path)
        former = output
        if output.store is not None:
            cleanup.enter_context(locked(output.store))
        if fresh:
            saved.set_aside = _set_aside(output)
        if output.store is not None:
            store = saved.store = Store.open(output.store)
            cleanup.callback(_close, store)
            facts = fingerprint(config, book)
            if store.count():
                former = titled_output(store.config())
                _check_resume(store, config, facts, extendable=extendable)
        if output.pgn is not None:
            if not os.path.lexists(output.pgn):
                cleanup.callback(_remove_if_empty, output.pgn)
            saved.pgn = cleanup.enter_context(closing(PgnFile(output.pgn)))
        saved.complete(former)
        if saved.store is not None:
            saved.store.save(config=config, fingerprint=facts)
        try:
            yield saved
        finally:
            with suppress(RunError):  # Without the note, the next run only has more of the PGN to read.
                saved.note_offset()


def titled_output(config: Config) -> Output:
    """Give the config's `[output]`, with the run's name as the event unless it names one."""
    return replace(config.output, event=config.output.event or config.name)


def _check_resume(store: Store, config: Config, facts: dict[str, str], *, extendable: bool) -> None:
    changes = differences(store.get("fingerprint", dict[str, str]) or {}, facts)
    was, now = store.config().match.games, config.match.games
    if now < was or (now > was and not extendable):
        reason = "it may only grow" if now < was else "in this format, later games depend on it"
        changes.append(f"match.games: was {was}, is now {now}; {reason}")
    if changes:
        advice = "Undo that to go on, or use --fresh, which sets the old run aside and deletes nothing."
        raise InputError("\n".join([f"{store.path} holds {store.count()} games of a different run:", *changes, advice]))


def _set_aside(output: Output) -> list[str]:
    """Rename an earlier run's files with the date and time, and return their new paths."""
    paths = [path for path in (output.store, output.pgn) if path is not None and os.path.isfile(path)]
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for attempt in itertools.count(1):
        label = stamp if attempt == 1 else f"{stamp}-{attempt}"
        targets = [f".{label}".join(os.path.splitext(path)) for path in paths]
        if not any(map(os.path.lexists, targets)):
            break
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


def _make_folder(path: str) -> None:
    with explain_os_error(f"cannot make the folder of {path}"):
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)


def _close(store: Store) -> None:
    """Close the store, and remove it if it holds no game."""
    with store, suppress(RunError, OSError):
        if not store.count():
            store.close()
            os.unlink(store.path)


def _remove_if_empty(path: str) -> None:
    with suppress(OSError):
        if not os.path.getsize(path):
            os.unlink(path)
