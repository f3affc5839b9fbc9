import subprocess
import threading
from queue import Queue

import pytest

from arbiter.engines.builtin import command

PATIENCE_S = 30


class EngineProcess:
    """A built-in engine's process, spoken to line by line."""

    def __init__(self, kind):
        self.process = subprocess.Popen(
            command(kind), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self._lines = Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line.decode().removesuffix("\n"))
        self._lines.put(None)

    def send(self, *lines):
        self.process.stdin.write(
            b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
        )
        self.process.stdin.flush()

    def until(self, start):
        """The lines up to and including the first that starts so."""
        lines = []
        while not lines or not lines[-1].startswith(start):
            lines.append(self._lines.get(timeout=PATIENCE_S))
            assert lines[-1] is not None, f"it ended after {lines}"
        return lines

    def ready(self, *lines):
        """Send UCI commands, and return what comes before `readyok`."""
        self.send(*lines, "isready")
        return self.until("readyok")[:-1]

    def ping(self, *lines):
        """Send XBoard commands, and return what comes before `pong`."""
        self.send(*lines, "ping 7")
        return self.until("pong 7")[:-1]

    def exit_status(self):
        return self.process.wait(PATIENCE_S)

    def close(self):
        self.process.kill()
        self._reader.join()
        with self.process:
            assert self.process.stderr.read() == b""


@pytest.fixture
def start():
    engines = []

    def start(kind="search"):
        engines.append(EngineProcess(kind))
        return engines[-1]

    yield start
    for dialogue in engines:
        dialogue.close()
