"""Tournaments whose games take no time. A result follows from the players, their options and the opening alone."""

import itertools
import zlib
from contextlib import suppress
from pathlib import Path

import trio
from msgspec.structs import replace

from arbiter.config.load import load_config
from arbiter.errors import first_cause
from arbiter.reports.from_store import report_from_store
from arbiter.rules.outcome import Ending, Outcome
from arbiter.store.set_aside import AmendableStore
from arbiter.tournament.amending import Replays
from arbiter.tournament.run import open_run
from tests.formats.test_pgn_writer import MATE
from tests.store.instant_runs import Stop, games_in
from tests.support.matches import write_config

CONFIGS = Path(__file__).parents[3] / "configs"
_start_times = itertools.count(MATE.started_ms)


def player(name, version=0, **keys):
    return {"name": name, "builtin": "random", "options": {"Seed": version}, **keys}


class Field:
    """A folder with one tournament. It is also the host of its games."""

    capacity = 1

    def __init__(self, folder, names="ABC", **match):
        folder.mkdir(exist_ok=True)
        self.folder, self.pgn, self.store = folder, folder / "match.pgn", folder / "match.sqlite"
        self.players = [player(name) for name in names]
        self.match = {"games": 2, "first_white": "lot", **match}
        self.tables = {"openings": {"file": str(CONFIGS / "books" / "classics.epd")}}
        self.forfeits = lambda spec: False
        self.played, self.notes, self._left = [], [], None

    def __getitem__(self, name):
        return next(each for each in self.players if each["name"] == name)

    async def play(self, spec, _on_event):
        if len(self.played) == self._left:
            raise Stop
        sides = [(each.name, each.engine.options) for each in (spec.white, spec.black)]
        winner = (True, False, None)[zlib.crc32(repr((sides, spec.opening.fen)).encode()) % 3]
        outcome = Outcome(Ending.ADJUDICATION, winner)
        if self.forfeits(spec):
            outcome = Outcome(Ending.DISCONNECT, winner=False, culprit=True)
        white, black = (replace(MATE.white, name=name) for name, _ in sides)
        facts = {"key": spec.key, "number": spec.number, "white": white, "black": black, "opening": spec.opening}
        self.played.append(replace(MATE, **facts, moves=[], outcome=outcome, started_ms=next(_start_times)))
        return self.played[-1]

    def write(self):
        return write_config(self.folder, *self.players, match=self.match, **self.tables)

    def run(self, *replayed, forfeits=False, stop_after=None):
        """Return the final report, or None if the run was stopped."""
        self.played, self._left = [], stop_after
        with suppress(Stop), open_run(load_config(self.write()), replays=Replays(replayed, forfeits)) as run:
            self.notes = run.notes
            try:
                trio.run(run.play, self)
            except BaseExceptionGroup as group:
                raise first_cause(group) from None
            return run.report()
        return None

    def stored_report(self):
        with AmendableStore.read(self.store) as store:
            return report_from_store(store)

    def records(self):
        """The games that count, and those that are set aside."""
        with AmendableStore.read(self.store) as store:
            return list(store.records()), list(store.set_aside_records())

    def assert_pgn_agrees(self):
        written = [(tags["Round"], tags["White"], tags["Black"], tags["Result"]) for tags in games_in(self.pgn)]
        assert sorted(written) == sorted(
            (f"{game.key.stage + 1}.{game.number}", game.white.name, game.black.name, game.outcome.result)
            for game in self.records()[0]
        )
        assert len({round_ for round_, *_ in written}) == len(written)
