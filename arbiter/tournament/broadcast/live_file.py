"""Keeps the file that `output.live_pgn` names.

No game may wait for that file. So the run's loop only notes what happens, and hands a copy to a thread, one at a time.
A slow disk makes the updates rarer, and a failure is a warning.
"""

import os
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial

import trio

from arbiter.config.tables.output import Output
from arbiter.file_contents import is_blank_or_broadcast
from arbiter.play.events import Event, GameStarted, MovePlayed
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.store.saved_run import titled_output
from arbiter.tournament.broadcast.games import (
    GameUnderWay,
    finished_to_show,
    in_order,
    latest_games,
    text_finished,
    text_under_way,
)
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.run import Run

INTERVAL_S = 0.5
LAST_WRITE_S = 5  # The end of a run waits this long for the file.
_FAILURES_TO_WARN = 3  # Windows replaces no file while a viewer is reading it, and the next try will do.

UnderWay = Callable[[], Iterable[GameUnderWay]]
_Shown = GameUnderWay | GameRecord


class LiveFile:
    """Replaces the file whole, so that a reader sees the old games or the new. Any thread may call it."""

    def __init__(self, path: str, output: Output) -> None:
        self._path, self._output = path, output
        self._lock = threading.Lock()
        self._version = 0
        self._texts: dict[GameKey, tuple[_Shown, str]] = {}  # A game that has not changed is not rendered again.
        self._written: tuple[int, ...] | None = None

    def write(self, version: int, games: list[_Shown]) -> str | None:
        """Write the games, unless a later version came first. Return what went wrong, if anything."""
        with self._lock:
            if version < self._version:
                return None
            self._version = version
            self._texts = dict(map(self._rendered, games))
            try:
                return self._replace("".join(text for _, text in self._texts.values()).encode("utf-8", "replace"))
            except OSError as error:
                return error.strerror or str(error)

    def _rendered(self, game: _Shown) -> tuple[GameKey, tuple[_Shown, str]]:
        key = game.key if isinstance(game, GameRecord) else game.spec.key
        if (known := self._texts.get(key)) is not None and known[0] == game:
            return key, known
        if isinstance(game, GameRecord):
            return key, (game, text_finished(game, self._output))
        return key, (game, text_under_way(game, self._output))

    def _replace(self, data: bytes) -> str | None:
        path = os.path.realpath(self._path)  # A link stays a link.
        folder, name = os.path.split(path)
        os.makedirs(folder, exist_ok=True)
        partial_path = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with open(partial_path, "xb") as file:
                file.write(data)
            # Somebody may have saved games under this name since the config was checked.
            if _stamp(path) != self._written and not is_blank_or_broadcast(path):
                return "it holds something other than a broadcast, which is left as it is"
            stamp = _stamp(partial_path)
            os.replace(partial_path, path)
            self._written = stamp
        finally:
            with suppress(OSError):
                os.unlink(partial_path)
        return None


class Broadcaster(RunObserver):
    def __init__(self, path: str, run: Run, warn: Callable[[str, str], None], under_way: UnderWay | None) -> None:
        self._path, self._warn, self._file = path, warn, LiveFile(path, titled_output(run.config))
        self._games: dict[GameKey, GameUnderWay] = {}
        self._under_way = under_way or self._games.values
        self._finished: deque[GameRecord] = deque()  # The latest comes first.
        self._shown: list[_Shown] | None = None
        self._version = self._failures = self._most_under_way = 0
        self._has_warned = False
        self._threads = trio.CapacityLimiter(2)  # A write that hangs must not use up the threads that save games.

    def event(self, event: Event) -> None:
        if isinstance(event, GameStarted):
            self._games[event.spec.key] = GameUnderWay(event.spec)
        elif isinstance(event, MovePlayed) and (game := self._games.get(event.key)) is not None:
            game.add(event)

    def finished(self, record: GameRecord) -> None:
        self._games.pop(record.key, None)
        self._finished.appendleft(record)
        while len(self._finished) > finished_to_show(self._most_under_way):
            self._finished.pop()

    async def keep_current(self) -> None:
        while True:
            games = in_order([game.copy() for game in self._under_way()])
            self._most_under_way = max(self._most_under_way, len(games))
            await self._show([*games, *self._finished])
            await trio.sleep(INTERVAL_S)

    async def end(self) -> None:
        """Show the last results. Games that were cut off are left out, since they will never get theirs."""
        with trio.move_on_after(LAST_WRITE_S, shield=True):
            for _ in range(_FAILURES_TO_WARN):
                if await self._show([*self._finished]):
                    break
                await trio.sleep(INTERVAL_S / 5)
            return
        self._warn("live-pgn", f"{self._path} may lack the last results, as writing it took over {LAST_WRITE_S} s")

    async def _show(self, games: list[_Shown]) -> bool:
        """Bring the file up to date, and return whether it is."""
        if games == self._shown:
            return True
        self._version, self._shown = self._version + 1, None
        write = partial(self._file.write, self._version, games)
        if (fault := await trio.to_thread.run_sync(write, abandon_on_cancel=True, limiter=self._threads)) is None:
            self._shown, self._failures = games, 0
            return True
        self._failures += 1
        if self._failures >= _FAILURES_TO_WARN and not self._has_warned:
            self._has_warned = True
            self._warn("live-pgn", f"cannot write the broadcast {self._path}: {fault}; the games are not affected")
        return False


@asynccontextmanager
async def open_broadcast(
    path: str, run: Run, warn: Callable[[str, str], None], under_way: UnderWay | None
) -> AsyncIterator[RunObserver]:
    """Keep the file current while the block lasts. `under_way` takes the place of the games that the events tell of."""
    broadcaster = Broadcaster(path, run, warn, under_way)
    if (store := run.saved.store) is not None:  # The run may have been killed before it showed its last results.
        for record in await trio.to_thread.run_sync(latest_games, store, finished_to_show(0)):
            broadcaster.finished(record)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(broadcaster.keep_current)
            yield broadcaster
            nursery.cancel_scope.cancel()
    finally:
        await broadcaster.end()


def _stamp(path: str) -> tuple[int, ...]:
    """Give what changes when a file is written or replaced. A missing file has an empty stamp."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
