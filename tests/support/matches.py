"""Setting up and playing matches of real processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import tomli_w
import trio

from arbiter.config.load import load_config
from arbiter.errors import first_cause
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.runner import open_match

ARBITER = [sys.executable, "-m", "arbiter"]
MOCK = str(Path(__file__).with_name("mock_engine.py"))


def mock(name, protocol="uci", *, player=None, **settings):
    """A [[players]] table for tests/support/mock_engine.py."""
    arguments = [f"{key.replace('_', '-')}={value}" for key, value in settings.items()]
    command = [sys.executable, MOCK, protocol, *arguments]
    return {"name": name, "command": command, "protocol": protocol.rstrip("1"), **(player or {})}


def write_config(folder, *players, **tables):
    """One short game by default, in which the first player has White."""
    tables["match"] = {"games": 1, "first_white": "listed", **tables.get("match", {})}
    data = {"players": list(players), "time": {"control": "60"}, "adjudication": {"max_moves": 5}, **tables}
    path = folder / "match.toml"
    path.write_text(tomli_w.dumps(data), encoding="utf-8")
    return path


class Collector(RunObserver):
    def __init__(self):
        self.records, self.warnings = [], []

    def finished(self, record):
        self.records.append(record)

    def warned(self, kind, message):
        self.warnings.append(kind)


def play_config(path, *overrides, **options):
    config, collector = load_config(path, overrides), Collector()

    with open_match(config, collector, **options) as runner:
        try:
            trio.run(runner.play)
        except BaseExceptionGroup as group:
            raise first_cause(group) from None
    collector.records.sort(key=lambda record: record.number)
    return collector


def play(folder, *players, **tables):
    """The records of a match, played in this process."""
    return play_config(write_config(folder, *players, **tables)).records


def arbiter(*arguments, **options):
    return subprocess.run([*ARBITER, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def start_arbiter(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*ARBITER, *map(str, arguments)], **pipes | options)


def eventually(condition, within_s=60):
    deadline = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []


def is_running(pid):
    try:
        os.kill(int(pid), 0)
        stat = Path(f"/proc/{pid}/stat")
        return not Path("/proc/self").exists() or stat.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
