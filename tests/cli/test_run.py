"""`arbiter run` and `arbiter check`, as real processes."""

import json
import os
import pty
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.matches import (
    ARBITER,
    arbiter,
    eventually,
    is_running,
    lines_of,
    mock,
    start_arbiter,
    write_config,
)
from tests.support.replay import read_games

CONFIGS = Path(__file__).parents[2] / "configs"
RANDOMS = [{"name": name, "builtin": "random"} for name in "ABCD"]
BOTH_HOSTS = pytest.mark.parametrize("concurrency", [1, 2], ids=["in-process", "workers"])


def games_in(path):
    """By id, each with all that must not depend on how the run went."""
    games = read_games(path.with_suffix(".pgn").read_text(encoding="utf-8"))
    facts = {
        game.headers["GameId"]: (game.headers["White"], game.headers["Result"], game.end().board()) for game in games
    }
    assert len(facts) == len(games), "a game is in the PGN twice"
    return {key: (white, result, board.move_stack) for key, (white, result, board) in facts.items()}


def count_games(path):
    return sum(line.startswith("[Event ") for line in lines_of(path.with_suffix(".pgn")))


@pytest.mark.parametrize("name", sorted(path.name for path in CONFIGS.glob("*.toml")))
@pytest.mark.soak
def test_every_example_plays_and_then_just_reports(tmp_path, name):
    shutil.copytree(CONFIGS / "books", tmp_path / "books")
    path = Path(shutil.copy(CONFIGS / name, tmp_path))
    first = arbiter("run", path, "--json")
    assert first.returncode == 0, first.stderr
    report, pgn = json.loads(first.stdout), path.with_suffix(".pgn").read_bytes()
    assert report["games"] == len(games_in(path)) > 0
    assert report["sprt"]["verdict"] == "H1" if name == "sprt.toml" else report["games"] == report["scheduled"]
    again = arbiter("run", path, "--json")
    assert json.loads(again.stdout)["standings"] == report["standings"]
    assert path.with_suffix(".pgn").read_bytes() == pgn


def test_plain_lines_alternating_colours_and_a_larger_count(tmp_path):
    path = write_config(tmp_path, *RANDOMS[:2], time={"depth": 1})
    assert arbiter("run", path, "--set", "match.games=2").stdout.splitlines()[:2] == [
        "Game 1 of 2: A vs B 1/2-1/2 (Draw by adjudication: maximal game length)  [A +0 =1 -0]",
        "Game 2 of 2: B vs A 1/2-1/2 (Draw by adjudication: maximal game length)  [A +0 =2 -0]",
    ]
    lines = arbiter("run", path, "--set", "match.games=3").stdout.splitlines()
    assert (lines[0], lines[1][:19]) == ("Resuming after 2 of 3 games.", "Game 3 of 3: A vs B")
    changed = arbiter("run", path, "--set", "match.games=3", "--set", "time.depth=2")
    assert (changed.returncode, "was depth 1, is now depth 2" in changed.stderr) == (2, True)
    assert arbiter("run", path, "--set", "time.depth=2", "--fresh").returncode == 0


def test_a_terminal_gets_a_bar_and_none_of_an_engines_escapes(tmp_path):
    path = write_config(tmp_path, mock("[red]A", token="\x1b]0;x\x07"), mock("B", do="crash"), match={"games": 2})
    ours, theirs = pty.openpty()
    process = start_arbiter("run", path, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # noqa: PT011, PT012
        while chunk := terminal.read(4096):
            screen += chunk
        raise OSError
    assert process.wait() == 0
    for shown in ("━", "2/2", "[red]A +1 =0 -1", "out of cheese"):
        assert shown.encode() in screen
    assert b"\x1b]0" not in screen
    assert b"cheese \x1b[31m" not in screen


@BOTH_HOSTS
def test_a_json_log_with_traffic_and_an_incident(tmp_path, concurrency):
    log = {"format": "json", "file": "logs/run.log", "traffic": True, "level": "info"}
    path = write_config(tmp_path, mock("A", do="crash"), mock("B"), log=log, match={"concurrency": concurrency})
    done = arbiter("run", path, "--json")
    assert (done.returncode, done.stderr, json.loads(done.stdout)["forfeits"]) == (0, "", {"A": {"disconnect": 1}})
    entries = [json.loads(line) for line in lines_of(tmp_path / "logs/run.log")]
    assert ("A", "<", "uciok") in [(e["player"], e["direction"], e["line"]) for e in entries if e["event"] == "traffic"]
    assert [entry["incident"]["exit_status"] for entry in entries if entry["event"] == "forfeit"] == [7]


def test_repeated_games_are_warned_of_once(tmp_path):
    done = arbiter("run", write_config(tmp_path, mock("A"), mock("B"), match={"games": 6}))
    assert done.stderr.count("move for move") == 1


@pytest.mark.parametrize("command", ["run", "check"])
@BOTH_HOSTS
def test_a_misspelt_option_is_exit_2_before_any_game(tmp_path, command, concurrency):
    misspelt = mock("A", player={"options": {"Hahs": 1}})
    done = arbiter(command, write_config(tmp_path, misspelt, mock("B"), match={"concurrency": concurrency}))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f'error: {tmp_path / "match.toml"}: players.0: A has no option "Hahs"; did you mean "Hash"?\n'
    assert [path.name for path in tmp_path.iterdir()] == ["match.toml"]


def test_check_plays_nothing(tmp_path):
    path = write_config(tmp_path, mock("A", log=tmp_path / "log"), mock("B", "xboard"))
    assert arbiter("check", path).stdout.splitlines()[:2] == ["A: Mock (uci), 60", "B: Mock (xboard), 60"]
    assert json.loads(arbiter("check", path, "--json").stdout)["players"][0]["engine"]["options"][0]["name"] == "Hash"
    assert not [line for line in lines_of(tmp_path / "log") if line.startswith("go")]


@pytest.mark.parametrize("arguments", [["run"], ["run", "missing.toml"], ["frobnicate"], ["run", "x.toml", "--frsh"]])
def test_bad_usage_is_exit_2_without_a_traceback(arguments):
    done = arbiter(*arguments)
    assert (done.returncode, done.stderr[:7], "Traceback" in done.stderr) == (2, "error: ", False)


def start_a_stuck_match(folder, concurrency):
    stuck = mock("A", do="hang", stubborn=1, child=1, pids=folder / "pids", log=folder / "log")
    path = write_config(folder, stuck, mock("B"), match={"concurrency": concurrency}, time={"move_time": 600})
    process = start_arbiter("run", path, start_new_session=True, env=os.environ | {"TMPDIR": str(folder)})
    eventually(lambda: any(line.startswith("go") for line in lines_of(folder / "log")))
    return path, process


@BOTH_HOSTS
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_all_engines_and_scores_no_forfeit(tmp_path, concurrency, number):
    path, process = start_a_stuck_match(tmp_path, concurrency)
    assert "another arbiter" in arbiter("run", path).stderr
    os.killpg(process.pid, number)
    _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors) == (130, "Interrupted, with 0 games saved. Run it again to go on.\n")
    eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))), within_s=10)


@BOTH_HOSTS
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_no_engine_or_child_of_one_survives_kill_9(tmp_path, concurrency, kill):
    _, process = start_a_stuck_match(tmp_path, concurrency)
    pids = lines_of(tmp_path / "pids")
    assert sum(map(is_running, pids)) >= 3
    kill(process.pid, signal.SIGKILL)
    process.communicate()
    eventually(lambda: not any(map(is_running, pids)) and not list(tmp_path.glob("arbiter-*")), within_s=30)


def test_a_suspended_arbiter_costs_no_game(tmp_path):
    slow = mock("A", think=0.3, log=tmp_path / "log")
    path = write_config(tmp_path, slow, mock("B"), time={"move_time": 2}, adjudication={"max_moves": 2})
    process = start_arbiter("run", path, "--json")
    eventually(lambda: any(line.startswith("go") for line in lines_of(tmp_path / "log")))
    process.send_signal(signal.SIGSTOP)
    time.sleep(2.5)
    process.send_signal(signal.SIGCONT)
    assert json.loads(process.communicate()[0])["endings"] == {"move-limit": 1}


def test_a_reader_that_goes_away_costs_no_game(tmp_path):
    path = write_config(tmp_path, *RANDOMS[:2], match={"games": 10})
    process = subprocess.Popen([*ARBITER, "run", path], stdout=subprocess.PIPE)
    process.stdout.close()
    assert (process.wait(), len(games_in(path))) == (0, 10)


def test_the_pool_is_bounded_and_the_schedule_lazy(tmp_path):
    players = [mock(f"P{index}", pids=tmp_path / "pids") for index in range(7)]
    path = write_config(tmp_path, *players, match={"games": 10**7})
    process, most = start_arbiter("run", path), 0
    while count_games(path) < 8:
        most = max(most, sum(map(is_running, lines_of(tmp_path / "pids"))))
        assert process.poll() is None
        time.sleep(0.02)
    process.terminate()
    process.communicate()
    assert 2 <= most <= 4


def test_a_full_disk_stops_a_run_that_then_resumes(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    path = write_config(tmp_path, *RANDOMS[:2], match={"games": 30})
    full = arbiter("run", path, preexec_fn=little_room)
    assert (full.returncode, "make room" in full.stderr, "Traceback" in full.stderr) == (3, True, False)
    assert 0 < count_games(path) < 30
    if os.path.exists("/dev/full"):
        full = arbiter("run", path, "--set", "output.pgn=/dev/full", "--set", "output.store=match.sqlite")
        assert (full.returncode, "No space left on device" in full.stderr) == (3, True)
    assert (arbiter("run", path).returncode, len(games_in(path))) == (0, 30)


@pytest.mark.parametrize(
    ("match", "kills"),
    [({"games": 90}, 50), ({"format": "swiss", "games": 12}, 4), ({"format": "knockout", "games": 16}, 4)],
    ids=["round-robin", "swiss", "knockout"],
)
@pytest.mark.timeout(400)
@pytest.mark.soak
def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(tmp_path, match, kills):
    tables = {"time": {"depth": 1}, "match": {"concurrency": 2, **match}, "adjudication": {"max_moves": 15}}
    (tmp_path / "whole").mkdir()
    whole, broken = write_config(tmp_path / "whole", *RANDOMS, **tables), write_config(tmp_path, *RANDOMS, **tables)
    expected, chance = json.loads(arbiter("run", whole, "--json").stdout), random.Random(1)
    for _ in range(kills):
        process, before = start_arbiter("run", broken), count_games(broken)
        if chance.random() < 0.8:  # Otherwise it dies as it starts, perhaps while mending the PGN.
            eventually(lambda: count_games(broken) > before or process.poll() is not None)  # noqa: B023
            time.sleep(chance.uniform(0, 0.03))
        else:
            time.sleep(chance.uniform(0.1, 0.5))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    resumed, timed = json.loads(arbiter("run", broken, "--json").stdout), {"engines": None, "engine_ratios": None}
    assert resumed | timed == expected | timed
    assert [row["moves"] for row in resumed["engines"]] == [row["moves"] for row in expected["engines"]]
    assert games_in(broken) == games_in(whole)


def test_export_is_in_the_order_of_the_schedule(tmp_path):
    slow_first = mock("A", do="hang", once=tmp_path / "once", at=5)
    tables = {"time": {"move_time": 2}, "deadlines": {"stop": 0.1}, "match": {"games": 4, "concurrency": 2}}
    path = write_config(tmp_path, slow_first, mock("B"), **tables)
    assert arbiter("run", path).returncode == 0
    exported = arbiter("export", path.with_suffix(".sqlite")).stdout
    assert [game.headers["Round"] for game in read_games(exported)] == ["1.1", "1.2", "1.3", "1.4"]
    assert sorted(exported.splitlines()) == sorted(lines_of(path.with_suffix(".pgn")))
    forfeits = arbiter("export", path.with_suffix(".sqlite"), "--json", "--forfeits").stdout.splitlines()
    assert {json.loads(line)["incident"]["player"] for line in forfeits} == {"A"}
