"""Each engine leads a process group; a guardian process kills the groups if we die without doing so."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from arbiter.engines.process.group import sweep

assert sys.platform != "win32"

# A shell starts in a millisecond, and survives `killall python`. Each line of input is the whole list of groups.
_REAPER_SCRIPT = """
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
"$PYTHON" -I -S "$SWEEP" "$PREFIX"
rm -rf "$SCRATCH"
"""


class Reaper:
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
        if self._groups_made:
            sweep.sweep(self._prefix)
        with self._shell:
            self._shell.kill()

    def track(self, group: "ProcessGroup", *, alive: bool) -> None:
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
        self.popen_options: dict[str, Any] = {"start_new_session": True}  # So Ctrl-C reaches us alone.

    def attach(self, pid: int) -> None:
        self.leader = pid
        self._reaper.track(self, alive=True)

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self._reaper.track(self, alive=False)
        self.leader = 0  # The number may be used again.

    def kill_escaped(self) -> None:
        """Slow: for a thread."""
        sweep.sweep(self._mark)

    def _signal(self, number: int) -> None:
        if self.leader:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.leader, number)
