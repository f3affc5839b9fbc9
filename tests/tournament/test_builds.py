import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arbiter.config.load import load_config
from arbiter.engines.builds.bench import promised_nodes, reported_nodes
from arbiter.errors import InputError
from arbiter.tournament.amending import Replays
from arbiter.tournament.programs import with_builds
from tests.support.daemon import Daemon
from tests.support.matches import (
    arbiter,
    eventually,
    is_running,
    lines_of,
    mock,
    play_config,
    start_arbiter,
    write_config,
)
from tests.support.needs import program
from tests.support.repository import MAKEFILE, Repository, engine_repository, engine_script

LIST_FILES = (
    "find . -path '*/.git' -prune -o -type f -print | sort | xargs grep '' > ../all; mv ../all {exe}; chmod +x {exe}"
)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return engine_repository(tmp_path, monkeypatch)


def config(repo, **git):
    return write_config(repo.path.parent, {"name": "dev", "git": {"repo": str(repo.path), **git}}, mock("base"))


def built(repo, **git):
    return Path(with_builds(load_config(config(repo, **git))).players[0].command[0])


def test_a_build_is_kept_by_commit_and_command_and_leaves_the_checkout_alone(repo, tmp_path):
    command = f"echo >> {tmp_path}/count; make EXE={{exe}}"
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.commit({"engine.sh": engine_script("think=0")})
    os.utime(repo.path / "Makefile", (1, 1))  # Git would now like to refresh its index.
    before = repo.contents()
    first = built(repo, ref="v1", build=command)
    assert first.read_text() == engine_script()
    assert built(repo, ref="HEAD~1", build=command) == built(repo, ref=":/Begin", build=command) == first
    assert len(lines_of(tmp_path / "count")) == 1
    assert built(repo, ref="v1") != first
    assert built(repo, ref=".").read_text() == engine_script("think=0")
    assert repo.contents() == before
    first.write_text("damaged")
    assert built(repo, ref="v1", build=command).read_text() == engine_script()


def test_a_makefile_may_ask_git_for_the_version_even_in_a_shallow_clone(repo, tmp_path):
    repo.commit({})
    repo.git("tag", "v2")
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    repo.path = tmp_path / "shallow"
    command = "git describe --tags --dirty > {exe} && git log --format=%s >> {exe} && chmod +x {exe}"
    assert built(repo, build=command).read_text() == "v2\nChange\n"


def test_the_working_tree_has_its_uncommitted_source_and_nothing_else(repo):
    repo.commit({".gitignore": "ignored\n", "gone": "1\n", "edited": "1\n", "moved": "1\n"})
    (repo.path / "gone").unlink()
    repo.git("mv", "moved", "renamed")
    repo.write({"edited": "2\n", "src/new.h": "3\n", "ignored": "4\n"})
    first = built(repo, ref=".", build=LIST_FILES)
    lines = [line for line in lines_of(first) if not line.startswith(("./Makefile", "./engine.sh", "./.gitignore"))]
    assert lines == ["./edited:2", "./renamed:1", "./src/new.h:3"]
    repo.write({"games.pgn": "*", "run.log": "5", "stale.o": "6", "engine": "\x7fELF"})
    assert built(repo, ref=".", build=LIST_FILES) == first
    repo.write({"src/new.h": "7\n"})
    assert "./src/new.h:7" in lines_of(built(repo, ref=".", build=LIST_FILES))


def test_submodules_are_built_as_the_commit_or_the_working_tree_has_them(repo, tmp_path):
    library = Repository(tmp_path / "library")
    library.commit({"value": "old\n"})
    repo.git("submodule", "add", library.path, "lib")
    old = repo.commit({})
    library.commit({"value": "new\n"})
    repo.git("submodule", "update", "--remote")
    repo.commit({})
    repo.write({"lib/value": "edited\n"})
    for ref, value in ((old, "old"), ("main", "new"), (".", "edited")):
        assert f"./lib/value:{value}" in lines_of(built(repo, ref=ref, build=LIST_FILES))


def test_a_ref_that_begins_with_a_dash_is_no_option(repo, tmp_path):
    repo.git("update-ref", "refs/heads/--all", "HEAD")
    assert built(repo, ref="--all").read_text() == engine_script()
    with pytest.raises(InputError, match='has no branch, tag or commit "--output=x"'):
        built(repo, ref="--output=x")


def test_a_makefile_in_src_is_found_and_a_tree_without_one_is_explained(repo):
    repo.git("rm", "--quiet", "Makefile")
    repo.commit({})
    with pytest.raises(InputError, match=r"(?s)cannot build dev.*no makefile.*--build"):
        built(repo)
    repo.commit({"src/makefile": MAKEFILE, "src/engine.sh": "in src"})
    assert built(repo).read_text() == built(repo, build="make -C src").read_text() == "in src"
    with pytest.raises(InputError, match="made no program"):
        built(repo, build="true")
    with pytest.raises(InputError, match=r"several programs \(a, b\)"):
        built(repo, build="touch a b; chmod +x a b")


@pytest.mark.soak
def test_cargo_needs_no_command(repo):
    program("cargo")
    repo.git("rm", "--quiet", "Makefile")
    manifest = '[package]\nname = "tiny"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.commit({"Cargo.toml": manifest, "src/main.rs": 'fn main() { println!("7 nodes 1 nps"); }'}, "Bench: 7")
    assert subprocess.check_output([built(repo)], text=True) == "7 nodes 1 nps\n"


def test_a_wrong_bench_is_refused_each_time(repo):
    repo.commit({}, "Prune more\n\nBench: 999")
    for _ in range(2):
        with pytest.raises(InputError, match="says Bench: 999, but its `bench` gives 1234 nodes"):
            built(repo)
    assert built(repo, bench=False).exists()
    repo.write({"engine.sh": engine_script(bench=5)})
    assert built(repo, ref=".").exists()


@pytest.mark.parametrize(
    ("message", "nodes"),
    [
        ("Fix\n\nBench: 5\n\n* More\n\nbench 6\n", 6),
        ("Tune (bench: 1,234,567)", 1234567),
        ("Make bench 5 times faster", None),
        ("Speed up bench: 2.5% faster", None),
        ("Speed up bench: 25% faster", None),
        ("Tested on OpenBench: 1234", None),
    ],
)
def test_the_bench_of_a_message(message, nodes):
    assert promised_nodes(message) == nodes


@pytest.mark.parametrize(
    "output",
    [
        "info nodes 3\nTotal time (ms) : 9\nNodes searched  : 4200\nNodes/second    : 77",
        "OVERALL: 12 ms 4200 nodes 77 nps",
        "time 12 nodes 4200 nps 77",
        "4200 nodes / 77 nps",
        "Nodes: 4,200\n77 nodes/s",
    ],
)
def test_the_total_of_a_bench(output):
    assert reported_nodes(output.splitlines()) == 4200


def test_two_commands_at_once_build_once(repo, tmp_path):
    settings = load_config(config(repo, build=f"echo >> {tmp_path}/count; sleep 0.5; make EXE={{exe}}"))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(with_builds, [settings, settings])
    assert first == second
    assert len(lines_of(tmp_path / "count")) == 1


def test_a_build_dies_with_its_command_and_is_made_anew(repo, tmp_path):
    pid = tmp_path / "pid"
    command = (
        f"echo half > {{exe}}; chmod +x {{exe}}; [ -e {pid} ] || {{ echo $$ > {pid}; sleep 100; }}; make EXE={{exe}}"
    )
    with start_arbiter("run", config(repo, build=command)) as process:
        eventually(lambda: lines_of(pid))
        process.kill()
    eventually(lambda: not is_running(lines_of(pid)[0]))
    assert built(repo, build=command).read_text() == engine_script()


def test_an_unfinished_run_keeps_its_commit_and_a_finished_one_takes_no_other(repo):
    path, old = config(repo, ref="main"), repo.git("rev-parse", "HEAD")
    assert arbiter("run", path).returncode == 0
    repo.commit({"engine.sh": engine_script("think=0")})
    longer = arbiter("run", path, "--set", "match.games=2")
    assert f"this run goes on with {old[:10]} as dev" in longer.stderr
    assert "Resuming after 1 of 2 games" in longer.stdout
    again = arbiter("run", path, "--set", "match.games=2")
    assert again.returncode == 2
    assert "players.dev.program: was" in again.stderr


@pytest.mark.soak
def test_a_replayed_player_is_built_anew_and_a_withdrawn_one_not_at_all(repo):
    gone = {"name": "gone", "git": {"repo": str(repo.path), "ref": "deleted"}, "withdrawn": True}
    path = write_config(repo.path.parent, {"name": "dev", "git": {"repo": str(repo.path)}}, gone, mock("base"))
    play_config(path)
    repo.commit({"engine.sh": engine_script("think=0")})
    longer = load_config(path, ["match.games=2"])
    for replayed, script in (((), engine_script()), (("dev",), engine_script("think=0"))):
        assert Path(with_builds(longer, replayed=replayed).players[0].command[0]).read_text() == script
    assert [game.number for game in play_config(path, "match.games=2", replays=Replays(["dev"])).records] == [2, 3]


def test_the_daemon_builds_for_an_admin_only_and_keeps_the_commit_over_a_restart(repo, tmp_path):
    gate, started = tmp_path / "gate", tmp_path / "started"
    command = f"echo $$ >> {started}; until [ -e {gate} ]; do sleep 0.1; done; make EXE={{exe}}"
    dev = {"name": "dev", "git": {"repo": str(repo.path), "ref": "main", "build": command}}
    with Daemon(tmp_path / "daemon") as daemon:
        body = {"config": {"players": [dev, {"builtin": "random"}]}}
        refusal = daemon.request("POST", "/api/matches", "submitter", json=body)
        assert refusal.status_code == 403
        assert "players.0.git: only an admin" in refusal.text
        cancelled = daemon.submit(dev, mock("base"))
        eventually(lambda: lines_of(started))
        daemon.post(f"/api/matches/{cancelled['id']}/cancel")
        eventually(lambda: not is_running(lines_of(started)[0]))
        match = daemon.submit(dev, mock("base"), adjudication={"max_moves": 3})
        eventually(lambda: lines_of(started)[1:])
        daemon.kill()
        repo.commit({"engine.sh": "no engine"})
        gate.touch()
        daemon.start()
        ended = daemon.ended(match)
        assert (ended["state"], daemon.match(cancelled)["state"]) == ("finished", "cancelled")
        assert [row["name"] for row in ended["report"]["engines"]] == ["dev", "base"]
