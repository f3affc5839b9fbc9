"""Kills, mixed at random with all that people do to files, never leave a game doubled or silently missing."""

import random
import shutil
import sys

import pytest

from arbiter.config.load import load_config
from arbiter.errors import ArbiterError
from arbiter.store import pgn_file
from arbiter.tournament.run import open_run
from tests.store.instant_runs import FOREIGN, Stop, assert_each_game_once, games_in, instant_config, play
from tests.support.matches import arbiter, eventually, start_arbiter, write_config

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be removed there")
PGN, STORE, WAL = FILES = ("match.pgn", "match.sqlite", "match.sqlite-wal")


class Meddler:
    """Changes a run's files at random, and checks that the run only ever adds to the PGN that it was left."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.copies = [{}]
        self.killed = None  # These are the files as a simulated kill left them.
        self.left = b""

    def files(self):
        return {name: (self.folder / name).read_bytes() for name in FILES if (self.folder / name).exists()}

    def put(self, name, content, in_place=False):
        if not in_place:
            (self.folder / name).unlink(missing_ok=True)
        if content is not None:
            (self.folder / name).write_bytes(content)
        if name == PGN:
            self.left = content or b""

    def restore(self, files, names=FILES):
        for name in names:
            self.put(name, files.get(name))

    def assert_nothing_cut(self):
        pgn = self.files().get(PGN, b"")
        assert pgn.startswith(self.left)
        return pgn

    def change_pgn(self):
        text, pick = self.assert_nothing_cut(), self.random
        games = [b"[Event " + game for game in text.split(b"[Event ")[1:]]
        changed = pick.choice(
            [
                None,
                b"",
                text[: pick.randint(0, len(text))],
                text.replace(b"Ann", pick.choice([b"Amy", b"Annabel"])),
                text + FOREIGN,
                FOREIGN + text,
                b"".join(pick.sample(games, pick.randint(0, len(games)))),
                text + b"".join(games[-1:]),
                pick.choice(self.copies).get(PGN),
            ]
        )
        self.put(PGN, changed, in_place=changed is not None and pick.random() < 0.5)

    def before_game(self, _number):
        self.assert_nothing_cut()
        self.copies.append(self.files())
        roll = self.random.random()
        if roll < 0.2:
            self.change_pgn()
        elif roll < 0.25:
            self.put(self.random.choice([STORE, WAL]), None)
        elif roll < 0.45:
            # The kill came at any point from the last game's commit to the end of its PGN.
            self.killed = self.files()
            text = self.killed.get(PGN, b"")
            earliest = max(len(self.left), text.rfind(b"[Event "))
            self.killed[PGN] = text[: self.random.choice([len(text), self.random.randint(earliest, len(text))])]
            raise Stop

    def between_runs(self):
        self.assert_nothing_cut()
        if self.killed is not None:
            self.restore(self.killed)
            self.killed = None
        for _ in range(self.random.randrange(3)):
            match self.random.randrange(9):
                case 0:
                    self.put(self.random.choice([STORE, WAL]), None)
                case 1:
                    self.restore(self.random.choice(self.copies), self.random.choice([FILES, (STORE, WAL)]))
                case 2:
                    self.restore({**self.files(), WAL: None})
                case 3:
                    name = self.random.choice([STORE, WAL])
                    content = self.files().get(name, b"")
                    self.put(name, content[: self.random.randint(0, len(content))])
                case _:
                    self.change_pgn()


@pytest.mark.parametrize("seed", range(60))
def test_a_run_ends_with_each_game_once_or_is_refused(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(pgn_file, "_OTHER_WRITER_S", 0)
    meddler, games = Meddler(tmp_path, seed), 1
    pgn, store = tmp_path / PGN, tmp_path / STORE
    for _ in range(8):
        games += meddler.random.random() < 0.4
        path = instant_config(tmp_path, games, names=("Ann", "Bob", "Cat"))
        refusal = ""
        try:
            if play(path, before_game=meddler.before_game):
                assert_each_game_once(pgn, store, 3 * games)
        except ArbiterError as error:
            refusal = str(error)
        assert not refusal or PGN in refusal or STORE in refusal
        meddler.assert_nothing_cut()
        if "move the PGN away" in refusal:
            meddler.put(PGN, None)
            assert play(path)
            assert_each_game_once(pgn, store, 3 * games)
        meddler.between_runs()
    assert play(path, fresh=True)
    assert_each_game_once(pgn, store, 3 * games)
    for set_aside in tmp_path.glob("match.*.pgn"):
        set_aside.unlink()  # Every PGN that a test leaves is replayed, and this one may be cut short.


def test_real_kills(tmp_path):
    players = [{"name": name, "builtin": "random"} for name in ("Ann", "Bob")]
    folder, copy = tmp_path / "run", tmp_path / "copy"
    folder.mkdir()
    path, pgn = write_config(folder, *players, match={"games": 10**6}), folder / PGN

    def kill_after(count):
        with start_arbiter("run", path, "--json") as process:
            try:
                eventually(lambda: process.poll() is not None or (pgn.exists() and len(games_in(pgn)) >= count))
                assert process.poll() is None, process.stderr.read()
            finally:
                process.kill()
        return len(games_in(pgn))

    written = kill_after(3)
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    refused = arbiter("run", copy / path.name, timeout=60)
    assert (refused.returncode, "without its -wal file" in refused.stderr) == (2, True)
    assert (copy / PGN).read_bytes() == pgn.read_bytes()

    pgn.write_bytes(pgn.read_bytes().replace(b"Ann", b"Annabel").rpartition(b"[Event ")[0])
    written = kill_after(written + 3)
    pgn.write_bytes(pgn.read_bytes()[:-300])
    kill_after(written + 3)
    with open_run(load_config(path)) as run:
        stored = run.resumed_games
    assert_each_game_once(pgn, folder / STORE, stored)
