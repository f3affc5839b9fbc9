"""One process of the engine under test, with a record of what was said."""

import os
from collections import deque
from collections.abc import Callable, Sequence

import trio

from arbiter.engines.launcher import gather_evidence
from arbiter.engines.process.spawner import EngineProcess
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.transport.traffic import shortened
from arbiter.testing.evidence import stderr_lines

_MOST_LINES = 4096
_MOST_CHARACTERS = 8192
_SHOWN_ENTRIES = 30
_SHOWN_RUN = 4
_MOST_LOAD = 6.0


class Fault(Exception):
    """A check failed. The message says what the engine did, and what was expected."""


class Breach(Fault):
    """The engine did something that the protocol forbids."""


class Risk(Fault):
    """The engine did something that the protocol does not forbid, but that loses games or upsets common GUIs."""


class Inapplicable(Exception):
    """The engine does not offer what the check needs."""


class ProbeSession:
    """Talks to one process. Its lines wait in a queue until a check reads them. Any wait may raise EngineGone."""

    def __init__(self, process: EngineProcess, nursery: trio.Nursery, patience_s: float) -> None:
        self.process, self._patience_s = process, patience_s
        self.heard: deque[str] = deque(maxlen=_MOST_LINES)  # These lines have been read since `forget`.
        self.reusable = True  # Whether the next check may have this process.
        self.on_line: Callable[[str], None] = lambda _line: None
        self._unread: deque[str] = deque(maxlen=_MOST_LINES)
        self._said: deque[tuple[int, int, str, str]] = deque(maxlen=_SHOWN_ENTRIES)
        self._replies: deque[tuple[int, int, str, str]] = deque(maxlen=_MOST_LINES)
        self._count, self._origin_ns = 0, now_ns()
        self.connection = LineConnection(process, nursery, self._note)
        self.connection.on_lines = self._receive

    @property
    def load(self) -> float:
        """The number of tasks that want each processor. It is at least 1, and 1 where the system does not say."""
        load: float = getattr(os, "getloadavg", lambda: (0.0,))()[0] / (os.cpu_count() or 1)
        return min(max(load, 1.0), _MOST_LOAD)

    @property
    def patience_s(self) -> float:
        """How long to wait for an answer that is due at once. It grows with the load on the machine."""
        return round(self._patience_s * self.load, 1)

    def send(self, *lines: str) -> None:
        """Send the lines in one write, so that the engine gets them together."""
        self.connection.send("\n".join(lines))

    async def until(self, wanted: Callable[[str], object], within_s: float) -> str | None:
        """Read up to the first line that is wanted and return it, or return None if none comes in time."""
        found: list[str] = []

        def read() -> list[str]:
            while self._unread and not found:
                self.heard.append(line := self._unread.popleft())
                if wanted(line):
                    found.append(line)
            return found

        return found[0] if await self.connection.wait(read, within_s) else None

    async def expect(self, wanted: Callable[[str], object], what: str, within_s: float | None = None) -> str:
        within_s = within_s or self.patience_s
        if (line := await self.until(wanted, within_s)) is None:
            raise Breach(f"expected {what}, and got none in {within_s:g} s")
        return line

    def forget(self) -> None:
        """Begin a new exchange, so that earlier lines are neither judged nor shown."""
        for lines in (self.heard, self._said, self._replies):
            lines.clear()
        self._origin_ns = now_ns()

    async def fate(self) -> str:
        return (await gather_evidence(self.connection, 0)).exit_reason or self.connection.loss or "is still running"

    def exchange(self) -> tuple[str, ...]:
        """Return what both sides have said since `forget`, with long runs of the engine's output cut short."""
        shown: list[str] = []
        run: list[str] = []
        for _, at_ns, way, line in [*sorted([*self._said, *self._replies]), (0, 0, "", "")]:
            text = f"{(at_ns - self._origin_ns) / 1e9:7.3f} {way} {shortened(line)[:200]}"
            if way == "<":
                run.append(text)
                continue
            if len(run) > _SHOWN_RUN + 2:
                run[1:-_SHOWN_RUN] = [f"{'':10}... {len(run) - _SHOWN_RUN - 1} more lines"]
            shown += [*run, text] if way else run
            run = []
        return *shown[-_SHOWN_ENTRIES:], *stderr_lines(self.process.stderr_tail)

    def _note(self, way: str, line: str) -> None:
        self._count += 1
        if line.strip():
            (self._replies if way == "<" else self._said).append((self._count, now_ns(), way, line[:_MOST_CHARACTERS]))

    def _receive(self, lines: Sequence[str], _read_ns: int) -> None:
        for line in lines:
            self._unread.append(line := line[:_MOST_CHARACTERS].strip())
            self.on_line(line)
