"""What needs no cluster: the config, the files that are sent, and the forming of batches."""

import hashlib
import io
import os

import pytest

from arbiter.config.load import load_config
from arbiter.errors import InputError, RunError
from arbiter.hosts.cluster import bundle as bundle_module
from arbiter.hosts.cluster import speed
from arbiter.hosts.cluster.batching import Backlog, PendingGame
from arbiter.hosts.cluster.file_cache import FileCache, RunFiles
from arbiter.play.events import WantedEvents, ignore
from arbiter.play.spec import GameKey, GameSpec
from tests.support.matches import mock, play, write_config


def bundle_of(folder, player, **cluster):
    path = write_config(folder, player, {"builtin": "random"}, cluster={"workers": 1, **cluster})
    return bundle_module.FileBundle(load_config(path), WantedEvents(), io.BytesIO())


@pytest.fixture
def dev(tmp_path):
    (tmp_path / "dev.exe").write_bytes(b"first build")
    (tmp_path / "dev.exe").chmod(0o755)
    return {"name": "dev", "command": "./dev.exe"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "a cluster needs one"),
        ({"address": "head:1", "workers": 1}, "keep one of the two"),
        ({"address": "http://head:8787"}, "write a host and a port"),
        ({"address": "head:99999"}, "write a host and a port"),
        ({"workers": 0}, "cluster.workers"),
        ({"workers": 1, "reference_player": "a"}, "add reference_nps"),
    ],
)
def test_mistakes_in_the_table(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        load_config(write_config(tmp_path, mock("a"), mock("b"), cluster=table))


def test_mistakes_in_what_is_sent(tmp_path, dev, monkeypatch):
    with pytest.raises(InputError, match=r"players.dev: cannot send .*absent\.nnue"):
        bundle_of(tmp_path, dev | {"files": ["absent.nnue"]})
    with pytest.raises(InputError, match='no player is named "nobody"'):
        bundle_of(tmp_path, dev, reference_nps=1, reference_player="nobody")
    monkeypatch.setattr(bundle_module, "MOST_BYTES", 5)
    with pytest.raises(InputError, match=r"dev\.exe is over the limit"):
        bundle_of(tmp_path, dev)


def test_a_worker_gets_the_files_as_they_were_at_the_start(tmp_path, dev, monkeypatch):
    monkeypatch.setattr(bundle_module, "CHUNK_BYTES", 4)
    (tmp_path / "books").mkdir()
    (tmp_path / "small.nnue").write_bytes(b"weights")
    options = {"EvalFile": "small.nnue", "Books": str(tmp_path / "books"), "SyzygyPath": str(tmp_path / "tables")}
    bundle = bundle_of(tmp_path, dev | {"options": options, "files": ["books"]})
    (tmp_path / "dev.exe").write_bytes(b"second build")
    manifest, cache = bundle.manifest, FileCache(str(tmp_path / "worker"))
    digests = [file.digest for file in manifest.files]
    for digest in cache.missing(digests):
        for offset in range(0, bundle.size(digest), 4):
            cache.receive("run", digest, offset, bundle.chunk(digest, offset), bundle.size(digest))
    assert cache.missing(digests) == []

    layout = RunFiles(manifest, tmp_path / "root")
    layout.unpack(cache)
    engine = layout.engine(manifest.players[0])
    mirror = tmp_path / "root" / engine.directory
    assert mirror.is_relative_to(tmp_path / "root")
    assert engine.command == (str(mirror / "dev.exe"),)
    assert os.access(engine.command[0], os.X_OK)
    assert [(mirror / name).read_bytes() for name in ("dev.exe", "small.nnue")] == [b"first build", b"weights"]
    assert dict(engine.options) == options | {"Books": str(mirror / "books")}


def test_a_built_in_engine_uses_the_workers_python(tmp_path, dev, monkeypatch):
    manifest = bundle_of(tmp_path, dev).manifest
    monkeypatch.setattr("sys.executable", "python-of-the-worker")
    assert RunFiles(manifest, tmp_path / "root").engine(manifest.players[1]).command[0] == "python-of-the-worker"


def test_a_damaged_file_is_not_kept(tmp_path):
    cache, digest = FileCache(str(tmp_path)), hashlib.sha256(b"right").hexdigest()
    with pytest.raises(RunError, match="damaged"):
        cache.receive("run", digest, 0, b"wrong", 5)
    assert cache.missing([digest]) == [digest]


def test_a_speed_that_cannot_be_used_is_refused(tmp_path):
    (record,) = play(tmp_path, mock("a", say="info depth 1 score cp 0 nodes 100 time 100"), mock("b"))
    assert speed.time_scale(500, "a", [record]) == 0.5
    with pytest.raises(RunError, match="searches 1,000 nodes a second there"):
        speed.time_scale(10**6, "a", [record])
    with pytest.raises(RunError, match="reports no nodes"):
        speed.time_scale(500, "a", [])


def test_batches_are_whole_pairs_and_grow_when_games_are_short():
    backlog = Backlog()
    for number in range(9):
        backlog.add(
            PendingGame(GameSpec(white=None, black=None, key=GameKey(0, 0, *divmod(number, 2)), number=number), ignore)
        )

    def take(quiet_s=0.1):
        return [game.spec.number for game in backlog.take(1, quiet_s)]

    first = backlog.take(1, 0)
    assert take() == [2, 3]
    backlog.put_back(first)
    backlog.note_duration(10**6)
    assert take(quiet_s=0) == []
    assert take() == [0, 1, 4, 5, 6, 7]
    assert take() == []
    assert take(quiet_s=1) == [8]
