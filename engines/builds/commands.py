"""Running a build or a bench, so that none of its processes outlives this one."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from arbiter.engines.builds.git import environment
from arbiter.engines.process.group import Reaper

_POLL_S = 0.2
_TAIL_BYTES = 64 * 1024
_TAIL_LINES = 20


class Workspace:
    """A temporary folder, in which commands are run. `check` is called while they last, and may raise to stop them."""

    def __init__(self, folder: Path, reaper: Reaper, check: Callable[[], None]) -> None:
        self.folder, self._reaper, self._check = folder, reaper, check

    def run(
        self, command: str | Sequence[str], where: Path, log: Path, within_s: float, variables: Mapping[str, str]
    ) -> str | None:
        """Run a command, through the shell if it is text. Return None, or the words that say how it failed."""
        group, deadline = self._reaper.new_group(), time.monotonic() + within_s
        with open(log, "wb") as output:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=where,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**environment(), **variables, **group.environment},
                **group.popen_options,
            )
        try:
            group.attach(process.pid)
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(_POLL_S)
                    how = f"ended with exit code {status}" if status > 0 else f"was killed by signal {-status}"
                    return how if status else None
                self._check()
            return f"did not end within {within_s:g} s"
        finally:
            group.kill()
            process.wait()


@contextmanager
def open_workspace(parent: Path, check: Callable[[], None]) -> Iterator[Workspace]:
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix="unfinished-", ignore_cleanup_errors=True) as folder,
        closing(Reaper(folder)) as reaper,
    ):
        yield Workspace(Path(folder), reaper, check)


def last_lines(log: Path) -> list[str]:
    with open(log, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read().decode(errors="replace").splitlines()


def failure_text(headline: str, log: Path) -> str:
    """Write a message with the end of a command's output."""
    tail = [line[:300] for line in last_lines(log)[-_TAIL_LINES:]]
    return "\n".join([headline, *tail, f"The whole log is in {log}"])
