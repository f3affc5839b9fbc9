"""On a scheduler with two sound workers."""

import json
import shutil
import signal
import sys
from pathlib import Path

import pytest
import trio

from arbiter.config.load import load_config
from arbiter.errors import InputError, RunError
from arbiter.hosts.choice import prepare_host
from arbiter.play.events import GameStarted, MovePlayed, ProtocolLine
from arbiter.tournament.run import open_run
from tests.support.daemon import Daemon
from tests.support.matches import (
    MOCK,
    arbiter,
    eventually,
    is_running,
    lines_of,
    mock,
    play,
    play_config,
    start_arbiter,
    write_config,
)
from tests.support.needs import program
from tests.support.polyglot import write_book
from tests.support.repository import engine_repository

WITNESS = """\
import json, os, runpy, sys
import helper
seen = {"cwd": os.getcwd(), "threads": os.environ.get("OMP_NUM_THREADS"), "pid": os.getpid(), "helper": helper.WORD}
seen["files"] = [open(path.removeprefix("--net=")).read() for path in sys.argv[2:]]
seen["paths"] = sys.argv[2:]
with open(sys.argv[1], "a") as log:
    print(json.dumps(seen), file=log)
sys.argv[1:] = ["uci", "think=0.02"]
runpy.run_path("lib/mock_engine.py", run_name="__main__")
"""


def test_scripts_and_files_are_shipped_and_engines_stay_warm(cluster, tmp_path):
    home, log = tmp_path / "home", tmp_path / "seen.log"
    (home / "lib").mkdir(parents=True)
    shutil.copy(MOCK, home / "lib")
    texts = {"bot.py": WITNESS, "helper.py": "WORD = 'here'", "../near.net": "near", "far.net": "far", "empty": ""}
    for name, text in texts.items():
        (home / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "bot.py", str(log), "--net=../near.net", str(home / "far.net"), "empty"]
    bot = {"name": "bot", "command": command, "protocol": "uci", "files": ["lib", "helper.py", "far.net"]}
    opponent = {"name": "random", "builtin": "random"}
    records = play(home, bot, opponent, match={"games": 40}, cluster={"address": cluster.address})

    assert [record.number for record in records] == list(range(1, 41))
    assert all(record.incident is None for record in records)
    assert {record.worker for record in records} == {"one", "two"}
    assert all(first.worker == second.worker for first, second in zip(records[::2], records[1::2], strict=True))
    assert records[0].white.program == sys.executable
    starts = [json.loads(line) for line in lines_of(log)]
    assert len(starts) == 2  # Once on each worker.
    for seen in starts:
        assert (seen["threads"], seen["helper"], seen["files"]) == (None, "here", ["near", "far", ""])
        assert Path(seen["cwd"]).is_relative_to(cluster.folder)
        assert Path(seen["paths"][1]).is_relative_to(cluster.folder)
        eventually(lambda seen=seen: not is_running(seen["pid"]) and not Path(seen["cwd"]).exists())


def test_clocks_are_scaled_by_measured_speed(cluster, tmp_path):
    steady = mock("steady", say="info depth 1 score cp 0 nodes 50000 time 100")
    settings = {"address": cluster.address, "reference_nps": 1_000_000, "reference_player": "steady"}
    (record,) = play(tmp_path, steady, mock("other"), time={"control": "60+1"}, cluster=settings)
    assert (record.time_scale, str(record.white.time), str(record.black.time)) == (2, "120+2", "120+2")
    assert '[TimeScale "2"]' in lines_of(tmp_path / "match.pgn")


def test_an_installed_engine_is_checked_by_hash(cluster, tmp_path):
    stockfish = program("stockfish")
    shipped = {"name": "shipped", "command": program("glaurung")}
    tables = {"time": {"depth": 1}, "cluster": {"address": cluster.address, "wait": 0.5}}
    with pytest.raises(RunError, match=r"(?s)every worker was refused.*is not the program of fish: the SHA-256"):
        play(tmp_path, {"name": "fish", "command": stockfish, "installed": "glaurung"}, shipped, **tables)
    (record,) = play(tmp_path, {"name": "fish", "command": stockfish, "installed": "stockfish"}, shipped, **tables)
    assert (record.white.engine_name.split()[0], record.black.engine_name.split()[0]) == ("Stockfish", "Glaurung")
    assert len(record.moves) == 10


def test_a_bad_option_is_bad_input(cluster, tmp_path):
    wrong = mock("wrong", player={"options": {"Nonsense": 1}})
    with pytest.raises(InputError, match=r"players.wrong: .*Nonsense"):
        play(tmp_path, wrong, mock("right"), cluster={"address": cluster.address})


def test_games_can_be_watched(cluster, tmp_path):
    tables = {"log": {"traffic": True}, "cluster": {"address": cluster.address}}
    config, events = load_config(write_config(tmp_path, mock("a", think=0.3), mock("b"), **tables)), []

    async def watch(run):
        async with prepare_host(config, moves=True, on_traffic=events.append, on_warning=print)() as host:
            await host.play(run.game_spec(run.schedule.next_game()), events.append)

    with open_run(config) as run:
        trio.run(watch, run)
    assert isinstance(events[0], GameStarted)
    assert [event.ply for event in events if isinstance(event, MovePlayed)][:3] == [1, 2, 3]
    assert any(isinstance(event, ProtocolLine) and event.line.startswith("bestmove") for event in events)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_engine_outlives_the_coordinator(cluster, tmp_path, number, status):
    """The engines hang in mid-game, and a cancelled future alone would leave them so."""
    pids, log = tmp_path / "pids", tmp_path / "log"
    players = [mock(name, pids=pids, log=log, think=100, stubborn=1) for name in "ab"]
    tables = {"time": {"control": "600"}, "match": {"games": 8}, "cluster": {"address": cluster.address}}
    with start_arbiter("run", write_config(tmp_path, *players, **tables)) as run:
        try:
            eventually(lambda: sum(line.startswith("go ") for line in lines_of(log)) == 2)
        finally:
            run.send_signal(number)
        eventually(lambda: not any(map(is_running, lines_of(pids))), within_s=20)
        assert run.wait(20) == status
        assert "Traceback" not in run.stderr.read()


def test_an_engines_book_is_shipped_and_its_game_is_broadcast(cluster, tmp_path):
    book, live = write_book(tmp_path / "own.bin", "e4 e5 Nf3"), tmp_path / "live.pgn"
    players = mock("a", think=100, player={"book": book}), mock("b", moves="e7e5,b8c6")
    tables = {"time": {"control": "600"}, "output": {"live_pgn": "live.pgn"}, "cluster": {"address": cluster.address}}
    with start_arbiter("run", write_config(tmp_path, *players, **tables)) as run:
        try:
            text = eventually(lambda: "Nc6" in (text := " ".join(lines_of(live))) and text)
        finally:
            run.send_signal(signal.SIGINT)
    assert "1. e4 {book} 1... e5 {" in text
    assert "2. Nf3 {book} 2... Nc6 {" in text


def test_a_knockout_with_single_games_ends(cluster, tmp_path):
    players = [mock(name) for name in "abc"]
    match = {"format": "knockout", "games": 1, "playoff": ["armageddon"]}
    records = play_config(write_config(tmp_path, *players, match=match, cluster={"address": cluster.address})).records
    assert [record.armageddon for record in records] == [False, True, False, True]


def test_arbiter_test_uses_the_cluster(cluster, tmp_path):
    tables = {"expect": {"max_forfeits": 0}, "cluster": {"address": cluster.address}}
    witness = mock("a", player={"files": ["absent"]})
    unsent = arbiter("test", write_config(tmp_path, witness, mock("b"), **tables))
    assert "cannot send" in unsent.stdout + unsent.stderr
    assert arbiter("test", write_config(tmp_path, mock("a"), mock("b"), **tables)).returncode == 0


def test_the_daemon_uses_the_cluster(cluster, tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        config = write_config(tmp_path, mock("a"), mock("b"), match={"games": 4}, cluster={"address": cluster.address})
        done = arbiter("submit", config, "--wait", "--data", daemon.data)
    assert done.returncode == 0, done.stderr
    assert "Time losses" in done.stdout  # The table of workers.


def test_a_worker_that_loses_an_engine_forfeits_no_game(cluster, tmp_path):
    log, script = tmp_path / "log", tmp_path / "vanishing"
    lines = ["#!/bin/sh", f'grep -qs "^go" "{log}" && rm "$0"', f'exec "{sys.executable}" "{MOCK}" uci "log={log}"']
    script.write_text("\n".join(lines), encoding="utf-8")
    script.chmod(0o755)
    vanishing = {"command": "./vanishing", "protocol": "uci", "reuse": False}
    with pytest.raises(RunError, match=r"no worker is left that can play game \d+: vanishing cannot be started"):
        play(tmp_path, vanishing, mock("b"), match={"games": 100}, cluster={"address": cluster.address})
    assert {line for line in lines_of(tmp_path / "match.pgn") if "[Ending" in line} <= {'[Ending "move-limit"]'}


def test_an_engine_that_is_built_from_git_is_shipped(cluster, tmp_path, monkeypatch):
    repo = engine_repository(tmp_path, monkeypatch)
    dev = {"name": "dev", "git": {"repo": str(repo.path)}}
    (record,) = play(tmp_path, dev, mock("base"), cluster={"address": cluster.address})
    assert (record.incident, len(record.moves)) == (None, 10)
    assert record.worker in ("one", "two")
