"""`arbiter run` and `arbiter test` on Windows Python."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from tests.support.gui import read_games
from tests.support.matches import eventually, lines_of, write_config
from tests.support.wine import PATIENCE_S, ROOT, spelled

NOTEPAD_CONFIG = r"""
[[players]]
name = "José 王"
builtin = "random"
protocol = "uci"

[[players]]
name = "Batch"
command = ['my engines\start', 'xboard']

[openings]
file = 'my books\lines.epd'

[time]
control = "60"

[adjudication]
max_moves = 5

[match]
games = 2

[output]
pgn = 'my results\games.pgn'
store = 'my results\games.sqlite'
"""


def succeeded(done):
    assert (done.returncode, done.stderr) == (0, b""), done.stdout
    return done.stdout


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_match_from_notepad_is_played_extended_and_set_aside(wine, folder):
    python, script, *_ = wine.mock("")["command"]
    for name, text in {
        "match.toml": "\ufeff" + NOTEPAD_CONFIG,
        "my engines/start.bat": f'"{python}" "{script}" %1 crlf=1\n',  # Without @, so the command is echoed.
        "my books/lines.epd": "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -\n",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\r\n")
    config, results = spelled(folder / "match.toml"), folder / "my results"

    printed = succeeded(wine.run(wine.python(), "-m", "arbiter", "run", config))
    assert b"Game 2 of 2" in printed
    assert printed.count(b"\n") == printed.count(b"\r\n") == printed.count(b"\r")
    first = (results / "games.pgn").read_bytes()
    assert names_in(results) == ["games.pgn", "games.sqlite"]

    more = ("--set", "match.games=4", "--set", "match.concurrency=2", "--set", "match.workers=2")
    resumed = wine.arbiter("run", config, *more, "--json")
    assert (resumed.returncode, resumed.stderr) == (0, b"Resuming after 2 of 4 games.\r\n")
    assert json.loads(resumed.stdout)["players"] == ["José 王", "Batch"]
    assert (results / "games.pgn").read_bytes().startswith(first)
    games = read_games(results / "games.pgn")
    assert sorted(game.headers["White"] for game in games) == ["Batch", "Batch", "José 王", "José 王"]
    assert {game.headers["Ending"] for game in games} <= {"move-limit", "checkmate"}

    succeeded(wine.run(wine.python(), "-m", "arbiter", "run", config, "--fresh", "--set", "match.workers=1"))
    assert [len(read_games(path)) for path in sorted(results.glob("*.pgn"))] == [4, 2]
    assert len(names_in(results)) == 4


def test_a_second_arbiter_is_refused_and_ctrl_c_ends_the_first(wine, folder):
    log = folder / "heard.txt"
    config = write_config(folder, wine.mock("a", do="hang", log=log), wine.mock("b"))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*wine.python(), "-m", "arbiter", "run", spelled(config)], **pipes) as first:
        try:
            eventually(lambda: any(line.startswith("go") for line in lines_of(log)), PATIENCE_S)
            second = wine.arbiter("run", "MATCH.TOML", "--fresh", cwd=folder)
            first.send_signal(signal.SIGINT)  # Wine makes it a Ctrl-C.
            _, errors = first.communicate(timeout=PATIENCE_S)
        finally:
            first.kill()
    assert second.returncode == 2
    assert b"another arbiter is using" in second.stderr
    assert first.returncode == 130, errors
    assert names_in(folder) == ["heard.txt", "match.toml"]


def test_a_crash_and_a_hang_each_lose_one_game(wine, folder):
    crasher = wine.mock("crasher", do="crash", at=1, once=folder / "crashed")
    sleeper = wine.mock("sleeper", "xboard", do="hang", stubborn=1, player={"time": {"control": "1"}})
    done = wine.arbiter("run", spelled(write_config(folder, crasher, sleeper, match={"games": 2})))
    assert done.returncode == 0, done.stderr
    games = read_games(folder / "match.pgn")
    endings = [(game.headers["Result"], game.headers["Ending"]) for game in games]
    assert endings == [("0-1", "disconnect"), ("0-1", "time")]
    assert b"exited with status 7" in done.stdout + done.stderr
    assert b"out of cheese" in done.stdout + done.stderr


@pytest.mark.parametrize("workers", [0, 1])
def test_an_engine_and_its_detached_child_end_with_a_terminated_arbiter(wine, folder, workers):
    pids, script = folder / "pids.txt", folder / "parent.py"
    script.write_text(
        "import os, subprocess, sys, time\n"
        "sleep = [sys.executable, '-c', 'import time; time.sleep(120)']\n"
        "child = subprocess.Popen(sleep, creationflags=subprocess.DETACHED_PROCESS)\n"
        "open(sys.argv[1], 'w').write(f'{os.getpid()} {child.pid}')\n"
        "time.sleep(120)\n",
        encoding="utf-8",
    )
    parent = {"name": "parent", "protocol": "uci", "command": list(map(spelled, (wine.base_python, script, pids)))}
    config = write_config(folder, parent, {"builtin": "random"}, match={"workers": workers})
    terminate = [*wine.python(), spelled(ROOT / "tests" / "windows" / "terminate.py"), spelled(pids), "2"]
    done = wine.run(terminate, spelled(wine.scripts / "arbiter.exe"), "run", spelled(config))
    assert succeeded(done).split() == [b"2"]


def test_scripted_tests_pass_and_write_junit(wine, folder):
    shutil.copytree(ROOT / "configs" / "tests", folder / "my tests")
    files = (r"my tests\scenario.toml", r"my tests\suite.toml")
    succeeded(wine.arbiter("test", *files, "--junit", r"out\junit.xml", cwd=folder))
    assert b"<testcase" in (folder / "out" / "junit.xml").read_bytes()


def test_an_engine_gets_only_its_own_variables_and_its_crash_is_named(wine, folder):
    script, seen = folder / "tell.py", folder / "seen.json"
    script.write_text(
        "import json, nt, sys\nwith open(sys.argv[1], 'w') as file: json.dump([sys.prefix, nt.environ], file)\n"
        "import _winapi; _winapi.ExitProcess(0xC0000135)\n",
        encoding="utf-8",
    )
    command = list(map(spelled, (wine.base_python, script, seen)))
    teller = {"name": "teller", "protocol": "uci", "command": command, "env": {"Path": r"C:\my dlls"}}
    config = write_config(folder, teller, wine.mock("b"), match={"workers": 1})
    done = wine.arbiter("run", spelled(config), env=os.environ | {"ARBITER_SEAT": "http://127.0.0.1/#seat=secret"})
    assert done.returncode == 2, done.stderr
    assert b"a missing DLL (0xC0000135)" in done.stderr
    prefix, variables = json.loads(seen.read_bytes())
    assert [value for name, value in variables.items() if name.upper() == "PATH"] == [r"C:\my dlls"]
    assert "ARBITER_SEAT" not in variables
    assert prefix == spelled(wine.base_python.parent)


def test_a_run_on_a_network_share_is_kept_whole_while_its_pgn_is_open(wine, folder):
    hold = "import subprocess, sys; held = open(sys.argv[1]); sys.exit(subprocess.call(sys.argv[2:]))"
    with wine.shared(folder) as share:
        output = {"pgn": share + r"\match.pgn", "store": share + r"\match.sqlite"}
        log = {"file": "NUL", "level": "debug"}
        config = spelled(write_config(folder, wine.mock("a"), wine.mock("b"), output=output, log=log))
        succeeded(wine.arbiter("run", config))
        fresh = (spelled(wine.scripts / "arbiter.exe"), "run", config, "--fresh")
        refused = wine.run(wine.python(), "-c", hold, output["pgn"], *fresh)
    assert refused.returncode == 2
    assert b"match.pgn aside" in refused.stderr
    assert names_in(folder) == ["match.pgn", "match.sqlite", "match.toml"]
