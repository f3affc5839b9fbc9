"""A tiny git repository with an engine that `make EXE=` builds."""

import shlex
import subprocess
import sys

from tests.support.matches import MOCK
from tests.support.needs import program

MAKEFILE = "EXE = engine\nall:\n\tcp engine.sh $(EXE)\n\tchmod +x $(EXE)\n"


def engine_script(*settings, bench=1234):
    """The mock engine with these settings, and a bench."""
    command = shlex.join([sys.executable, MOCK, "uci", *settings])
    return f'#!/bin/sh\n[ "$1" = bench ] && exec echo "{bench} nodes 99 nps"\nexec {command}\n'


class Repository:
    def __init__(self, path):
        program("git"), program("make")
        self.path = path
        path.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
        command = ["git", *settings, "-c", "commit.gpgsign=false", *map(str, arguments)]
        return subprocess.run(command, cwd=self.path, check=True, capture_output=True, text=True).stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text, encoding="utf-8")

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def contents(self):
        """Every file, git's own included."""
        files = (path for path in self.path.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def engine_repository(folder, monkeypatch):
    """A repository with one commit. The builds and the games of the test are kept beside it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    repository = Repository(folder / "my engine")
    repository.commit({"Makefile": MAKEFILE, "engine.sh": engine_script()}, "Begin\n\nBench: 1,234")
    return repository
