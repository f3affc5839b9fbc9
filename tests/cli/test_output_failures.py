import gzip
import json
import os
import subprocess
import sys

import pytest

from arbiter.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full and a POSIX shell")

CONFIG = "[match]\ngames = 2\n[time]\nnodes = 1\n" + '[[players]]\nbuiltin = "random"\n' * 2
PGN = '[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 1-0\n'
PRECIOUS = {
    "old.pgn.gz": gzip.compress(PGN.encode()),
    "marked.pgn": PGN.encode("utf-8-sig"),
    "wide.pgn": PGN.encode("utf-16"),
    "remark.html": f"\n% A remark.\n{{ A comment. }}\n{PGN}".encode(),
    "other.sqlite": b"SQLite format 3\0" + bytes(100),
    "other.toml": CONFIG.encode(),
}


def shell(folder, line):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    script = f'arbiter() {{ "{sys.executable}" -m arbiter "$@"; }}; {line}'
    return subprocess.run(
        ["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "m.toml").write_text(CONFIG)
    (tmp_path / "games.pgn").write_text(PGN)
    return tmp_path


def assert_fails_plainly(done, cause):
    assert (done.returncode, done.stderr[:7]) == (3, "error: "), done.stderr
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr


@pytest.mark.soak
def test_a_full_output_fails_every_command_and_loses_no_game(folder):
    for command in ("run m.toml --json", "run m.toml", "export m.sqlite", "report m.sqlite", "schema", "--version"):
        assert_fails_plainly(shell(folder, f"arbiter {command} >/dev/full"), "cannot write the output: No space left")
    assert_fails_plainly(shell(folder, "arbiter report m.pgn --html /dev/full"), "No space left")
    assert shell(folder, "arbiter stats --wdl 1,2,3 >/dev/full 2>&1").returncode == 3
    assert (folder / "m.pgn").read_text().count("[Event ") == 2


def test_a_closed_output_is_refused_and_other_closed_streams_do_no_harm(folder):
    assert_fails_plainly(shell(folder, "arbiter run m.toml >&-"), "standard output is closed")
    assert not (folder / "m.sqlite").exists()
    done = shell(folder, "arbiter run m.toml --json <&- 2>&-")
    assert (done.returncode, json.loads(done.stdout)["games"]) == (0, 2)


@pytest.mark.parametrize(("limit", "concurrency"), [(12, 1), (18, 1), (16, 2)])
def test_too_few_descriptors_are_named(folder, limit, concurrency):
    done = shell(folder, f"ulimit -n {limit}; arbiter run m.toml --set match.concurrency={concurrency}")
    assert_fails_plainly(done, "Too many open files")


@pytest.mark.parametrize("name", PRECIOUS)
def test_no_output_damages_games_a_store_or_a_config(folder, name, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / name).write_bytes(PRECIOUS[name])
    keys = ["log.file", "players.0.stderr", *(["output.pgn"] if name.startswith(("old", "other")) else [])]
    commands = [f"report games.pgn --html {name}", f"probe --junit {name} -- {sys.executable}"]
    for command in (*commands, *(f"run m.toml --set {key}={name}" for key in keys)):
        assert main(command.split()) == 2, command
        assert name in capsys.readouterr().err
        assert (folder / name).read_bytes() == PRECIOUS[name]


def test_a_page_replaces_a_page_and_no_other_text(folder):
    for name, status in (("page", 0), ("page", 0), ("m.toml", 2)):
        assert main(["report", str(folder / "games.pgn"), "--html", str(folder / name)]) == status
    (folder / "notes").write_text("Buy milk.")
    assert main(["report", str(folder / "games.pgn"), "--html", str(folder / "notes")]) == 2
