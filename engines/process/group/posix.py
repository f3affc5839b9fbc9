"""Process groups on POSIX, where each engine leads a group of its own, so that one signal reaches its children too.

A process that is killed with SIGKILL cannot clean up. So the reaper starts a shell, and tells it the list of groups
through a pipe whenever that list changes. However this process dies, the pipe closes, and the shell then kills the
groups in the last list. Descendants that have left their group are found by sweep.py.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from arbiter.engines.process.group import sweep

assert sys.platform != "win32"

# This is a shell script because a shell starts in a millisecond, and survives `killall python`.
_REAPER_SCRIPT = """
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
"$PYTHON" -I -S "$SWEEP" "$PREFIX"
rm -rf "$SCRATCH"
"""


class Reaper:
    """Makes process groups, and keeps the shell that kills them, and removes `scratch`, if this process dies."""

    def __init__(self, scratch: str) -> None:
        self._prefix = os.urandom(8).hex()
        self._groups: set[ProcessGroup] = set()
        self._groups_made = 0
        variables = {"PYTHON": sys.executable, "SWEEP": sweep.__file__, "PREFIX": self._prefix, "SCRATCH": scratch}
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _REAPER_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={key: value for key, value in os.environ.items() if key != sweep.MARK} | variables,
            start_new_session=True,
        )

    def new_group(self) -> "ProcessGroup":
        self._groups_made += 1
        return ProcessGroup(self, f"{self._prefix}-{self._groups_made}-")

    def close(self) -> None:
        """Kill any descendants of engines that are left, and stop the shell, which then has nothing to do."""
        if self._groups_made:
            sweep.sweep(self._prefix)
        with self._shell:
            self._shell.kill()

    def track(self, group: "ProcessGroup", *, alive: bool) -> None:
        """Add the group to the shell's list, or remove it. Each line that is written is the whole list."""
        (self._groups.add if alive else self._groups.discard)(group)
        assert self._shell.stdin is not None
        with suppress(OSError, ValueError):
            self._shell.stdin.write(" ".join(str(group.leader) for group in self._groups).encode() + b"\n")


class ProcessGroup:
    """One engine and its descendants."""

    def __init__(self, reaper: Reaper, mark: str) -> None:
        self._reaper, self._mark = reaper, mark
        self.leader = 0
        self.environment = {sweep.MARK: mark}
        # In a session of its own, the engine leads a process group, and Ctrl-C in the terminal does not reach it.
        self.popen_options: dict[str, Any] = {"start_new_session": True}

    def attach(self, pid: int) -> None:
        """Take charge of the engine's process, which has just been started."""
        self.leader = pid
        self._reaper.track(self, alive=True)

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self._reaper.track(self, alive=False)
        # The system may give the number to another process, which must never get our signals.
        self.leader = 0

    def kill_escaped(self) -> None:
        """Kill the descendants that have left the group. This reads all of /proc, so call it in a thread."""
        sweep.sweep(self._mark)

    def _signal(self, number: int) -> None:
        if self.leader:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.leader, number)
