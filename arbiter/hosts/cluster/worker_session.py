"""What one run has on one Dask worker: its files, and worker processes with warm engines."""

import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from arbiter.engines.spec import EngineSpec, Identity
from arbiter.errors import InputError, RunError
from arbiter.hosts.cluster import speed
from arbiter.hosts.cluster.file_cache import FileCache, RunFiles
from arbiter.hosts.cluster.messages import RunManifest
from arbiter.hosts.cluster.referee_process import Abandoned, RefereeProcess
from arbiter.hosts.workers.client import WorkerDied
from arbiter.hosts.workers.messages import Check, Done, Play
from arbiter.play.events import OnEvent, ignore
from arbiter.play.record import GameRecord, PlayerRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec

Wanted = Callable[[], bool]


class WorkerSession:
    """Checks engines and plays games for several of Dask's threads at once.

    Its methods raise Abandoned once `wanted` returns false, or the session is closed.
    """

    def __init__(self, manifest: RunManifest, name: str, cache: FileCache) -> None:
        self.name, self.time_scale, self.closed = name, 1.0, threading.Event()
        self._manifest, self._cache = manifest, cache
        self._root = Path(tempfile.mkdtemp(prefix="run-", dir=cache.folder))
        self._layout = RunFiles(manifest, self._root)
        self._engines: dict[str, EngineSpec] = {}
        self._referees: set[RefereeProcess] = set()
        self._idle: list[RefereeProcess] = []
        self._lock, self._closing = threading.Lock(), threading.Lock()

    def prepare(self, threads: int, wanted: Wanted) -> None:
        """Lay out the files, try the engines and measure the speed.

        Raises RunError if this machine cannot serve, and InputError if the config may be to blame.
        Every engine is tried, as one that cannot start here would forfeit games faster than others play them.
        """
        manifest, layout = self._manifest, self._layout
        layout.unpack(self._cache)
        self._engines = {player.spec.name: layout.engine(player) for player in manifest.players}
        if manifest.adjudication.syzygy:
            from arbiter.play.tablebase import open_tablebase

            try:
                open_tablebase(manifest.adjudication.syzygy)
            except InputError as error:
                raise RunError(str(error)) from None
        players = {player.spec.name: player.spec for player in manifest.players}
        faults = []
        for name, player in players.items():
            try:
                self.check(Check(player, manifest.rules, Opening()), wanted)
            except InputError as fault:
                faults.append(f"players.{name}: {fault}")
        if faults:
            raise InputError("\n".join(faults))
        if manifest.reference_nps is not None:
            trial = Play(speed.trial_game(self._local(players[manifest.reference_player])))
            with ThreadPoolExecutor(threads) as pool:
                answers = list(pool.map(lambda _: self._ask(trial, ignore, wanted), range(threads)))
            records = [answer.record for answer in answers if answer.record is not None]
            self.time_scale = speed.time_scale(manifest.reference_nps, manifest.reference_player, records)

    def check(self, order: Check, wanted: Wanted) -> Identity | None:
        return self._ask(replace(order, player=self._local(order.player)), ignore, wanted).identity

    def play(self, spec: GameSpec, on_event: OnEvent, wanted: Wanted) -> GameRecord:
        local = replace(spec, white=self._local(spec.white), black=self._local(spec.black))
        record = self._ask(Play(local), on_event, wanted).record
        assert record is not None
        white = _with_coordinator_path(record.white, spec.white)
        black = _with_coordinator_path(record.black, spec.black)
        return replace(record, white=white, black=black, worker=self.name, time_scale=self.time_scale)

    def close(self) -> None:
        """End the engines, wait for them, and delete the run's files."""
        with self._closing:
            with self._lock:
                self.closed.set()
                referees, self._referees, self._idle = self._referees, set(), []
            for referee in referees:
                referee.hang_up()
            for referee in referees:
                referee.close()
            shutil.rmtree(self._root, ignore_errors=True)

    def _local(self, player: PlayerSpec) -> PlayerSpec:
        time = player.time if self.time_scale == 1 else player.time.scaled(self.time_scale)
        return replace(player, engine=self._engines[player.name], time=time, book=self._layout.book(player.book))

    def _ask(self, order: Play | Check, on_event: OnEvent, wanted: Wanted) -> Done:
        """Have an idle referee process carry out an order. If it dies, try once more with another."""
        for _attempt in range(2):
            referee = self._take_referee()
            try:
                answer = referee.ask(order, on_event, wanted)
            except BaseException as error:
                referee.close()
                with self._lock:
                    self._referees.discard(referee)
                if not isinstance(error, WorkerDied):
                    raise
                continue
            with self._lock:
                self._idle.append(referee)
            return answer.unless_failed()
        if self.closed.is_set():
            raise Abandoned
        raise RunError("the process that referees there died twice in one game; see that worker's log")

    def _take_referee(self) -> RefereeProcess:
        with self._lock:
            if self.closed.is_set():
                raise Abandoned
            referee = self._idle.pop() if self._idle else RefereeProcess(self._manifest.watch)
            self._referees.add(referee)
            return referee


def _with_coordinator_path(record: PlayerRecord, spec: PlayerSpec) -> PlayerRecord:
    """Record the program's path on the coordinator, as that of a worker's temporary copy tells nobody anything."""
    return replace(record, program=spec.engine.command[0]) if spec.engine and record.program else record
