"""The builds that are kept, each in a folder named after its source and its command.

A build takes place in a temporary folder. The program is moved out of it, and the record is written last. So a build
that is killed leaves nothing that is taken for a program. A kept program is used only if it has its record's digest.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from arbiter.engines.builds import bench, git, recipes
from arbiter.engines.builds.changes import apply_changes
from arbiter.engines.builds.commands import failure_text, last_lines, open_workspace
from arbiter.engines.program_files import digest_of
from arbiter.errors import InputError

LONGEST_BUILD_S = 3600
LONGEST_BENCH_S = 600


class _Record(Struct):
    digest: str
    promised_nodes: int | None
    bench_nodes: int | None = None  # It is set once the bench has been run.


class CachedBuild:
    """One source, built by one command. The caller must keep other processes away from it while it is in use."""

    def __init__(self, cache: Path, commit: str, changes: Path | None, command: str | None) -> None:
        self._commit, self._changes, self._command = commit, changes, command
        digest = hashlib.sha256(msgspec.json.encode([commit, changes and changes.name, command])).hexdigest()
        self._name = f"engine-{commit[:10]}"
        self.folder = cache / f"{commit[:10]}-{digest[:16]}"
        self.program = self.folder / (self._name + (".exe" if sys.platform == "win32" else ""))
        self._record_file = self.folder / "build.json"

    def is_built(self) -> bool:
        with suppress(OSError, msgspec.DecodeError):
            return self._record().digest == digest_of(str(self.program))
        return False

    def build(self, repo: Path, jobs: int, check: Callable[[], None]) -> None:
        """Build the program. `check` is as for `Workspace`. Raises InputError and OSError."""
        if git.commit_of(repo, self._commit) is None:
            raise InputError(f"{repo} does not have the commit {self._commit}")
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        with open_workspace(self.folder, check) as workspace:
            tree, log = workspace.folder / "source", self.folder / "build.log"
            git.check_out(repo, self._commit, tree)
            if self._changes is not None:
                apply_changes(self._changes, tree)
            # The name has no folder, because makefiles run `./$(EXE)` to profile it.
            command = (self._command or recipes.default_command(tree)).replace(recipes.EXE, self._name)
            before = recipes.programs_in(tree)
            variables = {"MAKEFLAGS": f"-j{jobs}", "CARGO_BUILD_JOBS": str(jobs)}
            if failure := workspace.run(command, tree, log, LONGEST_BUILD_S, variables):
                raise InputError(failure_text(f"`{command}` {failure}", log))
            shutil.copy(recipes.built_program(tree, self._name, before), self.program)
        # The message says nothing of what was changed after the commit.
        promised = None if self._changes else bench.promised_nodes(git.message_of(repo, self._commit))
        self._write(_Record(digest_of(str(self.program)), promised))

    def check_bench(self, check: Callable[[], None]) -> int | None:
        """Hold the program to its commit's `Bench: N`, and return N, if there is one. Raises InputError and OSError."""
        record, log = self._record(), self.folder / "bench.log"
        if record.promised_nodes is None or record.bench_nodes == record.promised_nodes:
            return record.promised_nodes
        with open_workspace(self.folder, check) as workspace:
            failure = workspace.run([str(self.program), "bench"], workspace.folder, log, LONGEST_BENCH_S, {})
        record.bench_nodes = bench.reported_nodes(last_lines(log))
        if failure or record.bench_nodes != record.promised_nodes:
            found = failure or f"gives {'no count of' if record.bench_nodes is None else record.bench_nodes} nodes"
            text = failure_text(f"its message says Bench: {record.promised_nodes}, but its `bench` {found}", log)
            raise InputError(f"{text}\nTo test it all the same, use --no-bench, or git.bench = false in a config.")
        self._write(record)
        return record.promised_nodes

    def _record(self) -> _Record:
        return msgspec.json.decode(self._record_file.read_bytes(), type=_Record)

    def _write(self, record: _Record) -> None:
        unfinished = self._record_file.with_suffix(".new")
        unfinished.write_bytes(msgspec.json.encode(record))
        os.replace(unfinished, self._record_file)
