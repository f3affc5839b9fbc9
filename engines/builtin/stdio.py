"""The engine's standard input and output."""

import os
import threading
import time
from queue import SimpleQueue

from arbiter.protocol.text import LineSplitter


class StandardStreams:
    """Lines in and out. A thread reads ahead, so that a search can look for input without waiting."""

    def __init__(self) -> None:
        self.received_ns = 0  # When the line last read arrived: the controller's clock has run since then.
        self._lines: SimpleQueue[tuple[str, int]] = SimpleQueue()
        threading.Thread(target=self._read_ahead, daemon=True).start()

    def has_line(self) -> bool:
        return not self._lines.empty()

    def read(self) -> str:
        """Wait for a line. The end of input reads as `quit`."""
        line, self.received_ns = self._lines.get()
        return line

    def write(self, *lines: str) -> None:
        data = "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")
        try:
            while data:
                data = data[os.write(1, data) :]
        except OSError:
            self._put("quit")  # Nobody is listening.

    def _put(self, line: str) -> None:
        self._lines.put((line.lstrip("\ufeff").strip(), time.perf_counter_ns()))

    def _read_ahead(self) -> None:
        splitter = LineSplitter()
        try:
            while chunk := os.read(0, 65536):
                for line in splitter.feed(chunk):
                    self._put(line)
        except OSError:
            pass  # Input that cannot be read has ended.
        self._put(splitter.rest())
        self._put("quit")
