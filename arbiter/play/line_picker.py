"""Picks the engine's lines that match `output.match_lines`, in bounded time.

A regular expression can take years over one line, and only a signal interrupts it. The timer counts processor time, so
a busy machine or a suspended run does not set it off.
"""

import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from arbiter.errors import RunError

_MOST_LINES = 16
_MOST_S = 1.0


def can_interrupt_patterns() -> bool:
    """Return whether this thread can get the timer's signal. If not, the games belong in a worker process."""
    return sys.platform != "win32" and threading.current_thread() is threading.main_thread()


def picked_lines(patterns: Sequence[str], lines: Iterable[str]) -> tuple[str, ...]:
    """Return the last of one search's lines that match a pattern whole. Raises RunError if that takes too long."""
    picked, pattern = [], patterns[0]
    try:
        with _time_limit():
            for line in map(str.strip, lines):
                for pattern in patterns:
                    if re.fullmatch(pattern, line):
                        picked.append(line)
                        break
    except TimeoutError:
        raise RunError(
            f'output.match_lines: "{pattern}" is too slow: the lines of one move took over {_MOST_S:g} s; simplify it'
        ) from None
    return tuple(picked[-_MOST_LINES:])


@contextmanager
def _time_limit() -> Iterator[None]:
    if sys.platform == "win32" or not can_interrupt_patterns():
        yield
        return

    def interrupt(*_: object) -> None:
        raise TimeoutError

    handler = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_S)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
