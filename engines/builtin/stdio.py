"""The engine's standard input and output."""

import os
import threading
import time
from queue import SimpleQueue

from arbiter.protocol.text import LineSplitter


class StandardStreams:
    """Reads lines and writes bytes. A thread reads ahead, so that a search can look for input without waiting."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[tuple[str, int]] = SimpleQueue()
        threading.Thread(target=self._read_ahead, daemon=True).start()

    def has_line(self) -> bool:
        return not self._lines.empty()

    def read(self) -> tuple[str, int]:
        """Wait for a line, and return it with the time at which it arrived. The end of input reads as `quit`."""
        return self._lines.get()

    def write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(1, data) :]
        except OSError:
            self._put("quit")  # Nobody is listening.

    def _put(self, line: str) -> None:
        self._lines.put((line, time.perf_counter_ns()))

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
