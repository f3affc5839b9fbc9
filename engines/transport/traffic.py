"""Keeps the last lines to and from an engine, for the report of why it failed. They are formatted only on demand."""

from collections import deque
from collections.abc import Sequence

from arbiter.protocol.text import one_line, whole_lines

_SENT_WRITES = 12
_RECEIVED_LINES = 30
_LINE_LENGTH = 600


class Traffic:
    """The latest writes and reads, each with its time.

    They are kept apart, so that a flood of output cannot push out the command that caused it.
    """

    def __init__(self) -> None:
        self.sent: deque[tuple[int, str]] = deque(maxlen=_SENT_WRITES)
        self.received: deque[tuple[int, Sequence[str] | bytes]] = deque(maxlen=_RECEIVED_LINES)

    def transcript(self, origin_ns: int) -> tuple[str, ...]:
        """Return the lines in order, each with its seconds since `origin_ns`, and `>` if sent or `<` if received."""
        received = [(at_ns, "<", line) for at_ns, lines in self.received for line in _split(lines)[-_RECEIVED_LINES:]]
        sent = [(at_ns, ">", line) for at_ns, text in self.sent for line in text.splitlines()]
        entries = sorted(sent + received[-_RECEIVED_LINES:], key=lambda entry: entry[0])
        return tuple(
            f"{(at_ns - origin_ns) / 1e9:+.3f} {direction} {shortened(line)}" for at_ns, direction, line in entries
        )


def _split(lines: Sequence[str] | bytes) -> Sequence[str]:
    """Return the lines of one read. Those that were buffered are still bytes."""
    return whole_lines(lines) if isinstance(lines, bytes) else lines


def shortened(line: str) -> str:
    """Return the line without control characters, and without its middle if it is long."""
    half = _LINE_LENGTH // 2
    return one_line(line if len(line) <= _LINE_LENGTH else f"{line[:half]} ... {line[-half:]}")
