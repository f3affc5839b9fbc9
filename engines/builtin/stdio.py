"""The engine's standard input and output."""

import os
import threading
import time
from contextlib import suppress
from queue import SimpleQueue

from arbiter.protocol.text import LineSplitter


class StandardStreams:
    """Reads lines and writes bytes. A thread reads ahead, so that a search can look for input without waiting."""

    def __init__(self) -> None:
        # Each line comes with the time at which it arrived. The end of input reads as `quit`.
        self.lines: SimpleQueue[tuple[str, int]] = SimpleQueue()
        threading.Thread(target=self._read_ahead, daemon=True).start()

    def write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(1, data) :]
        except OSError:
            self._put("quit")  # Nobody is listening.

    def _put(self, line: str) -> None:
        self.lines.put((line, time.perf_counter_ns()))

    def _read_ahead(self) -> None:
        splitter = LineSplitter()
        with suppress(OSError):  # Input that cannot be read has ended.
            while chunk := os.read(0, 65536):
                for line in splitter.feed(chunk):
                    self._put(line)
        self._put(splitter.rest())
        self._put("quit")
