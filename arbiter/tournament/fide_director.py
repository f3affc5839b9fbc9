"""What a run does between the rounds of a FIDE Swiss: it writes the TRF file, and pairs and stores the next round."""

import os
from collections.abc import Callable

import trio

from arbiter.config.parsing.paths import without_suffix
from arbiter.config.tables.model import Config
from arbiter.errors import ArbiterError, InputError
from arbiter.formats.trf import MARK, TrfPlayer, render_trf
from arbiter.os_errors import explain_os_error
from arbiter.store.database import Store
from arbiter.tournament.caution import Caution
from arbiter.tournament.run_warnings import RunCautions
from arbiter.tournament.schedules.fide_swiss import STORED_ROUNDS, FideSwiss
from arbiter.whole_file import replacing

_HEAD_BYTES = 64 * 1024


class FideDirector:
    def __init__(self, config: Config, schedule: FideSwiss, store: Store | None, cautions: RunCautions) -> None:
        """Take a schedule that has the stored results. Raises InputError if the TRF file is not ours to write."""
        self._config, self._schedule, self._store, self._cautions = config, schedule, store, cautions
        self._written: tuple[int, bool] | None = None  # The file has so many rounds, and the final ranks or not.
        self.trf_path = config.output.trf
        if self.trf_path is None and config.output.store is not None:
            self.trf_path = without_suffix(config.output.store, ".sqlite", ".sqlite3", ".db") + ".trf"
        if self.trf_path is not None:
            _refuse_foreign_file(self.trf_path)
            if schedule.finished:  # A finished run is not played, and it may have been killed before it wrote the file.
                self._write_trf(self.trf_path)

    async def prepare(self, warn: Callable[[str, str], None]) -> None:
        """Do what is due before the next game can be handed out. During a round, that is nothing."""
        schedule = self._schedule
        await self._update_trf(warn)
        if not schedule.awaits_pairing:
            return
        tables = await trio.to_thread.run_sync(schedule.find_round, abandon_on_cancel=True)
        meta: dict[str, object] = {STORED_ROUNDS: [*schedule.paired, tables]}
        caution = None
        if not tables:
            caution = Caution(
                "no-pairing",
                f"FIDE's rules allow no pairing for round {schedule.complete_rounds + 1}, "
                f"so the tournament ends after {schedule.complete_rounds} of its {schedule.round_count} rounds",
            )
            self._cautions.add(caution)
            meta["cautions"] = self._cautions.all
        if (store := self._store) is not None:
            await trio.to_thread.run_sync(lambda: store.save((), **meta))
        schedule.take_round(tables)
        if caution is not None:
            warn(caution.kind, caution.message)
        await self._update_trf(warn)

    async def _update_trf(self, warn: Callable[[str, str], None]) -> None:
        state = self._schedule.complete_rounds, self._schedule.finished
        if self.trf_path is None or self._schedule.in_round or state == self._written:
            return
        self._written = state
        try:
            await trio.to_thread.run_sync(self._write_trf, self.trf_path)
        except ArbiterError as error:
            warn("trf", f"{error}; it is written again after each round, and when the finished run is run again")

    def _write_trf(self, path: str) -> None:
        config, schedule = self._config, self._schedule
        ranks = {row.player: row.rank for row in schedule.standings()}
        text = render_trf(
            [TrfPlayer(each.name, ranks[at], schedule.scores.results[at]) for at, each in enumerate(config.players)],
            event=config.output.event or config.name,
            site=config.output.site,
            rounds=schedule.round_count,
            first_is_white=schedule.first_is_white,
        )
        with explain_os_error(f"cannot write {path}"):
            _replace(os.path.realpath(path), text.encode("ascii"))


def _refuse_foreign_file(path: str) -> None:
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise InputError(f"output.trf: {path} is not a plain file; name another")
    with explain_os_error(f"cannot read {path}"), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if head and MARK.encode() not in head:
        raise InputError(f"{path} was not written by Chess Arbiter; move it, or name another file in output.trf")


def _replace(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with replacing(path) as file:
        file.write(content)
