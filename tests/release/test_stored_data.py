"""What a release stored opens whole, and its seeded configs play the same games. `pin.py` makes the fixtures."""

import json
import shutil
import sys

import pytest

import arbiter
from tests.release import stored
from tests.release.facts import RELEASES, changes, each_release

RUNS = [config for release in RELEASES for config in sorted((release / "runs").glob("*.toml"))]
each_run = pytest.mark.parametrize("pinned", RUNS, ids=lambda path: f"{path.parent.parent.name}-{path.stem}")


@pytest.fixture
def config(pinned, tmp_path):
    others = [
        other.with_suffix(suffix).name for other in RUNS if other.stem != pinned.stem for suffix in (".pgn", ".sqlite")
    ]
    return shutil.copytree(pinned.parent, tmp_path / "runs", ignore=shutil.ignore_patterns(*others)) / pinned.name


@pytest.fixture
def released(pinned):
    return json.loads(pinned.with_suffix(".json").read_text(encoding="utf-8"))


def skip_scripts_on_windows(config):
    if sys.platform == "win32" and "engine.sh" in config.read_text(encoding="utf-8"):
        pytest.skip("its engine is a shell script")


@each_run
def test_a_store_is_read_whole(config, released):
    assert changes(released["half"], stored.contents(config.with_suffix(".sqlite"))) == []


@each_run
def test_a_half_played_store_resumes_to_the_same_games(config, released):
    skip_scripts_on_windows(config)
    before = config.with_suffix(".pgn").read_bytes()
    assert changes(released["end"], stored.play_to_the_end(config)) == []
    assert config.with_suffix(".pgn").read_bytes().startswith(before)


@each_run
def test_a_seeded_config_plays_the_same_games(config, released, each_board):
    skip_scripts_on_windows(config)
    assert arbiter.run(arbiter.load_config(config)).digest == released["end"]["result"]["digest"]


@each_release
def test_a_daemons_folder_opens_and_every_match_in_it_ends(release, tmp_path):
    released = json.loads((release / "daemon.json").read_text(encoding="utf-8"))
    assert changes(released, stored.finish_daemon(shutil.copytree(release / "daemon", tmp_path / "data"))) == []
