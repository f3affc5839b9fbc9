import shlex
import subprocess
import sys

import pytest

from tests.support import needs
from tests.support.matches import MOCK


class StandIn:
    """Runs in a folder of its own, which holds `book.epd`: eight endings that differ in the white king's file."""

    def __init__(self, peer, folder):
        self.peer, self.folder = peer, folder
        self.command = [sys.executable, "-c", f"import sys, arbiter.compat.{peer} as m; sys.exit(m.main())"]

    def run(self, line):
        done = subprocess.run([*self.command, *shlex.split(line)], capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, line):
        return subprocess.Popen([*self.command, *shlex.split(line)], stdout=subprocess.PIPE, encoding="utf-8")

    def read(self, name="out.pgn"):
        return (self.folder / name).read_text(encoding="utf-8")

    def mocks(self, *first, second=(), clock="tc=60"):
        """Two mock engines, A and B, with these arguments."""

        def engine(name, words):
            words = [MOCK, "uci", *words]
            if self.peer == "cutechess":
                return shlex.join(["-engine", f"name={name}", *(f"arg={word}" for word in words)])
            return shlex.join(["-engine", f"name={name}", "args=" + " ".join(f'"{word}"' for word in words)])

        return f"{engine('A', first)} {engine('B', second)} -each cmd={shlex.quote(sys.executable)} proto=uci {clock}"

    def stockfishes(self, *nodes):
        engines = " ".join(f"-engine name={name} nodes={count}" for name, count in zip("ABCDEF", nodes, strict=False))
        return f"{engines} -each cmd={needs.program('stockfish')} proto=uci tc=inf option.Hash=1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "settings"))
    lines = [f"4k3/pp6/8/8/8/8/PP6/{file or ''}K{7 - file or ''} w - - 0 1\n" for file in range(8)]
    (tmp_path / "book.epd").write_text("".join(lines), encoding="utf-8")
    return tmp_path


@pytest.fixture
def cutechess(folder):
    return StandIn("cutechess", folder)


@pytest.fixture
def fastchess(folder):
    return StandIn("fastchess", folder)
