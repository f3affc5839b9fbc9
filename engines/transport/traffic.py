"""Keeps the last lines to and from an engine, for the report of why it failed. They are formatted only on demand."""

from collections import deque
from collections.abc import Sequence

from arbiter.protocol.text import one_line, whole_lines

_SENT_WRITES = 12
_LINES_OF_A_WRITE = 100
_RECEIVED_LINES = 30
_LINE_LENGTH = 600


class Traffic:
    """The latest writes and reads, each with its time.

    They are kept apart, so that a flood of output cannot push out the command that caused it.
    """

    def __init__(self) -> None:
        # Each holds one more than is shown, which tells whether anything is left out.
        self.sent: deque[tuple[int, str]] = deque(maxlen=_SENT_WRITES + 1)
        self.received: deque[tuple[int, Sequence[str] | bytes]] = deque(maxlen=_RECEIVED_LINES + 1)

    def transcript(self, origin_ns: int) -> tuple[str, ...]:
        """Return the lines in order, each with its seconds since `origin_ns`, and `>` if sent or `<` if received.

        One direction reaches further back than the other, so a mark shows where the kept lines of each begin.
        """
        most = _RECEIVED_LINES
        received = [(at_ns, "<", line) for at_ns, lines in self.received for line in _split(lines)[-most - 1 :]]
        sent = [(at_ns, ">", line) for at_ns, text in list(self.sent)[-_SENT_WRITES:] for line in _ends(text)]
        gaps = {">": "to"} if len(self.sent) > _SENT_WRITES else {}
        if len(received) > most:
            gaps["<"] = "from"
        lines = []
        for at_ns, direction, line in sorted(sent + received[-most:], key=lambda entry: entry[0]):
            if direction in gaps:
                lines.append(f"... earlier lines {gaps.pop(direction)} the engine are left out")
            lines.append(f"{(at_ns - origin_ns) / 1e9:+.3f} {direction} {shortened(line)}")
        return tuple(lines)


def _ends(text: str) -> list[str]:
    """Return the lines of one write, without the middle of a long one, such as a tune's options."""
    lines, half = text.splitlines(), _LINES_OF_A_WRITE // 2
    return lines if len(lines) <= _LINES_OF_A_WRITE else [*lines[:half], "...", *lines[-half:]]


def _split(lines: Sequence[str] | bytes) -> Sequence[str]:
    """Return the lines of one read. Those that were buffered are still bytes."""
    return whole_lines(lines) if isinstance(lines, bytes) else lines


def shortened(line: str) -> str:
    """Return the line without control characters, and without its middle if it is long."""
    half = _LINE_LENGTH // 2
    return one_line(line if len(line) <= _LINE_LENGTH else f"{line[:half]} ... {line[-half:]}")
