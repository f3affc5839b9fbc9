"""Output that never makes its writer wait."""

import io
import os
import sys
import threading
import time
from queue import SimpleQueue
from typing import IO, Any, Self

_MOST_WAITING_BYTES = 32 * 1024 * 1024
_HURRIED_CLOSE_S = 0.3
_RETRY_S = 0.01
_VIRTUAL_TERMINAL_PROCESSING = 0x4


class BackgroundWriter:
    """Writes text from a thread. If the reader falls too far behind, text is dropped, and a line says how much.

    A reader that has gone, as `head` does, is no reason to lose a run: the rest is discarded. Neither is a full disk.
    The owner finds the first such error in `failure`, once it has closed the writer.
    """

    def __init__(self, stream: IO[Any], encoding: str | None = None) -> None:
        stream.flush()
        self._fd = stream.fileno()
        self.encoding = encoding or getattr(stream, "encoding", "utf-8")
        # A Windows console takes text, not bytes, and its stream ends the lines.
        is_console = os.name == "nt" and isinstance(stream, io.TextIOBase) and stream.isatty()
        self._console = stream if is_console else None
        self._line_end = "\n" if is_console else os.linesep
        self._waiting: SimpleQueue[bytes | None] = SimpleQueue()  # None tells the thread to end.
        self._queued_bytes = self._written_bytes = self._dropped = 0
        self._thread: threading.Thread | None = None
        self.failure: OSError | None = None

    def write(self, text: str, *, may_drop: bool = True) -> int:
        if may_drop and self._queued_bytes - self._written_bytes > _MOST_WAITING_BYTES:
            self._dropped += 1
            return len(text)
        notice = f"[{self._dropped} lines dropped: they were not read in time]\n" if self._dropped else ""
        data = (notice + text).replace("\n", self._line_end).encode(self.encoding, "replace")
        self._dropped = 0
        self._queued_bytes += len(data)
        self._put(data)
        return len(text)

    def line(self, text: str) -> None:
        self.write(text + "\n")

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        """Whether it is a terminal that obeys escape sequences."""
        return os.isatty(self._fd) and _enable_escapes(self._fd)

    def close(self, *, hurry: bool = False) -> None:
        if self._thread is not None:
            self._put(None)
            self._thread.join(_HURRIED_CLOSE_S if hurry else None)
            self._thread = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(hurry=kind is not None)

    def _put(self, data: bytes | None) -> None:
        self._waiting.put(data)
        if self._thread is None:  # The thread starts late, as workers can be forked only while there is no other.
            self._thread = threading.Thread(target=self._drain, daemon=True)
            self._thread.start()

    def _drain(self) -> None:
        while True:
            # This waits for one piece, or takes all that are there, so that they cost a single write.
            pieces = [self._waiting.get() for _ in range(max(1, self._waiting.qsize()))]
            data = b"".join(filter(None, pieces))
            try:
                self._write_all(data)
            except OSError as error:
                self.failure = self.failure or error
            self._written_bytes += len(data)
            if None in pieces:
                return

    def _write_all(self, data: bytes) -> None:
        if self._console is not None:
            self._console.write(data.decode(self.encoding))
            self._console.flush()
            return
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._fd, rest) :]
            except BlockingIOError:  # Our parent may have given us a pipe that does not block.
                time.sleep(_RETRY_S)


def _enable_escapes(fd: int) -> bool:
    """Ask a Windows console to obey escape sequences, and return whether it will. NUL passes for one, but refuses."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes import wintypes

        kernel, handle, mode = ctypes.WinDLL("kernel32"), wintypes.HANDLE(msvcrt.get_osfhandle(fd)), wintypes.DWORD()
        return bool(
            kernel.GetConsoleMode(handle, ctypes.byref(mode))
            and kernel.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        )
    return True
