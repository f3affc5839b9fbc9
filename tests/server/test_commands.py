"""The daemon's clients, and `arbiter serve` itself."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import tomli_w

from arbiter.cli.main import main
from tests.support.daemon import Daemon
from tests.support.matches import ARBITER, arbiter, mock, write_config
from tests.support.needs import program

EXAMPLES = Path(__file__).parents[2] / "configs" / "daemon"


@pytest.fixture
def run(daemon, capsys, monkeypatch):
    for name in ("ARBITER_URL", "ARBITER_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ARBITER_DATA", str(daemon.data))
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_submit_waits_and_its_exit_code_tells_of_the_expectations(run, daemon, tmp_path):
    (tmp_path / "book.epd").write_text("4k3/pppp4/8/8/8/8/PPPP4/4K3 w - -\n", encoding="utf-8")
    tables = {"openings": {"file": "book.epd"}, "output": {"pgn": "out.pgn"}, "expect": {"min_score": 0.5}}
    config = write_config(tmp_path, mock("a"), mock("b"), **tables)
    status, out, _ = run("submit", config, "--wait", "--data", daemon.data)
    assert (status, "expectations met" in out) == (0, True)
    status, out, _ = run("submit", config, "--wait", "--json", "--set", "expect.min_score=1")
    assert (status, json.loads(out)["passed"]) == (1, False)
    assert (tmp_path / "out.pgn").read_text(encoding="utf-8").count('[FEN "4k3') == 2
    status, _, error = run("submit", config, "--wait", "--set", "players.a.options.Nonesuch=1")
    assert (status, "Nonesuch" in error) == (2, True)
    status, _, error = run("submit", config, "--set", "match.gmes=1")
    assert (status, "games" in error) == (2, True)


def test_a_match_is_watched_paused_resumed_and_cancelled(run, tmp_path):
    config = write_config(tmp_path, {"name": "w", "human": True}, {"remote": True})
    match = json.loads(run("submit", config, "--json")[1])
    number = match["id"]
    assert f"Match {number} (match): running, 0 of 1 games" in run("status")[1]
    assert f"Seat of remote (remote): {match['links'][1]['link']}" in run("status", number, "--links")[1]
    assert "paused" in run("pause", number)[1]
    assert json.loads(run("resume", number, "--json")[1])["state"] in ("queued", "running")
    assert "cancelled" in run("cancel", number)[1]
    assert "cancelled" in run("status", number)[1]
    assert run("pause", number)[0] == run("status", 99999)[0] == 2


def test_a_far_daemon_needs_a_token(run, daemon, monkeypatch):
    status, _, error = run("status", "--url", daemon.url)
    assert (status, "ARBITER_TOKEN" in error) == (2, True)
    monkeypatch.setenv("ARBITER_TOKEN", daemon.token("spectator"))
    assert run("status", "--url", daemon.url)[0] == 0
    assert run("cancel", 1, "--url", daemon.url)[0] == run("status", "--url", "nonsense")[0] == 2


def test_mistakes_in_starting_are_named(daemon, tmp_path):
    config = write_config(tmp_path, {"human": True}, mock("b"))
    for arguments, cause in [
        (["serve", "--data", daemon.data, "--port", 0], "another daemon"),
        (["serve", "--data", tmp_path / "data", "--port", daemon.port], "cannot listen"),
        (["serve", config, "--data", tmp_path / "data", "--port", 0, "--set", "match.gmes=1"], "games"),
        (["run", config], "arbiter serve"),
        (["play", "localhost:1/#seat=secret"], "not a seat's link"),
        (["connect", daemon.url, "--", "x"], "seat's link"),
    ]:
        result = arbiter(*arguments, timeout=60)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    assert arbiter("status", "--data", daemon.data).returncode == 0


def test_the_unit_outlasts_a_busy_port_and_an_engine_that_runs_out_of_memory():
    lines = (EXAMPLES / "chess-arbiter.service").read_text(encoding="utf-8").splitlines()
    unit = dict(line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))
    assert (unit["Restart"], unit["OOMPolicy"], unit.get("RestartPreventExitStatus")) == (
        "on-failure",
        "continue",
        None,
    )
    assert int(unit["RestartSec"]) > 2  # By default, systemd gives up after five starts within ten seconds.


def test_the_examples_work(tmp_path, capsys):
    program("stockfish")
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    with Daemon(tmp_path / "data", folder / "daemon.toml") as daemon:
        assert main(["submit", str(folder / "people.toml"), "--data", str(daemon.data), "--json"]) == 0
        assert len(json.loads(capsys.readouterr().out)["links"]) == 2
        (seat,) = daemon.seats(daemon.post("/api/games", engine="Stockfish, gentle", color="black"))
        seat.do("ready")
        assert seat.until(lambda state: state["legal_moves"])["game"]["ply"] == 1


def test_serve_queues_a_match_once_and_goes_on_with_it(tmp_path):
    tables = {"daemon": {"grace": 500}, "engines": [mock("listed")], "match": {"first_white": "listed"}}
    config = write_config(tmp_path, {"name": "w", "human": True}, {"engine": "listed"}, **tables)
    with Daemon(tmp_path / "data", config, "--set", "time.control=600") as daemon:
        (seat,) = daemon.seats(daemon.get("/api/matches/1/seats"))
        printed = [daemon.process.stdout.readline() for _ in range(3)]
        assert printed[2].startswith("For its seats' links: arbiter status 1 --links")
        seat.do("ready")
        seat.until(phase="playing")
        seat.move("e4")
        daemon.kill()
        config.write_text(f"# A comment changes nothing.\n{config.read_text(encoding='utf-8')}", encoding="utf-8")
        daemon.start()
        assert seat.state()["game"]["moves"][0]["san"] == "e4"
        assert len(daemon.get("/api/matches")["matches"]) == 1
    with Daemon(tmp_path / "data", config, "--set", "time.control=60") as daemon:
        assert len(daemon.get("/api/matches")["matches"]) == 2


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="Windows has no pseudo-terminals of this kind")
def test_serve_prints_the_links_to_a_terminal(tmp_path):
    ours, theirs = os.openpty()
    command = [*ARBITER, "serve", EXAMPLES / "people.toml", "--port", "0", "--data", tmp_path]
    with subprocess.Popen(command, stdout=theirs) as process, open(ours, encoding="utf-8") as terminal:
        os.close(theirs)
        try:
            lines = [terminal.readline() for _ in range(6)]
        finally:
            process.terminate()
    assert [line.partition("http")[0] for line in lines if "#seat=" in line] == [
        "Seat of Host (human): ",
        "Seat of Guest (human): ",
    ]


def test_check_knows_a_daemons_config_and_a_guis(tmp_path, capfd):
    def check(*players, **tables):
        path = tmp_path / "some.toml"
        path.write_text(tomli_w.dumps(tables | ({"players": players} if players else {})), encoding="utf-8")
        return main(["check", str(path)]), "".join(capfd.readouterr()).splitlines()[-1].strip()

    assert check(engines=[mock("a")]) == check(daemon={"port": 1}) == (0, "OK: a config for `arbiter serve`.")
    status, last = check(engines=[mock("a", player={"options": {"Nonesuch": 1}})])
    assert (status, 'some.toml: a has no option "Nonesuch"' in last) == (2, True)
    assert check(daemon={"prot": 1})[0] == 2
    assert check({"human": True}, {"engine": "random"}, daemon={})[1].startswith("OK: round-robin")
    assert check(mock("a"), gui={}) == (0, "OK: a config for `arbiter-engine` and `arbiter play`.")
    status, last = check(mock("a"))
    assert (status, last.startswith("It suits `arbiter-engine`")) == (2, True)


def test_check_writes_json_as_utf_8_whatever_the_console(tmp_path):
    command = [*ARBITER, "check", write_config(tmp_path, {"name": "王é", "human": True}, gui={}), "--json"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    summary = json.loads(done.stdout)
    assert (summary["kind"], summary["players"][0]["name"]) == ("gui", "王é")
